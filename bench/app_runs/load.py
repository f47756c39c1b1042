"""Generates the application's database from the files in data/."""

import zlib
from pathlib import Path

import psycopg

from bench.kept import need_database

DATABASE = "app"


def need(scale: float) -> None:
    """Kept data is refused if it was made from other files than today's."""
    files = {path.stem: path.read_text("utf-8")
             for path in sorted(Path(__file__).with_name("data").glob("*.sql"))}

    def fill(db: psycopg.Connection[object]) -> None:
        print("Generating the application's data")
        db.execute(f"SET app.scale = {scale}; SET work_mem = '256MB'; SET jit = off")
        with db.transaction():
            for name in "tables", "rows", "keys", "views", "security":
                db.execute(files[name])
            db.execute("SET LOCAL ROLE application; SET LOCAL search_path = secured, public")
            db.execute(files["views"])
        db.execute("VACUUM (FREEZE, ANALYZE)")

    checksum = zlib.crc32("".join(files.values()).encode())
    need_database("bench/app", DATABASE, f"scale {scale:g} of schema {checksum:08x}", fill)
