"""
Judges a run with filters against the run of the same case without them.

1. The rows are the same.
2. A filter that is only added takes work away: no node starts more often or returns more rows, no
   expression that can fail meets a new row, and there is no new lock or error.
3. Where the plan may change, the work that is done early or in addition cannot fail, no other
   table is locked, and a table that was read by lookups gets no coarser predicate lock.
"""

from dataclasses import dataclass

import plans
from cases import OFF
from server import CRASH

LOCK_MODES = ["AccessShareLock", "RowShareLock", "RowExclusiveLock", "ShareUpdateExclusiveLock",
              "ShareLock", "ShareRowExclusiveLock", "ExclusiveLock", "AccessExclusiveLock"]
EXTENTS = ["tuple", "page", "relation"]


@dataclass
class Violation:
    kind: str  # the same words for all violations that are alike
    detail: str
    execution: int = 0  # which of a prepared statement's plans shows it
    nodes: tuple = (None, None)  # the offending node, without filters and with them
    fail_at: str | None = None  # the row on which reached() fails only with filters


def node_excess(off, on, tables):
    """How a node does more than its counterpart without filters, if it does."""
    loops, old_loops = on["Actual Loops"], off["Actual Loops"]
    if loops > old_loops:
        return "starts more often", f"{loops} times for {old_loops}"
    if on["Actual Rows"] > off["Actual Rows"]:
        least, most = plans.total(on)[0], plans.total(off)[1]
        if least > most or loops == old_loops:
            return "returns more rows", (f"{on['Actual Rows']} in each of {loops} loops,"
                                         f" for {off['Actual Rows']} in each of {old_loops}")
    if "Runtime Filters" in on and "Relation Name" in on:
        # Such a scan is a node with a probe above it, but it may test the rest of a page ahead.
        ahead = loops * tables.rows_per_page[on["Relation Name"]]
        least, most = plans.rows_read(on)[0], plans.rows_read(off)[1]
        if least > most + ahead:
            return "reads more pages", f"at least {least} rows for at most {most}"
    return None


def lies_ready_for_merge(place, nodes):
    """
    Is the node at most a sort away from a merge join on several keys? Past a removed row, such a
    join steps over any rows with a NULL in a later key, all of which the sort has computed.
    """
    while place and (parent := nodes.get(place := place[:-1])):
        if parent["Node Type"] in plans.JOINS | {"Sort"} or parent.get("Strategy") == "Hashed":
            return ") AND (" in parent.get("Merge Cond", "")
    return False


def added_work(off, on, tables):
    for execution, (old, new) in enumerate(zip(off.own_nodes, on.own_nodes, strict=True)):
        if not plans.same_nodes(old, new):
            yield Violation("the plan is not PostgreSQL's own", "", execution)
            return
        # The topmost node is nearest to the cause.
        for place, node in new.items():
            excess = node_excess(old[place], node, tables)
            if excess and not (excess[0] == "returns more rows"
                               and lies_ready_for_merge(place, new)):
                yield Violation(f"a node {excess[0]}", f"{plans.label(node)}: {excess[1]}",
                                execution, (old[place], node))
                return


def strongest_locks(run):
    return dict(sorted((relation, LOCK_MODES.index(mode))
                       for relation, mode, _ in run.locks if mode != "SIReadLock"))


def coarsest_predicate_locks(run):
    return dict(sorted((relation, EXTENTS.index(extent))
                       for relation, mode, extent in run.locks if mode == "SIReadLock"))


def new_locks(mode, off, on, tables):
    if on.lock_text == off.lock_text:
        return
    held = strongest_locks(off)
    for relation, strength in strongest_locks(on).items():
        if strength > held.get(relation, -1):
            yield Violation("a lock is stronger" if relation in held else "another table is locked",
                            f"{LOCK_MODES[strength]} on {tables.names[relation]}")
    looked_up = {node["Relation Name"] for node in plans.nodes_of(*off.plans)
                 if node["Node Type"] in ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")
                 and node["Actual Loops"]}
    old = coarsest_predicate_locks(off)
    for relation, extent in coarsest_predicate_locks(on).items():
        name = tables.names[relation]
        if extent > old.get(relation, -1) and (
                not mode.changes_plans or name in looked_up and EXTENTS[extent] == "relation"):
            yield Violation("a predicate lock is coarser", f"on a {EXTENTS[extent]} of {name}")


def stray_filters(case, on, tables):
    named = case.settings.get("bloomtype.runtime_filter_servers", "")
    for node in plans.nodes_of(*on.plans) if named != "*" else ():
        if "Sends Runtime Filters" in node and tables.servers[node["Relation Name"]] not in named:
            yield Violation("a filter goes to a server that is not named", plans.label(node))


def is_reordered(mode, off, on):
    """Any change of join order, PostgreSQL's too, may bring a row to a new condition."""
    return mode.changes_plans and bool(off.plans and on.plans) and (
        plans.join_order(off.plans[0]) != plans.join_order(on.plans[0]))


def violations_in(mode, case, off, on, tables):
    if on.error:
        if not (case.expects(on.error) and is_reordered(mode, off, on)):
            yield Violation(f"a new error: {on.error}", "")
        return
    # With a subplan on its connection, PostgreSQL's own asynchronous scan gives varying rows.
    if on.result != off.result and not ("asynchronous scans" in case.features and any(
            node.get("Async Capable") and "Plans" in node for node in plans.nodes_of(*on.plans))):
        yield Violation("the rows differ", f"count and digest {on.result} for {off.result}")
    if on.calls != off.calls and (not mode.changes_plans or all(
            map(plans.same_nodes, off.own_nodes, on.own_nodes))):
        yield Violation("a volatile function meets other rows", "")
    if (new := on.reached - off.reached) and not is_reordered(mode, off, on):
        yield Violation("an expression that can fail meets a new row", f"reached{min(new)}",
                        fail_at=min(new))
    yield from new_locks(mode, off, on, tables)
    yield from stray_filters(case, on, tables)
    if not mode.changes_plans and case.is_compared_by_node:
        yield from added_work(off, on, tables)


def violations(case, runs, tables):
    """Yields each with its mode. If the case fails without filters, only a crash counts."""
    for mode, run in runs.items():
        if run.error == CRASH:
            yield mode, Violation(CRASH, "")
        elif mode is not OFF and not runs[OFF].error:
            for violation in violations_in(mode, case, runs[OFF], run, tables):
                yield mode, violation
