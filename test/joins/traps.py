"""
Writes statements with an expression that fails, but only on a row that PostgreSQL's own plan is
unlikely to reach or to make. Each trap gives its statement and the join methods to switch off.
"""

import re

from grammar import Source

HASH, MERGE, LOOP = ["nestloop", "mergejoin"], ["nestloop", "hashjoin"], ["mergejoin", "hashjoin"]

# The errors that are planted here and in the grammar. Any other is not meant.
PLANTED = re.compile("division by zero|(smallint|money|interval) out of range|value out of range"
                     "|could not determine which collation|temporary file size exceeds")

# With these an endless CTE soon fails, where it would otherwise hang.
ENDLESS_SETTINGS = {"work_mem": "64kB", "temp_file_limit": "64kB"}


class Traps:
    def __init__(self, grammar):
        self.grammar = grammar
        self.ctes = []
        self.settings = {}
        self.kinds = set()

    def write(self):
        """Workers run ahead, so a parallel case gets a trap that no timing of theirs can spring."""
        g = self.grammar
        serial = not g.parallel
        trap = g.pick(
            (4, self.behind_empty_side), (3, self.above_lost_partners), (3, self.partial_group),
            (1, self.conflicting_collations), (3 * serial, self.past_limit),
            (3 * serial, self.past_ordered_groups),
            (2 * serial, self.past_merge), (2 * serial, self.after_first_match),
            (1.5 * serial, self.above_reordered_rows), (serial, self.in_rescanned_join),
            (50 * serial * g.overrated, self.beside_lookups),
            (70 * serial * g.overrated, self.before_lookups))
        statement, methods = trap()
        if self.ctes:
            statement = f"WITH RECURSIVE {', '.join(self.ctes)} {statement}"
        return statement, methods

    def any_methods(self):
        return self.grammar.pick((6, HASH), (1, MERGE), (1.5, LOOP), (1.5, []))

    def failing(self, row, safe):
        """An integer that fails where the condition does not hold, or that lists what it meets."""
        if not self.grammar.parallel and self.grammar.chance(0.5):
            return self.grammar.reached(row, row)
        return self.grammar.one_of(f"(1 / ({safe})::int)", f"(40000 * (NOT {safe})::int)::int2")

    def joined(self, source, times):
        """Joins small tables to the source, so that their filters come down to it."""
        g, whole = self.grammar, source
        for _ in range(times):
            other = g.named_table(g.one_of("few", "few", "some_rows", "paged"))
            sides = (whole.sql, other.sql) if g.chance(0.8) else (other.sql, whole.sql)
            kind = g.pick((8, "JOIN"), (1, "LEFT JOIN"), (1, "RIGHT JOIN"))
            whole = whole.with_columns_of(
                other, f"({sides[0]} {kind} {sides[1]} ON {g.equal(source, other)})")
        return whole

    # Sources that fail if they are read to the end. Column a is the row's id, and b must be used.

    def late_rows(self, name=None, in_output=False, first_bad=None):
        g = self.grammar
        table = g.named_table(name or g.one_of("paged", "paged", "indexed", "by_range", "parent"))
        row = table.integers[0]
        bad = self.failing(row, f"{row} < {first_bad or g.random.randint(12, 22)}")
        source = self.joined(table, g.chance(0.15) and not name)
        if in_output:
            return f"SELECT {row}, {bad}, {g.key(table)} FROM {source.sql}"
        return (f"SELECT {row}, {g.integer(table)}, {g.key(table)} FROM {source.sql}"
                f" WHERE {bad} + 1 > -9")

    def later_rows_of_pages(self):
        """Each process may safely read one row, whichever page it is given."""
        g = self.grammar
        self.kinds.add("in a parallel scan")
        table = g.named_table("paged")
        row = table.integers[0]
        bad = self.failing(row, f"({row.replace('.id', '.ctid')}::text::point)[1] = 1")
        return g.derived(f"(SELECT {row}, {row}, {g.key(table)} FROM {table.sql}"
                         f" WHERE {bad} + 1 > -9)")

    def cte(self, name, body):
        self.ctes.append(f"{name} AS MATERIALIZED ({body})")
        return self.grammar.derived(name)

    def hazard(self):
        g = self.grammar
        kind = g.pick((3, "in a condition"), (2, "in a subquery's output"), (2, "in a CTE"),
                      (2, "in a later Append child"), (1, "in an endless CTE"))
        self.kinds.add(kind)
        if kind == "in a condition":
            return g.derived(f"({self.late_rows()})")
        if kind == "in a subquery's output":
            return g.derived(f"({self.late_rows(in_output=True)} OFFSET 0)")
        if kind == "in a CTE":
            return self.cte(g.alias(), self.late_rows(in_output=g.chance(0.5)))
        first = g.named_table(g.one_of("some_rows", "paged"))
        start = f"SELECT {first.integers[0]}, {first.integers[2]}, {g.key(first)} FROM {first.sql}"
        if kind == "in a later Append child":
            return g.derived(f"({start} UNION ALL {self.late_rows(first_bad=-9)})")
        self.settings |= ENDLESS_SETTINGS
        name = g.alias()
        return self.cte(name, f"{start} UNION ALL TABLE {name}")

    # Plans that stop early

    def past_limit(self):
        """Without an order, only the number of rows is fixed."""
        g = self.grammar
        self.kinds.add("past a LIMIT")
        hazard = self.hazard()
        source = self.joined(hazard, g.one_of(1, 1, 2))
        rows = f"SELECT {hazard.integers[1]} FROM {source.sql} LIMIT {g.one_of(1, 1, 2, 4)}"
        return f"SELECT count(coalesce(b, 0)) FROM ({rows}) AS first (b)", self.any_methods()

    def behind_empty_side(self):
        g = self.grammar
        self.kinds.add("behind an empty side")
        hazard = self.later_rows_of_pages() if g.parallel else self.hazard()
        table = g.named_table(g.one_of("few", "some_rows", "empty"))
        none = g.derived(f"(SELECT {', '.join(g.outputs(table))} FROM {table.sql}"
                         f" WHERE nullif({table.integers[0]}, 0) > (SELECT 1000))")
        below = self.joined(hazard, not g.parallel and g.chance(0.2))
        sides = (below.sql, none.sql) if g.chance(0.8) else (none.sql, below.sql)
        source = self.joined(Source(f"({sides[0]} JOIN {sides[1]} ON {g.equal(hazard, none)})",
                                    hazard.integers, hazard.keys), g.one_of(1, 1, 2))
        return f"SELECT {hazard.integers[1]} FROM {source.sql}", self.any_methods()

    def past_merge(self):
        """Bit strings cannot be hashed, so theirs is a merge join even below a hash join."""
        g = self.grammar
        self.kinds.add("past the end of a merge join's other side")
        self.settings["enable_sort"] = "off"
        hazard, other = g.derived(f"({self.late_rows('indexed')})"), g.named_table("indexed")
        cast = g.one_of("::bit(8)", "::bit(8)", "")
        low = other.integers[0]
        both = hazard.with_columns_of(
            other, f"({hazard.sql} JOIN {other.sql} ON {hazard.integers[0]}{cast} = {low}{cast}"
                   f" AND {low} BETWEEN 0 AND {g.random.randint(3, 10)})")
        source = self.joined(both, g.one_of(1, 1, 2))
        return f"SELECT {hazard.integers[1]} FROM {source.sql}", ["nestloop"] if cast else MERGE

    def past_ordered_groups(self):
        """The groups come from an index in the order of the key, so its scan can jump or stop."""
        g = self.grammar
        self.kinds.add("past groups in an index's order")
        self.settings |= {"enable_hashagg": "off", "enable_seqscan": g.one_of("off", "off", "on")}
        table = g.one_of("indexed", "indexed", "churned")
        key, order = g.one_of("id", "i4", "i8", "i2"), g.one_of("", "", " DESC")
        bad = self.failing("id", f"coalesce({key}, 99) < {g.random.randint(12, 30)}")
        groups = g.derived("(" + g.one_of(
            f"SELECT {key}, sum({bad})::int, 0 FROM {table} GROUP BY 1 ORDER BY 1{order}",
            f"SELECT {key}, sum({bad})::int, 0 FROM {table} GROUP BY 1 HAVING count(*) > 1",
            f"SELECT {key}, {bad}, 0 FROM {table} WHERE i8 IN (2, 3, 5, 8, 13)",
            f"SELECT DISTINCT ON (1) {key}, {bad}, 0 FROM {table} ORDER BY 1{order}, id",
            f"SELECT {key}, sum({bad}) OVER (PARTITION BY {key})::int, 0 FROM {table}") + ")")
        other = g.named_table(g.one_of("few", "few", "some_rows"))
        rows = (f"SELECT {groups.integers[1]} FROM {other.sql} {g.one_of('JOIN', 'LEFT JOIN')}"
                f" {groups.sql} ON {groups.integers[0]} = {g.one_of(*other.integers[:4])}"
                f"{g.one_of('', '', '', ' LIMIT 2')}")
        return f"SELECT count(coalesce(b, 0)) FROM ({rows}) AS first (b)", g.one_of(HASH, MERGE)

    def after_first_match(self):
        g = self.grammar
        self.kinds.add("after a semi join's first match")
        outer, hazard = g.named_table(g.one_of("few", "some_rows")), self.hazard()
        inner = self.joined(hazard, g.one_of(0, 1, 1))
        match = g.one_of(f"{outer.integers[0]} <> {hazard.integers[0]}",
                         f"{outer.integers[0]} % 4 = {hazard.integers[0]} % 4")
        source = self.joined(outer, inner is hazard or g.chance(0.4))
        return (f"SELECT {outer.integers[0]} FROM {source.sql} WHERE {g.one_of('', '', 'NOT ')}"
                f"EXISTS (SELECT FROM {inner.sql} WHERE {match} AND coalesce({hazard.integers[1]},"
                f" 0) > -9{g.one_of('', '', ' OFFSET 0')})", g.one_of(LOOP, [], ["mergejoin"]))

    def above_reordered_rows(self):
        """Fewer rows can come out of a sort with ties, or of a hash table, in another order."""
        g = self.grammar
        self.kinds.add("above rows in no fixed order")
        table, small = g.named_table("paged"), g.named_table("some_rows")
        row, _, number = table.integers[:3]
        if g.chance(0.3):
            bad = self.failing(row, f"{row} <> {g.random.randint(3, 30)}")
            return (f"SELECT {small.integers[0]} FROM {small.sql} WHERE EXISTS (SELECT FROM"
                    f" {table.sql} WHERE {number} = {small.integers[2]}"
                    f" AND {bad} + 99 > {small.integers[0]})", MERGE)
        rows = g.derived(f"(SELECT {row}, ({number} > 9)::int, {g.key(table)} FROM {table.sql}"
                         f" {g.one_of('ORDER BY 2', 'GROUP BY 1, 2, 3')} OFFSET 0)")
        row = rows.integers[0]
        bad = self.failing(row, f"{row} <> {g.random.randint(3, 15)}")
        hazard = g.derived(f"(SELECT {row}, {bad}, {rows.keys[0]} FROM {rows.sql} OFFSET 0)")
        return (f"SELECT count(coalesce(b, 0)) FROM (SELECT {hazard.integers[1]} FROM {hazard.sql}"
                f" JOIN {small.sql} ON {hazard.integers[0]} = {g.integer(small)}"
                f" LIMIT {g.one_of(1, 2, 4)}) AS first (b)", HASH)

    def in_rescanned_join(self):
        """Whether a hash join starts its outer side before it builds depends on its last scan."""
        g = self.grammar
        self.kinds.add("in a hash join that is scanned again")
        self.settings["join_collapse_limit"] = "1"
        driver, outer = g.named_table("indexed"), g.named_table("paged")
        hashed, small = g.named_table("some_rows"), g.named_table("few")
        row = driver.integers[0]
        bad = self.failing(f"{outer.integers[0]} * 0 + {row}",
                           f"{outer.integers[0]} * 0 + {row} <> {g.random.randint(4, 12)}")
        counted = g.derived(
            f"LATERAL (SELECT count(*), 0, 0 FROM {outer.sql} JOIN {hashed.sql}"
            f" ON {g.equal(outer, hashed)} WHERE {hashed.integers[2]} = {row} AND {bad} + 1 > -9)")
        return (f"SELECT {counted.integers[0]} FROM {driver.sql} CROSS JOIN {counted.sql}"
                f" JOIN {small.sql} ON {g.equal(driver, small)}", HASH)

    # Rows that only a filter can make

    def above_lost_partners(self):
        """A table is joined to itself, so every row has a partner unless a filter takes it."""
        g = self.grammar
        name = g.one_of("paged", "paged", "indexed", "by_range")
        kept, other = g.named_table(name), g.named_table(name)
        row, partner = kept.integers[0], other.integers[0]
        # The second condition holds too, but the planner expects few rows to have a partner.
        match = f"{partner} = {row} AND {partner} <= {row}"
        if g.chance(0.5):
            self.kinds.add("above an anti join")
            value, safe = row, "{} < -9"
            rest = f"WHERE NOT EXISTS (SELECT FROM {other.sql} WHERE {match})"
        else:
            self.kinds.add("above an outer join")
            value, safe = partner, "{} IS NOT NULL"
            rest = f"LEFT JOIN {other.sql} ON {match}"
        # Without an expression a filter goes furthest, and only the nodes' rows can show a fault.
        place = g.one_of("between the joins", "in the upper join", "above both", "nowhere")
        output = self.failing(value, safe.format(value)) if place == "between the joins" else value
        rows = g.derived(f"(SELECT {row}, {output}, {g.key(kept)} FROM {kept.sql} {rest} OFFSET 0)")
        (a, b), small = rows.integers, g.named_table(g.one_of("few", "some_rows"))
        condition = f"{a} = {g.integer(small)}"
        if place == "in the upper join":
            condition += f" AND {self.failing(b, safe.format(b))} = {g.integer(small)}"
        both = Source(f"({rows.sql} JOIN {small.sql} ON {condition})", [a], rows.keys)
        if place == "above both":
            b = self.failing(b, safe.format(b))
        return f"SELECT {b} FROM {self.joined(both, g.chance(0.3)).sql}", self.any_methods()

    def partial_group(self):
        """In "ledger", each id has six rows, whose huge amounts cancel out in turn."""
        g = self.grammar
        table = g.named_table("ledger")
        row, key = table.integers[0], g.key(table)
        alias = row.partition(".")[0]
        windowed = g.chance(0.35)
        self.kinds.add("in a window over part of a group" if windowed else "in part of a group")
        over = f" OVER (PARTITION BY {row}, {key} ORDER BY {alias}.turn)" if windowed else ""
        kind = "count" if g.parallel else g.one_of("money", "float8", "interval", "count")
        self.kinds.add("in a division by a count" if kind == "count" else f"in a sum of {kind}")
        if kind == "count":
            count = f"count(*){over.replace(f' ORDER BY {alias}.turn', '')}"
            value = (g.reached(count, row) if not g.parallel and g.chance(0.5)
                     else f"6 / ({count} / 6)")
        else:
            order = f" ORDER BY {alias}.turn" if not windowed and g.chance(0.3) else ""
            value = f"(sum({alias}.huge_{kind}{order}){over} IS NULL)::int"
        rows = g.derived(f"(SELECT {row}, {value}, {key} FROM {table.sql}"
                         f"{'' if windowed else ' GROUP BY 1, 3'})")
        source = self.joined(Source(rows.sql, rows.integers[:1], rows.keys), g.one_of(1, 1, 2))
        return f"SELECT {rows.integers[1]} FROM {source.sql}", self.any_methods()

    # Keys and conditions that fail by their type

    def conflicting_collations(self):
        """Comparing or hashing these keys fails, but an earlier condition rejects every pair."""
        g = self.grammar
        self.kinds.add("in keys with conflicting collations")

        def side(collation, offset):
            table = g.named_table(g.one_of("few", "some_rows", "paged"))
            row = table.integers[0]
            text = f"lower({row.replace('.id', '.txt')}) COLLATE \"{collation}\""
            return g.derived(f"(SELECT {row} + {offset}, {text}, {g.key(table)}"
                             f" FROM {table.sql} OFFSET 0)")

        left, right = side("C", 0), side("POSIX", 100)
        (a, text), (other_a, other_text) = left.integers, right.integers
        both = Source(f"({left.sql} {g.one_of('JOIN', 'JOIN', 'LEFT JOIN')} {right.sql}"
                      f" ON {a} {g.one_of('=', '>')} {other_a} AND {text} = {other_text})",
                      [a], left.keys)
        return f"SELECT {a} FROM {self.joined(both, g.chance(0.6)).sql}", LOOP

    def beside_lookups(self):
        """No lookup finds the row of "overrated" with the id 1000, whose circle is too large."""
        g = self.grammar
        outer = g.named_table(g.one_of("paged", "churned", "wide"))
        inner = g.named_table("overrated")
        row = inner.integers[0]
        if g.chance(0.5):
            self.kinds.add("in circle = beside lookups")
            condition = f"{row.replace('.id', '.disc')} = circle '((0, 0), 1)'"
        else:
            self.kinds.add("in a condition beside lookups")
            condition = f"{self.failing(row, f'{row} < 1000')} + 1 > -9"
        match = f"{g.equal(outer, inner)} AND {condition}"
        source = self.joined(outer, g.chance(0.4))
        rest = g.one_of(f"JOIN {inner.sql} ON {match}",
                        f"WHERE EXISTS (SELECT FROM {inner.sql} WHERE {match})")
        return f"SELECT {outer.integers[0]} FROM {source.sql} {rest}", g.one_of(LOOP, [])

    def before_lookups(self):
        """So many lookups invite another plan, which may read early the side that has the keys."""
        g = self.grammar
        self.kinds.add("in the side that drives lookups")
        name, stops = g.one_of("wide", "wide", "long"), g.chance(0.5)
        if stops:
            outer = g.derived(f"({self.late_rows(name, first_bad=150)})")
        else:
            outer = g.named_table(name)
        inner = g.named_table("overrated")
        key = g.one_of(*[inner.integers[0]] * 2, g.random.choice(inner.integers))
        match = f"{key} = {outer.integers[0]}"
        rest = g.one_of(f"JOIN {inner.sql} ON {match}",
                        f"WHERE EXISTS (SELECT FROM {inner.sql} WHERE {match})")
        rows = f"SELECT {outer.integers[0]} FROM {outer.sql} {rest}"
        if stops:
            rows = f"SELECT count(*) FROM ({rows} LIMIT {g.one_of(1, 8, 20)}) AS first"
        return rows, g.one_of([], ["mergejoin"])
