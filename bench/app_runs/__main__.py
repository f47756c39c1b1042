"""Runs the chosen parts on the cluster that bench/app has started."""

import argparse
import sys
import time
from collections.abc import Callable, Collection, Iterable
from math import inf
from pathlib import Path

import psycopg

from bench import kept, page
from bench.app_runs import load, pgbench, summary, sweep
from bench.app_runs.cases import MODES, QUERIES, TENANTS, Case, parameters_of
from bench.app_runs.timing import Timer
from bench.database import Database, WrongAnswer
from bench.report import Table

ALL_PARTS = "queries,sweep,pgbench"
USUAL_MODES = "default,serial,generic,generic-serial,rls"


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = [word.strip() for word in text.lower().split(",")]
        for word in words:
            if word not in known:
                raise argparse.ArgumentTypeError(f'"{word}" is none of {", ".join(known)}')
        return list(dict.fromkeys(words))

    return parse


def parts(text: str) -> list[str]:
    """The single queries and other parts in a list such as "page,cte_tiles,sweep"."""
    known = {"queries": list(QUERIES), "sweep": ["sweep"], "pgbench": ["pgbench"]}
    for name in QUERIES:
        known.setdefault(name.split("_")[0], []).append(name)
        known[name] = [name]
    return [name for word in some_of(known)(text) for name in known[word]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/app", usage="%(prog)s [OPTION...] [PART...]")
    parser.add_argument("--tenants", type=some_of(TENANTS), default=list(TENANTS))
    parser.add_argument("--modes", type=some_of(MODES), default=USUAL_MODES)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--recheck", type=float, default=1.2)
    parser.add_argument("--timeout", type=float, default=20.0)
    parser.add_argument("--skip", type=parts, action="extend", default=[])
    parser.add_argument("--set", type=kept.setting, action="append", default=[])
    parser.add_argument("--plans", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--publish", action="store_true")
    parser.add_argument("--psql", action="store_true")
    parser.add_argument("chosen", type=parts, nargs="*", metavar="PART")
    # Between bench/app and this module.
    parser.add_argument("--print-kept", action="store_true")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1 or not 0 < arguments.timeout < inf:
        parser.error("the rounds and the timeout must be above 0, and finite")
    if not 0.01 <= arguments.scale <= 100:
        parser.error("the scale must be from 0.01 to 100")
    if not arguments.recheck >= 1:
        parser.error("the ratio of --recheck must be at least 1")

    arguments.names = {name for names in arguments.chosen or [parts(ALL_PARTS)]
                       for name in names} - set(arguments.skip)
    if not arguments.names:
        parser.error("every part is skipped")
    if arguments.names == {"sweep"} and not {"default", "serial"} & set(arguments.modes):
        parser.error("the sweep has only the modes default and serial")
    if arguments.publish:
        if arguments.names != set(parts(ALL_PARTS)) or len(arguments.tenants) < len(TENANTS):
            parser.error("--publish needs every part and every tenant")
        if not page.pages_of("app"):
            parser.error("no page in docs/ has a place marked for app")
    return arguments


class Runner:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.timer = Timer(self.connect(), arguments.rounds, arguments.recheck, arguments.timeout,
                           arguments.plans)
        self.runs: list[summary.Run] = []
        self.failures: list[str] = []

    @property
    def db(self) -> Database:
        return self.timer.db

    def connect(self) -> Database:
        return kept.connect(load.DATABASE, self.arguments.scale, self.arguments.set)

    def measure(self, run: summary.Run, cases: Iterable[Case]) -> None:
        print(f"\n## {run}\n")
        self.runs.append(run)
        for case in cases:
            try:
                if timing := self.timer.measure(case):
                    run.timings.append(timing)
                else:
                    run.left_out.append(str(case))
            except (psycopg.Error, WrongAnswer) as error:
                print(f"{str(case):34} FAILED: {error}")
                self.failures.append(f"{case} ({run.mode})")
                if self.db.connection.closed:
                    raise SystemExit("bench/app: the connection to the server is lost")

    def run_parts(self) -> list[Table]:
        names, modes = self.arguments.names, [MODES[name] for name in self.arguments.modes]
        tenants = {tenant: parameters_of(self.db, tenant) for tenant in self.arguments.tenants}
        for mode in modes:
            if cases := [Case(name, tenant, mode, sql, parameters)
                         for name, sql in QUERIES.items() if name in names
                         for tenant, parameters in tenants.items()]:
                self.measure(summary.Run("queries", mode), cases)
        for mode in modes:
            if "sweep" in names and not mode.generic and not mode.rls:
                self.measure(summary.Run("sweep", mode), sweep.cases(self.db, mode))

        tables = summary.tables(self.runs) if self.runs else []
        if "pgbench" in names:
            try:
                tables.append(
                    pgbench.measure(self.db, self.arguments.rounds, dict(self.arguments.set)))
            except WrongAnswer as error:
                print(f"\npgbench FAILED: {error}")
                self.failures.append("pgbench")
        return tables

    def report(self, tables: list[Table]) -> None:
        arguments = self.arguments
        command = (f"bench/app --scale {arguments.scale:g} --rounds {arguments.rounds}"
                   + "".join(f" --set {name}={value}" for name, value in arguments.set))
        conditions = page.conditions_of(self.db, command)
        if not self.db.value("SELECT pg_jit_available()"):
            conditions += " JIT was not available."
        print("", *(table.markdown() for table in tables), conditions, sep="\n\n")
        if arguments.publish and not self.failures:
            published = [table.for_docs().markdown() for table in tables]
            page.rewrite("app", "\n\n".join([*published, conditions]))


def main() -> int:
    arguments = parse_arguments()
    if arguments.print_kept:
        print(arguments.keep.resolve() if arguments.keep else "")
        return 0

    load.need(arguments.scale)
    if arguments.psql:
        return kept.open_psql(load.DATABASE)

    start = time.monotonic()
    runner = Runner(arguments)
    runner.report(runner.run_parts())
    print(f"\nTook {time.monotonic() - start:.0f} s.")
    if runner.failures:
        print(f"Failed: {'; '.join(runner.failures)}.", file=sys.stderr)
    return 1 if runner.failures else 0


sys.exit(main())
