"""Times one case with runtime filters off and on, and tells a loss from noise."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg

from bench.app_runs.cases import Case
from bench.database import FILTERS_OFF, FILTERS_ON, Database, require
from bench.race import Query, Ratio, sample

# The control is a second run with filters off, which differs from the first by noise alone.
SIDES = {"off": FILTERS_OFF, "on": FILTERS_ON, "control": FILTERS_OFF}

RECHECK_ROUNDS = 15

# A smaller loss does not count, whatever its ratio.
NEGLIGIBLE_SECONDS = 0.0002


def in_turn(sides: Sequence[str], rounds: int) -> list[str]:
    """The order of the runs, in which each round starts with another side."""
    return [sides[(start + step) % len(sides)]
            for start in range(rounds) for step in range(len(sides))]


def ratio(dividends: Sequence[float], divisors: Sequence[float]) -> Ratio:
    return Ratio([dividend / divisor for dividend, divisor in zip(dividends, divisors)])


@dataclass
class Timing:
    """The seconds of each round. If timed_out, those with filters on are a lower bound."""

    case: Case
    filters: int
    rows: int
    seconds: dict[str, list[float]] = field(default_factory=dict)
    timed_out: bool = False

    def median(self, side: str) -> float:
        return statistics.median(self.seconds[side])

    @property
    def speedup(self) -> Ratio:
        return ratio(self.seconds["off"], self.seconds["on"])

    @property
    def loss(self) -> Ratio:
        return ratio(self.seconds["on"], self.seconds["off"])

    @property
    def loses(self) -> bool:
        return self.loss.median > 1 and self.median("on") - self.median("off") > NEGLIGIBLE_SECONDS

    @property
    def control(self) -> Ratio | None:
        if "control" not in self.seconds:
            return None
        return ratio(self.seconds["control"], self.seconds["off"])

    def __str__(self) -> str:
        return (f"{str(self.case):34} {1000 * self.median('off'):8.2f} ms off"
                f" {1000 * self.median('on'):8.2f} ms on {self.filters:2} filters"
                f" {self.rows:4} rows  {self.speedup}"
                + (f", control {self.control}" if self.control else "")
                + (", timed out with filters on" if self.timed_out else ""))


@dataclass
class Timer:
    db: Database
    rounds: int
    recheck_above: float
    timeout: float
    plans: Path | None
    answers: dict[str, list[Any]] = field(default_factory=dict)

    def run(self, case: Case, side: str) -> float:
        """Every answer must equal the first for that query and tenant, in whichever mode."""
        writes = case.updated_table is not None
        settings = {**SIDES[side], "statement_timeout": f"{max(1, 1000 * self.timeout):.0f}"}
        with case.statement(self.db, settings) as sql:
            seconds, answer = sample(self.db, Query("", sql, rolled_back=writes))
        if writes:
            answer.sort()
        require(self.answers.setdefault(str(case), answer) == answer,
                f'the answer of the side "{side}" differs from the first one, with filters off')
        return seconds

    def race(self, timing: Timing, sides: Sequence[str], rounds: int) -> None:
        seconds: dict[str, list[float]] = {side: [] for side in sides}
        for side in in_turn(sides, rounds):
            try:
                seconds[side].append(self.run(timing.case, side))
            except psycopg.errors.QueryCanceled:
                if side != "on":
                    raise
                timing.timed_out = True
                seconds = {"off": seconds["off"] or timing.seconds["off"], "on": [self.timeout]}
                break
        timing.seconds = seconds

    def save_plans(self, timing: Timing, folder: Path) -> None:
        case = timing.case
        folder.mkdir(parents=True, exist_ok=True)
        for side in "off", "on":
            explain = "EXPLAIN" if timing.timed_out and side == "on" else "EXPLAIN ANALYZE"
            with case.statement(self.db, SIDES[side]) as sql:
                lines = [line for line, in self.db.rows(f"{explain} {sql}")]
            name = f"{case.name}-{case.variant.replace(' ', '-')}-{case.mode}.{side}.txt"
            (folder / name).write_text("\n".join([*lines, ""]), "utf-8")

    def measure(self, case: Case) -> Timing | None:
        """Prints the figures too. A case that times out with filters off has none."""
        try:
            with case.statement(self.db, FILTERS_ON) as sql:
                filters = len(self.db.runtime_filters(sql))
            warm_up = self.run(case, "off")
            timing = Timing(case, filters, len(self.answers[str(case)]), {"off": [warm_up]})
            self.race(timing, ["off", "on"], self.rounds)
            print(timing)
            if timing.loses and timing.loss.median > self.recheck_above and not timing.timed_out:
                self.race(timing, list(SIDES), RECHECK_ROUNDS)
                print(f"{timing}, over {RECHECK_ROUNDS} rounds")
            if self.plans:
                self.save_plans(timing, self.plans)
            return timing
        except psycopg.errors.QueryCanceled:
            print(f"{str(case):34} timed out with filters off")
            return None
        finally:
            # An update that is rolled back leaves dead rows, and pages that are not all-visible.
            if case.updated_table and not self.db.connection.closed:
                self.db.run(f"VACUUM (FREEZE, INDEX_CLEANUP ON) {case.updated_table}")
