"""The peak memory of bloom's aggregates."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.report import Table, at_most, digits, judge, size
from bench.workload import numbers

# Distinct keys, and copies of each. The counts are spread between powers of two, so that some fall
# just after the state has grown.
SELF_SIZED = [(1_000_000, 1), (1_000_000, 10), (100_000, 100), (1_300_000, 1), (1_600_000, 1),
              (1_900_000, 1), (2_200_000, 1), (2_200_000, 4), (10_000_000, 1)]


def self_sized(db: Database) -> Table:
    rows = []
    for count, copies in SELF_SIZED:
        keys = db.scaled(count)
        peak = db.peak_memory(
            f"SELECT pg_column_size(bloom_agg(i % {keys})) FROM {numbers(1, keys * copies)}")
        rows.append([f"{keys:,}", f"{keys * copies:,}", size(peak), digits(peak / keys),
                     *judge(peak / keys, at_most(24, ""))])
    return Table(["self-sized, distinct keys", "rows", "peak", "bytes a key", "target", "met"],
                 rows, published=False)


def groups(db: Database) -> Table:
    count = db.scaled(100_000)
    hashed = {"enable_sort": "off", "work_mem": "1GB"}
    rows = []
    for call, target in ("bloom_agg(i)", at_most(1000, "")), ("count(i)", None):
        sql = (f"SELECT sum(pg_column_size(f)) FROM (SELECT {call} AS f"
               f" FROM {numbers(1, 5 * count)} GROUP BY i % {count}) AS groups")
        require(any(node.get("HashAgg Batches") == 1 for node in db.plan(sql, hashed, True)),
                "the groups are not all in memory at once")
        peak = db.peak_memory(sql, settings=hashed)
        rows.append([f"`{call}`", size(peak), digits(peak / count), *judge(peak / count, target)])
    return Table([f"{count:,} groups of five keys", "peak", "bytes a group", "target", "met"], rows,
                 published=False)


def union(db: Database) -> Table:
    most, keys = db.scaled(10_000), 5
    shape = f"0.01, {10_000 * keys}"
    db.create("filters", f"SELECT i / {keys} AS n, bloom_agg(i, {shape}) AS f"
                         f" FROM {numbers(0, most * keys - 1)} GROUP BY 1")
    require(db.value(f"SELECT bloom_union_agg(f) = (SELECT bloom_agg(i, {shape})"
                     f" FROM {numbers(0, most * keys - 1)}) FROM filters"),
            "the union differs from one build")
    each = db.value("SELECT pg_column_size(f) FROM filters LIMIT 1")
    peaks = {count: db.peak_memory(
                 f"SELECT pg_column_size(bloom_union_agg(f)) FROM filters WHERE n < {count}",
                 warm_up="SELECT sum(pg_column_size(in_memory(f))) FROM filters")
             for count in (most // 100, most // 10, most)}
    flat = at_most(1, " MB more than the first")
    return Table([f"`bloom_union_agg`, filters of {size(each)}", "read", "peak", "target", "met"],
                 [[f"{count:,}", size(count * each), size(peak),
                   *judge((peak - peaks[most // 100]) / 1e6, flat if count == most else None)]
                  for count, peak in peaks.items()], published=False)


def measure(db: Database) -> Iterator[Table]:
    yield self_sized(db)
    yield groups(db)
    yield union(db)
