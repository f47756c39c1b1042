"""The databases of a cluster that bench/kept.sh has started, each of which is loaded once."""

import subprocess
from collections.abc import Callable

import psycopg

from bench.database import Database


def need_database(program: str, name: str, label: str,
                  fill: Callable[[psycopg.Connection[object]], None]) -> None:
    """
    The label says which data is wanted, and other data is refused. The database gets its name
    last, so that a load that was cut short is not taken as done.
    """
    loading = f"{name}_loading"
    with psycopg.connect(dbname="postgres", autocommit=True) as server:
        for loaded, in server.execute("SELECT shobj_description(oid, 'pg_database')"
                                      " FROM pg_database WHERE datname = %s", [name]):
            if loaded != label:
                raise SystemExit(f"{program}: the kept data has {loaded}, not {label}")
            return

        server.execute(f"DROP DATABASE IF EXISTS {loading}")
        server.execute(f"CREATE DATABASE {loading}")
        with psycopg.connect(dbname=loading, autocommit=True) as db:
            db.execute("SET maintenance_work_mem = '1GB'")
            fill(db)
        server.execute(f"COMMENT ON DATABASE {loading} IS '{label}'")
        server.execute(f"ALTER DATABASE {loading} RENAME TO {name}")


def setting(text: str) -> tuple[str, str]:
    """The argument of --set."""
    name, value = text.split("=", 1)
    return name, value


def connect(name: str, scale: float, settings: list[tuple[str, str]]) -> Database:
    """A session that has the library loaded, and finds every table and index in shared buffers."""
    db = Database(scale, name)
    db.run("""
        LOAD 'bloomtype';
        CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA public;
        SELECT pg_prewarm(oid) FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')""")
    for pair in settings:
        db.connection.execute("SELECT set_config(%s, %s, false)", pair)
    return db


def open_psql(name: str) -> int:
    return subprocess.run(
        ["psql", f"dbname={name} options='-c session_preload_libraries=bloomtype'"]).returncode
