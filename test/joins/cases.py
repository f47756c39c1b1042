"""Makes a case of a number: a statement, the way to run it, and the settings to run it under."""

import random
from dataclasses import dataclass

from grammar import FAILING, VOLATILE, Grammar
from tables import TARGETS

# The join methods that are switched off, by weight.
METHODS = [(58, ["nestloop", "mergejoin"]), (14, ["nestloop", "hashjoin"]),
           (10, ["mergejoin", "hashjoin"]), (6, ["nestloop"]), (12, [])]
LOOKUP_METHODS = [(1, ["mergejoin", "hashjoin"]), (1, [])]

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


@dataclass
class Case:
    number: int
    way: str  # one of those that outcome() in compare.sql knows
    statement: str
    target: str | None
    settings: dict[str, str]
    features: set[str]
    unforced: bool  # whether it also runs with filters on but not forced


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


def make_case(number, tables, version, least_memory):
    grammar = Grammar(random.Random(number), tables)

    def some_of(settings):
        return {name: value for name, value, share in settings if grammar.chance(share)}

    settings = some_of(PLANNER_SETTINGS)
    grammar.overrated = grammar.chance(0.1)
    methods = grammar.pick(*LOOKUP_METHODS if grammar.overrated else METHODS)
    settings |= {f"enable_{method}": "off" for method in methods}
    size = grammar.pick((10, 2), (7, 3), (2, 4), (0.5, 5))
    way = grammar.pick((86, "query"), (3, "prepared"), (3, "cursor"), (6, "change"), (1, "lock"))
    if way in ("query", "prepared") and grammar.chance(0.04):
        settings |= PARALLEL | some_of(PARALLEL_SETTINGS)
    elif grammar.chance(0.15):
        grammar.effects = grammar.pick((2, FAILING), (1, VOLATILE))
        grammar.features.add("volatile" if grammar.effects is VOLATILE else "failing")
    # Unforced filters may change the plan of a large table, and so the rows that an effect meets.
    if unforced := grammar.chance(0.5 * (not grammar.effects) if grammar.overrated else 0.15):
        settings |= {} if grammar.overrated and grammar.chance(0.5) else SLOW_PAGES
        if "enable_hashjoin" not in settings and grammar.chance(0.15):
            grammar.long, size = True, min(size, 3)
    if grammar.chance(0.2 if "parallel_setup_cost" in settings else 0.015):
        grammar.wide, size = True, min(size, 3)
        settings |= {"work_mem": "64kB", "hash_mem_multiplier": "1"}
    if way == "query" and grammar.chance(0.01):
        # The whole plan runs in one worker.
        settings |= {"debug_parallel_query" if version >= 16 else "force_parallel_mode": "on",
                     "max_parallel_workers_per_gather": "2"}
    if grammar.chance(0.001):
        settings |= COMPILED
    if grammar.chance(0.04):
        settings["bloomtype.runtime_filter_memory"] = least_memory
    if way == "prepared":
        grammar.parameters.append("$1")
        settings["plan_cache_mode"] = "force_generic_plan"
    if way in ("prepared", "cursor"):
        grammar.features.add(way)

    target = grammar.random.choice(TARGETS) if way in ("change", "lock") else None
    if way == "change":
        statement = change(grammar, size - 1, target, version)
    elif way == "lock":
        statement = locking(grammar, size - 1, target)
    else:
        statement = grammar.select(size)
    return Case(number, way, statement, target, settings, grammar.features, unforced)
