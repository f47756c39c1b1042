"""The runs of bench/index_large, on the cluster that it has started."""

import sys
from collections.abc import Iterator

from bench import page
from bench.database import Database
from bench.index_inserts import Targets, measure_inserts
from bench.indexes import (BLOOMTYPE, BTREE, ROWS, UUID, Lookups, index_size, is_missing,
                           keyed_rows, lookup_row)
from bench.report import Table, at_most, digits, judge, size


def small_buffers(db: Database) -> Iterator[Table]:
    yield from measure_inserts(db, [BLOOMTYPE, BTREE], ROWS // 2,
                               Targets(at_most(0.5), at_most(0.2)))


def hundred_million(db: Database) -> Iterator[Table]:
    rows = db.scaled(10 * ROWS)
    if is_missing(db, "huge"):
        db.create("public.huge", keyed_rows(UUID, 1, rows))
        for method in BLOOMTYPE, BTREE:
            db.run(method.create("huge"))
    mine, theirs = index_size(db, "huge_bloomtype"), index_size(db, "huge_btree")
    lookups = Lookups(db, "huge", UUID, rows, ["huge_bloomtype", "huge_btree"])
    yield Table(["a hundred million uuids", "bloomtype", "B-tree", "ratio", "target", "met"], [
        ["size", size(mine), size(theirs), f"{digits(mine / theirs)}×"],
        ["bits a row", digits(8 * mine / rows), digits(8 * theirs / rows), "",
         *judge(8 * mine / rows, at_most(34, ""))],
        *(lookup_row(label, times, at_most(1)) for label, times in lookups.all().items())])


def main(name: str) -> None:
    run = {"small_buffers": small_buffers, "hundred_million": hundred_million}[name]
    with Database(1) as db, db.own_schema():
        tables = list(run(db))
        conditions = page.conditions_of(db, f"bench/index_large {name}")
    print(*(table.markdown() for table in tables), conditions, sep="\n\n")


main(sys.argv[1])
