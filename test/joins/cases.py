"""Makes a case of a number: a statement, the way to run it, and the settings to run it under."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from foreign import Foreign
from grammar import FAILING, REACHED, VOLATILE, Grammar
from tables import TARGETS
from traps import PLANTED, Traps

# The join methods that are switched off, by weight.
METHODS = [(58, ["nestloop", "mergejoin"]), (14, ["nestloop", "hashjoin"]),
           (10, ["mergejoin", "hashjoin"]), (6, ["nestloop"]), (12, [])]
LOOKUP_METHODS = [(2, ["mergejoin", "hashjoin"]), (3, [])]

# These make the smallest table worth a filter that is not forced.
SLOW_PAGES = {"seq_page_cost": "200", "random_page_cost": "300"}

# Each setting, its value, and the share of cases that have it.
PLANNER_SETTINGS = [
    ("enable_seqscan", "off", 0.1), ("enable_memoize", "off", 0.2),
    ("enable_indexscan", "off", 0.1), ("enable_hashagg", "off", 0.2), ("enable_sort", "off", 0.05),
    ("enable_material", "off", 0.1), ("enable_partitionwise_join", "on", 0.2),
    ("enable_partitionwise_aggregate", "on", 0.1), ("join_collapse_limit", "1", 0.4),
    ("bloomtype.enable_simd", "off", 0.05),
]
COMPILED = {"jit": "on", "jit_above_cost": "0", "jit_inline_above_cost": "-1",
            "jit_optimize_above_cost": "-1"}
PARALLEL = {"max_parallel_workers_per_gather": "2", "parallel_setup_cost": "0",
            "parallel_tuple_cost": "0", "min_parallel_table_scan_size": "0",
            "min_parallel_index_scan_size": "0"}
PARALLEL_SETTINGS = [
    ("enable_parallel_hash", "off", 0.3), ("parallel_leader_participation", "off", 0.4),
    ("enable_parallel_append", "off", 0.3), ("max_parallel_workers", "1", 0.2),
    ("max_parallel_workers", "0", 0.3),
]


# Parallel, compiled and long cases are slow. The first cases, which CI runs, have more of them.
DENSE_CASES = 4000

# Rows are compared by their count and the sum of their hashes. hash_record gives equal values the
# same hash, so it does not matter whether 1.0 or 1.00 stands for a group.
DIGEST = "count(*) || ' ' || coalesce(sum(hash_record(q)), 0)"
PARAMETERS = [9, 3, 19]


class Mode(NamedTuple):
    name: str
    forced: bool
    changes_plans: bool

    @property
    def settings(self):
        return {f"bloomtype.{name}": "on" if value else "off" for name, value in (
            ("enable_runtime_filters", self is not OFF),
            ("debug_force_runtime_filters", self.forced),
            ("enable_plan_changes", self.changes_plans))}


OFF = Mode("filters off", False, False)
FORCED = Mode("forced", True, False)
UNFORCED = Mode("not forced", False, False)
FORCED_CHANGES = Mode("forced, with plan changes", True, True)
UNFORCED_CHANGES = Mode("not forced, with plan changes", False, True)


@dataclass
class Case:
    number: int
    way: str  # query, prepared, cursor, change or lock
    statement: str
    target: str | None
    settings: dict[str, str]
    modes: list[Mode]  # those in which it runs besides OFF
    serializable: bool
    features: set[str]
    traps: set[str]

    @property
    def parallel(self):
        return "max_parallel_workers_per_gather" in self.settings

    @property
    def is_compared_by_node(self):
        return not self.parallel and "asynchronous scans" not in self.features

    @property
    def writes(self):
        return self.target is not None

    def expects(self, error):
        return bool((self.traps or "failing" in self.features) and PLANTED.match(error))

    def executions(self, digest):
        """The commands that prepare for the statement, and then those that run it."""
        query = f"SELECT {digest} FROM ({self.statement}) AS q"
        if self.way == "prepared":
            return (["DEALLOCATE ALL", f"PREPARE generated (integer) AS {query}"],
                    [f"EXECUTE generated ({value})" for value in PARAMETERS])
        if self.way == "cursor":
            return [], [f"DECLARE rows SCROLL CURSOR FOR {self.cursor_query()}"]
        return [], [self.statement if self.way == "change" else query]

    def cursor_query(self):
        return f"SELECT hash_record(q) FROM ({self.statement}) AS q"

    def target_query(self):
        return f"SELECT {DIGEST} FROM (SELECT id, i4, sparse FROM {self.target}) AS q"

    def script(self, explained):
        """The commands that show the case's plans, or else its result, in psql."""
        setup, commands = self.executions(DIGEST)
        if explained:
            return setup + [f"EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) {sql}" for sql in commands]
        if self.way == "cursor":
            return [f"SELECT scroll($query${self.cursor_query()}$query$)"]
        return setup + commands + [self.target_query()] * (self.way == "change")

    def request(self, mode, analyze):
        """
        What observe() takes. Its steps are kinds and SQL in turn: a "command" gives nothing, a
        "value" gives part of the result, "scroll" reads a cursor, and "explain" gives a plan and
        whatever keep() was given. So one execution mostly yields the rows, the plan and the locks.
        """
        # No setting can change in a parallel query, so keep() is of no use there.
        setup, commands = self.executions(
            DIGEST if self.parallel else f"keep('generated.kept', {DIGEST}, true)")
        verbose = mode is not OFF and self.number % 16 == 0
        explain = (f"EXPLAIN (ANALYZE {analyze}, VERBOSE {verbose}, TIMING OFF, COSTS OFF,"
                   " SUMMARY OFF, FORMAT JSON) ")
        steps = [("command", command) for command in setup]
        if analyze and self.parallel:
            steps += [("value", command) for command in commands]
            commands = commands[:1]
        elif analyze and self.way == "cursor":
            steps.append(("scroll", self.cursor_query()))
        # A parallel plan takes one more execution. It serves only for the tally, and to tell
        # whether the join order has changed.
        tallied = mode is not OFF and (self.number < DENSE_CASES or self.number % 4 == 0)
        if not self.parallel or not analyze or tallied or self.modes[-1].changes_plans:
            steps += [("explain", explain + command) for command in commands]
        if self.way == "change":
            steps.append(("value", self.target_query()))
        return {"settings": [word for pair in self.settings.items() for word in pair],
                "steps": [word for step in steps for word in step], "writes": self.writes}


