"""Building a bloom, against counting the same column."""

from collections.abc import Iterator

from bench.database import Database
from bench.race import Race, cost_table
from bench.report import Table, at_most
from bench.workload import BIGINT, FACT_ROWS, TEXT, UUID, need

PEERS = [
    ("hll", "postgresql-hll, `hll_add_agg`", "hll_add_agg(hll_hash_bigint(k))"),
    ("roaringbitmap", "pg_roaringbitmap, `rb_build_agg`", "rb_build_agg(k::int)"),
]


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "digests")
    rows = []
    for column in BIGINT, UUID, TEXT:
        count = column.count()
        given = column.aggregate(f"{column.type}, with capacity",
                                 f"bloom_agg({column.name}, 0.01, {db.scaled(FACT_ROWS)})")
        self_sized = column.aggregate(f"{column.type}, self-sized", f"bloom_agg({column.name})")
        targets = {given: at_most(1.5), self_sized: at_most(2.5)} if column is BIGINT else {}
        builds = [given, self_sized]
        if column is BIGINT:
            builds += [column.aggregate(label, call)
                       for extension, label, call in PEERS if db.has_peer(extension)]
        race = Race(db, count, *builds)
        rows += [race.cost(build, count, targets.get(build)) for build in builds]
    yield cost_table("build", rows, published=False)
