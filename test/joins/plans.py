"""Reads the JSON of EXPLAIN, and tells PostgreSQL's own nodes from those that filters add."""

import json
import math
import re
from collections import Counter

PROBE, BATCH_SCAN, LOOP_FILTER = "BloomtypeProbe", "BloomtypeBatchScan", "BloomtypeLoopFilter"
CTE_FILTER = "BloomtypeCteFilter"
JOINS = {"Hash Join", "Merge Join", "Nested Loop"}
IDENTITY = ("Alias", "Index Name", "Join Type", "Strategy")


def parse(text):
    """The top node of each of a run's plans."""
    if '"Tuples ' in text:
        # PostgreSQL 15 prints these of a MERGE into partitions where JSON allows no name.
        text = re.sub(r',\s*"Tuples \w+": [\d.]+', "", text)
    return [explained[0]["Plan"] for explained in json.loads(f"[{text}]")]


def provider(node):
    return node.get("Custom Plan Provider")


def builds(node):
    return node.get("Builds Runtime Filters", ())


def probes(node):
    return node.get("Runtime Filters", ())


def inputs(node):
    return [child for child in node.get("Plans", ()) if "Subplan Name" not in child]


def nodes_of(*tops):
    nodes = list(tops)
    for node in nodes:
        nodes += node.get("Plans", ())
    return nodes


def is_added(node):
    return provider(node) in ("BloomtypeRuntimeFilter", LOOP_FILTER, CTE_FILTER) or (
        provider(node) == PROBE and "Relation Name" not in node)


def below_added(node):
    while "Custom Plan Provider" in node and is_added(node):
        node = inputs(node)[0]
    return node


def own_nodes(top):
    """
    PostgreSQL's own nodes, each under its place in the plan. A subplan's place is its name, since
    EXPLAIN shows it only under the first node that uses it, which may be an added one.
    """
    found = {}
    names: Counter[str] = Counter()

    def visit(node, place):
        children = node.get("Plans", ())
        added = "Custom Plan Provider" in node and is_added(node)
        if not added:
            found[place] = node
        position = 0
        for child in children:
            if name := child.get("Subplan Name"):
                names[name] += 1
                visit(child, (name, names[name]))
                continue
            if not added:
                visit(child, (*place, position))
            elif position == 0:  # The second child of a loop filter is a scan of its own.
                visit(child, place)
            position += 1

    visit(top, ())
    return found


def identity(node):
    """What a node must share with its counterpart in the same plan without filters."""
    kind = "Seq Scan" if provider(node) == PROBE else node["Node Type"]
    return kind, *map(node.get, IDENTITY)


def same_nodes(first, second):
    """Compares two results of own_nodes()."""
    return first.keys() == second.keys() and all(
        identity(node) == identity(second[place]) for place, node in first.items())


def join_order(top):
    """The sets of tables that the plan's joins bring together. A partition counts as its parent."""
    def tables(node):
        node = below_added(node)
        own = {re.sub(r"_\d+$", "", node["Alias"])} if "Alias" in node else set()
        return own.union(*map(tables, inputs(node)))

    return {frozenset(tables(node)) for node in nodes_of(top) if node["Node Type"] in JOINS}


def total(node, key="Actual Rows"):
    """The least and the most that a count can be over all loops, given its rounded average."""
    average, loops = node[key], node["Actual Loops"]
    error = 0.005 if isinstance(average, float) else 0.5  # PostgreSQL 18 prints two decimals.
    return (max(0, math.ceil((average - error) * loops - 1e-6)),
            math.floor((average + error) * loops + 1e-6))


def rows_read(scan):
    """The same bounds for the rows that a scan took from its table, whatever became of them."""
    counts = [total(scan, key) for key in scan
              if key == "Actual Rows" or key.startswith("Rows Removed by")]
    removed = sum(probe["Rows Removed"] for probe in probes(scan))
    return tuple(removed + sum(bound) for bound in zip(*counts))


def label(node):
    words = [provider(node) or node["Node Type"], node.get("Join Type"), node.get("Strategy")]
    words += [f"{word} {node[key]}" for word, key in
              (("using", "Index Name"), ("on", "Relation Name"), ("as", "Alias")) if key in node]
    return " ".join(filter(None, words))


def outline(node, marked=None, depth=0):
    """Yields a line for each node, and points at the marked one."""
    words = [f"{node['Subplan Name']}:"] if "Subplan Name" in node else []
    words.append(label(node))
    if "Actual Loops" in node:
        words.append(f"(rows={node['Actual Rows']} loops={node['Actual Loops']})")
    words += [f"builds {built['Name']} of {built['Key']}" for built in builds(node)]
    for probe in probes(node):
        words.append(f"probes {probe['Name']} with {probe['Key']}")
        if "Rows Removed" in probe:
            words.append(f"(removed={probe['Rows Removed']}{' abandoned' * probe['Abandoned']})")
    if "Sent" in node:
        words.append(f"sent {node['Sent']}")
    yield f"{'=>' if node is marked else '  '}{'  ' * depth} {' '.join(words)}"
    for child in node.get("Plans", ()):
        yield from outline(child, marked, depth + 1)
