"""What is particular to binary_fuse: its size and rate at each scale, and the cost of a build."""

from collections.abc import Iterator
from math import ceil, log2

from bench.database import Database, require
from bench.race import Query, Race, cost_table, speedup_table
from bench.report import Table, at_most, digits, judge, size
from bench.workload import BIGINT, FACT_ROWS, need, numbers

FPR = 0.001
BITS = ceil(log2(1 / FPR))
STORED_FILTERS = 12


def build(type: str, count: int) -> str:
    """A query of the filter f, whose keys are negative and so not among fact's ids."""
    return f"SELECT {type}_agg(-i, {FPR}) AS f FROM {numbers(1, count)}"


def sizes_and_rates(db: Database) -> Table:
    probes = db.scaled(FACT_ROWS)
    rows = []
    for count in map(db.scaled, (1, 2, 100, 1000, 100_000, 1_000_000, 10_000_000, 50_000_000)):
        db.create("built", build("binary_fuse", count))
        require(db.value(f"""
            SELECT bool_and(true = ALL (binary_fuse_contains_each(
                (SELECT f FROM built),
                ARRAY(SELECT -generate_series(low, least(low + 99999, {count}))))))
            FROM generate_series(1, {count}, 100000) AS low"""), "binary_fuse hides keys")
        stored = db.value("SELECT (binary_fuse_info(f)).bytes FROM built")
        rate = db.value("SELECT count(*) FROM fact WHERE (SELECT f FROM built) @> id") / probes
        db.run("DROP TABLE built")

        others = [size(db.value(f"SELECT ({type}_info(f)).bytes FROM ({build(type, count)}) AS s"))
                  if count <= 10_000_000 else "" for type in ("bloom", "cuckoo")]
        bits = 8 * stored / count
        rows.append([f"{count:,}", *others, size(stored), f"{bits:.2f}",
                     *judge(bits, at_most(1.13 * BITS, "") if count >= 1_000_000 else None),
                     f"{100 * rate:.4f}%", *judge(100 * rate, at_most(100 * FPR, "%"))])
    return Table([f"keys at {100 * FPR:g}%", "`bloom`", "`cuckoo`", "`binary_fuse`", "bits a key",
                  "target", "met", "measured rate", "target", "met"], rows, published=False)


def speed(db: Database) -> Table:
    count, compare = BIGINT.count(), BIGINT.compare()
    many = BIGINT.aggregate("`binary_fuse_agg`, all facts", "binary_fuse_agg(k)")
    count_dim = Query("`count(k)`", "SELECT count(k) FROM dim")
    few = Query("`binary_fuse_agg`, `dim`", "SELECT pg_column_size(binary_fuse_agg(k)) FROM dim")
    builds = Race(db, count, many, count_dim, few)

    db.create("of_dim", "SELECT binary_fuse_agg(k) AS f FROM dim")
    db.create("of_fact", f"SELECT binary_fuse_agg(-k, {FPR}) AS f FROM fact")
    batch = [BIGINT.probe(f"batch scan, a filter of {size(stored)}", table, batch=True)
             for table in ("of_dim", "of_fact")
             for stored in [db.value(f"SELECT pg_column_size(f) FROM {table}")]]
    probes = Race(db, compare, *batch)
    return cost_table("work", [builds.cost(many, count, at_most(4)),
                               builds.cost(few, count_dim, at_most(4)),
                               *(probes.cost(query, compare, at_most(0.7)) for query in batch)],
                      published=False)


def memory(db: Database) -> Table:
    rows = []
    for count, fpr in (1_000_000, FPR), (2_200_000, 1e-9), (10_000_000, FPR):
        keys = db.scaled(count)
        peak = db.peak_memory(
            f"SELECT pg_column_size(binary_fuse_agg(i, {fpr})) FROM {numbers(1, keys)}")
        rows.append([f"{keys:,} at {fpr:g}", size(peak), digits(peak / keys),
                     *judge(peak / keys, at_most(40, ""))])
    return Table(["building, keys", "peak", "bytes a key", "target", "met"], rows, published=False)


def slices(db: Database) -> Table:
    db.create("stored", f"SELECT f FROM of_fact, generate_series(1, {STORED_FILTERS})")
    key = db.value("SELECT -k FROM fact LIMIT 1")
    whole, sliced = (Query(label, f"SELECT count(*) FROM stored WHERE {value} @> {key}")
                     for label, value in (("each read whole", "in_memory(f)"), ("by slices", "f")))
    race = Race(db, whole, sliced)
    require(race.answers[sliced] == [(STORED_FILTERS,)], "binary_fuse hides a key")
    each = size(db.value("SELECT pg_column_size(f) FROM of_fact"))
    return speedup_table(f"one key, {STORED_FILTERS} stored filters of {each}",
                         [race.baseline(whole), race.speedup(sliced, whole)], published=False)


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim")
    yield sizes_and_rates(db)
    yield speed(db)
    yield memory(db)
    yield slices(db)
