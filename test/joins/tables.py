"""The tables that generated queries read: all with the same columns, and seeded rows and bounds."""

import random
from dataclasses import dataclass, field

from foreign import ForeignTables

# Each expression makes a key of the small integer v. Where a type has equal values with different
# bytes, random() chooses among them.
NUMBER = """CASE WHEN v = 0 AND random() < 0.5 THEN '-0' WHEN v = 1 THEN 'NaN'
                 WHEN v = 2 THEN 'Infinity' WHEN v = 4 THEN '9007199254740992'
                 WHEN v % 4 = 3 THEN v || '.1' WHEN random() < 0.5 THEN v || '.00'
                 ELSE v::text END"""
WORD = """CASE WHEN v = 5 THEN '' WHEN v = 7 THEN repeat('k', 3000) WHEN random() < 0.2
               THEN 'K' || v WHEN random() < 0.2 THEN 'k' || v || ' ' ELSE 'k' || v END"""
SPARSE = """CASE WHEN v = 0 THEN '-9223372036854775808' WHEN v = 1 THEN 9223372036854775807
                 WHEN v = 4 THEN 9007199254740993 WHEN v % 3 = 0 THEN (1::int8 << 32) + v
                 ELSE v END"""
DAY = "date '2000-01-01' + v"

COLUMNS = {
    "i2": ("int2", "v"),
    "i4": ("int4", "v"),
    "i8": ("int8", "v"),
    "sparse": ("int8", SPARSE),
    "dom": ("whole", "v"),
    "num": ("numeric", NUMBER),
    "f4": ("float4", NUMBER),
    "f8": ("float8", NUMBER),
    "txt": ("text", WORD),
    "vc": ("varchar", WORD),
    "ch": ("char(6)", WORD),
    "nm": ("name", WORD),
    "day": ("date", f"CASE v WHEN 3 THEN 'infinity' ELSE {DAY} END"),
    "ts": ("timestamp", f"CASE v WHEN 3 THEN 'infinity' ELSE {DAY} END"),
    "span": ("interval", "v * CASE WHEN random() < 0.5 THEN interval '1 day' ELSE '24 hours' END"),
    "uid": ("uuid", "md5(v::text)"),
    "label": ("label", "'l' || abs(v) % 30"),
    "list": ("numeric[]", f"ARRAY[{NUMBER}, nullif(v % 2, 0)::text]"),
    "doc": ("jsonb", "'{\"n\": ' || v || CASE WHEN random() < 0.5 THEN '.0}' ELSE '}' END"),
    "ci": ("citext", WORD),
    "icu": ("text COLLATE caseless", WORD),
}


@dataclass(frozen=True)
class Family:
    """Columns that can be compared with each other, and expressions that stay in the family."""

    name: str
    columns: list[str]
    expressions: list[str] = field(default_factory=list)
    has_max: bool = True


# No expression tells equal values apart, since a group may be represented by any of its values.
INTEGER = Family("integer", ["id", "i2", "i4", "i4", "i8", "sparse", "dom"],
                 ["{} % 11", "{} / 2", "({} # 1)", "{}::int8", "coalesce({}, 3)", "nullif({}, 6)",
                  "greatest({}, 2)", "CASE WHEN {} IS NULL THEN 8 ELSE 9 END"])
FAMILIES = [
    Family("number", ["num", "f4", "f8", "i4", "sparse"],
           ["{}::float8", "{}::float4", "{}::numeric", "coalesce({}, 0)"]),
    Family("text", ["txt", "vc", "ch", "nm"], ["lower({})", "{}::text", "coalesce({}, 'k3')"]),
    Family("date", ["day", "ts"], ["{}::date", "{}::timestamp", "{}::timestamptz"]),
    Family("interval", ["span"], ["coalesce({}, '72 hours')"]),
    Family("uuid", ["uid"], has_max=False),
    Family("enum", ["label"], ["coalesce({}, 'l3')"]),
    Family("array", ["list"], ["{}[1:1]"]),
    Family("jsonb", ["doc"], ["({} -> 'n')"], has_max=False),
    Family("citext", ["ci"], ["coalesce({}, 'K3')"]),
    Family("collation", ["icu", "icu", "txt"], ["({} COLLATE caseless)"]),
]

# The tables that statements change.
TARGETS = ["target", "target_parts"]
TARGET_FILES = ["target", "target_parts_0", "target_parts_1", "target_parts_2"]
SPARE_PAGES = 16

# Two of these overflow when they are added.
HUGE = {"money": "'60000000000000000'", "float8": "1.2e308", "interval": "'1500000000 months'"}