def change(grammar, size, target, version):
    """No row's new value depends on which of several matches comes first."""
    table = grammar.named_table(target)
    verb = grammar.one_of("UPDATE", "DELETE", *["MERGE"] * (version >= 15))
    grammar.features.add(verb)
    if verb == "MERGE":
        source = grammar.derived(
            f"(SELECT DISTINCT x, 0, 0 FROM ({grammar.select(size)}) AS s (x))")
        key = source.integers[0]
        actions = [f"WHEN MATCHED THEN {grammar.one_of('DELETE', f'UPDATE SET sparse = {key}')}"]
        if grammar.chance(0.4):
            actions.append(f"WHEN NOT MATCHED THEN INSERT (sparse) VALUES ({key})")
        if version >= 17 and grammar.chance(0.3):
            actions.append("WHEN NOT MATCHED BY SOURCE THEN UPDATE SET i4 = -7")
        return (f"MERGE INTO {table.sql} USING {source.sql} ON {grammar.integer(table)} = {key}"
                f" {' '.join(actions)}")

    start, joined = ((f"UPDATE {table.sql} SET i4 = {table.integers[0]} + 7", "FROM")
                     if verb == "UPDATE" else (f"DELETE FROM {table.sql}", "USING"))
    if grammar.chance(0.4):
        return f"{start} WHERE {grammar.sublink(table, size)}"
    source = grammar.source(size)
    return f"{start} {joined} {source.sql} WHERE {grammar.join_condition(table, source)}"


def locking(grammar, size, target):
    table, source = grammar.named_table(target), grammar.source(size)
    alias = table.sql.split()[-1]
    return grammar.using("row locks", f"SELECT {alias}.id, {grammar.key(source)} FROM {table.sql}"
                         f" JOIN {source.sql} ON {grammar.join_condition(table, source)}"
                         f" FOR SHARE OF {alias}")


# To look a filter's keys up in one of these tables' indexes is a change of plan.
SEARCHED_TABLES = ["churned", "indexed", "by_hash_0"]


def further_modes(grammar):
    """Plans change mostly where there are lookups in a table that is thought to be large."""
    if grammar.overrated:
        return [FORCED_CHANGES, UNFORCED_CHANGES]
    return grammar.pick((88, []), (5, [UNFORCED]), (4, [UNFORCED_CHANGES]), (3, [FORCED_CHANGES]))


