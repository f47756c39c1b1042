"""Inserts of random uuids under UNIQUE, beside a B-tree. It needs PostgreSQL 18."""

import sys
from collections.abc import Iterator

from bench.database import Database, require
from bench.index_inserts import write_file
from bench.indexes import ROWS, duration, in_turn, index_size, pgbench, ratio, seconds
from bench.report import Row, Table, at_most, digits, judge, size

METHODS = ("bloomtype", "btree")
STATEMENT_ROWS = 20_000
CLIENT_ROWS = 2_000
NEW_KEYS = "SELECT gen_random_uuid(), i FROM generate_series(1, {rows}) i"


def load(db: Database, method: str, path: str, rows: int) -> float:
    db.run(f"CREATE TABLE public.once_{method} (k uuid, i bigint)")
    db.run(f"CREATE UNIQUE INDEX once_{method}_key ON once_{method} USING {method} (k)")
    db.run("CHECKPOINT")
    elapsed = seconds(db, f"COPY once_{method} FROM '{path}' (FORMAT binary)")
    require(db.rows(f"INSERT INTO once_{method} SELECT * FROM once_{method} WHERE i <= 100"
                    " ON CONFLICT (k) DO NOTHING") == [("INSERT 0 0",)],
            f"{method} lets a key in twice")
    return elapsed / rows


def time_row(label: str, times: dict[str, list[float]]) -> Row:
    mine, theirs = times.values()
    shares = ratio(mine, theirs)
    return [label, duration(mine), duration(theirs),
            str(shares) if len(mine) > 1 else f"{digits(shares.median)}×",
            *judge(shares.median, at_most(1))]


def compare(db: Database, loads: dict[str, list[float]]) -> Table:
    """Adds more rows to the loaded tables."""
    each = db.scaled(STATEMENT_ROWS)
    mine, theirs = (index_size(db, f"once_{method}_key") for method in METHODS)

    def by_statement(ending: str) -> dict[str, list[float]]:
        return in_turn(METHODS, lambda method: seconds(
            db, f"INSERT INTO once_{method} {NEW_KEYS.format(rows=each)} {ending}") / each)

    def by_clients(clients: int) -> dict[str, list[float]]:
        return in_turn(METHODS, lambda method: pgbench(
            f"INSERT INTO once_{method} VALUES (gen_random_uuid(), 0)",
            db.scaled(CLIENT_ROWS) // clients, clients))

    return Table(["ten million unique uuids", "bloomtype", "B-tree", "ratio", "target", "met"], [
        ["size", size(mine), size(theirs), f"{digits(mine / theirs)}×",
         *judge(mine / theirs, at_most(0.125))],
        time_row("a row of `COPY`, from empty", loads),
        time_row("then a row of `INSERT ... SELECT`", by_statement("")),
        time_row("the same with `ON CONFLICT`", by_statement("ON CONFLICT (k) DO NOTHING")),
        time_row("single rows, 1 client", by_clients(1)),
        time_row("single rows, 4 clients", by_clients(4))])


def measure(db: Database) -> Iterator[Table]:
    if int(db.value("SHOW server_version_num")) < 180000:
        print("A unique index needs PostgreSQL 18; choose one with PG_CONFIG.", file=sys.stderr)
        return
    rows = db.scaled(ROWS)
    with db.using({"statement_timeout": "0"}):
        path = write_file(db, rows)
        loads = {method: [load(db, method, path, rows)] for method in METHODS}
    yield compare(db, loads)
    db.run("DROP TABLE once_bloomtype, once_btree")
