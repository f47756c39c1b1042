"""Runs cases in a database of this process's own, and copes with slow cases and crashes."""

import json
import os
import time
from functools import cached_property
from pathlib import Path

import psycopg

import plans
from cases import OFF
from tables import Tables

# A call that takes longer is resumed at the case that it had reached, which is then run alone.
CALL_SECONDS = 1
# A few cases nest several loops. They are left out if they take this long without filters.
SLOW_SECONDS = 0.5
# Any other case fails if it takes this long with them.
CASE_SECONDS = 20
# A new error of a parallel plan is looked for in so many more runs without filters.
RACES = 20

TIMEOUT, CRASH = "timeout", "the server crashed, in this job or in another"

SESSION = {"max_parallel_workers_per_gather": "0", "jit": "off", "generated.seen": "0",
           "generated.reached": "", "generated.kept": ""}


def set_commands(settings):
    return " ".join(f"SET {name} = '{value}';" for name, value in settings.items())


class Run:
    """What one case did in one mode: a row of observe() in observe.sql."""

    def __init__(self, error, result=None, plan_text=None, lock_text=None, calls=None, reached=None,
                 target_bytes=None):
        self.error = error
        self.result = result
        self.plans = plans.parse(plan_text) if plan_text else []
        self.lock_text = lock_text or ""
        self.calls = calls
        self.reached = set((reached or "").split())
        self.target_bytes = target_bytes

    @cached_property
    def own_nodes(self):
        return [plans.own_nodes(top) for top in self.plans]

    @cached_property
    def locks(self):
        return {(int(relation), mode, extent) for relation, mode, extent in
                (lock.split(",") for lock in self.lock_text.split())}


def connect(setup="", **options):
    """Waits for a server that is recovering from a crash."""
    deadline = time.monotonic() + 60
    while True:
        try:
            db = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
            db.execute(setup)
            return db
        except psycopg.OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def create_shared_objects():
    with connect() as db:
        db.execute("CREATE ROLE reader")
        db.execute(Path(__file__).with_name("observe.sql").read_text("utf-8"))


class Server:
    """With "copy", it works in a copy of the database that the environment names."""

    def __init__(self, copy):
        self.database = os.environ["PGDATABASE"]
        if copy:
            original, self.database = self.database, f"job_{os.getpid()}"
            with connect(dbname="postgres") as db:
                db.execute(f"CREATE DATABASE {self.database} TEMPLATE {original}")
        self.open()
        self.version = self.db.info.server_version // 10000
        (self.least_memory,), = self.db.execute(
            "SELECT min_val FROM pg_settings WHERE name = 'bloomtype.runtime_filter_memory'")

    def open(self):
        self.db = connect(f"LOAD 'bloomtype'; SET search_path = generated, public;"
                          f" {set_commands(SESSION)} SET ROLE reader", dbname=self.database)

    def reopen(self):
        self.db.close()
        self.open()

    def maintain(self, work):
        """Does work on the tables. It starts again if another job's case crashes the server."""
        for tries_left in reversed(range(10)):
            try:
                self.db.execute(f"RESET statement_timeout; {set_commands(OFF.settings)}")
                return work(self.db)
            except psycopg.OperationalError:
                if not tries_left:
                    raise
                self.reopen()

    def create_tables(self, seed):
        """A new session follows, since PostgreSQL takes some locks only to fill its caches."""
        self.tables = self.maintain(lambda db: Tables(db, seed))
        self.reopen()

    def vacuum_targets(self):
        self.maintain(Tables.vacuum_targets)

    def call(self, cases, mode, seconds, analyze=True):
        """
        Gives a run for each case, up to the first that meets the timeout. A call has one mode,
        because a change of mode makes the server plan observe() anew. It has one transaction, and
        predicate locks last until that ends, so a serializable case must be alone in it.
        """
        requests = json.dumps([case.request(mode, analyze) for case in cases])
        isolation = "SERIALIZABLE" if cases[0].serializable else "READ COMMITTED"
        self.db.execute(f"{set_commands(mode.settings)} SET statement_timeout = '{seconds}s'")
        self.db.execute(f"BEGIN ISOLATION LEVEL {isolation}")
        try:
            rows = self.db.execute("SELECT * FROM observe(%s)", [requests]).fetchall()
        except psycopg.errors.QueryCanceled:
            rows = [(TIMEOUT,)]  # The time ran out between two cases.
        self.db.execute("ROLLBACK")
        return [Run(*row) for row in rows]

    def run_alone(self, case, mode, analyze=True):
        seconds = SLOW_SECONDS if mode is OFF else CASE_SECONDS
        try:
            return self.call([case], mode, seconds, analyze)[0]
        except psycopg.OperationalError:
            self.reopen()
            return Run(CRASH)

    def run_in_mode(self, cases, mode):
        runs = {case.number: self.run_alone(case, mode) for case in cases if case.serializable}
        waiting = [case for case in cases if not case.serializable]
        while waiting:
            try:
                done = self.call(waiting, mode, CALL_SECONDS)
            except psycopg.OperationalError:
                self.reopen()
                done = [self.run_alone(case, mode) for case in waiting]
            else:
                if done[-1].error == TIMEOUT:
                    done[-1] = self.run_alone(waiting[len(done) - 1], mode)
            runs |= {case.number: run for case, run in zip(waiting, done)}
            waiting = waiting[len(done):]
        return runs

    def run_in_each_mode(self, cases):
        runs = {number: {OFF: run} for number, run in self.run_in_mode(cases, OFF).items()}
        cases = [case for case in cases if runs[case.number][OFF].error != TIMEOUT]
        for mode in sorted({mode for case in cases for mode in case.modes}):
            if any(case.writes for case in cases):
                self.vacuum_targets()
            chosen = [case for case in cases if mode in case.modes]
            for number, run in self.run_in_mode(chosen, mode).items():
                runs[number][mode] = run
        return runs

    def with_error_by_chance(self, case, error):
        """A worker reads ahead until its leader stops, so it may fail in only some plain runs."""
        again = (self.run_alone(case, OFF) for _ in range(RACES))
        return next((run for run in again if run.error == error), None)

    def run(self, cases):
        """Yields each case with its run in each mode. A run with a new error has its bare plan."""
        self.vacuum_targets()
        all_runs = self.run_in_each_mode(cases)
        for case in cases:
            runs = all_runs[case.number]
            # A table's size decides its plans. If the dead rows of other cases outgrew the spare
            # pages, then these runs are not comparable, whatever they gave.
            while len({run.target_bytes for run in runs.values()} - {None}) > 1:
                self.vacuum_targets()
                runs = self.run_in_each_mode([case])[case.number]
            for mode, run in runs.items():
                if run.error and not runs[OFF].error:
                    run.plans = self.run_alone(case, mode, analyze=False).plans
                    if any("Gather" in node["Node Type"] for node in plans.nodes_of(*run.plans)):
                        runs[OFF] = self.with_error_by_chance(case, run.error) or runs[OFF]
            yield case, runs
