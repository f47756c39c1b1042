"""The table and the plot that sum up the runs."""

import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field

from bench.report import Row, Table, digits
from bench.tpc_runs.suites import SUITES, Suite
from bench.tpc_runs.timing import Timing

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]

PLOT = """
set terminal svg size 1000,{height} font 'sans-serif,13' background 'white'
set multiplot layout {panels},1
set ylabel 'speed-up'
set logscale y 2
set ytics (0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20, 50, 100) format '%g×' nomirror
set xtics nomirror scale 0 rotate font ',9'
set xlabel 'query'
set border 3
set grid ytics
set offsets 1, 1, graph 0.05, graph 0.05
set autoscale fix
"""


@dataclass
class Run:
    """The chosen queries of one suite, with one number of parallel workers."""

    suite: Suite
    workers: int
    timings: list[Timing] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def mode(self) -> str:
        return {0: "serial", 1: "1 worker"}.get(self.workers, f"{self.workers} workers")

    def row(self) -> Row:
        gains = [timing.speedup.median for timing in self.timings]
        ordered = sorted(self.timings, key=lambda timing: timing.speedup.median)
        return [f"{self.suite.title}, {self.mode}", str(len(gains)),
                f"{digits(statistics.geometric_mean(gains))}×",
                str(sum(gain >= 2 for gain in gains)),
                *(f"{timing.name}, {timing.speedup}" for timing in (ordered[-1], ordered[0])),
                ", ".join(self.left_out)]


def table(runs: Sequence[Run]) -> Table:
    return Table(["derived from", "queries", "geometric mean", "2× or more", "best", "worst",
                  "left out"], [run.row() for run in runs])


def panel(suite: Suite, runs: Sequence[Run]) -> list[str]:
    """The queries stand in the order of their speed-up in the first run that has them."""
    names = list(dict.fromkeys(
        timing.name for run in runs
        for timing in sorted(run.timings, key=lambda timing: -timing.speedup.median)))
    ticks = ", ".join(f"'{name.removeprefix(suite.prefix).lstrip('0')}' {place}"
                      for place, name in enumerate(names))
    series = [f"'-' with points pt {7 if number == 0 else 4} ps 0.7"
              f" lc '{COLOURS[number % len(COLOURS)]}' title '{run.mode}'"
              for number, run in enumerate(runs)]
    lines = [f"set title 'Derived from {suite.title}'", f"set xtics ({ticks})",
             f"plot {', '.join(series)}, '-' with lines dt 2 lc 'black' title 'filters off'"]
    for run in runs:
        lines += [f"{names.index(timing.name)} {timing.speedup.median}" for timing in run.timings]
        lines.append("e")
    return [*lines, "-0.5 1", f"{len(names) - 0.5} 1", "e"]


def plot(runs: Sequence[Run]) -> bytes:
    suites = [suite for suite in SUITES if any(run.suite == suite for run in runs)]
    script = [PLOT.format(height=340 * len(suites), panels=len(suites))]
    for suite in suites:
        script += panel(suite, [run for run in runs if run.suite == suite])
    return subprocess.run(["gnuplot"], input="\n".join([*script, "unset multiplot\n"]).encode(),
                          stdout=subprocess.PIPE, check=True).stdout
