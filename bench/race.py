"""Times queries in turn, and gives their ratios as rows of a table."""

import statistics
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from bench.database import Database, Settings, require
from bench.report import Row, Table, Target, digits, judge

# A race whose round takes longer than this has three rounds instead of five.
SLOW_ROUND_SECONDS = 3.0

# A quicker query is repeated within a round until it has taken this long.
SHORTEST_SAMPLE_SECONDS = 0.03


@dataclass(eq=False)
class Query:
    label: str
    sql: str
    settings: Settings = field(default_factory=dict)
    wants_batch_scan: bool = False
    rolled_back: bool = False


def has_batch_scan(plan: Sequence[Any]) -> bool:
    return any(node.get("Custom Plan Provider") == "BloomtypeBatchScan" for node in plan)


def sample(db: Database, query: Query) -> tuple[float, list[Any]]:
    """The seconds that one run takes, and its answer."""
    with db.using(query.settings):
        runs, elapsed, start = 0, 0.0, time.perf_counter()
        while elapsed < SHORTEST_SAMPLE_SECONDS:
            with db.rolled_back() if query.rolled_back else nullcontext():
                answer = db.rows(query.sql)
            runs, elapsed = runs + 1, time.perf_counter() - start
    return elapsed / runs, answer


@dataclass
class Ratio:
    rounds: Sequence[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def __str__(self) -> str:
        return f"{digits(self.median)}× ({digits(min(self.rounds))}–{digits(max(self.rounds))})"


class Race:
    """Runs the queries in turn, round after round. Pass warm if they have just been run."""

    def __init__(self, db: Database, *queries: Query, warm: bool = False) -> None:
        self.queries = queries
        self.declined = {query for query in queries if query.wants_batch_scan
                         and not has_batch_scan(db.plan(query.sql, query.settings))}
        self.answers: dict[Query, list[Any]] = {}
        if not warm:
            self._round(db)
        rounds = [self._round(db)]
        rounds += [self._round(db) for _ in range(2 if sum(rounds[0]) > SLOW_ROUND_SECONDS else 4)]
        self.seconds = dict(zip(queries, zip(*rounds)))

    def _round(self, db: Database) -> list[float]:
        times = []
        for query in self.queries:
            seconds, answer = sample(db, query)
            require(self.answers.setdefault(query, answer) == answer,
                    f"the answer changes from run to run: {query.sql}")
            times.append(seconds)
        return times

    def require_same(self, first: Query, *others: Query) -> None:
        for other in others:
            require(self.answers[other] == self.answers[first],
                    f"{first.label} gives {self.answers[first]}, "
                    f"but {other.label} gives {self.answers[other]}")

    def median(self, query: Query) -> float:
        return statistics.median(self.seconds[query])

    def time(self, query: Query) -> str:
        return f"{digits(1000 * self.median(query))} ms"

    def ratio(self, query: Query, baseline: Query, factor: float = 1) -> Ratio:
        return Ratio([factor * mine / theirs
                      for mine, theirs in zip(self.seconds[query], self.seconds[baseline])])

    def gain(self, query: Query, baseline: Query) -> Ratio:
        """How many times faster a query gives the baseline's answer."""
        self.require_same(baseline, query)
        return self.ratio(baseline, query)

    def caveat(self, query: Query) -> str:
        return " (the planner chose no batch scan)" if query in self.declined else ""

    def baseline(self, query: Query) -> Row:
        return [query.label + self.caveat(query), self.time(query)]

    def cost(self, query: Query, baseline: Query, target: Target | None = None) -> Row:
        """A row for cost_table."""
        ratio = self.ratio(query, baseline)
        return [*self.baseline(query), str(ratio), f"{baseline.label}, {self.time(baseline)}",
                *judge(ratio.median, target)]

    def speedup(self, query: Query, baseline: Query, target: Target | None = None) -> Row:
        """A row for speedup_table."""
        ratio = self.gain(query, baseline)
        return [*self.baseline(query), str(ratio), *judge(ratio.median, target)]


def cost_table(subject: str, rows: Sequence[Row], published: bool = True) -> Table:
    return Table([subject, "time", "ratio", "to", "target", "met"], rows, published)


def speedup_table(subject: str, rows: Sequence[Row], published: bool = True) -> Table:
    return Table([subject, "time", "speed-up", "target", "met"], rows, published)
