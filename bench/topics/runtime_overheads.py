"""What runtime filters cost in planning, in computing their keys, and in compiling."""

from collections.abc import Iterator

from bench.database import Database, Settings, require
from bench.race import Query, Race, Ratio, cost_table
from bench.report import Row, Table, at_most, digits, judge
from bench.topics.runtime_filters import HASH_JOIN, off_and_on
from bench.workload import numbers

PLANNING_ROUNDS = 41
COMPILED: Settings = {"jit": "on", "jit_above_cost": "0", "jit_inline_above_cost": "0",
                      "jit_optimize_above_cost": "0"}


def planning_ms(db: Database, query: Query) -> float:
    with db.using(query.settings):
        (plan,), = db.rows(f"EXPLAIN (SUMMARY, COSTS OFF, FORMAT JSON) {query.sql}")
    return float(plan[0]["Planning Time"])


def planning(db: Database, label: str, table: str, method: str, bounds: list[str]) -> Row:
    db.run(f"CREATE TABLE {table} (k integer, n integer) PARTITION BY {method} (k)")
    for number, bound in enumerate(bounds):
        db.run(f"CREATE TABLE {table}_{number} PARTITION OF {table} FOR VALUES {bound}")
    db.run(f"INSERT INTO {table} SELECT i % 20000, i FROM {numbers(1, 200_000)}; ANALYZE {table}")
    off, on = off_and_on(f"SELECT sum(n) FROM {table} JOIN few USING (k)", HASH_JOIN)
    require(bool(db.runtime_filters(on.sql)), f"the plan builds no filter: {on.sql}")
    rounds = [(planning_ms(db, off), planning_ms(db, on)) for _ in range(PLANNING_ROUNDS)]
    ratio = Ratio([with_filters / without for without, with_filters in rounds])
    return [label, *(f"{digits(min(times))} ms" for times in zip(*rounds)), str(ratio),
            *judge(ratio.median, at_most(1.15))]


def running(db: Database, label: str, sql: str, settings: Settings) -> Row:
    off, on = off_and_on(sql, settings)
    on.label = label
    require(bool(db.runtime_filters(sql)), f"the plan builds no filter: {sql}")
    race = Race(db, off, on)
    race.require_same(off, on)
    return race.cost(on, off, at_most(1.15))


def measure(db: Database) -> Iterator[Table]:
    db.run("LOAD 'bloomtype'")
    db.create("few", f"SELECT i * 200 AS k FROM {numbers(0, 99)}")
    lists = [", ".join(map(str, range(part, 20_000, 40))) for part in range(40)]
    yield Table(["planning a join of", "off", "on", "ratio", "target", "met"], [
        planning(db, "40 partitions of 500 listed values", "listed", "LIST",
                 [f"IN ({values})" for values in lists]),
        planning(db, "1,000 range partitions", "ranged", "RANGE",
                 [f"FROM ({low}) TO ({low + 20})" for low in range(0, 20_000, 20)])], False)

    # The hashed side's keys, and then the compiler, take nearly all of the time.
    db.create("many", f"SELECT i % 100 * 200 AS k, i AS n FROM {numbers(1, 20_000)}")
    db.run("""CREATE FUNCTION dear(k bigint) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS
              'BEGIN PERFORM md5(repeat(k::text, 20000)); RETURN k; END'""")
    conditions = " AND ".join(f"n % {divisor} + k >= 0" for divisor in range(2, 30))
    yield cost_table("a filtered join with", [
        running(db, "a dear key on its hashed side",
                "SELECT count(*) FROM many JOIN few ON dear(few.k + 1) = many.k", HASH_JOIN),
        running(db, "conditions that are compiled",
                f"SELECT count(*) FROM many JOIN few USING (k) WHERE least({conditions})",
                COMPILED)], published=False)
