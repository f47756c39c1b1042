"""What the benchmarks of the index share: the rival indexes, and ways to time them in turn."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from bench.database import Database, Settings, require
from bench.race import Query, Ratio, sample
from bench.report import Row, Target, digits, judge
from bench.workload import numbers, uniform

ROWS = 10_000_000
ROUNDS = 5
LOOP_KEYS = 50_000
LIST_KEYS = 100
PGBENCH_SECONDS = 0.4

NESTED_LOOP: Settings = {"enable_hashjoin": "off", "enable_mergejoin": "off",
                         "enable_memoize": "off"}

Contender = TypeVar("Contender")


@dataclass(frozen=True)
class KeyType:
    name: str
    template: str
    hash_function: str

    def key(self, number: str) -> str:
        """The key of the row with this number. No row has a negative one."""
        return self.template.format(number)


UUID = KeyType("uuid", "md5(({})::text)::uuid", "uuid_hash")
BIGINT = KeyType("bigint", "hashint8extended({}, 0)", "hashint8")
TEXT = KeyType("text", "md5(({})::text)", "hashtext")


@dataclass(frozen=True)
class Method:
    label: str
    name: str
    template: str

    def create(self, table: str, type: KeyType = UUID) -> str:
        return (f"CREATE INDEX {table}_{self.name} ON {table}"
                f" USING {self.template.format(type=type.name.replace('bigint', 'int8'))}")


BLOOMTYPE = Method("bloomtype", "bloomtype", "bloomtype (k)")
BTREE = Method("B-tree", "btree", "btree (k)")
HASH = Method("hash", "hash", "hash (k)")
BRIN = Method("BRIN bloom, 0.1%", "brin",
              "brin (k {type}_bloom_ops (n_distinct_per_range = 2600,"
              " false_positive_rate = 0.001)) WITH (pages_per_range = 16)")
SIGNATURES = Method("contrib/bloom, 32 bits", "bloom",
                    "bloom (k {type}_signature_ops) WITH (length = 32, col1 = 12)")


def all_methods(db: Database) -> list[Method]:
    """contrib/bloom comes with classes for integer and text only, so this makes its others."""
    if not db.has_peer("bloom"):
        return [BLOOMTYPE, BTREE, HASH, BRIN]
    for type in UUID, BIGINT, TEXT:
        name = type.name.replace("bigint", "int8")
        db.run(f"CREATE OPERATOR CLASS {name}_signature_ops FOR TYPE {name} USING bloom"
               f" AS OPERATOR 1 =, FUNCTION 1 {type.hash_function}({name})")
    return [BLOOMTYPE, BTREE, HASH, BRIN, SIGNATURES]


def keyed_rows(type: KeyType, first: int, last: int) -> str:
    return f"SELECT {type.key('i')} AS k, i FROM {numbers(first, last)}"


def is_missing(db: Database, table: str) -> bool:
    return db.value(f"SELECT to_regclass('{table}') IS NULL")


def seconds(db: Database, sql: str) -> float:
    start = time.perf_counter()
    db.run(sql)
    return time.perf_counter() - start


def files_of(index: str) -> str:
    return (f"(SELECT relid FROM pg_partition_tree('{index}') WHERE isleaf"
            f" UNION SELECT oid FROM pg_class WHERE oid = '{index}'::regclass AND relkind = 'i')"
            " AS files")


def index_size(db: Database, index: str) -> int:
    return db.value(f"SELECT sum(pg_relation_size(relid))::int8 FROM {files_of(index)}")


def use_only(db: Database, table: str, index: str) -> None:
    """Hides the table's other indexes from the planner, so that rivals read the same rows."""
    db.run(f"""
        UPDATE pg_index SET indisvalid = indexrelid IN (SELECT relid FROM {files_of(index)})
        WHERE indrelid IN (SELECT relid FROM pg_partition_tree('{table}') WHERE isleaf
                           UNION SELECT '{table}'::regclass)""")


def in_turn(contenders: Iterable[Contender], measure: Callable[[Contender], float],
            rounds: int = ROUNDS) -> dict[Contender, list[float]]:
    """Each contender's figure in each round, after a warm-up."""
    figures: dict[Contender, list[float]] = {contender: [] for contender in contenders}
    for _ in range(1 + rounds):
        for contender, own in figures.items():
            own.append(measure(contender))
    return {contender: own[1:] for contender, own in figures.items()}


def ratio(mine: list[float], theirs: list[float]) -> Ratio:
    return Ratio([a / b for a, b in zip(mine, theirs)])


