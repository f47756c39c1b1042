"""
Foreign tables that show the generated ones through postgres_fdw, from the same database.

They draw on random numbers of their own, so they change no case that does not use them.
"""

import os
import random

# The share of cases in which tables may be foreign.
SHARE = float(os.environ.get("BLOOMTYPE_FOREIGN_SHARE", "0.1"))

# A hash join builds before it starts a scan of the first, and reads a row of the second at once.
SERVERS = {"extended": "extensions 'bloomtype'", "managed": "fdw_startup_cost '0'"}

PLAIN = ["empty", "few", "some_rows", "paged", "indexed", "churned", "wide", "long", "ledger"]
PARTITIONED = ["by_range", "by_hash", "by_other"]


class ForeignTables:
    """Each table has a twin named far_NAME, and each partitioned one also async_NAME."""

    def __init__(self, db, seed, partition_keys):
        self.db = db
        self.random = random.Random(f"foreign tables {seed}")
        self.servers = {}  # by foreign table
        info = db.info
        db.execute("CREATE EXTENSION IF NOT EXISTS postgres_fdw SCHEMA public")
        for server, options in SERVERS.items():
            db.execute(f"""
                DROP SERVER IF EXISTS {server} CASCADE;
                CREATE SERVER {server} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
                    host '{info.host}', port '{info.port}', dbname '{info.dbname}', {options},
                    options '-c jit=off -c max_parallel_workers_per_gather=0');
                CREATE USER MAPPING FOR PUBLIC SERVER {server}
                OPTIONS (user '{info.user}', password_required 'false')""")
        if self.random.random() < 0.5:
            db.execute("ALTER SERVER extended OPTIONS (fdw_startup_cost '0')")
        for table in PLAIN:
            self.create(f"far_{table}", table, f"({self.columns(table)})")
        for table in PARTITIONED:
            for prefix in "far", "async":
                self.create_partitioned(f"{prefix}_{table}", table, prefix == "async")
                partition_keys[f"{prefix}_{table}"] = partition_keys[table]

    def columns(self, table):
        (columns,), = self.db.execute(f"""
            SELECT string_agg(concat(attname, ' ', format_type(atttypid, atttypmod), ' COLLATE ' ||
                                     nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
            FROM pg_attribute
            WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped""")
        return columns

    def create(self, name, table, definition, is_async=False):
        if self.random.random() < 0.2:
            self.db.execute(f"CREATE VIEW view_{name} AS TABLE {table}")
            table = f"view_{name}"
        self.servers[name] = self.random.choice(list(SERVERS))
        self.db.execute(f"""
            CREATE FOREIGN TABLE {name} {definition} SERVER {self.servers[name]}
            OPTIONS (table_name '{table}', fetch_size '{self.random.choice([4, 10, 100, 1000])}',
                     use_remote_estimate '{self.random.random() < 0.2}',
                     async_capable '{is_async}');
            ANALYZE {name}""")

    def create_partitioned(self, name, table, is_async):
        """Some partitions are local copies."""
        (key,), = self.db.execute(f"SELECT pg_get_partkeydef('{table}'::regclass)")
        self.db.execute(f"CREATE TABLE {name} ({self.columns(table)}) PARTITION BY {key}")
        for partition, bound in self.db.execute(f"""
                SELECT relname, pg_get_expr(relpartbound, oid) FROM pg_class, pg_inherits
                WHERE inhrelid = oid AND inhparent = '{table}'::regclass ORDER BY 1""").fetchall():
            twin, definition = partition.replace(table, name), f"PARTITION OF {name} {bound}"
            if self.random.random() < 0.75:
                self.create(twin, partition, definition, is_async)
            else:
                self.db.execute(f"""
                    CREATE TABLE {twin} {definition};
                    INSERT INTO {twin}
                    SELECT * FROM {table} WHERE tableoid = '{partition}'::regclass""")


class Foreign:
    """Chooses which of one statement's tables are foreign."""

    def __init__(self, number):
        self.random = random.Random(f"foreign case {number}")
        self.is_wanted = self.random.random() < SHARE
        self.may_be_async = False
        self.features = set()

    def twin(self, table, share=0.6):
        if not self.is_wanted or table not in PLAIN + PARTITIONED or self.random.random() >= share:
            return table
        self.features.add("foreign tables")
        if table in ("some_rows", "paged") and self.random.random() < 0.3:
            table = self.random.choice(["by_range", "by_hash"])
        if table in PARTITIONED and self.may_be_async and self.random.random() < 0.6:
            self.features.add("asynchronous scans")
            return f"async_{table}"
        return f"far_{table}"

    def star(self, grammar):
        """Joins a foreign table to smaller ones, which few statements do by chance."""
        def join():
            whole = fact = grammar.named_table(
                self.twin(grammar.one_of("paged", "paged", "indexed", "wide"), 1))
            terms = ["true"]
            for _ in range(grammar.one_of(1, 1, 2)):
                keys = grammar.named_table(grammar.one_of("few", "some_rows"))
                whole = whole.with_columns_of(
                    keys, f"{whole.sql} JOIN {keys.sql} ON {grammar.join_condition(fact, keys)}")
                terms.append(grammar.restriction(grammar.pick((5, keys), (1, fact))))
            return (f"SELECT {', '.join(grammar.outputs(whole))} FROM {whole.sql}"
                    f" WHERE {' AND '.join(terms)}")

        if grammar.chance(0.5):
            return join()
        outer = grammar.named_table("some_rows")
        return (f"SELECT {outer.integers[0]}, (SELECT sum(hash_record(j))"
                f" FROM ({grammar.correlated(outer, join)}) AS j) FROM {outer.sql}")

    def settings(self):
        names, = self.random.choices(["*", ", ".join(SERVERS), *SERVERS], [6, 2, 1, 1])
        return {"bloomtype.runtime_filter_servers": names} if self.features else {}
