#!/usr/bin/env python3
"""Has pyroaring write sets in the portable formats, and prints them as CSV.

    python3 test/data/roaring/generate.py > test/data/roaring/bitmaps.csv

The columns are a name, the width, the members as a list of signed ids, and the bitmap without and
with run containers. An argument adds so many random sets, which are too large to keep.
"""

import csv
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from pyroaring import BitMap, BitMap64

CHUNK = 2**16
BUCKET = 2**32

Case = tuple[str, Iterable[int]]


def edge_cases() -> Iterator[Case]:
    """The limits of each kind of container, of the header, and of both widths."""
    yield "empty", []
    yield "both ends of 32 bits", [0, BUCKET - 1]
    yield "an array", [1, 100, 10, 2**31]
    yield "three in a row", [7, 8, 9]
    yield "four in a row", [7, 8, 9, 10]
    yield "the least bitmap", range(0, 2 * 4097, 2)
    yield "the greatest array", range(0, 2 * 4096, 2)
    for count in 3, 4, 9:
        yield f"{count} containers with runs", (
            key * CHUNK + i for key in range(count) for i in range(1 + key % 2 * 50))
    yield "a run over a chunk's edge", range(CHUNK - 20, CHUNK + 20)
    yield "both ends of 64 bits", [0, 2**63 - 1, 2**63, 2**64 - 1]
    yield "a run over a bucket's edge", range(BUCKET - 20, BUCKET + 20)
    yield "a run over the sign", range(2**63 - 20, 2**63 + 20)


def random_chunk(rng: random.Random, first: int) -> Iterable[int]:
    if rng.random() < 0.5:
        return rng.sample(range(first, first + CHUNK), int(2 ** rng.uniform(0, 16)))
    edges = sorted(rng.sample(range(first, first + CHUNK + 1), 2 * int(2 ** rng.uniform(0, 12))))
    return chain.from_iterable(map(range, edges[::2], edges[1::2]))


def random_cases(count: int) -> Iterator[Case]:
    rng = random.Random(1)
    for number in range(count):
        bits = rng.choice([4, 16, 18, 48])
        keys = [rng.getrandbits(bits) for _ in range(rng.randint(1, 12))]
        full = range(keys[0] * CHUNK, min(keys[0] + rng.choice([0, 0, 1, 7]), 2**48) * CHUNK)
        yield f"random {number}", chain(full, *(random_chunk(rng, key * CHUNK) for key in keys))


def as_list(ids: Iterable[int]) -> str:
    ranges: list[list[int]] = []
    for id in sorted(id - 2**64 * (id >= 2**63) for id in ids):
        if ranges and ranges[-1][1] == id - 1:
            ranges[-1][1] = id
        else:
            ranges.append([id, id])
    return "{" + ",".join(f"{low}..{high}" if high > low else str(low)
                          for low, high in ranges) + "}"


def main() -> None:
    out = csv.writer(sys.stdout, lineterminator="\n")
    for name, members in chain(edge_cases(), random_cases(int((sys.argv[1:] or ["0"])[0]))):
        ids = list(members)
        for width, kind in (32, BitMap), (64, BitMap64):
            if max(ids, default=0) < 2**width:
                bitmap = kind()
                for id in ids:
                    bitmap.add(id)
                plain = bitmap.serialize()
                bitmap.run_optimize()
                optimized = bitmap.serialize()
                out.writerow([name, width, as_list(bitmap), rf"\x{plain.hex()}",
                              rf"\x{optimized.hex()}" if optimized != plain else None])


main()
