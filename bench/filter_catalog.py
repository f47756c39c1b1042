"""Tables of many stored filters, and the ways to find those that may have a key."""

import time
from dataclasses import dataclass

from bench.database import Database, require
from bench.race import Query, Race
from bench.report import Row, Table, at_least, at_most, digits, judge, size

NO_INDEX = {"enable_bitmapscan": "off"}
PLAIN = {**NO_INDEX, "bloomtype.enable_batch_scan": "off"}
JOINED_KEYS = 1000


def create(db: Database, table: str, count: int, fewest: int, most: int) -> None:
    """Stores full filters at 0.1%, whose capacities are spread evenly on a logarithmic scale.

    Hashing the keys of each would take minutes. So a hundred filters of one capacity are made as
    the unions of ten halves with ten others. Each then gets its negated number as a key of its own.
    """
    classes = max(1, count // 100)
    db.create(table, f"""
        WITH halves AS MATERIALIZED (
            SELECT class, half, capacity, bloom_agg(first + i, 0.001, capacity) AS f
            FROM (SELECT class, half, (20::bigint * class + half) * {most} AS first,
                         ({fewest} * {most / fewest}::float8 ^ (class::float8 / {classes}))::bigint
                         AS capacity
                  FROM generate_series(0, {classes - 1}) class, generate_series(0, 19) half) h,
                 generate_series(1, capacity / 2) i
            GROUP BY class, half, capacity)
        SELECT id, a.f | b.f | bloom_build(ARRAY[-id], 0.001, a.capacity) AS f
        FROM halves a JOIN halves b ON a.class = b.class AND a.half < 10 AND b.half >= 10,
             LATERAL (SELECT (10 * a.half + b.half - 10) * {classes} + a.class + 1) AS n (id)
        ORDER BY hashint4(id)""")


def add_index(db: Database, table: str) -> float:
    """Returns the seconds that the build takes, with the server's default memory."""
    with db.using({"maintenance_work_mem": "64MB"}):
        start = time.perf_counter()
        db.run(f"CREATE INDEX {table}_index ON {table} USING bloomtype_sliced (f)")
        return time.perf_counter() - start


@dataclass
class Comparison:
    published: Row
    judged: list[Row]


def compare(db: Database, label: str, table: str, target: float) -> Comparison:
    """Races the scans and the index of a table that has one."""
    sql = f"SELECT count(*), sum(id) FROM {table} WHERE f @> -7"
    plain = Query("plain scan", sql, PLAIN)
    batch = Query("batch scan", sql, NO_INDEX, wants_batch_scan=True)
    indexed = Query("index", sql)
    joined = Query("join", f"""
        SELECT count(*) FROM generate_series(1, {JOINED_KEYS}) k JOIN {table} ON f @> -k""")
    for query in indexed, joined:
        require(any(node.get("Index Name") == f"{table}_index" for node in db.plan(query.sql)),
                f"the planner does not choose the index for {query.sql}")
    race = Race(db, plain, batch, indexed)
    join = Race(db, joined, warm=True)
    require(race.answers[indexed][0][0] > 0, "the index hides a key")

    share = db.value(f"SELECT pg_relation_size('{table}_index')::float8 / sum(pg_column_size(f))"
                     f" FROM {table}")
    gain = race.gain(indexed, plain)
    return Comparison(
        [label, race.time(plain), str(race.gain(batch, plain)), race.time(indexed), str(gain),
         join.time(joined), f"{digits(share)}×"],
        [[f"{label}: speed-up", digits(gain.median), *judge(gain.median, at_least(target))],
         [f"{label}: size", digits(share), *judge(share, at_most(1.5))]])


def sizes(db: Database, table: str) -> str:
    least, most = db.rows(f"SELECT min(pg_column_size(f)), max(pg_column_size(f)) FROM {table}")[0]
    return size(most) if least == most else f"{size(least)} to {size(most)}"


def tables(subject: str, comparisons: list[Comparison], published: bool = True) -> list[Table]:
    return [
        Table([subject, "plain scan", "batch scan, speed-up", "index", "speed-up",
               f"{JOINED_KEYS:,} keys in a join", "index, to the filters' size"],
              [comparison.published for comparison in comparisons], published),
        Table([subject, "ratio", "target", "met"],
              [row for comparison in comparisons for row in comparison.judged], published=False)]
