"""Bitmap scans for keys that have many rows each, as a star join makes them, beside a B-tree."""

from collections.abc import Iterator
from functools import partial

from bench.database import Database, Settings, require
from bench.indexes import NESTED_LOOP, duration, in_turn, ratio
from bench.race import Query, sample
from bench.report import Row, Table, at_most, judge
from bench.workload import numbers, uniform

ROWS = 2_000_000
COLUMNS = {"region": uniform(1, 20), "store": uniform(2, 1000), "day": "i / 5000"}
METHODS = ["bloomtype", "btree"]
BITMAPS: Settings = {**NESTED_LOOP, "enable_seqscan": "off", "enable_indexscan": "off",
                     "work_mem": "16MB", "bloomtype.enable_runtime_filters": "off"}

# The planner is free to combine bitmaps as it likes, so each query leaves it one way to do so.
QUERIES = {
    "a key in 5% of the rows": "FROM {} WHERE region = 3",
    "a list of 20 keys": f"FROM {{}} WHERE store IN ({', '.join(map(str, range(20)))})",
    "200 keys from a subquery":
        "FROM {} WHERE store = ANY (ARRAY(SELECT generate_series(1, 200)))",
    "a join with 20 keys": "FROM generate_series(1, 20) AS s JOIN {} ON store = s",
    "a star join": "FROM generate_series(1, 30) AS s, generate_series(1, 30) AS d, LATERAL"
                   " (SELECT amount FROM {} WHERE store = s AND day = d OFFSET 0) AS facts",
}


def load(db: Database, method: str) -> None:
    """The indexes are built on half of the rows, and get the rest from a hundred statements."""
    table, rows = f"facts_{method}", db.scaled(ROWS)
    columns = ", ".join(f"({value})::int AS {name}" for name, value in COLUMNS.items())
    select = f"SELECT {columns}, i AS amount FROM"
    db.run(f"CREATE UNLOGGED TABLE {table} AS {select} {numbers(1, rows // 2)}")
    for column in COLUMNS:
        db.run(f"CREATE INDEX ON {table} USING {method} ({column})")
    for first in range(rows // 2, rows, rows // 200):
        db.run(f"INSERT INTO {table} {select} {numbers(first + 1, first + rows // 200)}")
    db.run(f"ANALYZE {table}")


def bitmap_seconds(db: Database, source: str, method: str) -> float:
    nodes = [db.value("EXPLAIN (ANALYZE, FORMAT JSON) SELECT sum(amount) "
                      + source.format(f"facts_{method}"))[0]["Plan"]]
    for node in nodes:
        nodes += node.get("Plans", [])
    scans = [node for node in nodes if node["Node Type"] == "Bitmap Index Scan"]
    require(len(scans) == 1 + (" AND " in source), f"{method} has another plan for {source}")
    return sum(scan["Actual Total Time"] * scan["Actual Loops"] for scan in scans) / 1000


def query_row(db: Database, label: str, source: str) -> Row:
    queries = {method: Query(method, f"SELECT sum(amount) {source.format(f'facts_{method}')}")
               for method in METHODS}
    require(len({db.value(query.sql) for query in queries.values()}) == 1,
            f"the indexes disagree on {label}")
    mine, theirs = in_turn(METHODS, partial(bitmap_seconds, db, source)).values()
    whole = ratio(*in_turn(METHODS, lambda method: sample(db, queries[method])[0]).values())
    return [label, duration(mine), duration(theirs), str(ratio(mine, theirs)),
            *judge(ratio(mine, theirs).median, at_most(1.2)), str(whole)]


def measure(db: Database) -> Iterator[Table]:
    for method in METHODS:
        load(db, method)
    with db.using(BITMAPS):
        rows = [query_row(db, label, source) for label, source in QUERIES.items()]
    yield Table(["bitmaps for", "bloomtype", "B-tree", "ratio", "target", "met",
                 "ratio for the whole query"], rows)
