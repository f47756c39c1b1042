"""
Usage: run.py COUNT [FIRST]

Runs the generated cases numbered from FIRST, by default 0, on the throwaway server that the
environment names. Each must give the same rows, and make the same calls of a volatile function,
with runtime filters off and forced; some also with filters on but not forced. A run of thousands
must also show that filters removed rows in every kind of query.
"""

import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

import psycopg

from cases import make_case
from tables import Tables

CASES_PER_TABLES = 2000
CASES_PER_CALL = 250
MOST_FAILURES = 20

# A call that takes longer is made again, case by case. That leaves out the few cases that are slow
# with filters off, as they nest several loops, and fails any other that takes too long.
CALL_SECONDS = 3
SLOW_SECONDS = 1
CASE_SECONDS = 60

# So many cases are all run a third time, under EXPLAIN ANALYZE, and after that one in twenty. A
# shorter run may miss a kind of query.
EXPLAINED = 3000

# What the plans must show, in cases where a filter removed rows.
PLAN_FEATURES = {
    "exact filter": lambda node: any(f.get("Kind") == "exact" for f in builds(node)),
    "Bloom filter": lambda node: any(f.get("Kind") == "Bloom" for f in builds(node)),
    "filter built again": lambda node: builds(node) and node["Actual Loops"] > 2,
    "batches": lambda node: node.get("Hash Batches", 1) > 1,
    "parallel workers": lambda node: node.get("Workers Launched", 0) > 0,
    "Parallel Hash": lambda node: node["Node Type"] == "Hash" and node["Parallel Aware"],
    "index scan": lambda node: "Index Name" in node,
    "semi join": lambda node: node.get("Join Type", "").endswith("Semi"),
    "right join": lambda node: node.get("Join Type") == "Right",
    "filter of a merge join": lambda node: "Sort Method" in node and builds(node["Plans"][-1]),
    "filter of a nested loop": lambda node: node["Node Type"] == "Nested Loop" and any(
        builds(child) for inner in node["Plans"] for child in [inner, *inner.get("Plans", [])[:1]]
        if inner["Parent Relationship"] == "Inner"),
    "filter of lookups": lambda node: node.get("Custom Plan Provider") == "BloomtypeLoopFilter",
    "abandoned filter": lambda node: any(probe.get("Abandoned") for probe in probes(node)),
    "skipped partition": lambda node: any(probe.get("Skipped") for probe in probes(node)),
}


def builds(node):
    return node.get("Builds Runtime Filters", [])


def probes(node):
    return node.get("Runtime Filters", [])


def nodes_of(node):
    yield node
    for child in node.get("Plans", []):
        yield from nodes_of(child)


def differ_only_in_calls(off, forced):
    return off != forced and off.partition(", calls")[0] == forced.partition(", calls")[0]


