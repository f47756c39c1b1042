"""Inserts into a table with each kind of index, all in shared buffers."""

from collections.abc import Iterator

from bench.database import Database
from bench.index_inserts import NO_INDEX, Targets, measure_inserts
from bench.indexes import ROWS, all_methods
from bench.report import Table, at_most


def measure(db: Database) -> Iterator[Table]:
    with db.using({"statement_timeout": "0"}):
        yield from measure_inserts(db, [*all_methods(db), NO_INDEX], ROWS,
                                   Targets(at_most(1), at_most(1)))
