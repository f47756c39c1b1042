"""Probing a bloom, row by row and by the batch scan, against comparing the same column."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.race import Race, cost_table
from bench.report import Row, Table, at_most
from bench.workload import BIGINT, FACT_ROWS, TEXT, UUID, Column, need, roaring_probe

EVERY_ROW = Column("bigint", "sales", "k", "k", "-1")


def integer_rows(db: Database) -> list[Row]:
    db.create("filter", "SELECT bloom_agg(k) AS f FROM dim")
    compare = BIGINT.compare()
    in_memory = BIGINT.probe("bigint, row by row", "filter")
    stored = BIGINT.probe("bigint, row by row, stored filter", "filter", stored=True)
    batch = BIGINT.probe("bigint, batch scan", "filter", batch=True)
    stored_batch = BIGINT.probe("bigint, batch scan, stored filter", "filter", True, stored=True)
    race = Race(db, compare, in_memory, stored, batch, stored_batch)
    race.require_same(in_memory, stored, batch, stored_batch)
    return [race.cost(in_memory, compare, at_most(2.3)),
            race.cost(stored, in_memory, at_most(1.1)),
            race.cost(batch, compare, at_most(0.7)),
            race.cost(stored_batch, batch, at_most(1.1))]


def other_rows(db: Database, label: str, column: Column) -> list[Row]:
    filter = f"filter_{column.table}_{column.name}"
    db.create(filter, f"SELECT bloom_agg({column.of_dim}) AS f FROM dim")
    compare = column.compare()
    row_by_row = column.probe(f"{label}, row by row", filter)
    batch = column.probe(f"{label}, batch scan", filter, batch=True)
    race = Race(db, compare, row_by_row, batch)
    race.require_same(row_by_row, batch)
    if column is EVERY_ROW:
        require(race.answers[batch] == [(db.scaled(FACT_ROWS),)], "the filter hides keys")
    return [race.cost(row_by_row, compare), race.cost(batch, compare)]


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim", "digests", "sales")
    rows = integer_rows(db)
    for label, column in ("uuid", UUID), ("text", TEXT), ("every row matches", EVERY_ROW):
        rows += other_rows(db, label, column)
    if db.has_peer("roaringbitmap"):
        rows.append(roaring_probe(db, BIGINT, "SELECT k FROM dim", BIGINT.compare()))
    yield cost_table("probe", rows, published=False)