class Run:
    def __init__(self, first):
        self.first = first
        self.counts: Counter[str] = Counter()
        self.features: Counter[str] = Counter()
        self.features_filtered: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.failures = 0
        self.connect()
        self.db.execute(Path(__file__).with_name("compare.sql").read_text("utf-8"))
        if not self.db.execute("SELECT FROM pg_roles WHERE rolname = 'reader'").rowcount:
            self.db.execute("CREATE ROLE reader")
        self.version = self.db.info.server_version // 10000
        (self.least_memory,), = self.db.execute(
            "SELECT min_val FROM pg_settings WHERE name = 'bloomtype.runtime_filter_memory'"
        ).fetchall()

    def connect(self):
        """Waits for a server that is recovering from a crash."""
        deadline = time.monotonic() + 60
        while True:
            try:
                self.db = psycopg.connect(autocommit=True, prepare_threshold=None)
                break
            except psycopg.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        self.db.execute("""
            LOAD 'bloomtype';
            SET max_parallel_workers_per_gather = 0;
            SET jit = off;
            SET synchronous_commit = off;
            SET client_min_messages = warning;
            SET search_path = generated, public""")

    def fail(self, case, complaint):
        self.failures += 1
        settings = "".join(f"SET {name} = '{value}'; " for name, value in case.settings.items())
        print(f"\nCase {case.number} ({case.way}): {complaint}\n{settings}\n{case.statement};")
        if self.failures == MOST_FAILURES:
            sys.exit(f"Stopped after {MOST_FAILURES} failures.")

    def call(self, seconds, query, parameters):
        with self.db.transaction():
            self.db.execute(f"SET LOCAL statement_timeout = '{seconds}s'")
            return self.db.execute(query, parameters).fetchall()

    def compare_unless_slow(self, case):
        try:
            self.call(SLOW_SECONDS, "SELECT outcome(%s, %s, %s, %s, 'off')",
                      [case.way, case.statement, case.target, json.dumps(case.settings)])
        except psycopg.errors.QueryCanceled:
            self.judge(case, f"error: no answer in {SLOW_SECONDS} s", None, None, None)
        else:
            self.compare([case], CASE_SECONDS)

    def compare(self, cases, seconds=CALL_SECONDS):
        """After a crash, halves the cases until it has the one at fault."""
        request = [{"way": case.way, "statement": case.statement, "target": case.target,
                    "settings": case.settings, "unforced": case.unforced,
                    "explained": case.number - self.first < EXPLAINED or case.number % 20 == 0}
                   for case in cases]
        try:
            results = self.call(seconds, "SELECT * FROM compare(%s)", [json.dumps(request)])
        except psycopg.errors.QueryCanceled:
            for case in cases:
                if seconds == CASE_SECONDS:
                    self.fail(case, f"only with filters on is there no answer in {seconds} s")
                else:
                    self.compare_unless_slow(case)
            return
        except psycopg.OperationalError as error:
            self.db.close()
            self.connect()
            self.tables.db = self.db
            self.db.execute("SET ROLE reader")
            known = self.failures
            if len(cases) > 1:
                self.compare(cases[:len(cases) // 2])
                self.compare(cases[len(cases) // 2:])
            if self.failures == known:
                self.fail(cases[0], f"in a call of {len(cases)} from this one: {error}")
            return
        for case, result in zip(cases, results, strict=True):
            # The dead rows of one run can add a page to the table, and change the next one's plan.
            if len(cases) > 1 and case.way == "change" and differ_only_in_calls(*result[:2]):
                self.compare([case], CASE_SECONDS)
            else:
                self.judge(case, *result)

    def judge(self, case, off, forced, unforced, plan):
        self.counts["cases"] += 1
        if off == "error: division by zero" and "failing" in case.features:
            self.counts["failing"] += 1  # A filter may remove the row that fails.
        elif off.startswith("error"):
            self.errors[off] += 1
        elif forced != off:
            self.fail(case, f"off gives {off}, and forced on gives {forced}")
        elif case.unforced and unforced != off:
            self.fail(case, f"off gives {off}, and on gives {unforced}")
        elif plan and plan.startswith("error"):
            self.fail(case, f"EXPLAIN gives {plan}")
        else:
            self.counts["with rows"] += not off.startswith("0 ")
            if plan:
                # PostgreSQL 15 prints these of a MERGE into partitions where JSON allows no name.
                plan = re.sub(r',\s*"Tuples \w+": [\d.]+', "", plan)
                self.study(case, list(nodes_of(json.loads(plan)[0]["Plan"])))

    def study(self, case, nodes):
        removed = sum(probe["Rows Removed"] for node in nodes for probe in probes(node))
        features = case.features | {name for name, shows in PLAN_FEATURES.items()
                                    if any(map(shows, nodes))}
        if case.unforced:
            features.add("not forced")
        self.counts.update({"explained": 1, "placed": any(map(builds, nodes)),
                            "filters": sum(len(builds(node)) for node in nodes),
                            "removing": removed > 0})
        self.features.update(features)
        if removed:
            self.features_filtered.update(features)

    def run(self, count):
        number, end, started = self.first, self.first + count, time.monotonic()
        while number < end:
            if number == self.first or number % CASES_PER_TABLES == 0:
                self.tables = Tables(self.db, number // CASES_PER_TABLES)
            stop = min(end, number - number % CASES_PER_CALL + CASES_PER_CALL)
            self.compare([make_case(n, self.tables, self.version, self.least_memory)
                          for n in range(number, stop)])
            self.tables.vacuum_targets()
            number = stop
            if number % 50_000 == 0 or number == end:
                print(f"{number - self.first} cases in {time.monotonic() - started:.1f} s,"
                      f" {self.failures} failed")

    def shortcomings(self):
        """The ways in which the run could have passed by doing nothing."""
        counts = self.counts
        if self.errors.total() > counts["cases"] / 100:
            yield "more than 1% of the statements fail with filters off"
        if counts["with rows"] < counts["cases"] / 2:
            yield "most statements give no rows"
        if counts["removing"] < counts["explained"] / 3:
            yield "filters removed rows in less than a third of the statements"
        for feature in sorted({*self.features, *PLAN_FEATURES} - set(self.features_filtered)):
            yield f"no filter removed a row in any case with: {feature}"

    def report(self):
        counts = self.counts
        print(f"{counts['with rows']} gave rows, and {counts['failing']} divide by zero with"
              f" filters off. Of {counts['explained']} explained, {counts['placed']} had"
              f" {counts['filters']} filters, which removed rows in {counts['removing']}:")
        print(", ".join(f"{feature} {self.features_filtered[feature]}/{count}"
                        for feature, count in sorted(self.features.items())))
        for error, count in self.errors.most_common():
            print(f"{count} were left out, since with filters off they give {error}")


def main(count, first=0):
    run = Run(first)
    run.run(count)
    run.report()
    shortcomings = list(run.shortcomings()) if count >= EXPLAINED else []
    for shortcoming in shortcomings:
        print(f"The run proves too little: {shortcoming}.")
    return 1 if run.failures or shortcomings else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
