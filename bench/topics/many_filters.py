"""One key against 100,000 stored filters: by a plain scan, the batch scan and bloomtype_sliced."""

from collections.abc import Iterator

from bench import filter_catalog as catalog
from bench.database import Database
from bench.report import Table, digits

FILTERS = 100_000


def measure(db: Database) -> Iterator[Table]:
    count = db.scaled(FILTERS)
    comparisons, builds = [], []
    for table, fewest, most, target in [("small", 200, 200, 50), ("large", 2000, 2000, 50),
                                        ("varied", 50, 5000, 20)]:
        catalog.create(db, table, count, fewest, most)
        label = catalog.sizes(db, table)
        builds.append([label, f"{digits(catalog.add_index(db, table))} s"])
        comparisons.append(catalog.compare(db, label, table, target))

    db.run("CREATE UNLOGGED TABLE filled (LIKE varied)")
    catalog.add_index(db, "filled")
    db.run("INSERT INTO filled TABLE varied; ANALYZE filled (id)")
    comparisons.append(catalog.compare(db, "the same, inserted with no VACUUM", "filled", 20))
    yield from catalog.tables(f"{count:,} filters at 0.1%", comparisons)
    yield Table(["filters", "CREATE INDEX"], builds, published=False)
