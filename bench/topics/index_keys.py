"""An application's keys: two columns beside a B-tree, and jsonb beside GIN."""

from collections.abc import Iterator

from bench.database import Database, Settings, require
from bench.indexes import (LOOP_KEYS, NESTED_LOOP, ROWS, duration, in_turn, index_size, pgbench,
                           ratio, seconds, use_only)
from bench.race import Query, sample
from bench.report import Row, Table, Target, at_most, digits, judge, size
from bench.workload import numbers, uniform

TENANTS = 2_000
DOCUMENTS = 500_000
TRANSACTIONS = 3_000

PAIR_INDEXES = {"invoices_key": "bloomtype (tenant, number) WITH (each_column = off)",
                "invoices_each": "bloomtype (tenant, number)",
                "invoices_btree": "btree (tenant, number)"}
DOCUMENT_INDEXES = {"events_bloomtype": "bloomtype (payload)",
                    "events_gin": "gin (payload jsonb_path_ops)"}

# Generated events: two ids of their own, a user, an amount and three fields with few values.
DOCUMENT = f"""jsonb_build_object(
    'id', md5(i::text), 'trace', md5((-i)::text),
    'kind', (ARRAY['view', 'click', 'cart', 'order'])[1 + {uniform(1, 4)}],
    'user', jsonb_build_object('id', {uniform(2, 100_000)}, 'plan', {uniform(3, 3)}),
    'cents', {uniform(4, 50_000)}, 'tags', jsonb_build_array('t' || {uniform(5, 20)}))"""

Times = dict[str, list[float]]


def build(db: Database, table: str, indexes: dict[str, str]) -> list[float]:
    with db.using({"maintenance_work_mem": "64MB"}):
        times = [seconds(db, f"CREATE INDEX {name} ON {table} USING {definition}")
                 for name, definition in indexes.items()]
    for name in indexes:
        db.run(f"SELECT pg_prewarm('{name}')")
    return times


def require_use(db: Database, table: str, index: str, sql: str, settings: Settings = {}) -> None:
    use_only(db, table, index)
    require(any(node.get("Index Name") == index for node in db.plan(sql, settings)),
            f"{index} is not used for {sql}")


def by_client(db: Database, table: str, indexes: dict[str, str], query: str, rows: int) -> Times:
    """Times a prepared query for the row with the random number :n."""
    def measure(index: str) -> float:
        require_use(db, table, index, query.replace(":n", "1"))
        return pgbench(f"\\set n random(1, {rows})\n{query}", db.scaled(TRANSACTIONS))

    return in_turn(indexes, measure)


def by_loop(db: Database, table: str, indexes: dict[str, str], condition: str) -> Times:
    """Times a nested loop for each row of "sought", which must find one row."""
    count = db.value("SELECT count(*) FROM sought")
    sql = f"SELECT count(i) FROM sought s LEFT JOIN {table} t ON {condition}"

    def measure(index: str) -> float:
        require_use(db, table, index, sql, NESTED_LOOP)
        elapsed, answer = sample(db, Query(index, sql, NESTED_LOOP))
        require(answer == [(count,)], f"{index} finds {answer} rows of {count}")
        return elapsed / count

    return in_turn(indexes, measure)


def time_row(label: str, times: Times, target: Target | None) -> Row:
    """Each index's time, and the ratio of the first to the last."""
    first, *_, last = times.values()
    return [label, *map(duration, times.values()), str(ratio(first, last)),
            *judge(ratio(first, last).median, target)]


def build_rows(db: Database, table: str, indexes: dict[str, str], target: Target) -> list[Row]:
    times = build(db, table, indexes)
    sizes = [index_size(db, name) for name in indexes]
    share = sizes[0] / sizes[-1]
    return [["size", *map(size, sizes), f"{digits(share)}×", *judge(share, target)],
            ["build", *(f"{digits(time)} s" for time in times), f"{digits(times[0] / times[-1])}×"]]


def pair(number: str) -> str:
    return f"(({number}) % {TENANTS})::integer, (({number}) / {TENANTS})::bigint"


def two_columns(db: Database) -> Table:
    rows, table = db.scaled(ROWS), "public.invoices"
    db.create(table, f"SELECT * FROM (SELECT {pair('i')}, i FROM {numbers(1, rows)})"
                     " AS s (tenant, number, i)")
    db.create("sought", f"SELECT * FROM (SELECT {pair(f'1 + {uniform(7, rows)}')}"
                        f" FROM {numbers(1, db.scaled(LOOP_KEYS))}) AS s (tenant, number)")
    result = build_rows(db, table, PAIR_INDEXES, at_most(0.2))
    query = f"SELECT i FROM {table} WHERE (tenant, number) = ({pair(':n::bigint')})"
    result += [
        time_row("pgbench", by_client(db, table, PAIR_INDEXES, query, rows), at_most(1)),
        time_row("nested loop", by_loop(db, table, PAIR_INDEXES,
                                        "(t.tenant, t.number) = (s.tenant, s.number)"), at_most(1))]
    db.run(f"DROP TABLE {table}, sought")
    return Table(["`(tenant, number)`", "`each_column = off`", "`each_column = on`", "B-tree",
                  "off to B-tree", "target", "met"], result)


def documents(db: Database) -> Table:
    rows, table = db.scaled(DOCUMENTS), "public.events"
    db.create(table, f"SELECT {DOCUMENT} AS payload, i FROM {numbers(1, rows)}")
    db.create("sought", f"SELECT payload - '{{trace, kind, user, cents, tags}}'::text[] AS id,"
                        f" payload - '{{trace, user, cents, tags}}'::text[] AS id_and_kind"
                        f" FROM {table} ORDER BY payload -> 'id' LIMIT {db.scaled(LOOP_KEYS // 5)}")
    result = build_rows(db, table, DOCUMENT_INDEXES, at_most(0.5))
    operand = """('{"id": "' || md5(:n::text) || '"}')::jsonb"""
    query = f"SELECT i FROM {table} WHERE payload @> {operand}"
    result += [
        time_row("an id, pgbench", by_client(db, table, DOCUMENT_INDEXES, query, rows), at_most(1)),
        time_row("an id, nested loop",
                 by_loop(db, table, DOCUMENT_INDEXES, "t.payload @> s.id"), at_most(1)),
        time_row("an id and a kind, nested loop",
                 by_loop(db, table, DOCUMENT_INDEXES, "t.payload @> s.id_and_kind"), at_most(1))]
    db.run(f"DROP TABLE {table}, sought")
    return Table([f"`@>` in {DOCUMENTS:,} documents", "bloomtype", "GIN, `jsonb_path_ops`", "ratio",
                  "target", "met"], result)


def measure(db: Database) -> Iterator[Table]:
    yield two_columns(db)
    yield documents(db)
