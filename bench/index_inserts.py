"""Filling a logged table that has one index, by COPY and row by row."""

import statistics
from dataclasses import dataclass

from bench.database import Database
from bench.indexes import (BLOOMTYPE, BTREE, UUID, Method, duration, in_turn,
                           keyed_rows, pgbench, ratio, seconds)
from bench.report import Row, Table, Target, at_most, digits, judge

NO_INDEX = Method("no index", "none", "")
PGBENCH_INSERTS = 4_000
LOOP_INSERTS = 200_000

_INSERT_LOOP = """
    CREATE PROCEDURE insert_loop(count int, INOUT slowest float8 = 0) LANGUAGE plpgsql AS $$
    DECLARE
        started timestamptz;
    BEGIN
        FOR i IN 1..count LOOP
            started := clock_timestamp();
            INSERT INTO {table} VALUES (md5(random()::text)::uuid, i);
            COMMIT;
            slowest := greatest(slowest, date_part('epoch', clock_timestamp() - started));
        END LOOP;
    END $$"""


@dataclass
class Cost:
    """For each row: the seconds in each round, and the bytes of WAL."""

    seconds: list[float]
    wal: float


@dataclass(frozen=True)
class Targets:
    time: Target
    wal: Target


def table_of(method: Method) -> str:
    return f"filled_{method.name}"


def wal_position(db: Database) -> float:
    return float(db.value("SELECT pg_current_wal_insert_lsn() - '0/0'"))


def write_file(db: Database, rows: int) -> str:
    """In the data directory, which goes with the cluster."""
    path = f"{db.value('SHOW data_directory')}/keys_{rows}.copy"
    if db.value(f"SELECT pg_stat_file('{path}', true) IS NULL"):
        db.run(f"COPY ({keyed_rows(UUID, 1, rows)}) TO '{path}' (FORMAT binary)")
    return path


def copy(db: Database, method: Method, path: str, rows: int) -> Cost:
    table = table_of(method)
    db.run(f"CREATE TABLE public.{table} (k uuid, i bigint)")
    if method != NO_INDEX:
        db.run(method.create(table))
    db.run("CHECKPOINT")
    start = wal_position(db)
    elapsed = seconds(db, f"COPY {table} FROM '{path}' (FORMAT binary)")
    return Cost([elapsed / rows], (wal_position(db) - start) / rows)


def by_pgbench(db: Database, methods: list[Method], clients: int) -> dict[Method, Cost]:
    each = db.scaled(PGBENCH_INSERTS) // clients
    wal: dict[Method, list[float]] = {method: [] for method in methods}

    def measure(method: Method) -> float:
        start = wal_position(db)
        elapsed = pgbench(f"INSERT INTO public.{table_of(method)}"
                          " VALUES (md5(random()::text)::uuid, 0)", each, clients)
        wal[method].append((wal_position(db) - start) / (each * clients))
        return elapsed

    return {method: Cost(times, statistics.mean(wal[method]))
            for method, times in in_turn(methods, measure).items()}


def by_loop(db: Database, method: Method) -> tuple[Cost, float]:
    """Also gives the seconds of the slowest INSERT, with its commit."""
    count = db.scaled(LOOP_INSERTS)
    db.run(_INSERT_LOOP.format(table=table_of(method)))
    start, clock = wal_position(db), db.value("SELECT clock_timestamp()")
    slowest = db.value(f"CALL insert_loop({count})")
    elapsed = (db.value("SELECT clock_timestamp()") - clock).total_seconds()
    cost = Cost([elapsed / count], (wal_position(db) - start) / count)
    db.run("DROP PROCEDURE insert_loop")
    return cost, slowest


def cost_rows(work: str, costs: dict[Method, Cost], targets: Targets) -> list[Row]:
    rows: list[Row] = []
    for method, cost in costs.items():
        time, wal = ratio(cost.seconds, costs[BTREE].seconds), cost.wal / costs[BTREE].wal
        ours = method == BLOOMTYPE
        rows.append([f"{work}, {method.label}", duration(cost.seconds),
                     str(time) if len(time.rounds) > 1 and method != BTREE
                     else f"{digits(time.median)}×",
                     *judge(time.median, targets.time if ours else None),
                     f"{cost.wal:,.0f} bytes", f"{digits(wal)}×",
                     *judge(wal, targets.wal if ours else None)])
    return rows


def is_shown(row: Row) -> bool:
    return row[0].endswith(("bloomtype", "B-tree"))


def measure_inserts(db: Database, methods: list[Method], count: int,
                    targets: Targets) -> list[Table]:
    """The single rows go into the tables that COPY has filled, just after a checkpoint."""
    path = write_file(db, db.scaled(count))
    copies = {method: copy(db, method, path, db.scaled(count)) for method in methods}
    rows = cost_rows("COPY", copies, targets)
    rivals = [method for method in methods if method in (BLOOMTYPE, BTREE, NO_INDEX)]
    db.run("CHECKPOINT")
    for label, clients in ("1 client", 1), ("4 clients", 4):
        rows += cost_rows(label, by_pgbench(db, rivals, clients), targets)
    loops = {method: by_loop(db, method) for method in rivals}
    rows += cost_rows("a loop of commits", {method: loops[method][0] for method in rivals}, targets)
    db.run(f"DROP TABLE {', '.join(map(table_of, methods))}")
    return [Table(["inserts", "time a row", "to the B-tree", "target", "met",
                   "WAL a row", "to the B-tree", "target", "met"], rows, is_shown=is_shown),
            Table(["the slowest INSERT of that loop", "time", "target", "met"],
                  [[method.label, duration([slowest]),
                    *judge(1000 * slowest, at_most(100, " ms") if method == BLOOMTYPE else None)]
                   for method, (_, slowest) in loops.items()], is_shown=is_shown)]
