"""Prefiltered joins, with the filters' builds included, against joins without filters."""

from collections.abc import Iterator
from math import inf

import psycopg

from bench.database import Database, Settings
from bench.race import Query, Race, has_batch_scan, sample, speedup_table
from bench.report import Row, Table, at_least
from bench.workload import DIM_ROWS, Join, need, numbers

METHODS = ["enable_hashjoin", "enable_mergejoin", "enable_nestloop"]
JOIN_NODES = {"Hash Join", "Merge Join", "Nested Loop"}

# A filtered join is cancelled once it has taken this many times as long as the plain one.
HOPELESS = 5

STAR = Join(
    """SELECT count(*), max(payload), max(c.name), max(p.name), max(s.name)
       FROM sales JOIN customers AS c ON c.id = k JOIN products AS p ON p.id = product
                  JOIN stores AS s ON s.id = store
       WHERE c.class = 0 AND p.class = 0 AND s.class = 0""",
    """(SELECT bloom_agg(id) FROM customers WHERE class = 0) @> k
       AND (SELECT bloom_agg(id) FROM products WHERE class = 0) @> product
       AND (SELECT bloom_agg(id) FROM stores WHERE class = 0) @> store""")


def outline(db: Database, query: Query) -> str:
    plan = db.plan(query.sql, query.settings)
    parts = sorted({node["Node Type"].lower() for node in plan if node["Node Type"] in JOIN_NODES})
    if any("Index Name" in node for node in plan):
        parts.append("index")
    if has_batch_scan(plan):
        parts.append("batch scan")
    if any("Workers Planned" in node for node in plan):
        parts.append("parallel")
    return ", ".join(parts)


def seconds_within(db: Database, query: Query, limit: float) -> float:
    """The time of a query, or infinity if it had to be cancelled."""
    timeout = {"statement_timeout": f"{max(limit, 0.1) * 1000:.0f}"}
    try:
        return sample(db, Query(query.label, query.sql, {**query.settings, **timeout}))[0]
    except psycopg.errors.QueryCanceled:
        return inf


def best_plain(db: Database, join: Join, settings: Settings) -> tuple[Query, float]:
    """The fastest of the planner's own choice and each join method forced, and its time."""
    best = join.plain(settings)
    seconds, _ = sample(db, best)
    tried = {outline(db, best)}
    for method in METHODS:
        forced = join.plain({**settings, **{other: "off" for other in METHODS if other != method}})
        if outline(db, forced) in tried:
            continue
        tried.add(outline(db, forced))
        if (taken := seconds_within(db, forced, seconds)) < seconds:
            best, seconds = forced, taken
    return best, seconds


def against_best(db: Database, label: str, join: Join, settings: Settings = {}) -> Row:
    plain, seconds = best_plain(db, join, settings)
    filtered = join.batch(settings)
    if seconds_within(db, filtered, HOPELESS * seconds) == inf:
        return [label, outline(db, plain), f"cancelled: {outline(db, filtered)}",
                f"**under {1 / HOPELESS}×**"]
    race = Race(db, plain, filtered, warm=True)
    return [label, f"{race.time(plain)}: {outline(db, plain)}",
            f"{race.time(filtered)}: {outline(db, filtered)}", str(race.gain(filtered, plain))]


def create_star(db: Database) -> None:
    customers = db.scaled(DIM_ROWS)
    for table, count, id in (("customers", customers, "(i + 1) * 100"),
                             ("products", customers // 10, "i::int"), ("stores", 1000, "i::int")):
        db.create(table, f"SELECT {id} AS id, i % 5 AS class, md5(i::text) AS name"
                         f" FROM {numbers(0, count - 1)}")


def star_row(db: Database) -> Row:
    create_star(db)
    return against_best(db, "star, three dimensions", STAR)


def index_rows(db: Database) -> list[Row]:
    few = db.scaled(DIM_ROWS // 100)
    db.create("few", f"SELECT * FROM dim ORDER BY name LIMIT {few}")
    db.run("CREATE INDEX fact_k ON fact (k); SELECT pg_prewarm('fact_k')")
    try:
        return [against_best(db, f"index on `fact.k`, {keys:,} keys", Join.of("fact", dim))
                for dim, keys in (("dim", db.scaled(DIM_ROWS)), ("few", few))]
    finally:
        db.run("DROP INDEX fact_k")


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim", "sales")
    join = Join.of("fact", "dim")
    plain, row_by_row, batch = join.plain(), join.row_by_row(), join.batch()
    race = Race(db, plain, row_by_row, batch)
    yield speedup_table("the workload's join", [race.baseline(plain),
                                                race.speedup(row_by_row, plain, at_least(2.5)),
                                                race.speedup(batch, plain, at_least(5))],
                        published=False)

    parallel = against_best(db, "two parallel workers", join,
                            {"max_parallel_workers_per_gather": "2"})
    yield Table(["join", "best plan without filters", "with filters", "speed-up"],
                [star_row(db), *index_rows(db), parallel], published=False)
