"""The index when it is fresh: size, build and lookups, beside PostgreSQL's own indexes."""

import re
from collections.abc import Iterator

from bench.database import Database
from bench.indexes import (BIGINT, BLOOMTYPE, BTREE, HASH, ROWS, TEXT, UUID, KeyType, Lookups,
                           Method, all_methods, duration, index_size, is_missing, keyed_rows,
                           lookup_row, seconds)
from bench.report import Row, Table, at_least, at_most, digits, judge, size

PARTITIONS = 100
DEFAULT_MEMORY = {"maintenance_work_mem": "64MB"}


def load(db: Database) -> None:
    rows = db.scaled(ROWS)
    for type in UUID, BIGINT, TEXT:
        if is_missing(db, f"keys_{type.name}"):
            db.create(f"public.keys_{type.name}", keyed_rows(type, 1, rows))
    if is_missing(db, "keys_parted"):
        db.run("CREATE TABLE public.keys_parted (LIKE keys_uuid) PARTITION BY HASH (i)")
        for part in range(PARTITIONS):
            db.run(f"CREATE UNLOGGED TABLE public.keys_part_{part} PARTITION OF keys_parted"
                   f" FOR VALUES WITH (MODULUS {PARTITIONS}, REMAINDER {part})")
        db.run("INSERT INTO keys_parted TABLE keys_uuid")
        db.settle("keys_parted")


def drop_indexes(db: Database, table: str, methods: list[Method]) -> None:
    db.run(f"DROP INDEX {', '.join(f'{table}_{method.name}' for method in methods)}")


def build(db: Database, type: KeyType, methods: list[Method]) -> list[Row]:
    table, rows = f"keys_{type.name}", db.scaled(ROWS)
    with db.using(DEFAULT_MEMORY):
        times = {method: seconds(db, method.create(table, type)) for method in methods}
    result: list[Row] = []
    for method in methods:
        bytes = index_size(db, f"{table}_{method.name}")
        ours, gain = method == BLOOMTYPE, times[BTREE] / times[method]
        result.append([f"{type.name}, {method.label}", size(bytes), digits(8 * bytes / rows),
                       *judge(8 * bytes / rows, at_most(30, "") if ours else None),
                       f"{digits(times[method])} s", f"{digits(gain)}×",
                       *judge(gain, at_least(2) if ours else None)])
    return result


def look_up(db: Database, type: KeyType, methods: list[Method]) -> list[Row]:
    """BRIN and contrib/bloom read their whole index for a key, so they get one kind of lookup."""
    table, rows = f"keys_{type.name}", db.scaled(ROWS)
    names = [f"{table}_{method.name}" for method in methods]
    quick = methods.index(HASH) + 1
    lookups = Lookups(db, table, type, rows, names[:quick]).all()
    first, *others = [lookup_row(f"{type.name}, {label}", times, at_most(1))
                      for label, times in lookups.items()]
    slow = Lookups(db, table, type, rows, names[quick:]).one_key(
        True, settings={"enable_seqscan": "off"}, round_seconds=0.2)
    return [[*first, *map(duration, slow.values())], *others]


def over_partitions(db: Database) -> list[Row]:
    methods = [BLOOMTYPE, BTREE]
    for method in methods:
        db.run(method.create("keys_parted"))
    lookups = Lookups(db, "keys_parted", UUID, db.scaled(ROWS),
                      [f"keys_parted_{method.name}" for method in methods])
    result = [lookup_row(f"uuid, {PARTITIONS} partitions, {label}",
                         lookups.one_key(True, mode, round_seconds=1), at_most(1.2))
              for label, mode in [("prepared", "prepared"), ("planned each time", "simple")]]
    drop_indexes(db, "keys_parted", methods)
    return result


def build_memory(db: Database) -> Row:
    """The leader's peak resident set, less the shared memory and the files that are in it."""
    with Database(db.scale) as backend, backend.using(DEFAULT_MEMORY):
        def status(field: str) -> int:
            text = backend.value("SELECT pg_read_file('/proc/self/status')")
            return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", text)[0])

        before = status("RssAnon")
        backend.run(BLOOMTYPE.create("keys_uuid"))
        peak = status("VmHWM") - status("RssShmem") - status("RssFile") - before
    drop_indexes(db, "keys_uuid", [BLOOMTYPE])
    share = peak / (64 << 20)
    return ["uuid", size(peak), f"{digits(share)}×", *judge(share, at_most(1))]


def measure(db: Database) -> Iterator[Table]:
    load(db)
    methods = all_methods(db)
    builds: list[Row] = []
    lookups: list[Row] = []
    for type in UUID, BIGINT, TEXT:
        builds += build(db, type, methods)
        lookups += look_up(db, type, methods)
        drop_indexes(db, f"keys_{type.name}", methods)
    yield Table(["index", "size", "bits a row", "target", "met", "build", "speed-up", "target",
                 "met"], builds,
                is_shown=lambda row: row[0].startswith("uuid"))
    yield Table(["memory of a build", "peak", "to `maintenance_work_mem`", "target", "met"],
                [build_memory(db)], published=False)
    yield Table(["lookup", "bloomtype", "B-tree", "ratio", "target", "met",
                 *(method.label for method in methods[2:])], lookups + over_partitions(db),
                is_shown=lambda row: row[0].startswith("uuid"))
