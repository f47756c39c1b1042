"""The tables that sum up the runs."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from bench.app_runs.cases import Mode
from bench.app_runs.timing import Timing
from bench.report import Row, Table, at_least, at_most, digits, judge

# The mean is of the cases that take longer than this with filters off.
SLOW_SECONDS = 0.02

WORST_LOSS = at_most(1.25)


@dataclass
class Run:
    """The queries or the sweep, in one mode."""

    part: str
    mode: Mode
    timings: list[Timing] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.part}, {self.mode}"

    def gains(self) -> Row:
        slow = [timing.speedup.median for timing in self.timings
                if timing.median("off") > SLOW_SECONDS]
        row = [str(self), str(len(self.timings)), str(len(slow))]
        if not slow:
            return [*row, "", "", "", "; ".join(self.left_out)]
        mean = statistics.geometric_mean(slow)
        target = at_least(2.5 if self.mode.serial else 2) if self.part == "queries" else None
        return [*row, f"{digits(mean)}×", *judge(mean, target), "; ".join(self.left_out)]

    def worst(self) -> Row:
        losses = [timing for timing in self.timings if timing.loses]
        if not losses:
            return ["none"]
        worst = max(losses, key=lambda timing: timing.loss.median)
        return [str(worst.case),
                f"over {digits(worst.loss.median)}×" if worst.timed_out else str(worst.loss),
                str(len(worst.loss.rounds)), str(worst.control or ""),
                str(sum(not WORST_LOSS.holds(timing.loss.median) for timing in losses)),
                *judge(worst.loss.median, WORST_LOSS)]


def tables(runs: Sequence[Run]) -> list[Table]:
    return [Table(["run", "cases", "over 20 ms", "their speed-up, by geometric mean", "target",
                   "met", "left out", "worst loss beyond 0.2 ms", "slower by", "rounds",
                   "off against off", f"cases over {WORST_LOSS.high}×", "target", "met"],
                  [[*run.gains(), *run.worst()] for run in runs])]
