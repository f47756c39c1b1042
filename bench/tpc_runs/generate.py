"""
Usage: generate.py tpch|tpcds SCALE QUERY_FOLDER DATA_FOLDER

Has DuckDB write a benchmark's queries, one file each, and its tables: NAME.csv, and NAME.columns
with the column definitions. This runs under a Python that has duckdb, apart from the rest.
"""

import sys
from pathlib import Path

import duckdb

GENERATORS = {"tpch": "dbgen", "tpcds": "dsdgen"}


def generate(suite: str, scale: float, queries: Path, data: Path) -> None:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    queries.mkdir(parents=True, exist_ok=True)
    for number, sql in db.execute(f"SELECT query_nr, query FROM {suite}_queries()").fetchall():
        (queries / f"{suite.removeprefix('tpc')}{number:02}.sql").write_text(sql, "utf-8")

    db.execute(f"CALL {GENERATORS[suite]}(sf = {scale})")
    for table, in db.execute("SHOW TABLES").fetchall():
        columns = [f"{name} {type}" + (" NOT NULL" if nullable == "NO" else "")
                   for name, type, nullable, *_ in db.execute(f"DESCRIBE {table}").fetchall()]
        (data / f"{table}.columns").write_text(", ".join(columns), "utf-8")
        db.table(table).write_csv(str(data / f"{table}.csv"), header=False)


if __name__ == "__main__":
    generate(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
