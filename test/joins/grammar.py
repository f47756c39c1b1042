"""
Writes random queries whose rows do not depend on the plan, or on the order in which rows arrive.

Every subquery has the columns a and b, which are integers, and k, which is of the query's family
of key types. So any subquery fits wherever one is needed.
"""

from dataclasses import dataclass

from tables import INTEGER

PLAIN_TABLES = ["few", "few", "some_rows", "some_rows", "some_rows", "paged", "paged", "indexed",
                "indexed", "churned"]

# Each gives its argument, unless it fails. Dividing by zero is the only error that is meant.
FAILING = ["({0} / ({0} <> 13)::int)", "({0} / ({0} <> 1)::int)",
           "(coalesce({0}, 0) / ({0} IS NOT NULL)::int)"]
VOLATILE = ["seen({})"]
REACHED = ["reached"]  # stands for Grammar.reached()


@dataclass
class Source:
    """A FROM item, with its integer columns and its columns of the query's family."""

    sql: str
    integers: list[str]
    keys: list[str]
    pads: tuple[str, ...] = ()

    def with_columns_of(self, other, sql):
        return Source(sql, self.integers + other.integers, self.keys + other.keys,
                      self.pads + other.pads)


class Grammar:
    """For one statement. "features" collects the names of what it has used."""

    def __init__(self, random, tables, foreign):
        self.random = random
        self.tables = tables
        self.foreign = foreign
        self.features = set()
        self.aliases = 0
        self.table_aliases = set()
        self.sites = 0  # the calls of reached() so far
        self.ctes = []
        self.parameters = []  # integers from outside: $1, or columns of an outer query
        self.correlations = 0  # the subqueries being written that run for each outer row
        self.wide = False
        self.parallel = False
        self.overrated = False
        self.long = False  # whether a table may yet be the long one
        self.effects = []  # expressions to wrap integers in
        self.family = self.pick((10, INTEGER), (8, random.choice(tables.families)),
                                (2, tables.partitioned_family))
        self.features.add(f"{self.family.name} keys")

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *choices):
        return self.random.choice(choices)

    def pick(self, *weighted):
        weights, choices = zip(*weighted)
        return self.random.choices(choices, weights)[0]

    def using(self, feature, sql):
        self.features.add(feature)
        return sql

    def alias(self):
        self.aliases += 1
        return f"t{self.aliases}"

    # Expressions

    def expression(self, columns, family, probability):
        column = self.random.choice(columns)
        if family.expressions and self.chance(probability):
            return self.using("expressions", self.random.choice(family.expressions).format(column))
        return column

    def integer(self, source, probability=0.12):
        column = self.random.choice(source.integers)
        alias = column.partition(".")[0]
        return self.with_effect(self.expression([column], INTEGER, probability),
                                f"{alias}.id" if alias in self.table_aliases else "0")

    def with_effect(self, integer, row="0"):
        if self.effects is REACHED:
            return self.reached(integer, row) if self.chance(0.25) else integer
        if self.effects and self.chance(0.15):
            return self.random.choice(self.effects).format(integer)
        return integer

    def reached(self, integer, row):
        """Gives the integer, and lists it and the row's id as met at this place in the query."""
        self.sites += 1
        return f"reached({self.sites}, {integer}, {row})"

    def key(self, source):
        return self.expression(source.keys, self.family, 0.12)

    def constant(self):
        if self.parameters and self.chance(0.7):
            return self.random.choice(self.parameters)
        return str(self.random.randint(0, 20))

    def equal(self, left, right):
        side = self.pick((6, self.key), (4, self.integer))
        return f"{side(left)} = {side(right)}"

    def join_condition(self, left, right, hashable=False):
        if not hashable and self.chance(0.03):
            return self.using("null-safe join",
                              f"{self.key(left)} IS NOT DISTINCT FROM {self.key(right)}")
        terms = [f"{self.integer(left)} = {self.integer(right)}" if hashable
                 else self.equal(left, right)]
        if self.chance(0.15):
            terms.append(self.using("several keys", self.equal(left, right)))
        if self.chance(0.1):
            terms.append(self.one_of(f"{self.integer(left)} <= {self.integer(right)}",
                                     self.restriction(left), self.restriction(right)))
        return " AND ".join(terms)

    def restriction(self, source):
        column, constant = self.integer(source, 0), self.constant()
        return self.pick(
            (4, f"{column} < {constant}"), (4, f"{column} >= {constant}"),
            (4, f"{column} % 3 <> {constant} % 3"), (1, f"{column} IN ({constant}, 3, 8, 9)"),
            (1, f"({column} IS NULL OR {column} > {constant})"), (1, f"{column} IS NOT NULL"),
            (0.3, f"{column} IS NULL"), (0.3, f"{column} = {constant}"))

    def prefilter(self, source):
        """A probe as written by hand. Its false positives depend only on the set of keys."""
        keys = self.named_table(self.one_of("some_rows", "paged"))
        return self.using("hand-written probe",
                          f"(SELECT bloom_agg({self.random.choice(keys.integers)}) FROM {keys.sql})"
                          f" @> {self.random.choice(source.integers)}")

    def correlated(self, outer, write):
        """Has write() make a subquery that may refer to the outer source."""
        self.parameters.append(self.integer(outer, 0))
        self.correlations += 1
        sql = write()
        self.correlations -= 1
        self.parameters.pop()
        return sql

    def sublink(self, outer, size):
        kind = self.pick((4, "IN"), (4, "EXISTS"), (2, "NOT EXISTS"), (1, "NOT IN"),
                         (1, "IN under OR"), (1.5, "correlated subquery"), (0.7, "initplan"))
        self.features.add(kind)
        if kind in ("correlated subquery", "initplan"):
            def count():
                return f"(SELECT count(*) FROM ({self.select(max(size, 2))}) AS counted)"
            counted = count() if kind == "initplan" else self.correlated(outer, count)
            return f"{counted} % 3 <> {self.integer(outer)} % 3"
        inner = self.source(size)
        where = self.restriction(inner) if self.chance(0.4) else "true"
        if kind.endswith("EXISTS"):
            return (f"{kind} (SELECT FROM {inner.sql}"
                    f" WHERE {self.join_condition(outer, inner)} AND {where})")
        sides = self.one_of([self.key], [self.integer], [self.key, self.integer])
        test = (f"({', '.join(side(outer) for side in sides)}) {kind.removesuffix(' under OR')}"
                f" (SELECT {', '.join(side(inner) for side in sides)} FROM {inner.sql}"
                f" WHERE {where})")
        return f"({test} OR {self.restriction(outer)})" if kind == "IN under OR" else test

    # FROM items. "size" is roughly the number of tables in one.

    def named_table(self, name, suffix=""):
        alias = self.alias()
        self.table_aliases.add(alias)
        name = name if suffix else self.foreign.twin(name)
        key = self.tables.partition_keys.get(name)

        def columns(family):
            names = family.columns + [key] * (8 if key in family.columns else 0)
            return [f"{alias}.{column}" for column in names]

        return Source(f"{name} AS {alias}{suffix}", columns(INTEGER), columns(self.family),
                      (f"{alias}.pad",) if name.endswith("wide") else ())

    def derived(self, sql):
        alias = self.alias()
        return Source(f"{sql} AS {alias} (a, b, k)", [f"{alias}.a", f"{alias}.b"], [f"{alias}.k"])

    def table(self):
        if self.wide and not self.correlations and self.chance(0.8):
            return self.named_table("wide")
        if self.overrated and self.chance(0.45):
            return self.named_table("overrated")
        if self.long and not self.correlations and self.chance(0.6):
            self.long = False
            return self.named_table("long")
        if self.ctes and self.chance(0.5):
            return self.derived(self.random.choice(self.ctes))
        other = 12 if self.family is self.tables.partitioned_family else 0.3
        feature, name = self.pick(
            (80, ("", self.random.choice(PLAIN_TABLES))), (1, ("", "empty")),
            (9, ("partitions", self.one_of("by_range", "by_range", "by_hash", "by_list"))),
            (other, ("partitions", "by_other")), (2, ("inheritance", "parent")),
            (3, ("a partition by name", self.random.choice(self.tables.partitions))),
            (3, ("row security", "guarded")), (2, ("security barrier", "barrier")),
            (1.5, ("TABLESAMPLE", "paged")), (2, ("function or VALUES", "")))
        if feature:
            self.features.add(feature)
        if feature == "TABLESAMPLE":
            return self.named_table(name, " TABLESAMPLE BERNOULLI (70) REPEATABLE (1)")
        return self.named_table(name) if name else self.constants()

    def constants(self):
        rows = self.one_of(f"generate_series({self.constant()} % 20, 25)",
                           f"(VALUES (2), (NULL), (9), (9), ({self.constant()}))")
        key = f"(SELECT {self.random.choice(self.family.columns)} FROM indexed WHERE id = 9)"
        return self.derived(f"(SELECT n, n / 2, {'n' if self.family is INTEGER else key}"
                            f" FROM {rows} AS numbers (n))")

    def source(self, size):
        if self.chance(0.22 if size == 1 else 0.3):
            return self.derived(f"({self.subquery(size)})")
        return self.table() if size == 1 else self.join(size)

    def join(self, size):
        share = self.random.randint(1, size - 1)
        left = self.source(share)
        kind = self.pick((14, "JOIN"), (3, "LEFT JOIN"), (3, "RIGHT JOIN"), (1, "FULL JOIN"),
                         (1, "LATERAL"))
        self.features.add(kind)
        if kind == "LATERAL":
            inner = self.correlated(left, lambda: self.select(max(size - share, 2), restrict=1))
            right = self.derived(f"LATERAL ({inner}{self.one_of('', ' OFFSET 0', ' OFFSET 0')})")
            kind = self.one_of("JOIN", "LEFT JOIN")
        else:
            right = self.source(size - share)
        condition = self.join_condition(left, right, hashable=kind == "FULL JOIN")
        return left.with_columns_of(right, f"({left.sql} {kind} {right.sql} ON {condition})")

    def from_where(self, size, restrict=0.35):
        nested = self.random.randint(1, size - 1) if size > 1 and self.chance(0.25) else 0
        source = self.source(size - nested)
        terms = [self.sublink(source, nested)] if nested else []
        if self.chance(0.9 if self.parameters else restrict):
            terms.append(self.restriction(source))
        if self.chance(0.03):
            terms.append(self.prefilter(source))
        # Keeps the wide column in the hash tables, so that they spill.
        if len(source.pads) > 1:
            terms.append(f"coalesce({', '.join(source.pads)}, '') IS NOT NULL")
        return source, f"FROM {source.sql}" + (f" WHERE {' AND '.join(terms)}" if terms else "")

    # Queries

    def outputs(self, source):
        return self.integer(source), self.integer(source), self.key(source)

    def select(self, size, restrict=0.35):
        source, rest = self.from_where(size, restrict)
        return f"SELECT {', '.join(self.outputs(source))} {rest}"

    def subquery(self, size):
        return self.pick((3, self.select), (4, self.group), (1.5, self.grouping_sets),
                         (2, self.distinct), (2, self.window), (2, self.limit),
                         (3, self.set_operation), (2, self.cte), (0.7, self.recursive),
                         (0.7, self.set_returning), (1, self.fenced))(size)

    def fenced(self, size):
        return f"{self.select(size)} {self.one_of('OFFSET 0', 'ORDER BY 1', 'ORDER BY 3, 2')}"

    def aggregate(self, source):
        column = self.integer(source)
        return self.with_effect(self.pick((3, "count(*)"), (2, f"min({column})"),
                                          (2, f"max({column})"), (1, f"sum({column} % 5)::int8")))

    def group(self, size):
        source, rest = self.from_where(size)
        a, _, k = self.outputs(source)
        groups = self.pick((4, "1, 3"), (3, "3"), (3 * self.family.has_max, "1"),
                           (self.family.has_max, "()"),
                           (1, f"1, 3, {self.integer(source, 0)}"))
        if not groups.startswith("1"):
            a = self.aggregate(source)
        if groups in ("1", "()"):
            k = f"max({k})"
        having = f" HAVING {self.aggregate(source)} > 1" if self.chance(0.15) else ""
        return self.using("GROUP BY", f"SELECT {a}, {self.aggregate(source)}, {k} {rest}"
                                      f" GROUP BY {groups}{having}")

    def grouping_sets(self, size):
        source, rest = self.from_where(size)
        a, _, k = self.outputs(source)
        sets = self.one_of("ROLLUP (1, 3)", "CUBE (1, 3)", "1, ROLLUP (3)", "3, ROLLUP (1)",
                           "GROUPING SETS (1, 3)")
        return self.using("grouping sets",
                          f"SELECT {a}, {self.aggregate(source)}, {k} {rest} GROUP BY {sets}")

    def distinct(self, size):
        select = self.select(size).removeprefix("SELECT")
        if self.chance(0.5):
            return self.using("DISTINCT", f"SELECT DISTINCT{select}")
        order = self.random.sample("123", 3)
        return self.using("DISTINCT ON",
                          f"SELECT DISTINCT ON ({order[0]}){select} ORDER BY {', '.join(order)}")

    def window(self, size):
        source, rest = self.from_where(size)
        a, b, k = self.outputs(source)

        def call():
            partition = self.one_of("", f"PARTITION BY {a}", f"PARTITION BY {k}",
                                    f"PARTITION BY {k}, {a}")
            function = self.one_of("rank()", "dense_rank()", "count(*)", f"max({b})")
            return f"{function} OVER ({partition} ORDER BY {self.one_of(a, b, k)})"

        value = call() if self.chance(0.7) else f"{call()} # {call()}"
        return self.using("window", f"SELECT {a}, {value}, {k} {rest}")

    def limit(self, size):
        count = self.random.randint(1, 15)
        limit = self.one_of(f"LIMIT {count}", f"LIMIT {count} OFFSET 2", f"OFFSET {count // 2}",
                            f"FETCH FIRST {count} ROWS WITH TIES")
        return self.using("LIMIT", f"{self.select(size)}"
                                   f" ORDER BY {', '.join(self.random.sample('123', 3))} {limit}")

    def set_operation(self, size):
        operation = self.pick((5, "UNION ALL"), (2, "UNION"), (1, "INTERSECT"), (1, "EXCEPT"),
                              (0.5, "INTERSECT ALL"), (0.5, "EXCEPT ALL"))
        first = self.select(size)
        second = self.select(1)
        if operation[0] != "U" and self.chance(0.7):
            # Unrelated queries have hardly a row in common.
            part = self.derived(f"({first})")
            second = f"SELECT * FROM {part.sql} WHERE {self.restriction(part)}"
        return self.using(operation.removesuffix(" ALL"), f"({first}) {operation} ({second})")

    def cte(self, size):
        name, body = self.alias(), self.select(max(size - 1, 1))
        self.ctes.append(name)
        readers = self.select(2)
        self.ctes.pop()
        how = self.one_of("", "MATERIALIZED", "NOT MATERIALIZED")
        return self.using("CTE", f"WITH {name} AS {how} ({body}) {readers}")

    def joined_cte(self, size):
        """Each reader of the CTE joins it on one column, so that it may get a filter of its own."""
        name, body = self.alias(), self.subquery(max(size - 1, 1))
        readers = []
        for _ in range(self.random.randint(1, 3)):
            reader, keys = self.derived(name), self.named_table("few")
            readers.append(
                f"SELECT {', '.join(self.outputs(reader))} FROM {reader.sql}"
                f" {self.pick((6, 'JOIN'), (1, 'RIGHT JOIN'), (1, 'LEFT JOIN'))} {keys.sql}"
                f" ON {reader.keys[0]} = {keys.keys[0]} AND {self.restriction(keys)}")
        return self.using(
            "CTE", f"WITH {name} (a, b, k) AS MATERIALIZED ({body}) {' UNION ALL '.join(readers)}")

    def recursive(self, size):
        name, start = self.alias(), self.named_table("few")
        step, table = self.derived(name), self.source(1)
        return self.using("recursive CTE", f"""WITH RECURSIVE {name} (a, b, k) AS (
            SELECT {self.integer(start)}::int8, 0, {self.key(start)} FROM {start.sql}
            UNION SELECT {self.integer(table)}::int8, {step.integers[1]} + 1, {step.keys[0]}
            FROM {step.sql} JOIN {table.sql} ON {step.integers[0]} = {self.integer(table)}
            WHERE {step.integers[1]} < 3) TABLE {name}""")

    def set_returning(self, size):
        source, rest = self.from_where(size)
        a, b, k = self.outputs(source)
        return self.using("set-returning function",
                          f"SELECT {a}, unnest(ARRAY[{b}, {self.constant()}]), {k} {rest}")
