"""One uuid in a partitioned table: the bloomtype index and other indexes."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.race import Query, Race
from bench.report import Row, Table, size
from bench.workload import FACT_ROWS, numbers

PARTITIONS = 100

# contrib/bloom comes with no operator class for uuid.
UUID_CLASS = """CREATE OPERATOR CLASS uuid_signature_ops FOR TYPE uuid USING bloom
                AS OPERATOR 1 = (uuid, uuid), FUNCTION 1 uuid_hash(uuid)"""


def load(db: Database) -> str:
    """Returns a key that one row has, as a literal."""
    each = db.scaled(FACT_ROWS // PARTITIONS)
    db.run("CREATE TABLE events (day int, trace_id uuid, payload text) PARTITION BY LIST (day)")
    for day in range(PARTITIONS):
        db.run(f"""
            CREATE UNLOGGED TABLE events_{day} PARTITION OF events FOR VALUES IN ({day});
            INSERT INTO events_{day} SELECT {day}, digest::uuid, digest
            FROM (SELECT md5(i::text) AS digest FROM {numbers(day * each, (day + 1) * each - 1)}
                  OFFSET 0) AS digests""")
    db.settle("events")
    return db.value(f"SELECT quote_literal(md5('{PARTITIONS * each // 2}')) || '::uuid'")


def row(db: Database, query: Query, scan: Query, bytes: int) -> Row:
    race = Race(db, scan, query)
    require(len(race.answers[scan]) == 1, "the key is not in exactly one row")
    return [query.label, size(bytes), race.time(query), race.time(scan),
            str(race.gain(query, scan))]


def index_row(db: Database, label: str, method: str, scan: Query) -> Row:
    db.run(f"CREATE INDEX lookup ON events USING {method}")
    parts = "FROM pg_partition_tree('lookup') WHERE isleaf"
    db.run(f"SELECT pg_prewarm(relid) {parts}")
    query = Query(label, scan.sql, {"enable_seqscan": "off"})
    require(any("Index Name" in node for node in db.plan(query.sql, query.settings)),
            f"{label} is not used")
    result = row(db, query, scan, db.value(f"SELECT sum(pg_relation_size(relid))::int8 {parts}"))
    db.run("DROP INDEX lookup")
    return result


def measure(db: Database) -> Iterator[Table]:
    key = load(db)
    scan = Query("the plain scan", f"SELECT * FROM events WHERE trace_id = {key}",
                 {"enable_indexscan": "off", "enable_bitmapscan": "off"})
    indexes = [("bloomtype index", "bloomtype (trace_id)"),
               ("B-tree", "btree (trace_id)"),
               ("BRIN bloom, 0.1%", "brin (trace_id uuid_bloom_ops (n_distinct_per_range = 2600,"
                                    " false_positive_rate = 0.001)) WITH (pages_per_range = 26)")]
    if db.has_peer("bloom"):
        db.run(UUID_CLASS)
        indexes.append(("contrib/bloom, 32 bits",
                        "bloom (trace_id uuid_signature_ops) WITH (length = 32, col1 = 12)"))
    yield Table(["lookup", "size on disk", "time", "the plain scan", "speed-up"],
                [index_row(db, label, method, scan) for label, method in indexes], published=False)
