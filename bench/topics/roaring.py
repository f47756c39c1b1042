"""bitset beside Roaring at each density, and what slices and a GIN index save.

CRoaring builds a set from an array of the ids, in the order of the rows. It runs in a process of
its own, so its ratios are of medians.
"""

import json
import math
import os
import subprocess
import tempfile
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.database import Database, require
from bench.race import Query, Race, speedup_table
from bench.report import Row, Table, at_least, at_most, digits, judge, size
from bench.workload import numbers, uniform

IDS = 1_000_000
DENSITIES = 2, 10, 20, 100, 2000
CLUSTER = 50

OPERATIONS = {"union": "bitset_cardinality(a | b)",
              "intersection": "bitset_cardinality(a & b)",
              "count of the union": "bitset_union_cardinality(a, b)",
              "count of the intersection": "bitset_intersection_cardinality(a, b)"}

# Of an operation in one query, so that neither the round trip nor reading the sets counts.
REPEATS = 30

# Otherwise CRoaring's memory is given back after each call, and page faults take most of the time.
KEEP_FREED_MEMORY = "glibc.malloc.trim_threshold=1000000000:glibc.malloc.mmap_threshold=30000000"


def random_ids(count: int, one_in: int, seed: int) -> str:
    """About so many distinct ids in no order, as the column n."""
    draws = round(-count * one_in * math.log(1 - 1 / one_in))
    return f"SELECT {uniform(seed, count * one_in)} AS n FROM {numbers(1, draws)}"


def clustered_ids(count: int, seed: int) -> str:
    return (f"SELECT {uniform(seed, count * 100)} + step AS n"
            f" FROM {numbers(1, count // CLUSTER)}, generate_series(1, {CLUSTER}) AS step")


def croaring(db: Database) -> Any:
    """What bench/croaring.py finds for the sets at hand, or None if there is no pyroaring."""
    if "ROARING_PYTHON" not in os.environ:
        return None
    contents = [*db.rows("TABLE bitmaps")[0],
                array("I", db.connection.execute("SELECT array_agg(n) FROM ids", binary=True)
                      .fetchall()[0][0]).tobytes()]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(number)) for number in range(len(contents))]
        for file, content in zip(files, contents):
            file.write_bytes(content)
        found = json.loads(subprocess.check_output(
            [os.environ["ROARING_PYTHON"], Path(__file__).parents[1] / "croaring.py", *files],
            env={**os.environ, "GLIBC_TUNABLES": KEEP_FREED_MEMORY}))
    db.peers.add(f"CRoaring {found['version']}")
    return found


def versus(ours: float, theirs: float | None) -> Row:
    time = f"{digits(1000 * ours)} ms"
    return [time, ""] if theirs is None else [time, f"{digits(ours / theirs)}×"]


def store(db: Database, first: str, second: str) -> None:
    db.run("DROP TABLE IF EXISTS ids, sets, bitmaps")
    db.create("ids", first)
    db.create("sets", f"SELECT (SELECT bitset_agg(n) FROM ids) AS a,"
                      f" (SELECT bitset_agg(n) FROM ({second}) AS ids) AS b")
    db.run("CREATE UNLOGGED TABLE bitmaps (a bytea, b bytea);"
           "ALTER TABLE bitmaps ALTER a SET STORAGE external, ALTER b SET STORAGE external;"
           "INSERT INTO bitmaps SELECT bitset_to_roaring(a), bitset_to_roaring(b) FROM sets")
    db.settle("bitmaps")


def space_and_build(db: Database, label: str, peer: Any) -> Row:
    ours, portable = db.rows(
        "SELECT pg_column_size(sets.a), length(bitmaps.a) FROM sets, bitmaps")[0]
    require(peer is None or peer["bytes"] == portable, "CRoaring writes another size")
    count = Query("count", "SELECT count(n) FROM ids")
    build = Query("build", "SELECT bitset_cardinality(bitset_agg(n)) FROM ids")
    race = Race(db, count, build)
    return [label, size(ours), f"{ours / portable:.3f}×", *judge(ours / portable, at_most(1.1)),
            *versus(race.median(build) - race.median(count), peer and peer["build"])]


