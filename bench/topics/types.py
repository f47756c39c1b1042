"""The types side by side."""

from collections.abc import Iterator

from bench.database import Database
from bench.race import Race, cost_table
from bench.report import Table, at_most, digits
from bench.workload import BIGINT, bits_per_key, need

TYPES = ["bloom", "cuckoo", "counting_bloom", "binary_fuse", "bitset"]


def space(db: Database, type: str, fpr: float) -> str:
    if type == "bitset":
        return digits(db.value("SELECT 8.0::float8 * pg_column_size(bitset_agg(k)) / count(*)"
                               " FROM dim")) + ", exact"
    return digits(bits_per_key(db, type, fpr))


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim")
    count, compare = BIGINT.count(), BIGINT.compare()
    build, row_by_row, batch = {}, {}, {}
    for type in TYPES:
        db.create(f"{type}_of_dim", f"SELECT {type}_agg(k) AS f FROM dim")
        build[type] = BIGINT.aggregate(f"`{type}_agg`", f"{type}_agg(k)")
        row_by_row[type] = BIGINT.probe(f"{type}, row by row", f"{type}_of_dim")
        batch[type] = BIGINT.probe(f"{type}, batch scan", f"{type}_of_dim", batch=True)
    builds = Race(db, count, *build.values())
    probes = Race(db, compare, *row_by_row.values(), *batch.values())
    for type in TYPES:
        probes.require_same(row_by_row[type], batch[type])

    yield Table(
        ["type", "bits a key at 1%", "at 0.01%", f"build, to {count.label}",
         f"probe row by row, to {compare.label}", "probe by the batch scan"],
        [[f"`{type}`", space(db, type, 0.01), space(db, type, 1e-4),
          str(builds.ratio(build[type], count)), str(probes.ratio(row_by_row[type], compare)),
          f"{probes.ratio(batch[type], compare)}{probes.caveat(batch[type])}"] for type in TYPES])
    yield cost_table("cuckoo's targets", [
        builds.cost(build["cuckoo"], count, at_most(4)),
        probes.cost(row_by_row["cuckoo"], row_by_row["bloom"], at_most(1.3)),
        probes.cost(batch["cuckoo"], batch["bloom"], at_most(1.3))], published=False)
