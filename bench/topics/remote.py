"""The join with fact behind postgres_fdw. A second database of the cluster is the coordinator."""

import os
from collections.abc import Iterator

from bench.database import FILTERS_ON, Database
from bench.race import Query, Race
from bench.report import Row, Table, Target, at_least, at_most, judge
from bench.workload import DIM_ROWS, FACT_ROWS, Join, need, numbers

SENDING = {**FILTERS_ON, "bloomtype.runtime_filter_servers": "*"}


def attach(coordinator: Database, name: str, table: str, has_extension: bool) -> None:
    schema = "public" if table == "fact" else "topic"
    coordinator.run(f"""
        CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host '{os.environ["PGHOST"]}', port '{os.environ["PGPORT"]}', dbname 'bloomtype',
            fetch_size '10000' {", extensions 'bloomtype'" * has_extension});
        CREATE USER MAPPING FOR CURRENT_USER SERVER {name};
        CREATE FOREIGN TABLE {name} (k int8, payload text)
            SERVER {name} OPTIONS (schema_name '{schema}', table_name '{table}');
        ANALYZE {name}""")


def fetching(coordinator: Database, query: Query) -> Row:
    """What the query's foreign scan sends, and the rows that it fetches."""
    scan, = (node for node in coordinator.plan(query.sql, query.settings, analyze=True)
             if node["Node Type"] == "Foreign Scan")
    rows = scan["Actual Loops"] * (scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0))
    return [scan.get("Sent", "nothing" if query.settings else "a `bloom`"), f"{round(rows):,}"]


def measure_join(coordinator: Database, label: str, join: Join, target: Target | None,
                 by_hand: bool = False) -> Iterator[Row]:
    plain, sending = join.plain(), Query(label, join.sql, SENDING)
    written = Query("the same, with a filter written by hand", join.batch().sql)
    queries = [sending, written][:1 + by_hand]
    fetched = {query: fetching(coordinator, query) for query in queries}
    race = Race(coordinator, plain, *queries, warm=True)
    for query in queries:
        gain = race.gain(query, plain)
        verdict = (judge(race.ratio(sending, written).median, target) if query is written else
                   judge(gain.median, None if by_hand else target))
        yield [query.label, *fetched[query], race.time(plain), race.time(query), str(gain),
               *verdict]


def join_rows(coordinator: Database) -> Iterator[Row]:
    keys, rows = coordinator.scaled(DIM_ROWS // 10), coordinator.scaled(FACT_ROWS // 10)
    coordinator.run("CREATE EXTENSION postgres_fdw")
    attach(coordinator, "fact", "fact", True)
    attach(coordinator, "managed", "indexed", False)
    attach(coordinator, "extended", "indexed", True)
    attach(coordinator, "scanned", "unindexed", False)
    attach(coordinator, "matching", "matching", True)
    for name, key, count in (("dim", "i * 1000", keys), ("few", f"i * {rows // 100}", 100),
                             ("some", "i * 100", rows // 100), ("dense", "i", rows // 10),
                             ("all", "i * 7", rows // 20)):
        coordinator.create(f"{name}_keys",
                           f"SELECT {key} AS k, md5(i::text) AS name FROM {numbers(1, count)}")

    yield from measure_join(coordinator, f"`fact`, {keys:,} keys", Join.of("fact", "dim_keys"),
                            at_most(1.15), by_hand=True)
    for label, table, dim, target in (
            ("100 keys, an index, no extension", "managed", "few", at_least(100)),
            (f"{rows // 100:,} keys, an index, no extension", "managed", "some", None),
            (f"{rows // 100:,} keys, an index", "extended", "some", None),
            (f"{rows // 100:,} keys, no extension", "scanned", "some", None),
            (f"{rows // 10:,} consecutive keys, no extension", "scanned", "dense", None),
            (f"{rows // 20:,} keys that match every row", "matching", "all", at_least(0.95))):
        yield from measure_join(coordinator, label, Join.of(table, f"{dim}_keys"), target)

    # Without statistics of the column, nothing shows that the filter is of no use.
    coordinator.run("DELETE FROM pg_statistic WHERE starelid = 'matching'::regclass")
    everything = Join.of("matching", "all_keys")
    yield from measure_join(coordinator, "the same, no statistics", everything, at_least(0.95))
    coordinator.run("ALTER SERVER matching OPTIONS (DROP extensions)")
    yield from measure_join(coordinator, "the same, no statistics, no extension", everything,
                            at_least(0.95))


def measure(db: Database) -> Iterator[Table]:
    rows = db.scaled(FACT_ROWS // 10)
    need(db, "fact")
    for table, key in (("indexed", "i"), ("unindexed", "i"),
                       ("matching", f"7 * (1 + i % {rows // 20})")):
        db.create(table, f"SELECT {key} AS k, md5(i::text) AS payload FROM {numbers(1, rows)}")
    db.run("CREATE INDEX ON indexed (k)")
    db.run("CREATE DATABASE coordinator")
    try:
        with Database(db.scale, "coordinator") as coordinator, coordinator.own_schema():
            coordinator.run("LOAD 'bloomtype'")
            yield Table(["remote join", "sent", "rows fetched", "filters off", "on", "speed-up",
                         "target", "met"], list(join_rows(coordinator)))
    finally:
        db.run("DROP DATABASE coordinator")
