"""
Times CRoaring, through pyroaring, for the topic "roaring". It runs in the Python that
ROARING_PYTHON names. Its arguments are two files of portable bitmaps and one of the first's ids.
"""

import importlib
import json
import statistics
import sys
import timeit
from array import array
from collections.abc import Callable
from pathlib import Path


def seconds(work: Callable[[], object]) -> float:
    times = max(1, int(0.02 / timeit.timeit(work, number=1)))
    return statistics.median(timeit.repeat(work, number=times, repeat=5)) / times


def main() -> None:
    pyroaring = importlib.import_module("pyroaring")
    load = pyroaring.BitMap.deserialize
    a, b, raw_ids = (Path(name).read_bytes() for name in sys.argv[1:])
    ids = array("I", raw_ids)
    built = pyroaring.BitMap(ids)
    json.dump({
        "version": pyroaring.__croaring_version__,
        "bytes": len(built.serialize()),
        "answers": [len(load(a) | load(b)), len(load(a) & load(b))],
        "build": seconds(lambda: pyroaring.BitMap(ids).serialize()),
        "union": seconds(lambda: (load(a) | load(b)).serialize()),
        "intersection": seconds(lambda: (load(a) & load(b)).serialize()),
        "count of the union": seconds(lambda: load(a).union_cardinality(load(b))),
        "count of the intersection": seconds(lambda: load(a).intersection_cardinality(load(b))),
    }, sys.stdout)


main()
