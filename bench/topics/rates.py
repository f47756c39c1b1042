"""Measured false-positive rates, against the target and against what the filter reports."""

from collections.abc import Iterator
from math import ceil
from pathlib import Path

from bench.database import Database, require
from bench.report import Row, Table, verdict
from bench.workload import FACT_ROWS, need, numbers

TARGETS = [0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6]
KEYS = 660_000

# A count of 200 has a standard error of 7%, well inside the margins that are judged.
EXPECTED_FALSE_POSITIVES = 200

# For each kind: its column of the table "keys", and a table and column that has none of those keys.
KINDS = {
    "integers": ("n", "fact", "id"),
    "uuids": ("u", "digests", "u"),
    "words": ("word", "phrases", "phrase"),
}


def load_words(db: Database, table: str, name: str) -> None:
    db.run(f"CREATE UNLOGGED TABLE {table} (i bigserial, word text)")
    with db.connection.cursor().copy(f"COPY {table} (word) FROM STDIN") as copy:
        copy.write(Path("/usr/share/dict", name).read_bytes())


def load(db: Database) -> None:
    need(db, "fact", "digests")
    load_words(db, "english", "american-english-insane")
    load_words(db, "german", "ngerman")
    rows = db.scaled(FACT_ROWS)
    db.create("keys", f"SELECT i, {rows} + i AS n, md5((-i)::text)::uuid AS u, word"
                      f" FROM english ORDER BY i LIMIT {db.scaled(KEYS)}")
    copies = ceil(rows / db.value("SELECT count(*) FROM german"))
    db.create("phrases", f"SELECT word || ' ' || numbers.i AS phrase"
                         f" FROM german, {numbers(1, copies)} LIMIT {rows}")


def rate_row(db: Database, type: str, target: float) -> Row:
    """A low rate needs more probes than a table has, so the keys are split over several filters."""
    filters = ceil(round(EXPECTED_FALSE_POSITIVES / (target * FACT_ROWS), 6))
    probes = filters * db.scaled(FACT_ROWS)
    cells, met = [], True
    for key, table, column in KINDS.values():
        db.create("filters", f"SELECT i % {filters} AS part, {type}_agg({key}, {target}) AS f"
                             " FROM keys GROUP BY 1")
        hidden = db.value(f"SELECT count(*) FROM keys JOIN filters ON part = i % {filters}"
                          f" WHERE NOT f @> {key}")
        require(hidden == 0, f"{type} hides {hidden} keys")
        rate = sum(db.value(f"SELECT count(*) FROM {table}"
                            f" WHERE (SELECT f FROM filters WHERE part = {part}) @> {column}")
                   for part in range(filters)) / probes
        reported = db.value(f"SELECT avg({type}_fpr(f)) FROM filters")
        db.run("DROP TABLE filters")

        cells.append(f"{rate / target:.2f} ({reported / target:.2f})")
        met &= rate <= 1.2 * target and abs(reported - rate) <= 0.25 * rate
    return [f"{target:g}", f"{probes:,}", *cells,
            "≤ 1.2, and within 25% of the reported rate", verdict(met)]


def measure(db: Database) -> Iterator[Table]:
    load(db)
    for type in "bloom", "cuckoo":
        yield Table([f"{type}, `fpr`", "probes", *KINDS, "target", "met"],
                    [rate_row(db, type, target) for target in TARGETS], published=False)
