"""Runs the chosen queries on the cluster that bench/tpc has started."""

import argparse
import sys
import time
from contextlib import nullcontext
from math import inf
from pathlib import Path

import psycopg

from bench import kept, page
from bench.database import FILTERS_OFF, FILTERS_ON, Database, WrongAnswer
from bench.tpc_runs import load, summary
from bench.tpc_runs.journal import Journal
from bench.tpc_runs.suites import SUITES, Suite
from bench.tpc_runs.timing import Timing, add_round

PLOT = page.ROOT / "build" / "tpc" / "speed-up.svg"
PUBLISHED_PLOT = page.ROOT / "docs" / "tpc-speed-up.svg"
UNFINISHED = 3


def queries(text: str) -> list[str]:
    """The names of the queries in a list such as "h,ds7,ds42"."""
    known = {suite.prefix: suite.queries() for suite in SUITES}
    for suite in SUITES:
        for number, name in enumerate(suite.queries(), 1):
            known[name] = known[f"{suite.prefix}{number}"] = [name]
    try:
        return [name for word in text.lower().split(",") for name in known[word.strip()]]
    except KeyError as word:
        raise argparse.ArgumentTypeError(f"{word} is not h, ds, h01 to h22, or ds01 to ds99")


def workers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/tpc", usage="%(prog)s [OPTION...] [QUERY...]")
    parser.add_argument("--workers", type=workers, default=[0, 2])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=60.0)
    parser.add_argument("--skip", type=queries, action="extend", default=[])
    parser.add_argument("--index-sales", action="store_true")
    parser.add_argument("--set", type=kept.setting, action="append", default=[])
    parser.add_argument("--plans", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--resume", type=Path)
    parser.add_argument("--stop-after", type=float, default=inf)
    parser.add_argument("--publish", action="store_true")
    parser.add_argument("--psql", action="store_true")
    parser.add_argument("chosen", type=queries, nargs="*", metavar="QUERY")
    # Between bench/tpc and this module.
    parser.add_argument("--print-kept", action="store_true")
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_intermixed_args()
    if min(arguments.repeats, arguments.timeout, arguments.scale) <= 0:
        parser.error("the repeats, the timeout and the scale must be above 0")
    if min(arguments.workers) < 0:
        parser.error("a number of workers cannot be negative")
    if arguments.stop_after < inf and not arguments.resume:
        parser.error("--stop-after needs --resume")
    if arguments.publish and not page.pages_of("tpc"):
        parser.error("no page in docs/ has a place marked for tpc")

    arguments.names = {name for names in arguments.chosen or [queries("h,ds")]
                       for name in names} - set(arguments.skip)
    if not arguments.names:
        parser.error("every query is skipped")
    return arguments


def save_plans(db: Database, sql: str, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    for label, settings in ("off", FILTERS_OFF), ("on", FILTERS_ON):
        with db.using(settings):
            lines = [line for line, in db.rows(f"EXPLAIN ANALYZE {sql}")]
        stem.with_suffix(f".{label}.txt").write_text("\n".join([*lines, ""]), "utf-8")


class Runner:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.conditions = (f"--scale {arguments.scale:g} --timeout {arguments.timeout:g}"
                           + " --index-sales" * arguments.index_sales
                           + "".join(f" --set {name}={value}" for name, value in arguments.set))
        self.journal = Journal(arguments.resume, self.conditions)
        self.deadline = time.monotonic() + arguments.stop_after
        self.rounds_run = 0
        self.runs: list[summary.Run] = []
        self.failures: list[str] = []

    def is_done(self, timing: Timing) -> bool:
        return timing.timed_out or len(timing.off) >= self.arguments.repeats

    def finish(self, db: Database, timing: Timing) -> None:
        """Exits ahead of a round that would end after the deadline, unless it is the first."""
        sql = (self.arguments.folder / "queries" / f"{timing.name}.sql").read_text("utf-8")
        db.run(f"SET max_parallel_workers_per_gather = {timing.workers}")
        while not self.is_done(timing):
            expected = timing.off[-1] + timing.on[-1] if timing.off else 0
            if self.rounds_run and time.monotonic() + expected > self.deadline:
                print(f"Stopped at {timing.name}. The same command goes on from there.")
                sys.exit(UNFINISHED)
            add_round(db, timing, sql, self.arguments.timeout)
            self.rounds_run += 1
            self.journal.save()
        if self.arguments.plans and not timing.timed_out:
            save_plans(db, sql, self.arguments.plans / f"{timing.name}-{timing.workers}")

    def run_suite(self, suite: Suite) -> None:
        db = None
        for workers in self.arguments.workers:
            run = summary.Run(suite, workers)
            print(f"\n## {suite.title}, {run.mode}\n")
            for name in suite.queries():
                if name in self.arguments.skip:
                    run.left_out.append(name)
                if name not in self.arguments.names:
                    continue
                timing = self.journal.timing(name, workers)
                if not self.is_done(timing):
                    if not db or db.connection.closed:
                        db = kept.connect(suite.database, self.arguments.scale, self.arguments.set)
                    try:
                        self.finish(db, timing)
                    except (psycopg.Error, WrongAnswer) as error:
                        print(f"{name:5} FAILED: {error}")
                        self.failures.append(f"{name} ({run.mode})")
                        continue
                print(timing)
                if timing.timed_out:
                    run.left_out.append(name)
                else:
                    run.timings.append(timing)
            if run.timings:
                self.runs.append(run)

    def report(self) -> None:
        command = f"bench/tpc {self.conditions} --repeats {self.arguments.repeats}"
        with Database(self.arguments.scale, "postgres") as db:
            text = f"{summary.table(self.runs).markdown()}\n\n{page.conditions_of(db, command)}"
        svg = summary.plot(self.runs)
        PLOT.parent.mkdir(parents=True, exist_ok=True)
        PLOT.write_bytes(svg)
        print(f"\n{text}\n\nThe plot is {PLOT}.")
        if self.arguments.publish and not self.failures:
            page.rewrite("tpc", text)
            PUBLISHED_PLOT.write_bytes(svg)


def main() -> int:
    arguments = parse_arguments()
    if arguments.print_kept:
        print(arguments.keep.resolve() if arguments.keep else "")
        return 0

    runner = Runner(arguments)
    suites = [suite for suite in SUITES if arguments.names.intersection(suite.queries())]
    for suite in suites:
        load.need(suite, arguments.scale, arguments.folder / "queries")
    if arguments.psql:
        return kept.open_psql(suites[0].database)

    for suite in suites:
        with (load.indexed_sales(kept.connect(suite.database, arguments.scale, []))
              if arguments.index_sales else nullcontext()):
            runner.run_suite(suite)
    if runner.runs:
        runner.report()
    if runner.failures:
        print(f"Failed: {', '.join(runner.failures)}.", file=sys.stderr)
    return 1 if runner.failures else 0


sys.exit(main())
