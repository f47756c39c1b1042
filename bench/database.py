"""A connection to the throwaway cluster, and what can be measured through it besides time."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import psycopg

Settings = Mapping[str, str]

ROW_BY_ROW: Settings = {"bloomtype.enable_batch_scan": "off"}
FILTERS_OFF: Settings = {"bloomtype.enable_runtime_filters": "off"}
FILTERS_ON: Settings = {"bloomtype.enable_runtime_filters": "on"}

PEER_NAMES = {"bloom": "contrib/bloom", "hll": "postgresql-hll",
              "roaringbitmap": "pg_roaringbitmap"}

# byteasend returns a plain copy of any varlena, so in_memory reads a stored value and nothing more.
_SETUP = """
    CREATE EXTENSION IF NOT EXISTS bloomtype SCHEMA public;
    CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA public;
    CREATE OR REPLACE FUNCTION public.in_memory(anyelement) RETURNS anyelement
        LANGUAGE internal STABLE STRICT PARALLEL SAFE AS 'byteasend'"""


class WrongAnswer(Exception):
    """A query did not do what its figure would claim."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise WrongAnswer(complaint)


class Database:
    def __init__(self, scale: float, name: str = "bloomtype") -> None:
        self.scale = scale
        self.peers: set[str] = set()
        self.connection = psycopg.connect(dbname=name, autocommit=True, prepare_threshold=None)
        self.run("SET search_path = topic, public")

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()

    @contextmanager
    def own_schema(self) -> Iterator[None]:
        """Whatever a topic creates goes when it ends, unless it is put in the schema public."""
        self.run(f"{_SETUP}; CREATE SCHEMA topic")
        try:
            yield
        finally:
            self.run("DROP SCHEMA topic CASCADE")

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def run(self, sql: str) -> None:
        self.connection.execute(sql)

    def rows(self, sql: str) -> list[Any]:
        """The rows of a query, or for any other command its tag, such as "COPY 8"."""
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else [(cursor.statusmessage,)]

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    @contextmanager
    def using(self, settings: Settings) -> Iterator[None]:
        for name, value in settings.items():
            self.run(f"SET {name} = '{value}'")
        try:
            yield
        finally:
            for name in settings:
                self.run(f"RESET {name}")

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        with self.connection.transaction(force_rollback=True):
            yield

    def has_peer(self, extension: str) -> bool:
        """Creates another project's extension, if it is installed."""
        found = self.rows(
            f"SELECT default_version FROM pg_available_extensions WHERE name = '{extension}'")
        if found:
            self.run(f"CREATE EXTENSION IF NOT EXISTS {extension} SCHEMA public")
            self.peers.add(f"{PEER_NAMES[extension]} {found[0][0]}")
        return bool(found)

    def create(self, table: str, query: str) -> None:
        self.run(f"CREATE UNLOGGED TABLE {table} AS {query}")
        self.settle(table)

    def settle(self, table: str) -> None:
        """Brings a table or its partitions into shared buffers, vacuumed and analyzed."""
        self.run(f"""
            SELECT pg_prewarm(part) FROM pg_class, unnest(ARRAY[oid, reltoastrelid]) AS part
            WHERE relkind = 'r' AND part <> 0
              AND (oid = '{table}'::regclass
                   OR oid IN (SELECT relid FROM pg_partition_tree('{table}')))""")
        self.run(f"VACUUM (FREEZE, ANALYZE) {table}")

    def plan(self, sql: str, settings: Settings = {}, analyze: bool = False) -> list[Any]:
        """The nodes of a query's plan, parents first."""
        def nodes(node: Any) -> Iterator[Any]:
            yield node
            for child in node.get("Plans", []):
                yield from nodes(child)

        options = "ANALYZE, TIMING OFF, " if analyze else ""
        with self.using(settings):
            return list(nodes(self.value(f"EXPLAIN ({options}FORMAT JSON) {sql}")[0]["Plan"]))

    def runtime_filters(self, sql: str, settings: Settings = {},
                        analyze: bool = False) -> list[Any]:
        """What EXPLAIN says of each runtime filter that a query builds when they are on."""
        return [built for node in self.plan(sql, {**FILTERS_ON, **settings}, analyze)
                for built in node.get("Builds Runtime Filters", [])]

    def peak_memory(self, sql: str, warm_up: str = "SELECT", settings: Settings = {}) -> int:
        """
        The bytes by which a query raises the peak resident set of a new backend. Shared buffers
        join that set when they are first touched, so warm_up must read what the query reads.
        """
        with Database(self.scale) as backend, backend.using(settings):
            def status(field: str) -> int:
                text = backend.value("SELECT pg_read_file('/proc/self/status')")
                return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", text)[0])

            backend.run(f"EXPLAIN {sql}")  # loads the library and the catalog entries
            backend.run(warm_up)
            before = status("VmRSS")
            backend.run(sql)
            return status("VmHWM") - before
