"""The tables that topics share, each loaded when it is first needed, and the queries on them."""

from dataclasses import dataclass

from bench.database import ROW_BY_ROW, Database, Settings, require
from bench.race import Query, Race
from bench.report import Row

FACT_ROWS = 10_000_000
DIM_ROWS = 1_000_000
KEY_RANGE = 100_000_000


def numbers(first: int, last: int) -> str:
    """A FROM item with the column i. It streams, where generate_series in FROM stores its rows."""
    return f"(SELECT generate_series({first}::int8, {last}) AS i) AS numbers"


def uniform(seed: int, count: int) -> str:
    """An expression of i that is spread evenly from 0 to count - 1."""
    return f"(hashint8extended(i, {seed}) & 9223372036854775807) % {count}"


def need(db: Database, *tables: str) -> None:
    rows, keys = numbers(1, db.scaled(FACT_ROWS)), db.scaled(DIM_ROWS)
    k = uniform(1, db.scaled(KEY_RANGE))
    queries = {
        "fact": f"SELECT i AS id, {k} AS k, i::int % 1000 AS amount, md5(i::text) AS payload"
                f" FROM {rows}",
        "dim": f"SELECT i * 100 AS k, md5(i::text) AS name FROM {numbers(1, keys)}",
        # fact.k in the other key types.
        "digests": f"SELECT t::uuid AS u, t FROM (SELECT md5(({k})::text) AS t FROM {rows}"
                   " OFFSET 0) AS hashed",
        # Like fact, but every k is in dim, and there are two more foreign keys.
        "sales": f"SELECT i AS id, (1 + {uniform(2, keys)}) * 100 AS k,"
                 f" ({uniform(3, keys // 10)})::int AS product, ({uniform(4, 1000)})::int AS store,"
                 f" md5(i::text) AS payload FROM {rows}",
    }
    for table in tables:
        if db.value(f"SELECT to_regclass('public.{table}') IS NULL"):
            db.create(f"public.{table}", queries[table])


@dataclass(frozen=True)
class Column:
    """A column of keys. of_dim gives dim.k in its type, and absent is a literal that no row has."""

    type: str
    table: str
    name: str
    of_dim: str
    absent: str

    def aggregate(self, label: str, call: str) -> Query:
        """Only the result's size is fetched."""
        return Query(label, f"SELECT pg_column_size({call}) FROM {self.table}")

    def count(self) -> Query:
        return Query(f"`count({self.name})`", f"SELECT count({self.name}) FROM {self.table}")

    def compare(self) -> Query:
        return Query(f"`{self.name} = {self.absent}`" if self.type == "bigint"
                     else f"{self.type} `=`",
                     f"SELECT count(*) FROM {self.table} WHERE {self.name} = {self.absent}")

    def probe(self, label: str, table: str, batch: bool = False, stored: bool = False) -> Query:
        """Probes the value f of a one-row table."""
        value = "f" if stored else "in_memory(f)"
        return Query(label, f"SELECT count(*) FROM {self.table}"
                            f" WHERE (SELECT {value} FROM {table}) @> {self.name}",
                     {} if batch else ROW_BY_ROW, wants_batch_scan=batch)


BIGINT = Column("bigint", "fact", "k", "k", "-1")
UUID = Column("uuid", "digests", "u", "md5(k::text)::uuid", f"'{'0' * 32}'")
TEXT = Column("text", "digests", "t", "md5(k::text)", f"'{'0' * 32}'")


@dataclass(frozen=True)
class Join:
    """A query, and the probes that prefilter it. The query must end in its WHERE clause."""

    sql: str
    probes: str

    @staticmethod
    def of(fact: str, dim: str) -> "Join":
        return Join(f"SELECT count(*), max(payload), max(name) FROM {fact} JOIN {dim} USING (k)"
                    " WHERE true", f"(SELECT bloom_agg(k) FROM {dim}) @> {fact}.k")

    def plain(self, settings: Settings = {}) -> Query:
        return Query("no filter", self.sql, settings)

    def row_by_row(self) -> Query:
        return Query("filter, row by row", f"{self.sql} AND {self.probes}", ROW_BY_ROW)

    def batch(self, settings: Settings = {}) -> Query:
        return Query("filter, batch scan", f"{self.sql} AND {self.probes}", settings,
                     wants_batch_scan=True)


def roaring_probe(db: Database, column: Column, members: str, baseline: Query) -> Row:
    """
    pg_roaringbitmap's probe takes time in proportion to the set's range, so it is timed on a
    sample of the rows and compared row for row. members is a query of one integer column.
    """
    db.create("roaring", f"SELECT rb_build_agg(n::int) AS f FROM ({members}) AS members (n)")
    db.create("sample", f"SELECT * FROM {column.table} LIMIT {db.scaled(FACT_ROWS // 100)}")
    probe = Query("pg_roaringbitmap, in memory, 1% of the rows",
                  f"SELECT count(*) FROM sample"
                  f" WHERE (SELECT in_memory(f) FROM roaring) @> {column.name}::int")
    race = Race(db, baseline, probe)
    exact = db.rows(f"SELECT count(*) FROM sample WHERE {column.name} IN ({members})")
    require(race.answers[probe] == exact, "pg_roaringbitmap differs from IN")
    return [*race.baseline(probe), f"{race.ratio(probe, baseline, 100)} a row",
            f"{baseline.label}, {race.time(baseline)}"]


def bits_per_key(db: Database, type: str, fpr: float) -> float:
    """Of a self-sized filter of dim's keys."""
    need(db, "dim")
    return 8 * db.value(f"SELECT pg_column_size({type}_agg(k, {fpr})) / count(*)::float8 FROM dim")
