"""Counts what a run has tried, and says where it could have passed by trying too little."""

from collections import Counter

import plans
from cases import FORCED, OFF
from plans import builds, probes, provider

# What the plans must show, in cases where a filter removed rows.
PLAN_FEATURES = {
    "exact filter", "Bloom filter", "filter built again", "batches", "parallel workers",
    "Parallel Hash", "index scan", "semi join", "right join", "filter of a merge join",
    "filter of a nested loop", "filter of lookups", "abandoned filter", "skipped partition",
    "filter in a batch scan", "access by bitmap", "access by ANDed bitmaps", "access to nothing",
    "access that differs among loops", "access by bitmap in parallel", "access by index",
    "sent keys", "sent range", "sent Bloom", "filter sent again", "foreign scan started again",
    "foreign scan that fetched nothing", "filter sent asynchronously",
    "filter in a scan's own bitmap", "filter of outer rows", "filter of a CTE",
}

# Each of these must lie in wait in a case that has a filter, and that succeeds without filters.
TRAPS = {
    "past a LIMIT", "behind an empty side", "past the end of a merge join's other side",
    "after a semi join's first match", "above an anti join", "above an outer join",
    "in a condition", "in a subquery's output", "in a CTE", "in an endless CTE",
    "in a later Append child", "in part of a group", "in a window over part of a group",
    "in a sum of money", "in a sum of float8", "in a sum of interval", "in a division by a count",
    "in keys with conflicting collations", "in circle = beside lookups",
    "in a condition beside lookups", "in the side that drives lookups",
    "above rows in no fixed order", "in a parallel scan", "in a hash join that is scanned again",
    "past groups in an index's order",
}

# Each comparison must be seen to measure something.
SIGNS = {
    "a node returned fewer rows", "a node started less often", "a subplan was compared",
    "a table's lock was seen", "a predicate lock of a lookup was seen",
    "an expression that can fail met fewer rows", "a volatile function was called",
    "an error vanished", "a join was planned otherwise", "a forced probe was abandoned",
}


def features_of_sending(node):
    sent = node.get("Sent", "")
    for form in "keys", "range", "Bloom":
        if form in sent:
            yield f"sent {form}"
    if sent and node["Actual Loops"] > 2:
        yield "filter sent again"
    if sent and node["Async Capable"]:
        yield "filter sent asynchronously"
    if "Sends Runtime Filters" in node and "Access" in node:
        yield "foreign scan that fetched nothing"
    if node["Node Type"] == "Hash Join" and node["Actual Loops"] == 1:
        outer = plans.below_added(plans.inputs(node)[0])
        if "Sent" in outer and outer["Actual Loops"] == 2:
            yield "foreign scan started again"


def features_of(node):
    kind, join = node["Node Type"], node.get("Join Type")
    for built in builds(node):
        if "Kind" in built:
            yield f"{built['Kind']} filter"
        if node["Actual Loops"] > 2:
            yield "filter built again"
    for probe in probes(node):
        if probe["Abandoned"]:
            yield "abandoned filter"
        if probe["Skipped"]:
            yield "skipped partition"
        if provider(node) == plans.BATCH_SCAN and probe["Rows Removed"]:
            yield "filter in a batch scan"
        if "Access" in node and plans.inputs(node) and "Relation Name" in node:
            yield "filter in a scan's own bitmap"
    access = node.get("Access", "")
    if "bitmap" in access:
        yield "access by bitmap" + " in parallel" * node["Parallel Aware"]
    if len(node.get("Indexes", [])) > 1:
        yield "access by ANDed bitmaps"
    if "index" in access:
        yield "access by index"
    yield from features_of_sending(node)
    if "none" in access:
        yield "access to nothing"
    if "=" in access:
        yield "access that differs among loops"
    if kind == "Hash":
        if node.get("Hash Batches", 1) > 1:
            yield "batches"
        if node["Parallel Aware"]:
            yield "Parallel Hash"
    elif kind == "Sort":
        if builds(plans.inputs(node)[0]):
            yield "filter of a merge join"
    elif join:
        if join.endswith("Semi") or join == "Right":
            yield "right join" if join == "Right" else "semi join"
        outer, inner = plans.inputs(node)
        if builds(outer):
            yield "filter of outer rows"
        if kind == "Nested Loop" and any(map(builds, [inner, *plans.inputs(inner)[:1]])):
            yield "filter of a nested loop"
    elif "Index Name" in node:
        yield "index scan"
    elif node.get("Workers Launched"):
        yield "parallel workers"
    elif provider(node) == plans.LOOP_FILTER:
        yield "filter of lookups"
    elif provider(node) == plans.CTE_FILTER:
        yield "filter of a CTE"