def duration(times: list[float]) -> str:
    median = statistics.median(times)
    return f"{digits(median * 1e6)} µs" if median < 1e-3 else f"{digits(median * 1e3)} ms"


def pgbench(script: str, transactions: int, clients: int = 1, mode: str = "prepared",
            settings: Settings = {}) -> float:
    """The seconds for each transaction, when each client runs so many."""
    options = "".join(f" -c {name}={value}" for name, value in settings.items())
    output = subprocess.run(
        ["pgbench", "-n", "-f", "-", "-M", mode, "-c", str(clients), "-t", str(transactions)],
        env={**os.environ, "PGOPTIONS": os.environ.get("PGOPTIONS", "") + options},
        input=f"{script};\n", text=True, capture_output=True, check=True).stdout
    return 1 / float(re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)[0])


class Lookups:
    """Times the lookup of random keys of a table in the schema public, by each of some indexes."""

    def __init__(self, db: Database, table: str, type: KeyType, rows: int,
                 indexes: Iterable[str]) -> None:
        self.db, self.table, self.type, self.rows = db, table, type, rows
        self.indexes = list(indexes)
        for index in self.indexes:
            db.run(f"SELECT pg_prewarm(relid) FROM {files_of(index)}")

    def _use(self, index: str, sql: str, settings: Settings = {}) -> None:
        use_only(self.db, self.table, index)
        require(all(node["Node Type"] != "Seq Scan" or node["Relation Name"] == "sought"
                    for node in self.db.plan(sql, settings)), f"{index} is not used for {sql}")

    def _time(self, sql: str, wanted: int, share: float,
              settings: Settings = {}) -> dict[str, list[float]]:
        def measure(index: str) -> float:
            self._use(index, sql, settings)
            elapsed, answer = sample(self.db, Query(index, sql, settings))
            require(answer == [(wanted,)], f"{index} finds {answer} rows of {wanted}")
            return elapsed * share

        return in_turn(self.indexes, measure)

    def _choose(self, count: int, present: bool) -> None:
        number = f"{'' if present else '-'}(1 + {uniform(7, self.rows)})"
        self.db.run("DROP TABLE IF EXISTS sought")
        self.db.create("sought", f"SELECT DISTINCT {self.type.key(number)} AS k"
                                 f" FROM {numbers(1, count)}")

    def one_key(self, present: bool, mode: str = "prepared", settings: Settings = {},
                round_seconds: float = PGBENCH_SECONDS) -> dict[str, list[float]]:
        query = f"SELECT i FROM {self.table} WHERE k = "
        script = (f"\\set n {'' if present else '-'}random(1, {self.rows})\n"
                  + query + self.type.key(":n::int8"))
        transactions = dict.fromkeys(self.indexes, 3)

        def measure(index: str) -> float:
            self._use(index, query + self.type.key("1"), settings)
            elapsed = pgbench(script, transactions[index], mode=mode, settings=settings)
            transactions[index] = max(3, round(round_seconds / elapsed))
            return elapsed

        # The first runs are short, and only find how many transactions fill a round.
        for index in self.indexes:
            measure(index)
        return in_turn(self.indexes, measure)

    def nested_loop(self, present: bool) -> dict[str, list[float]]:
        self._choose(self.db.scaled(LOOP_KEYS), present)
        count = self.db.value("SELECT count(*) FROM sought")
        return self._time(f"SELECT count(i) FROM sought LEFT JOIN {self.table} USING (k)",
                          count * present, 1 / count, NESTED_LOOP)

    def in_list(self) -> dict[str, list[float]]:
        self._choose(LIST_KEYS, True)
        keys, count = self.db.rows(
            "SELECT string_agg(quote_literal(k), ', '), count(*) FROM sought")[0]
        return self._time(f"SELECT count(i) FROM {self.table} WHERE k IN ({keys})", count, 1)

    def all(self) -> Mapping[str, dict[str, list[float]]]:
        return {"pgbench, present": self.one_key(True), "pgbench, absent": self.one_key(False),
                "nested loop, present": self.nested_loop(True),
                "nested loop, absent": self.nested_loop(False),
                f"IN list of {LIST_KEYS}": self.in_list()}


def lookup_row(label: str, times: Mapping[str, list[float]], target: Target | None) -> Row:
    """Each index's time, and the ratio of the first to the second."""
    mine, theirs, *others = times.values()
    return [label, duration(mine), duration(theirs), str(ratio(mine, theirs)),
            *judge(ratio(mine, theirs).median, target), *map(duration, others)]
