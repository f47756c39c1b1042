"""One join of orders with 1 customer to all of them, under right and wrong estimates."""

from collections.abc import Iterator

from bench.app_runs.cases import Case, Mode
from bench.database import Database, require

ESTIMATES = {"right": 1.0, "high": 100.0, "low": 0.01}

JOIN = "SELECT count(*), sum(o.total_cents) FROM chosen c JOIN orders o ON o.customer_id = c.id"


def key_counts(customers: int) -> list[int]:
    steps = [step * 10**power for power in range(len(str(customers))) for step in (1, 3)]
    return [count for count in steps if count < customers] + [customers]


def cases(db: Database, mode: Mode) -> Iterator[Case]:
    """
    Each case must be run before the next is drawn, since they share the table of keys. The planner
    is misled as by stale statistics. It expects at least 1 row, so "low" starts at 100 keys.
    """
    for keys in key_counts(db.value("SELECT count(*) FROM customers")):
        db.run("DROP TABLE IF EXISTS chosen")
        db.create("chosen", f"SELECT id FROM customers ORDER BY hashint8(id), id LIMIT {keys}")
        for estimate, factor in ESTIMATES.items():
            if expected := int(keys * factor):
                db.run(f"UPDATE pg_class SET reltuples = {expected} WHERE oid = 'chosen'::regclass")
                planned = db.plan("TABLE chosen", mode.settings())[0]["Plan Rows"]
                require(abs(planned - expected) <= 0.01 * expected,
                        f"the planner expects {planned} keys, and not {expected}")
                yield Case("sweep", f"{keys} {'key' if keys == 1 else 'keys'} {estimate}",
                           mode, JOIN)
    db.run("DROP TABLE chosen")
