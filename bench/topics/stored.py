"""One key against many stored filters: read by slices, against read whole."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.race import Query, Race, cost_table, speedup_table
from bench.report import Table, at_least, at_most, size
from bench.workload import numbers

DAYS = 365
LARGE_DAYS = 36
DAY = 7


def store(db: Database, table: str, days: int, capacity: int) -> str:
    """Stores nearly full filters, each with the key -day of its own. Returns the size of one."""
    db.create(table, f"""
        SELECT day, bloom_add(f, -day) AS f
        FROM (SELECT bloom_agg(i, 0.01, {capacity}) AS f FROM {numbers(1, capacity * 9 // 10)})
             AS common, generate_series(1, {days}) AS day""")
    return size(db.value(f"SELECT pg_column_size(f) FROM {table} LIMIT 1"))


def lookup(label: str, table: str, filter: str = "f") -> Query:
    return Query(label, f"SELECT day FROM {table} WHERE {filter} @> -{DAY}")


def measure(db: Database) -> Iterator[Table]:
    capacity = db.scaled(1_000_000)
    usual = store(db, "year", DAYS, capacity)
    whole, slices = lookup("each read whole", "year", "in_memory(f)"), lookup("by slices", "year")
    race = Race(db, whole, slices)
    require((DAY,) in race.answers[slices], "the filter hides a key")
    yield speedup_table(f"{DAYS} filters of {usual}",
                        [race.baseline(whole), race.speedup(slices, whole, at_least(35))],
                        published=False)

    store(db, "small", LARGE_DAYS, capacity)
    tenfold = store(db, "large", LARGE_DAYS, 10 * capacity)
    small, large = lookup(f"{usual} each", "small"), lookup(f"{tenfold} each", "large")
    race = Race(db, small, large)
    require((DAY,) in race.answers[large], "the filter hides a key")
    yield cost_table(f"{LARGE_DAYS} filters, by slices", [race.cost(large, small, at_most(1.25))],
                     published=False)
