"""What the topics that measure the recipes share: a schema for each rival, and their table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.calls import Call, race_calls
from bench.database import Database, require
from bench.report import Row, Table, digits, size

# The keys that are loaded. The measured writes then bring them to about a million.
LOADED = 900_000

PLAIN = "plain table"
HEADER = ["work", "by", "keys a second", "to the plain table", "WAL a key"]


def example(name: str, folder: str = "examples/recipes") -> str:
    return Path(folder, f"{name}.sql").read_text("utf-8")


def last_release(name: str) -> str:
    return example(name, "test/frozen/0.2.0/examples")


def planned_for_a_tenth(name: str, shards: int) -> str:
    """A recipe with a tenth of its shards, which the same keys then outgrow ten times."""
    require(str(shards) in example(name), f"{name} does not have {shards} shards")
    return example(name).replace(str(shards), str(round(shards / 10)))


def run_in(db: Database, schema: str, sql: str) -> None:
    db.run(f"SET LOCAL search_path = {schema}, public; {sql}")


@contextmanager
def schemas(db: Database, scripts: Mapping[str, str]) -> Iterator[None]:
    for schema, script in scripts.items():
        db.run(f"CREATE SCHEMA {schema}")
        run_in(db, schema, script)
    try:
        yield
    finally:
        db.run(f"DROP SCHEMA {', '.join(scripts)} CASCADE")


@contextmanager
def durable_commits(db: Database) -> Iterator[None]:
    """The cluster otherwise runs with fsync off."""
    def change(command: str) -> None:
        db.run(f"ALTER SYSTEM {command}")
        db.run("SELECT pg_reload_conf(), pg_sleep(0.1)")

    change("SET fsync = on")
    try:
        require(db.value("SHOW fsync") == "on", "fsync is still off")
        yield
    finally:
        change("RESET fsync")


def new_keys(count: int) -> str:
    """A query for that many keys of 32 hexadecimal digits, in a Call."""
    if count == 1:
        return "SELECT md5(:n::text) AS key"
    return f"SELECT md5((:n::int8 + i)::text) AS key FROM generate_series(1, {count}) AS i"


def current(calls: Mapping[str, Call]) -> dict[str, Call]:
    return {label: calls[label] for label in (PLAIN, "recipe")}


def rate_rows(db: Database, work: str, calls: Mapping[str, Call], writes: bool = True) -> list[Row]:
    rates = race_calls(db, calls)
    return [[work, label, digits(rate.median),
             "" if label == PLAIN else str(rate.against(rates[PLAIN])),
             size(rate.wal) if writes else ""]
            for label, rate in rates.items()]


def rate_table(rows: Sequence[Row]) -> Table:
    """The docs leave out the plain table, and the variants that only guard against a regression."""
    return Table(HEADER, rows, is_shown=lambda row: not any(
        words in row[0] + row[1] for words in (PLAIN, "0.2.0", "ten times", "fsync", "on a copy")))


def space_rows(db: Database, tables: Mapping[str, str]) -> list[Row]:
    """Each table with its indexes and whatever dead rows it has. The first is the baseline."""
    sizes = [db.value(f"SELECT pg_total_relation_size('{table}')") for table in tables.values()]
    return [[label, size(bytes), f"{digits(100 * bytes / sizes[0])}%"]
            for label, bytes in zip(tables, sizes)]
