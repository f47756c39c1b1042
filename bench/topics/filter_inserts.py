"""What a bloomtype_sliced index adds to the time of inserting filters, merges included."""

import time
from collections.abc import Iterator

from bench import filter_catalog as catalog
from bench.database import Database
from bench.race import Ratio
from bench.report import Row, Table, at_most, digits, judge

ROUNDS = 3


def seconds_to_fill(db: Database, commands: list[str], has_index: bool) -> float:
    """The table is made in a transaction of its own, so that its rows are logged."""
    db.run("CREATE TABLE target (id integer, f bloom)")
    if has_index:
        catalog.add_index(db, "target")
    start = time.perf_counter()
    for command in commands:
        db.run(command)
    seconds = time.perf_counter() - start
    db.run("DROP TABLE target")
    return seconds


def cost(db: Database, label: str, count: int, commands: list[str]) -> Row:
    rounds = [[seconds_to_fill(db, commands, has_index) for has_index in (False, True)]
              for _ in range(ROUNDS)]
    ratio = Ratio([indexed / bare for bare, indexed in rounds])
    bare = Ratio([bare for bare, _ in rounds]).median
    return [label, f"{digits(1e6 * bare / count)} µs", str(ratio), *judge(ratio.median, at_most(3))]


def measure(db: Database) -> Iterator[Table]:
    rows = []
    for keys, count in (200, db.scaled(50_000)), (2000, db.scaled(10_000)):
        catalog.create(db, "source", count, keys, keys)
        db.run("CREATE INDEX ON source (id)")
        each = catalog.sizes(db, "source")
        rows.append(cost(db, f"{each}, each in its own transaction", count // 4, [
            f"INSERT INTO target SELECT * FROM source WHERE id = {id + 1}"
            for id in range(count // 4)]))
        rows.append(cost(db, f"{each}, copied from a table in one statement", count,
                         ["INSERT INTO target TABLE source"]))
        db.run("DROP TABLE source")
    yield Table(["inserting filters of", "a row, with no index", "with it", "target", "met"], rows)
