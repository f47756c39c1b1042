"""The planner's row estimate for a prefiltered scan, against the rows that it gives."""

from collections.abc import Iterator

from bench.database import Database
from bench.report import Table, at_most, digits, judge
from bench.workload import Join, need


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
        estimated, actual = node["Plan Rows"], node["Actual Rows"]
        error = max(estimated / actual, actual / estimated)
        rows.append([label, f"{estimated:,}", f"{actual:,.0f}", f"{digits(error)}×",
                     *judge(error, target)])
    yield Table(["filter", "estimated rows", "true rows", "off by", "target", "met"], rows,
                published=False)
