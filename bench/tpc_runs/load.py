"""Generates a benchmark's tables, and loads them into a database of the benchmark's name."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from bench.database import Database
from bench.kept import need_database
from bench.tpc_runs.suites import Suite

DUCKDB = Path(__file__).parents[2] / "build" / "duckdb"

# The primary key of every other table is its first column.
PRIMARY_KEYS = {
    "lineitem": "l_orderkey, l_linenumber",
    "partsupp": "ps_partkey, ps_suppkey",
    "catalog_returns": "cr_item_sk, cr_order_number",
    "catalog_sales": "cs_item_sk, cs_order_number",
    "inventory": "inv_date_sk, inv_item_sk, inv_warehouse_sk",
    "store_returns": "sr_item_sk, sr_ticket_number",
    "store_sales": "ss_item_sk, ss_ticket_number",
    "web_returns": "wr_item_sk, wr_order_number",
    "web_sales": "ws_item_sk, ws_order_number",
}

# Without these, TPC-H's correlated subqueries take hours.
INDEXES = {"lineitem": "l_partkey, l_suppkey", "orders": "o_custkey"}


def python_with_duckdb() -> Path:
    """Later builds of DuckDB download the generators, where this one has them built in."""
    python = DUCKDB / "bin" / "python"
    if not python.exists():
        if not shutil.which("micromamba"):
            raise SystemExit("bench/tpc: install micromamba, which fetches DuckDB")
        print(f"Installing DuckDB from conda-forge, in {DUCKDB}")
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", DUCKDB, "--override-channels",
                        "-c", "conda-forge", "python-duckdb=1.1.3"], check=True)
    return python


def load_table(db: psycopg.Connection[object], path: Path) -> None:
    table, columns = path.stem, path.with_suffix(".columns").read_text("utf-8")
    with db.transaction(), path.open("rb") as rows:
        db.execute(f"CREATE TABLE {table} ({columns})")
        with db.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, FREEZE)") as copy:
            while block := rows.read(1 << 20):
                copy.write(block)
    db.execute(f"ALTER TABLE {table} ADD PRIMARY KEY"
               f" ({PRIMARY_KEYS.get(table, columns.split()[0])})")
    if table in INDEXES:
        db.execute(f"CREATE INDEX ON {table} ({INDEXES[table]})")
    db.execute(f"VACUUM (FREEZE, ANALYZE) {table}")


@contextmanager
def indexed_sales(db: Database) -> Iterator[None]:
    """Each primary key starts with the item, so that foreign key has its index already."""
    keys = db.rows("""
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_name ~ '^(store|catalog|web)_sales$' AND column_name ~ '(?<!item)_sk$'""")
    try:
        for table, column in keys:
            db.run(f"CREATE INDEX IF NOT EXISTS {column}_idx ON {table} ({column})")
        yield
    finally:
        for _, column in keys:
            db.run(f"DROP INDEX IF EXISTS {column}_idx")


def need(suite: Suite, scale: float, queries: Path) -> None:
    def fill(db: psycopg.Connection[object]) -> None:
        print(f"Generating and loading the data of {suite.title}")
        with tempfile.TemporaryDirectory() as data:
            subprocess.run([python_with_duckdb(), Path(__file__).with_name("generate.py"),
                            suite.database, str(scale), queries, data], check=True)
            for path in sorted(Path(data).glob("*.csv")):
                load_table(db, path)

    need_database("bench/tpc", suite.database, f"scale {scale:g}", fill)
