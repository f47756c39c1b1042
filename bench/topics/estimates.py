"""The planner's row estimate for a prefiltered scan or join, against the rows that it gives."""

from collections.abc import Iterator
from typing import Any

from bench.database import Database
from bench.report import Table, Target, at_most, digits, judge
from bench.workload import Join, need, numbers, uniform


def judged(label: str, node: dict[str, Any], target: Target | None) -> list[str]:
    estimated, actual = node["Plan Rows"], max(node["Actual Rows"], 1)
    error = max(estimated / actual, actual / estimated)
    return [label, f"{estimated:,}", f"{actual:,.0f}", f"{digits(error)}×", *judge(error, target)]


def narrow_joins(db: Database) -> Iterator[list[str]]:
    """A prefilter that has 200 of its join's 10,000 keys, on a table of eight partitions."""
    db.create("wanted", f"SELECT i AS k FROM {numbers(1, 10_000)}")
    db.run("CREATE TABLE parted (k int8) PARTITION BY HASH (k)")
    for i in range(8):
        db.run(f"CREATE TABLE parted_{i} PARTITION OF parted"
               f" FOR VALUES WITH (MODULUS 8, REMAINDER {i})")
    db.run(f"INSERT INTO parted SELECT {uniform(1, 400_000)} FROM {numbers(1, 500_000)}")
    sql = ("SELECT * FROM parted p JOIN wanted USING (k)"
           " WHERE (SELECT bloom_agg(k) FROM wanted WHERE k <= 200) @> p.k")
    for label, tables in [("its partitions", ", ".join(f"parted_{i}" for i in range(8))),
                          ("the table too", "parted")]:
        db.run(f"ANALYZE {tables}")
        top = db.plan(sql, analyze=True)[0]
        yield judged(f"a narrow prefilter's join, with statistics on {label}", top, at_most(3))


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim", "sales")
    db.create("filter", "SELECT bloom_agg(k) AS f FROM dim")
    constant = db.value("SELECT quote_literal(f::text) FROM filter")
    scan = "SELECT count(*) FROM {} WHERE {} @> k".format
    aggregate = "(SELECT bloom_agg(k) FROM dim)"
    cases = [
        ("the workload's join", Join.of("fact", "dim").batch().sql, at_most(10)),
        ("an aggregate subquery", scan("fact", aggregate), at_most(10)),
        ("an aggregate subquery, every row matches", scan("sales", aggregate), at_most(10)),
        ("a constant", scan("fact", f"{constant}::bloom"), at_most(10)),
        ("a stored filter, read by a subquery", scan("fact", "(SELECT f FROM filter)"), None),
    ]
    rows = []
    for label, sql, target in cases:
        node = next(node for node in db.plan(sql, analyze=True)
                    if node.get("Relation Name") in ("fact", "sales"))
        rows.append(judged(label, node, target))
    rows.extend(narrow_joins(db))
    yield Table(["filter", "estimated rows", "true rows", "off by", "target", "met"], rows,
                published=False)
