"""Filters that are grown far past their capacity."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.report import Table, at_most, digits, judge
from bench.workload import FACT_ROWS, need, numbers

FOLD = 10_000
STEPS = 10
TARGET = 0.01


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact")
    keys, probes = db.scaled(FACT_ROWS), db.scaled(1_000_000)
    rows = []
    for type in "bloom", "cuckoo":
        db.create("grown", f"SELECT {type}_empty({TARGET}, {keys // FOLD}) AS f")
        for step in range(STEPS):
            added = numbers(keys * step // STEPS + 1, keys * (step + 1) // STEPS)
            db.run(f"UPDATE grown SET f = {type}_add_all(f, ARRAY(SELECT i FROM {added}))")
        lost = keys - db.value("SELECT count(*) FROM fact WHERE (SELECT f FROM grown) @> id")
        require(lost == 0, f"{type} hides {lost} keys")
        rate = db.value(f"SELECT count(*) FROM {numbers(-probes, -1)}"
                        " WHERE (SELECT f FROM grown) @> i") / probes
        [(layers, bytes)] = db.rows(f"SELECT layers, bytes FROM grown, {type}_info(f)")
        db.run("DROP TABLE grown")
        rows.append([type, str(layers), digits(8 * bytes / keys), str(lost),
                     f"{digits(100 * rate)}%", *judge(100 * rate, at_most(200 * TARGET, "%"))])
    yield Table([f"grown from {keys // FOLD:,} keys to {keys:,}, at {TARGET:.0%}", "layers",
                 "bits a key", "keys lost", "measured rate", "target", "met"], rows,
                published=False)
