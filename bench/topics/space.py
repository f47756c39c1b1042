"""The size of self-sized filters."""

from collections.abc import Iterator

from bench.database import Database
from bench.report import Table, Target, at_most, judge
from bench.workload import bits_per_key


def measure(db: Database) -> Iterator[Table]:
    bloom = bits_per_key(db, "bloom", 1e-4)
    cases = [
        ("bloom", 0.01, at_most(10.7, "")),
        ("bloom", 0.001, at_most(17.1, "")),
        ("bloom", 1e-4, at_most(19.6, "")),
        ("cuckoo", 0.002, at_most(12.9, "")),
        ("cuckoo", 1e-4, Target("≤ 18.3, and under bloom", high=min(18.3, bloom))),
    ]
    rows = []
    for type, fpr, target in cases:
        bits = bits_per_key(db, type, fpr)
        rows.append([type, f"{100 * fpr:g}%", f"{bits:.2f}", *judge(bits, target)])
    yield Table(["type", "rate", "bits a key", "target", "met"], rows, published=False)
