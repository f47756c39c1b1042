"""
Usage: run.py JOBS COUNT FIRST

Shares out the generated cases among processes, on the throwaway server that the environment names.
Every case must keep the promises in promises.py, and a long run must also prove enough.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from cases import DENSE_CASES, make_case
from failures import Failures
from promises import violations
from server import Server, create_shared_objects
from tally import Tally

CASES_PER_TABLES = 2000
CASES_PER_CALL = 125
MOST_FAILURES = 1000

# A shorter run may miss a kind of query, unless it has all of the dense cases.
PROVING_CASES = 200_000


@cache
def own_server(copy):
    return Server(copy)


def run_block(numbers, copy):
    """Runs cases that share their tables."""
    server, tally, failures = own_server(copy), Tally(), Failures()
    server.create_tables(numbers.start // CASES_PER_TABLES)
    for part in split(numbers, CASES_PER_CALL):
        cases = [make_case(n, server.tables, server.version, server.least_memory) for n in part]
        for case, runs in server.run(cases):
            tally.add(case, runs)
            for mode, violation in violations(case, runs, server.tables):
                failures.add(case, mode, runs, violation)
    return tally, failures


def split(numbers, size):
    """Cuts a range at the multiples of size."""
    return [range(max(start, numbers.start), min(start + size, numbers.stop))
            for start in range(numbers.start - numbers.start % size, numbers.stop, size)]


def main(jobs, count, first):
    create_shared_objects()
    tally, failures, started = Tally(), Failures(), time.monotonic()
    blocks = split(range(first, first + count), CASES_PER_TABLES)
    jobs = min(jobs, len(blocks))
    with ProcessPoolExecutor(jobs) as pool:
        for block_tally, block_failures in pool.map(run_block, blocks, [jobs > 1] * len(blocks)):
            tally.merge(block_tally)
            failures.merge(block_failures)
            done, failed = tally.counts["cases"], len(failures)
            if done % 50_000 < CASES_PER_TABLES <= done or done == count or failed >= MOST_FAILURES:
                print(f"{done} cases in {time.monotonic() - started:.1f} s, {failed} failed")
            if failed >= MOST_FAILURES:
                pool.shutdown(cancel_futures=True)
                break
    tally.report()
    failures.report()
    proving = count >= (DENSE_CASES if first == 0 else PROVING_CASES)
    shortcomings = list(tally.shortcomings()) if proving else []
    for shortcoming in shortcomings:
        print(f"The run proves too little: {shortcoming}.")
    return 1 if failures or shortcomings else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
