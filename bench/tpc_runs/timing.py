"""Runs one query with runtime filters off and on, compares its answers, and times it."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import psycopg

from bench.database import FILTERS_OFF, FILTERS_ON, Database, require
from bench.race import Query, Ratio, sample

# With filters on, a query that came close to the timeout must not be cut short by noise.
TIMEOUT_MARGIN = 2

# The tables are in shared buffers already, so a longer query gains nothing from a warm-up.
WARM_UP_BELOW_SECONDS = 1.0


@dataclass
class Timing:
    """The seconds of each round so far. A query that timed out with filters off has no more."""

    name: str
    workers: int
    off: list[float] = field(default_factory=list)
    on: list[float] = field(default_factory=list)
    filters: int = 0
    timed_out: bool = False

    @property
    def speedup(self) -> Ratio:
        return Ratio([off / on for off, on in zip(self.off, self.on)])

    def __str__(self) -> str:
        if self.timed_out:
            return f"{self.name:5} timed out with filters off"
        return (f"{self.name:5} {1000 * statistics.median(self.off):8.1f} ms off"
                f" {1000 * statistics.median(self.on):8.1f} ms on {self.filters:3} filters"
                f"  {self.speedup}")


def require_same(db: Database, sql: str, first: list[Any], second: list[Any]) -> None:
    """Rows that tie under ORDER BY may come in any order, and a LIMIT may keep any of them."""
    if Counter(first) == Counter(second):
        return
    unlimited, limits = re.subn(r"\bLIMIT\s+\d+[\s;]*$", "", sql, flags=re.IGNORECASE)
    require(limits > 0 and len(first) == len(second), "the answers differ")
    off, on = (sample(db, Query("", unlimited, settings))[1]
               for settings in (FILTERS_OFF, FILTERS_ON))
    require(Counter(off) == Counter(on) and (Counter(first) | Counter(second)) <= Counter(off),
            "the answers differ, and not only in which ties the LIMIT keeps")


def add_round(db: Database, timing: Timing, sql: str, timeout: float) -> None:
    """Rounds take turns in which of the two runs comes first."""
    def query(settings: dict[str, str], seconds: float) -> Query:
        return Query("", sql, settings | {"statement_timeout": f"{1000 * seconds:.0f}"})

    first = not timing.off
    off = query({**FILTERS_OFF}, timeout if first else timeout * TIMEOUT_MARGIN)
    on = query({**FILTERS_ON}, timeout * TIMEOUT_MARGIN)
    results = {}
    if first:
        timing.filters = len(db.runtime_filters(sql))
        try:
            results[off] = sample(db, off)
        except psycopg.errors.QueryCanceled:
            timing.timed_out = True
            return
        if results[off][0] < WARM_UP_BELOW_SECONDS:
            results.clear()
    for run in (on, off) if len(timing.off) % 2 else (off, on):
        if run not in results:
            results[run] = sample(db, run)
    require_same(db, sql, results[off][1], results[on][1])
    timing.off.append(results[off][0])
    timing.on.append(results[on][0])