def operations(db: Database, label: str, peer: Any) -> Iterator[Row]:
    """A stored bitmap must be read too before CRoaring can load it."""
    read = Query("read", "SELECT length(in_memory(a)) + length(in_memory(b)) FROM bitmaps")
    repeated = ("SELECT max({}) FROM (SELECT in_memory(a) AS a, in_memory(b) AS b FROM sets"
                f" OFFSET 0) AS sets, generate_series(1, {REPEATS})").format
    for number, (name, call) in enumerate(OPERATIONS.items()):
        stored, in_memory = Query(name, f"SELECT {call} FROM sets"), Query(name, repeated(call))
        race = Race(db, read, stored, in_memory, warm=True)
        race.require_same(stored, in_memory)
        require(peer is None or race.answers[stored] == [(peer["answers"][number % 2],)],
                f"CRoaring has another {name}")
        theirs = peer and peer[name] + race.median(read)
        yield [label, name,
               *versus(race.median(in_memory) / REPEATS, peer and peer[name]),
               *versus(race.median(stored), theirs),
               *(judge(race.median(stored) / theirs, at_most(1)) if peer else [])]


def densities(db: Database) -> Iterator[Table]:
    count = db.scaled(IDS)
    cases = [(f"1 in {one_in:,}", random_ids(count, one_in, 1), random_ids(count, one_in, 2))
             for one_in in DENSITIES]
    cases.append((f"clusters of {CLUSTER}", clustered_ids(count, 1), clustered_ids(count, 2)))
    sizes: list[Row] = []
    times: list[Row] = []
    for label, first, second in cases:
        store(db, first, second)
        peer = croaring(db)
        sizes.append(space_and_build(db, label, peer))
        times += operations(db, label, peer)
    store(db, f"{random_ids(count, 100, 1)} ORDER BY n", "SELECT 1 AS n")
    sizes.append(space_and_build(db, "1 in 100, ascending", croaring(db)))

    ours, portable = db.rows(f"""
        SELECT pg_column_size(s), length(bitset_to_roaring64(s))
        FROM (SELECT bitset_agg(hashint8extended(i, 1)) AS s
              FROM {numbers(1, count)}) AS sets""")[0]
    sizes.append(["random, of 64 bits", size(ours), f"{ours / portable:.3f}×",
                  *judge(ours / count, at_most(9, " bytes each"))])
    yield Table([f"{count:,} ids", "stored", "to Roaring's portable form", "target", "met",
                 "`bitset_agg`, less `count`", "to CRoaring"], sizes, published=False)
    yield Table([f"two sets of {count:,} ids", "operation", "in memory", "to CRoaring", "stored",
                 "to reading and CRoaring", "target", "met"], times,
                is_shown=lambda row: row[1] == "intersection")


def slices(db: Database) -> Table:
    """A megabyte of lists, repeated."""
    span, copies = 25_000_000, db.scaled(100)
    db.create("large", f"""
        SELECT bitset_union_agg(bitset_shift(s, i * {span})) AS s
        FROM (SELECT bitset_agg(n) AS s FROM ({random_ids(span // 50, 50, 1)}) AS ids) AS part,
             {numbers(0, copies - 1)}""")
    bytes, members = db.rows("SELECT pg_column_size(s), bitset_cardinality(s) FROM large")[0]
    id, position = span * copies * 5 // 8, members * 5 // 8
    whole = Query("reading it whole", "SELECT pg_column_size(in_memory(s)) FROM large")
    calls = [Query(label, f"SELECT {call} FROM large") for label, call in (
        ("one probe", f"s @> {id}"), ("`bitset_rank`", f"bitset_rank(s, {id})"),
        ("`bitset_nth`", f"bitset_nth(s, {position})"),
        ("a page of 100, by `skip`", f"bitset_page(s, 100, {position})"),
        ("a page of 100, by `after`", f"bitset_page(s, 100, after => {id})"))]
    race = Race(db, whole, *calls)
    gains = [race.ratio(whole, call) for call in calls]
    return speedup_table(f"a stored set of {size(bytes)}", [race.baseline(whole), *(
        [*race.baseline(call), str(gain), *judge(gain.median, at_least(20))]
        for call, gain in zip(calls, gains))], published=False)


def gin(db: Database) -> Table:
    count = db.scaled(1_000_000)
    members = ", ".join(uniform(seed, count // 10) for seed in range(5))
    db.create("tagged", f"SELECT bitset_build(ARRAY[{members}]) AS s FROM {numbers(1, count)}")
    db.run("CREATE INDEX ON tagged USING gin (s)")
    sql = "SELECT count(*) FROM tagged WHERE s @> 777"
    scan, index = Query("a scan", sql, {"enable_bitmapscan": "off"}), Query("a GIN index", sql)
    race = Race(db, scan, index)
    return speedup_table(f"`s @> n` over {count:,} sets of five",
                         [race.baseline(scan), race.speedup(index, scan, at_least(100))],
                         published=False)


def measure(db: Database) -> Iterator[Table]:
    yield from densities(db)
    yield slices(db)
    yield gin(db)
