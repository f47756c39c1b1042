"""Unchanged queries with runtime filters on, against the same queries with them off."""

from collections.abc import Iterator
from typing import Any

from bench.database import FILTERS_OFF, FILTERS_ON, Database, Settings, require
from bench.race import Query, Race, Ratio
from bench.report import Row, Table, Target, at_least, at_most, digits, judge, size
from bench.topics.join import STAR, create_star
from bench.workload import Join, need, numbers

PARALLEL: Settings = {"max_parallel_workers_per_gather": "2"}
ONE_BATCH: Settings = {"work_mem": "256MB"}
HASH_JOIN: Settings = {"enable_mergejoin": "off", "enable_nestloop": "off"}

# A short query is planned and run in the server, so that the client's time does not hide its own.
REPEAT = """
    CREATE FUNCTION repeated(query text, times integer) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        answer record;
    BEGIN
        FOR i IN 1..times LOOP
            EXECUTE query INTO answer;
        END LOOP;
        RETURN answer;
    END $$"""
REPEATS = 100
SHORT_RACES = 5


def off_and_on(sql: str, settings: Settings = {}) -> tuple[Query, Query]:
    return (Query("off", sql, {**settings, **FILTERS_OFF}),
            Query("on", sql, {**settings, **FILTERS_ON}))


def batches(plan: list[Any]) -> int:
    return max(node.get("Hash Batches", 0) for node in plan)


def outline(plan: list[Any]) -> str:
    """The filters of a plan that has run."""
    kinds = [built.get("Kind", "not built")
             for node in plan for built in node.get("Builds Runtime Filters", [])]
    abandoned = {used["Name"] for node in plan for used in node.get("Runtime Filters", [])
                 if used.get("Abandoned")}
    return (", ".join(kinds) or "none") + (f"; {len(abandoned)} abandoned" if abandoned else "")


def long_join(db: Database, label: str, sql: str, settings: Settings = {},
              target: Target | None = None) -> Row:
    off, on = off_and_on(sql, settings)
    plan = db.plan(sql, on.settings, analyze=True)
    race = Race(db, off, on, warm=True)
    gain = race.gain(on, off)
    return [label, str(batches(plan)), outline(plan), race.time(off), race.time(on), str(gain),
            *judge(gain.median, target)]


def long_joins(db: Database) -> Table:
    create_star(db)
    db.create("words", "SELECT md5(k::text) AS t, name FROM dim")
    join = Join.of("fact", "dim").sql
    return Table(["join", "batches", "filters", "off", "on", "speed-up", "target", "met"], [
        long_join(db, "the workload's, which spills", join, target=at_least(6)),
        long_join(db, "the same, two parallel workers", join, PARALLEL, at_least(6)),
        long_join(db, "the same, `work_mem = 256MB`", join, ONE_BATCH),
        long_join(db, "the same on text keys",
                  "SELECT count(*), max(name) FROM digests JOIN words USING (t)"),
        long_join(db, "star, three dimensions", STAR.sql, target=at_least(4.5)),
        long_join(db, "every row matches", Join.of("sales", "dim").sql, target=at_least(0.95)),
        long_join(db, "every row matches one of 1,000 keys",
                  "SELECT count(*), max(name) FROM sales JOIN stores AS s ON s.id = store",
                  target=at_least(0.95))])


def short_join(db: Database, label: str, sql: str, node_type: str) -> Row:
    require(any(node["Node Type"] == node_type for node in db.plan(sql)),
            f"the plan has no {node_type}: {sql}")
    off, on = off_and_on(f"SELECT repeated($${sql}$$, {REPEATS})")
    races = [Race(db, off, on) for _ in range(SHORT_RACES)]
    races[0].require_same(off, on)
    cost = Ratio([race.ratio(on, off).median for race in races])
    return [label, *(f"{digits(1e6 * min(race.median(query) for race in races) / REPEATS)} µs"
                     for query in (off, on)), str(cost), *judge(cost.median, at_most(1.03))]


def short_joins(db: Database) -> Table:
    db.run(REPEAT)
    db.create("accounts", f"SELECT i AS id, i % 20 AS branch, md5(i::text) AS name"
                          f" FROM {numbers(1, 10_000)}")
    db.create("orders", f"SELECT i AS id, 1 + i % 10000 AS account FROM {numbers(1, 100_000)}")
    db.create("branches", f"SELECT i AS id, md5(i::text) AS name FROM {numbers(0, 19)}")
    db.run("ALTER TABLE accounts ADD PRIMARY KEY (id); ALTER TABLE orders ADD PRIMARY KEY (id)")
    return Table(["short join, planning included", "off", "on", "ratio", "target", "met"], [
        short_join(db, "one row, by index", "SELECT name FROM orders AS o"
                   " JOIN accounts AS a ON a.id = account WHERE o.id = 4711", "Nested Loop"),
        short_join(db, "100 rows, by hash", "SELECT max(b.name) FROM accounts AS a"
                   " JOIN branches AS b ON b.id = branch WHERE a.id <= 100", "Hash Join"),
    ], published=False)


def memory(db: Database) -> Table:
    """Either side has ten million sparse keys. Only a forced filter is built for such a join."""
    sql = "SELECT count(*) FROM sales AS s JOIN fact AS f ON f.id * 1000 = s.id * 999"
    warm_up = "LOAD 'bloomtype'; SELECT (SELECT count(*) FROM sales), (SELECT count(*) FROM fact)"
    plain = db.peak_memory(sql, warm_up, {**HASH_JOIN, **FILTERS_OFF})
    rows = []
    for megabytes in 1, 8, 64:
        settings = {**HASH_JOIN, **FILTERS_ON, "bloomtype.debug_force_runtime_filters": "on",
                    "bloomtype.runtime_filter_memory": f"{megabytes}MB"}
        plan = db.plan(sql, settings, analyze=True)
        built = [each for node in plan for each in node.get("Builds Runtime Filters", [])]
        require(bool(built), f"the plan builds no filter: {sql}")
        rise = db.peak_memory(sql, warm_up, settings) - plain
        rows.append([f"`{megabytes}MB`", outline(plan),
                     size(1024 * sum(each.get("Memory", 0) for each in built)), size(max(rise, 0)),
                     *judge(rise / 2**20, at_most(megabytes + 0.5, " MiB"))])
    return Table(["`runtime_filter_memory`, ten million keys", "filter", "its size",
                  "peak memory, more than off", "target", "met"], rows, published=False)


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact", "dim", "sales", "digests")
    db.run("LOAD 'bloomtype'")
    yield long_joins(db)
    yield short_joins(db)
    yield memory(db)
