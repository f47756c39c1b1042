"""What is particular to cuckoo: its load, bulk additions, and turnover at a steady size."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.race import Query, Race
from bench.report import Row, Table, at_least, at_most, digits, judge
from bench.workload import numbers

TURNOVERS = 20
HALF = TURNOVERS // 2
STEPS_PER_TURNOVER = 10


def keys(first: int, last: int) -> str:
    return f"ARRAY(SELECT i FROM {numbers(first, last)})"


def load(db: Database) -> Table:
    rows = []
    for count in map(db.scaled, (100_000, 1_000_000, 1_100_000, 3_000_000, 10_000_000)):
        percent = 100 * db.value(
            f"SELECT (cuckoo_info(cuckoo_agg(i))).load FROM {numbers(1, count)}")
        rows.append([f"{count:,}", f"{percent:.2f}%", *judge(percent, at_least(95, "%"))])
    return Table(["self-sized, keys", "load", "target", "met"], rows, published=False)


def add_all(db: Database) -> Table:
    counts = [db.scaled(count) for count in (125_000, 500_000, 2_000_000)]
    queries = []
    for count in counts:
        db.run(f"CREATE UNLOGGED TABLE keys_{count} (keys int8[]);"
               f"ALTER TABLE keys_{count} ALTER keys SET STORAGE external;"
               f"INSERT INTO keys_{count} SELECT {keys(1, count)}")
        queries.append(Query(f"{count:,}", f"""
            SELECT pg_column_size(cuckoo_add_all(cuckoo_empty(0.01, {count}), keys))
            FROM keys_{count}"""))
    race = Race(db, *queries)
    rows = [race.baseline(queries[0])]
    for count, query in zip(counts[1:], queries[1:]):
        per_key = race.ratio(query, queries[0], counts[0] / count)
        rows.append([*race.baseline(query), str(per_key), *judge(per_key.median, at_most(2))])
    return Table(["`cuckoo_add_all`, keys", "time", "time a key, to the first", "target", "met"],
                 rows, published=False)


def turnover_row(db: Database, label: str, change: str) -> Row:
    """change is an expression of f, and of the arrays {new} and {old}."""
    batch = db.scaled(10_000)
    count = batch * STEPS_PER_TURNOVER
    db.create("steady", f"SELECT cuckoo_agg(i) AS f FROM {numbers(1, count)}")
    bits_per_key = f"SELECT pg_column_size(f) * 8::float8 / {count} FROM steady"
    bits, gone = [db.value(bits_per_key)], 0
    for _ in range(TURNOVERS):
        for _ in range(STEPS_PER_TURNOVER):
            db.run("UPDATE steady SET f = " + change.format(
                new=keys(gone + count + 1, gone + count + batch), old=keys(gone + 1, gone + batch)))
            gone += batch
        bits.append(db.value(bits_per_key))
    require(db.value(f"SELECT f @> ALL ({keys(gone + 1, gone + count)}) FROM steady"),
            "cuckoo hides keys")
    db.run("DROP TABLE steady")
    return [f"{count:,} keys, {label}", *(digits(bits[done]) for done in (0, 1, HALF, TURNOVERS)),
            *judge(bits[TURNOVERS] / bits[HALF], at_most(1.02, f"× that after {HALF}"))]


def turnover(db: Database) -> Table:
    return Table(
        ["bits a key", "at first", "all replaced once", f"{HALF} times", f"{TURNOVERS} times",
         "target", "met"],
        [turnover_row(db, "remove then add", "cuckoo_add_all(cuckoo_remove_all(f, {old}), {new})"),
         turnover_row(db, "add then remove", "cuckoo_remove_all(cuckoo_add_all(f, {new}), {old})")],
        published=False)


def measure(db: Database) -> Iterator[Table]:
    yield load(db)
    yield add_all(db)
    yield turnover(db)
