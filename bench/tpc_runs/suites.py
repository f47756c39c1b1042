"""The two benchmarks, and the names of their queries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    title: str
    database: str
    prefix: str
    size: int

    def queries(self) -> list[str]:
        return [f"{self.prefix}{number:02}" for number in range(1, self.size + 1)]


TPC_H = Suite("TPC-H", "tpch", "h", 22)
TPC_DS = Suite("TPC-DS", "tpcds", "ds", 99)
SUITES = [TPC_H, TPC_DS]
