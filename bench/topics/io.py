"""Text and binary input and output of a filter, against a bytea of the same bytes."""

import os
from collections.abc import Iterator

from bench.database import Database, require
from bench.race import Query, Race
from bench.report import Table, digits, size
from bench.workload import need

COPIES = 16

# "WHERE false" parses each row and stores none.
OPERATIONS = {
    "text output": "SELECT sum(octet_length(f::text)) FROM {type}s",
    "text input": "SELECT count(in_memory(hex::{type})) FROM texts",
    "COPY TO, text": "COPY {type}s TO '{file}.text'",
    "COPY FROM, text": "COPY {type}s FROM '{file}.text' WHERE false",
    "COPY TO, binary": "COPY {type}s TO '{file}.binary' (FORMAT binary)",
    "COPY FROM, binary": "COPY {type}s FROM '{file}.binary' (FORMAT binary) WHERE false",
}


def store(db: Database, table: str, column: str, type: str, source: str) -> None:
    db.run(f"CREATE UNLOGGED TABLE {table} ({column} {type});"
           f"ALTER TABLE {table} ALTER {column} SET STORAGE external;"
           f"INSERT INTO {table} SELECT f::{type} FROM {source}")
    db.settle(table)


def measure(db: Database) -> Iterator[Table]:
    need(db, "dim")
    db.create("blooms", "SELECT f FROM (SELECT bloom_agg(k) AS f FROM dim) AS filter,"
                        f" generate_series(1, {COPIES})")
    store(db, "byteas", "f", "bytea", "blooms")
    store(db, "texts", "hex", "text", "blooms")
    each = db.value("SELECT octet_length(f) FROM byteas LIMIT 1")
    folder = os.environ["PGHOST"]

    rows = []
    for label, sql in OPERATIONS.items():
        ours, bytea = (Query(label, sql.format(type=type, file=f"{folder}/{type}"))
                       for type in ("bloom", "bytea"))
        race = Race(db, ours, bytea)
        race.require_same(ours, bytea)
        rows.append([label, digits(COPIES * each / 1e6 / race.median(ours)),
                     str(race.ratio(ours, bytea))])

    for format in "text", "binary":
        db.run(f"COPY blooms FROM '{folder}/bloom.{format}' (FORMAT {format})")
    require(db.value("SELECT count(DISTINCT f) FROM blooms") == 1, "COPY changes a filter")
    yield Table([f"{COPIES} filters of {size(each)}", "MB of filter a second", "time, to bytea's"],
                rows, published=False)
