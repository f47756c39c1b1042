"""The join with fact behind postgres_fdw. A second database of the cluster is the coordinator."""

import os
from collections.abc import Iterator

from bench.database import Database
from bench.race import Query, Race
from bench.report import Table, at_least, judge
from bench.workload import DIM_ROWS, Join, need, numbers


def attach(coordinator: Database, table: str, batch_scan: str) -> None:
    coordinator.run(f"""
        CREATE SERVER {table} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host '{os.environ["PGHOST"]}', port '{os.environ["PGPORT"]}', dbname 'bloomtype',
            options '-c bloomtype.enable_batch_scan={batch_scan}',
            extensions 'bloomtype', fetch_size '10000');
        CREATE USER MAPPING FOR CURRENT_USER SERVER {table};
        CREATE FOREIGN TABLE {table} (k int8, payload text)
            SERVER {table} OPTIONS (schema_name 'public', table_name 'fact');
        ANALYZE {table}""")


def transferred(coordinator: Database, query: Query) -> int:
    return sum(round(node["Actual Loops"]
                     * (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)))
               for node in coordinator.plan(query.sql, analyze=True)
               if node["Node Type"] == "Foreign Scan")


def join_table(coordinator: Database) -> Table:
    coordinator.run("CREATE EXTENSION postgres_fdw")
    attach(coordinator, "fact", "on")
    attach(coordinator, "fact_by_row", "off")
    keys = coordinator.scaled(DIM_ROWS // 10)
    coordinator.create("dim", f"SELECT i * 1000 AS k, md5(i::text) AS name FROM {numbers(1, keys)}")

    plain = Join.of("fact", "dim").plain()
    row_by_row = Join.of("fact_by_row", "dim").row_by_row()
    batch = Query("filter, default settings", Join.of("fact", "dim").batch().sql)
    counts = {query: transferred(coordinator, query) for query in (plain, row_by_row, batch)}
    race = Race(coordinator, *counts, warm=True)
    rows = [[*race.baseline(plain), f"{counts[plain]:,}"]]
    for query, target in (row_by_row, None), (batch, at_least(10)):
        gain = race.gain(query, plain)
        rows.append([*race.baseline(query), f"{counts[query]:,}", str(gain),
                     *judge(gain.median, target)])
    return Table([f"remote join, {keys:,} keys", "time", "rows transferred", "speed-up", "target",
                  "met"], rows)


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact")
    db.run("CREATE DATABASE coordinator")
    try:
        with Database(db.scale, "coordinator") as coordinator, coordinator.own_schema():
            yield join_table(coordinator)
    finally:
        db.run("DROP DATABASE coordinator")
