"""One key against a million stored filters, to see that the gains of many_filters hold."""

from collections.abc import Iterator

from bench import filter_catalog as catalog
from bench.database import Database
from bench.report import Table


def measure(db: Database) -> Iterator[Table]:
    count = db.scaled(1_000_000)
    comparisons = []
    for fewest, most, target in (200, 200, 50), (15, 1500, 20):
        catalog.create(db, "filters", count, fewest, most)
        catalog.add_index(db, "filters")
        comparisons.append(catalog.compare(db, catalog.sizes(db, "filters"), "filters", target))
        db.run("DROP TABLE filters")
    yield from catalog.tables(f"{count:,} filters at 0.1%", comparisons, published=False)