def make_case(number, tables, version, least_memory):
    foreign = Foreign(number)
    grammar = Grammar(random.Random(number), tables, foreign)
    rarity = 1 if number < DENSE_CASES else 0.1

    def some_of(settings):
        return {name: value for name, value, share in settings if grammar.chance(share)}

    settings = some_of(PLANNER_SETTINGS)
    grammar.overrated = grammar.chance(0.1)
    methods = grammar.pick(*LOOKUP_METHODS if grammar.overrated else METHODS)
    size = grammar.pick((10, 2), (7, 3), (2, 4), (0.5, 5))
    way = grammar.pick((88, "query"), (2, "prepared"), (2, "cursor"), (4, "change"), (1, "lock"))
    modes = [FORCED, *further_modes(grammar)]

    if way in ("query", "prepared") and grammar.chance(0.04 * rarity):
        settings |= PARALLEL | some_of(PARALLEL_SETTINGS)
    elif way == "query" and grammar.chance(0.01 * rarity):
        # The whole plan runs in one worker.
        settings |= {"debug_parallel_query" if version >= 16 else "force_parallel_mode": "on",
                     "max_parallel_workers_per_gather": "2"}
    grammar.parallel = "max_parallel_workers_per_gather" in settings
    trapped = way in ("query", "cursor") and grammar.chance(
        0.3 if grammar.overrated or grammar.parallel else 0.2)
    if not trapped and not grammar.parallel and grammar.chance(0.3):
        feature, grammar.effects = grammar.pick((2, ("failing", FAILING)),
                                                (1, ("volatile", VOLATILE)),
                                                (4, ("listed rows", REACHED)))
        grammar.features.add(feature)
    if not modes[-1].forced:
        if grammar.overrated and grammar.chance(0.7):
            # Dearer lookups make a hash join with a filter the cheapest plan.
            settings["cpu_index_tuple_cost"] = grammar.one_of("0.005", "3", "10", "30")
        else:
            settings |= SLOW_PAGES
        if not trapped and "hashjoin" not in methods and grammar.chance(0.03 + 0.12 * rarity):
            grammar.long, size = True, min(size, 3)
    if not trapped and grammar.chance(0.2 if "parallel_setup_cost" in settings else 0.015):
        grammar.wide, size = True, min(size, 3)
        settings |= {"work_mem": "64kB", "hash_mem_multiplier": "1"}
    if grammar.chance(0.001 * rarity):
        settings |= COMPILED
    if grammar.chance(0.04):
        settings["bloomtype.runtime_filter_memory"] = least_memory
    if grammar.chance(0.5):
        settings["bloomtype.debug_runtime_filter_seed"] = str(number % (2**31 - 1) + 1)
        grammar.features.add("probes abandoned and delayed at random")
    if way == "prepared":
        grammar.parameters.append("$1")
        settings["plan_cache_mode"] = "force_generic_plan"
    if way in ("prepared", "cursor"):
        grammar.features.add(way)
    serializable = not grammar.parallel and grammar.chance(0.15 if grammar.overrated else 0.005)
    if serializable:
        grammar.features.add("SERIALIZABLE")

    target = grammar.random.choice(TARGETS) if way in ("change", "lock") else None
    # Which rows such scans give first is a matter of timing, so nothing may depend on that.
    foreign.may_be_async = not trapped and not grammar.effects
    traps = Traps(grammar)
    if trapped:
        statement, methods = traps.write()
        settings |= traps.settings
    elif way == "change":
        statement = change(grammar, size - 1, target, version)
    elif way == "lock":
        statement = locking(grammar, size - 1, target)
    elif foreign.is_wanted and grammar.chance(0.3):
        statement = foreign.star(grammar)
    elif not foreign.is_wanted and number % 32 == 7:
        statement, modes = grammar.joined_cte(size), [FORCED, FORCED_CHANGES]
    else:
        statement = grammar.select(size)
    if modes == [FORCED] and (
            foreign.features or any(table in statement for table in SEARCHED_TABLES)):
        modes.append(FORCED_CHANGES)
    grammar.features |= foreign.features
    settings |= foreign.settings()
    settings |= {f"enable_{method}": "off" for method in methods}
    return Case(number, way, statement, target, settings, modes, serializable, grammar.features,
                traps.kinds)
