"""bitset, beside plain SQL, bloom and pg_roaringbitmap.

The dense sets are a random half of a range of ids. Union and intersection include counting.
"""

from collections.abc import Iterator

from bench.database import Database
from bench.race import Query, Race, cost_table
from bench.report import Row, Table, at_most, judge, size
from bench.workload import (BIGINT, DIM_ROWS, FACT_ROWS, Column, need, numbers, roaring_probe,
                            uniform)

ROARING = "pg_roaringbitmap"


def half_of(count: int, seed: int, offset: int = 0) -> str:
    """A random half of a range of ids, as the column n."""
    return f"SELECT i + {offset} AS n FROM {numbers(1, count)} WHERE {uniform(seed, 2)} = 0"


def space(db: Database, roaring: bool) -> Table:
    span, members = db.scaled(2_000_000), db.scaled(100_000)
    dense = (8 / span, " bits an id of the range", 1.05)
    scattered = (1 / members, " bytes each", 9)
    cases = [
        (f"half of {span:,} ids from 1", half_of(span, 1), roaring, dense),
        ("the same, from −9 × 10¹⁸", half_of(span, 1, -9 * 10**18 + 12345), False, dense),
        (f"{members:,} ids scattered over 31 bits",
         f"SELECT {uniform(1, 2**31)} AS n FROM {numbers(1, members)}", roaring, scattered),
        ("the same, over 64 bits",
         f"SELECT hashint8extended(i, 1) AS n FROM {numbers(1, members)}", False, scattered),
        ("`{1,4000000000}`", "VALUES (1), (4000000000)", False, (1, " bytes", 199)),
    ]
    rows = []
    for label, ids, with_peer, (factor, unit, limit) in cases:
        def figure(call: str) -> float:
            return factor * db.value(f"SELECT pg_column_size({call}) FROM ({ids}) AS ids (n)")

        ours = figure("bitset_agg(n)")
        rows.append([label, f"{ours:.4g}{unit}",
                     f"{figure('rb_build_agg(n::int)'):.4g}" if with_peer else "",
                     *judge(ours, at_most(limit, ""))])
    return Table(["set", "space", ROARING, "target", "met"], rows, published=False)


def runs(db: Database) -> Table:
    """Each query makes, probes and counts many runs, so that the round trip does not hide them."""
    def run(power: int) -> Query:
        bytes = db.value(f"SELECT pg_column_size(bitset_range(1, {10**power}))")
        return Query(f"1e{power} ids in {size(bytes)}", f"""
            SELECT count(*) FROM (SELECT i, bitset_range(i, i + {10**power - 1}) AS s
                                  FROM {numbers(1, 10_000)} OFFSET 0) AS runs
            WHERE s @> i + 500 AND bitset_cardinality(s) = {10**power}""")

    short, long = run(6), run(18)
    race = Race(db, short, long)
    race.require_same(short, long)
    return cost_table("10,000 runs made, probed and counted",
                      [race.cost(long, short, at_most(1.25))], published=False)


def build(db: Database, roaring: bool) -> Table:
    count = BIGINT.count()
    ours = Query("`bitset_agg(k)`", "SELECT bitset_cardinality(bitset_agg(k)) FROM fact")
    others = [Query("`count(DISTINCT k)`", "SELECT count(DISTINCT k) FROM fact")]
    if roaring:
        others.append(Query(ROARING, "SELECT rb_cardinality(rb_build_agg(k::int)) FROM fact"))
    race = Race(db, count, ours, *others)
    race.require_same(ours, *others)
    return cost_table("distinct values of `fact.k`",
                      [race.cost(ours, count, at_most(2)),
                       *(race.cost(it, count) for it in others)], published=False)