class Tables:
    """Replaces the schema "generated". The role "reader" may use it, under row security."""

    def __init__(self, db, seed):
        self.db = db
        self.random = random.Random(seed)
        self.partition_keys: dict[str, str] = {}
        self.partitions = []  # those that statements read by name
        self.families = list(FAMILIES)
        self.columns = dict(COLUMNS)

        labels = ", ".join(f"'l{n}'" for n in self.random.sample(range(30), 30))
        db.execute(f"""
            RESET ROLE;
            SET client_min_messages = warning;
            DROP SCHEMA IF EXISTS generated CASCADE;
            CREATE SCHEMA generated;
            SET search_path = generated, public;
            SELECT setseed({self.random.random()});
            CREATE DOMAIN whole AS int4;
            CREATE TYPE label AS ENUM ({labels})""")
        self.optional("citext", "ci", "pg_available_extensions WHERE name = 'citext'",
                      "CREATE EXTENSION IF NOT EXISTS citext SCHEMA public")
        self.optional("collation", "icu", "pg_collation WHERE collname = 'und-x-icu'",
                      "CREATE COLLATION caseless (provider = icu, deterministic = false,"
                      " locale = '@colStrength=secondary')")
        self.create_plain()
        self.create_partitioned()
        self.add_spare_pages()
        self.servers = ForeignTables(db, seed, self.partition_keys).servers
        db.execute("""
            GRANT USAGE ON SCHEMA generated TO reader;
            GRANT ALL ON ALL TABLES IN SCHEMA generated TO reader""")
        self.names = dict(db.execute(
            "SELECT oid, relname FROM pg_class WHERE relnamespace = 'generated'::regnamespace"))
        tables = dict(db.execute("SELECT relname, relkind FROM pg_class WHERE relkind IN ('r', 'p')"
                                 " AND relnamespace = 'generated'::regnamespace ORDER BY 1"))
        # Autovacuum is off, as it could change a plan between runs, so the catalogs are due too.
        db.execute("VACUUM")
        db.execute(f"ANALYZE {', '.join(tables)}")
        db.execute("UPDATE pg_class SET reltuples = 200000 WHERE oid = 'overrated'::regclass")
        # Dead rows, update chains, and pages that are not all-visible.
        db.execute("""
            UPDATE churned SET i4 = i4 + 1, i8 = i8 - 1 WHERE id % 3 = 0;
            DELETE FROM churned WHERE id % 7 = 0""")
        self.rows_per_page = dict(db.execute(" UNION ALL ".join(
            f"SELECT '{name}', coalesce(max((ctid::text::point)[1]), 0)::int FROM ONLY {name}"
            for name, kind in tables.items() if kind == "r")))

    def add_spare_pages(self):
        """Changes are undone, and their dead rows go here, so that the targets keep their size."""
        for table in TARGET_FILES:
            self.db.execute(f"""
                ALTER TABLE {table} SET (vacuum_truncate = off), ALTER pad SET STORAGE PLAIN;
                INSERT INTO {table} (pad, {self.partition_keys["target_parts"]})
                SELECT repeat('x', 7000), {self.partition_keys["target_parts"]}
                FROM (TABLE {table} LIMIT 1) AS first, generate_series(1, {SPARE_PAGES});
                DELETE FROM {table} WHERE pad IS NOT NULL""")

    @staticmethod
    def vacuum_targets(db):
        db.execute("RESET ROLE")
        db.execute(f"VACUUM (DISABLE_PAGE_SKIPPING, PROCESS_TOAST off) {', '.join(TARGET_FILES)}")
        db.execute("SET ROLE reader")

    def optional(self, family, column, available, create):
        if self.db.execute(f"SELECT FROM {available}").rowcount:
            self.db.execute(create)
        else:
            self.families = [other for other in self.families if other.name != family]
            del self.columns[column]

    def definition(self):
        """The columns stand in another order in each table, and so in each partition."""
        columns = ["id int4", "pad text",
                   *(f"{name} {type}" for name, (type, _) in self.columns.items())]
        return ", ".join(self.random.sample(columns, len(columns)))

    def fill(self, table, rows, spread=30, pad="NULL"):
        """Most columns of a row are made of one number, so that joins on several columns match."""
        low = self.random.randint(-6, 3)
        draw = f"{low} + floor(random() * {spread})::int"
        values = ", ".join(
            f"(SELECT ({value})::{type} FROM (SELECT CASE WHEN random() < 0.06 THEN NULL"
            f" WHEN random() < 0.8 THEN n ELSE {draw} END OFFSET 0) AS drawn (v))"
            for type, value in self.columns.values())
        self.db.execute(f"""
            INSERT INTO {table} (id, pad, {", ".join(self.columns)})
            SELECT {low} + i, {pad}, {values}
            FROM (SELECT i, {draw} FROM generate_series(0, {rows - 1}) AS i) AS rows (i, n)""")

    def create(self, table, rows, options="", **filling):
        self.db.execute(f"CREATE TABLE {table} ({self.definition()}) {options}")
        self.fill(table, rows, **filling)

    def create_plain(self):
        self.create("empty", 0)
        self.create("few", self.random.randint(1, 5), spread=15)
        self.create("some_rows", self.random.randint(8, 16), spread=20)
        self.create("paged", 40, "WITH (fillfactor = 20)")
        self.create("wide", 200, spread=150, pad="repeat(md5(i::text), 30)")
        self.create("long", 2500, spread=self.random.choice([12, 25, 60]))
        for table in "indexed", "guarded", "parent", "target":
            self.create(table, self.random.randint(20, 35))
        self.create("churned", self.random.randint(20, 35), "WITH (fillfactor = 15)")
        self.create("child", 10)
        self.create_overrated()
        self.create_ledger()
        self.db.execute("""
            ALTER TABLE child INHERIT parent;
            ALTER TABLE indexed ADD PRIMARY KEY (id);
            CREATE INDEX ON indexed (i4, i8, i2, sparse, dom, id);
            CREATE INDEX ON indexed (i8);
            CREATE INDEX ON indexed (vc);
            CREATE INDEX ON indexed ((id::bit(8)));
            CREATE INDEX ON churned (i2);
            ALTER TABLE churned DROP dom;
            ALTER TABLE churned ADD dom whole DEFAULT 9;
            ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
            CREATE POLICY most ON guarded USING (id % 4 <> 0);
            CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM paged WHERE id % 5 <> 0""")
        self.index_at_random("churned")

    def index_at_random(self, table):
        """Gives most columns an index of some kind, in which a scan may look a filter's keys up."""
        for column in "id", *self.columns:
            shapes = ["({})", "({} DESC)", "(i2, {})", "USING hash ({})", "({}) WHERE i4 > 3"]
            if column in ("id", "i2", "i4", "i8", "sparse"):
                shapes += ["USING brin ({}) WITH (pages_per_range = 1)", "USING bloomtype ({})"]
            if self.random.random() < 0.8:
                shape = self.random.choice(shapes)
                self.db.execute(f"CREATE INDEX ON {table} {shape.format(column)}")

    def create_overrated(self):
        """The planner will be told that it is large, and so will look its rows up by index."""
        self.create("overrated", 50, "WITH (fillfactor = 30)")
        self.db.execute("""
            ALTER TABLE overrated ADD disc circle DEFAULT '((0, 0), 1)';
            INSERT INTO overrated (id, disc) VALUES (1000, '((0, 0), 1e200)')""")
        for column in "id", *self.columns:
            shape = self.random.choice(["({})", "({})", "({}, i2)", "({}) INCLUDE (i4, i8)",
                                        "USING hash ({})", "({}) WHERE i4 IS NOT NULL"])
            self.db.execute(f"CREATE INDEX ON overrated {shape.format(column)}")

    def create_ledger(self):
        """It has the same rows six times over, with huge amounts whose sign changes each time."""
        self.create("entries", 12, spread=15)
        amounts = ", ".join(f"{amount}::{type} * (1 - turn % 2 * 2) AS huge_{type}"
                            for type, amount in HUGE.items())
        self.db.execute(f"""
            CREATE TABLE ledger WITH (fillfactor = 30) AS SELECT entries.*, turn, {amounts}
            FROM entries, generate_series(0, 5) AS turn ORDER BY turn, id;
            DROP TABLE entries""")

    def partition(self, table, method, key, bounds):
        self.partition_keys[table] = key
        self.db.execute(f"CREATE TABLE {table} ({self.definition()}) PARTITION BY {method} ({key})")
        for number, bound in enumerate(bounds):
            self.db.execute(f"CREATE TABLE {table}_{number} ({self.definition()});"
                            f"ALTER TABLE {table} ATTACH PARTITION {table}_{number} {bound}")
            if table not in TARGETS:
                self.partitions.append(f"{table}_{number}")
                self.partition_keys[f"{table}_{number}"] = key

    def ranges(self, key):
        (low, high), = self.db.execute(
            f"SELECT quote_literal(percentile_disc(0.3) WITHIN GROUP (ORDER BY {key})),"
            f" quote_literal(percentile_disc(0.7) WITHIN GROUP (ORDER BY {key})) FROM paged")
        return [f"FOR VALUES FROM (MINVALUE) TO ({low})", f"FOR VALUES FROM ({low}) TO ({high})",
                "DEFAULT"]

    def create_partitioned(self):
        def integer():
            return self.random.choice(["i2", "i4", "i8", "sparse"])

        halves = [f"FOR VALUES WITH (MODULUS 2, REMAINDER {n})" for n in range(2)]
        for table in "by_range", "target_parts":
            key = integer()
            self.partition(table, "RANGE", key, self.ranges(key))
        self.partition("by_hash", "HASH", integer(), halves)
        self.partition("by_list", "LIST", integer(),
                       ["FOR VALUES IN (NULL, 2, 5, 8, 20)", "FOR VALUES IN (-1, 3, 4, 10, 11)"])
        self.partition("by_list_rest", "HASH", integer(), halves)
        self.db.execute("ALTER TABLE by_list ATTACH PARTITION by_list_rest DEFAULT;"
                        "CREATE INDEX ON by_range (i4)")
        self.partitioned_family = self.random.choice(self.families)
        key = self.random.choice(self.partitioned_family.columns)
        self.partition("by_other", "RANGE", key, self.ranges(key))
        for table in "by_range", "target_parts", "by_hash", "by_list", "by_other":
            self.fill(table, 30)
        self.index_at_random("by_hash_0")