def signs_of(case, mode, off, on):
    if off.lock_text and on.lock_text:
        yield "a table's lock was seen"
    if mode.changes_plans and "SIReadLock,tuple" in off.lock_text:
        yield "a predicate lock of a lookup was seen"
    if on.reached < off.reached:
        yield "an expression that can fail met fewer rows"
    if off.calls != "0":
        yield "a volatile function was called"
    if not case.is_compared_by_node:
        return
    old, new = off.own_nodes[0], on.own_nodes[0]
    if mode.changes_plans:
        if not plans.same_nodes(old, new):
            yield "a join was planned otherwise"
    elif old.keys() == new.keys():
        for place, node in new.items():
            if node["Actual Loops"] < old[place]["Actual Loops"]:
                yield "a node started less often"
            elif node["Actual Rows"] < old[place]["Actual Rows"]:
                yield "a node returned fewer rows"
            if len(place) == 2 and isinstance(place[0], str):
                yield "a subplan was compared"


class Tally:
    def __init__(self):
        self.counts: Counter[str] = Counter()
        self.features: Counter[str] = Counter()
        self.features_filtered: Counter[str] = Counter()
        self.traps: Counter[str] = Counter()
        self.signs: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()

    def merge(self, other):
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))

    def add(self, case, runs):
        off = runs[OFF]
        self.counts["cases"] += 1
        if off.error and case.expects(off.error):
            self.counts["failing"] += 1
            self.signs["an error vanished"] += not runs[FORCED].error
        elif off.error:
            self.errors[off.error] += 1
        else:
            self.counts["with rows"] += not off.result.startswith("0 ")
            self.counts["compared by node"] += case.is_compared_by_node
            for mode in case.modes:
                self.add_run(case, mode, off, runs[mode])

    def add_run(self, case, mode, off, on):
        nodes = plans.nodes_of(*on.plans)
        filters = sum(len(builds(node)) for node in nodes)
        if filters:
            self.traps.update(case.traps)
        if on.error:
            return
        all_probes = [probe for node in nodes for probe in probes(node)]
        removed = (any(probe["Rows Removed"] for probe in all_probes)
                   or any("Indexes" in node or any(features_of_sending(node)) for node in nodes))
        features = {*case.features, mode.name}
        self.features.update(features)
        if removed:
            self.features_filtered.update(features.union(*map(features_of, nodes)))
        self.signs.update(set(signs_of(case, mode, off, on)))
        if mode is FORCED:
            self.counts.update({"filters": filters, "removing": removed})
            self.signs["a forced probe was abandoned"] += any(p["Abandoned"] for p in all_probes)

    def shortcomings(self):
        counts = self.counts
        if self.errors.total() > counts["cases"] / 100:
            yield "more than 1% of the statements fail with filters off, and are not meant to"
        if counts["compared by node"] < counts["cases"] * 0.8:
            yield "more than a fifth of the statements were not compared node by node"
        if counts["with rows"] < counts["cases"] / 2:
            yield "most statements give no rows"
        if counts["removing"] < counts["cases"] / 3:
            yield "filters removed rows in less than a third of the statements"
        for feature in sorted({*self.features, *PLAN_FEATURES} - set(self.features_filtered)):
            yield f"no filter removed a row in any case with: {feature}"
        for trap in sorted(TRAPS - set(self.traps)):
            yield f"no case with a filter had an error waiting {trap}"
        for sign in sorted(SIGNS - set(+self.signs)):
            yield f"it never happened that {sign}"

    def report(self):
        def listed(counter):
            return ", ".join(f"{name} {count}" for name, count in sorted(counter.items()))

        counts = self.counts
        print(f"\n{counts['with rows']} cases gave rows, {counts['compared by node']} were compared"
              f" node by node, and {counts['failing']} met a planted error with filters off."
              f" Their {counts['filters']} forced filters removed rows in {counts['removing']}.")
        print(f"\nRuns in which filters removed rows: {listed(self.features_filtered)}.")
        print(f"\nRuns with a filter and an error waiting: {listed(self.traps)}.")
        print(f"\nRuns in which: {listed(self.signs)}.\n")
        for error, count in self.errors.most_common():
            print(f"{count} were left out, since with filters off they give: {error}")