def memory(db: Database) -> Table:
    span, total = db.scaled(FACT_ROWS // 10), db.scaled(FACT_ROWS)
    cases = [("`fact.k`", "k", "fact", total)] + [
        (f"the even ids under {2 * span:,}", f"i * 7919 % {span} * 2", numbers(1, count), count)
        for count in (span, total)]
    rows, peaks = [], []
    for label, id, source, count in cases:
        sql = f"SELECT pg_column_size(bitset_agg({id})) FROM {source}"
        peaks.append(db.peak_memory(sql, warm_up=f"SELECT count({id}) FROM {source}"))
        rows.append([label, f"{count:,}", size(db.value(sql)), size(peaks[-1])])
    rows[-1] += judge((peaks[-1] - peaks[-2]) / 1e6, at_most(1, " MB more than the row above"))
    return Table(["`bitset_agg` of", "rows", "set", "peak memory", "target", "met"], rows,
                 published=False)


def probe(db: Database, roaring: bool) -> Table:
    """The set is half of the first ids, and each row probes a random id of that range."""
    span = db.scaled(2 * DIM_ROWS)
    db.create("ids", half_of(span, 1))
    db.create("visits", f"SELECT {uniform(2, span)} AS n FROM {numbers(1, db.scaled(FACT_ROWS))}")
    for type in "bitset", "bloom":
        db.create(f"{type}_of_ids", f"SELECT {type}_agg(n) AS f FROM ids")
    visits = Column("bigint", "visits", "n", "k", "-1")
    ways = [("row by row", False, False), ("row by row, stored", False, True),
            ("batch scan", True, False)]
    pairs = [(visits.probe(f"bitset, {way}", "bitset_of_ids", batch, stored),
              visits.probe("bloom", "bloom_of_ids", batch, stored)) for way, batch, stored in ways]
    plain = Query("`IN (SELECT ...)`", "SELECT count(*) FROM visits WHERE n IN (TABLE ids)")
    race = Race(db, *(query for pair in pairs for query in pair), plain)
    race.require_same(plain, *(ours for ours, _ in pairs))
    row_by_row = pairs[0][0]
    rows = [*(race.cost(ours, bloom, at_most(1)) for ours, bloom in pairs),
            race.cost(plain, row_by_row)]
    if roaring:
        rows.append(roaring_probe(db, visits, "TABLE ids", row_by_row))
    return cost_table("probe of a dense set", rows, published=False)


def algebra(db: Database, roaring: bool) -> Table:
    span = db.scaled(2 * DIM_ROWS)
    db.create("a", half_of(span, 1))
    db.create("b", half_of(span, 2))
    pair = "SELECT (SELECT {0} FROM a) AS a, (SELECT {0} FROM b) AS b".format
    db.create("bitsets", pair("bitset_agg(n)"))
    if roaring:
        db.create("roarings", pair("rb_build_agg(n::int)"))
    rows: list[Row] = []
    for name, expression, sql in (("union", "a | b", "TABLE a UNION TABLE b"),
                                  ("intersection", "a & b", "TABLE a INTERSECT TABLE b"),
                                  ("cardinality", "a", "TABLE a")):
        ours = Query(f"bitset, {name}", f"SELECT bitset_cardinality({expression}) FROM bitsets")
        plain = Query(f"SQL, {name}", f"SELECT count(*) FROM ({sql}) AS result")
        peer = Query(ROARING, f"SELECT rb_cardinality({expression}) FROM roarings")
        others = [plain, peer] if roaring else [plain]
        race = Race(db, ours, *others)
        race.require_same(ours, *others)
        rows += [race.cost(ours, peer, at_most(1)) if roaring else race.baseline(ours),
                 race.cost(plain, ours)]
    return cost_table(f"two stored sets, each half of {span:,} ids", rows, published=False)


def algebra_in_memory(db: Database) -> Table:
    """The sets of algebra(), read once, so that the time is that of the operation."""
    repeated = ("SELECT sum({}({})) FROM (SELECT in_memory(a) AS a, in_memory(b) AS b FROM {}"
                " OFFSET 0) AS sets, generate_series(1, {})").format
    rows: list[Row] = []
    for name, expression, times in (("unions", "a | b", 1000), ("intersections", "a & b", 1000),
                                    ("cardinalities", "a", 100_000)):
        ours = Query(f"bitset, {times:,} {name}",
                     repeated("bitset_cardinality", expression, "bitsets", times))
        peer = Query(ROARING, repeated("rb_cardinality", expression, "roarings", times))
        race = Race(db, ours, peer)
        race.require_same(ours, peer)
        rows.append(race.cost(ours, peer, at_most(1)))
    return cost_table("the same sets in memory", rows, published=False)


def measure(db: Database) -> Iterator[Table]:
    need(db, "fact")
    roaring = db.has_peer("roaringbitmap")
    yield space(db, roaring)
    yield runs(db)
    yield build(db, roaring)
    yield memory(db)
    yield probe(db, roaring)
    yield algebra(db, roaring)
    if roaring:
        yield algebra_in_memory(db)
