"""Short statements sent by pgbench, in turn: their rates and the WAL that they write."""

import re
import statistics
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field

from bench.database import Database, require
from bench.race import Ratio

ROUNDS = 5


@dataclass(frozen=True)
class Call:
    """A prepared statement, in which :n is a new random number each time."""

    schema: str
    sql: str
    count: int
    keys: int = 1
    clients: int = 1


@dataclass
class Rate:
    keys_a_second: list[float] = field(default_factory=list)
    wal_a_key: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.keys_a_second)

    @property
    def wal(self) -> float:
        return statistics.median(self.wal_a_key)

    def against(self, baseline: "Rate") -> Ratio:
        return Ratio([mine / theirs
                      for mine, theirs in zip(self.keys_a_second, baseline.keys_a_second)])


def _send(db: Database, call: Call, rate: Rate) -> None:
    each = max(1, db.scaled(call.count) // call.clients)
    start = db.value("SELECT pg_current_wal_insert_lsn()::text")
    pgbench = subprocess.run(
        ["pgbench", "--no-vacuum", "--protocol=prepared", f"--client={call.clients}",
         f"--transactions={each}", "--file=-",
         f"dbname={db.connection.info.dbname} options=-csearch_path={call.schema},public"],
        input=f"\\set n random(1, {2**62})\n{call.sql}", text=True, capture_output=True,
        check=False)
    require(pgbench.returncode == 0, pgbench.stderr)
    wal = db.value(f"SELECT (pg_current_wal_insert_lsn() - '{start}')::float8")
    rate.keys_a_second.append(call.keys * float(re.findall(r"tps = ([\d.]+)", pgbench.stdout)[0]))
    rate.wal_a_key.append(wal / (each * call.clients * call.keys))


def race_calls(db: Database, calls: Mapping[str, Call]) -> dict[str, Rate]:
    rates = {label: Rate() for label in calls}
    for _ in range(ROUNDS):
        for label, call in calls.items():
            _send(db, call, rates[label])
    return rates
