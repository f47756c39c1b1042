"""Measures what docs/citus.md shows, on the coordinator that bench/citus has started."""

from collections.abc import Iterator
from contextlib import contextmanager

from bench import page
from bench.database import FILTERS_OFF, FILTERS_ON, Database, Settings, require
from bench.race import Query, Race
from bench.report import Row, Table

ORDERS = 3_000_000
PRODUCTS = 100_000


class Coordinator(Database):
    @contextmanager
    def using(self, settings: Settings) -> Iterator[None]:
        """Only SET LOCAL reaches the workers."""
        with self.connection.transaction():
            self.run("SET LOCAL citus.propagate_set_commands = 'local'")
            for name, value in settings.items():
                self.run(f"SET LOCAL {name} = '{value}'")
            yield


def load(db: Database) -> None:
    db.run("""
        CREATE UNLOGGED TABLE orders (id bigint, product integer, amount integer);
        CREATE UNLOGGED TABLE complaints (id bigint, product integer, share integer);
        CREATE UNLOGGED TABLE products (product integer, share integer)""")
    db.run("SELECT create_distributed_table('orders', 'id')")
    db.run("SELECT create_distributed_table('complaints', 'id')")
    db.run("SELECT create_reference_table('products')")
    db.run(f"""
        INSERT INTO orders
        SELECT n, n * 7919::bigint % {PRODUCTS}, n % 97 FROM generate_series(1, {ORDERS}) n;
        INSERT INTO products SELECT n, n % 100 FROM generate_series(0, {PRODUCTS - 1}) n;
        INSERT INTO complaints
        SELECT n * {ORDERS // PRODUCTS}, n, n % 100 FROM generate_series(0, {PRODUCTS - 1}) n""")
    for table in "orders", "complaints", "products":
        db.run(f"VACUUM (FREEZE, ANALYZE) {table}")


def compare(db: Database, label: str, plain: Query, ours: Query) -> Row:
    race = Race(db, plain, ours)
    return [label, race.time(plain), race.time(ours), str(race.gain(ours, plain))]


def repartition_join(db: Database, percent: int) -> Row:
    join = ("SELECT sum(amount) FROM orders o JOIN complaints USING (product)"
            f" WHERE share < {percent}")
    db.run(f"""
        CREATE FUNCTION prefiltered_{percent}() RETURNS bigint LANGUAGE plpgsql AS $$
        DECLARE wanted bloom := (SELECT bloom_agg(product) FROM complaints WHERE share < {percent});
        BEGIN RETURN ({join} AND wanted @> o.product); END $$""")
    return compare(db, f"a repartition join in which {percent}% of the rows match, with a constant",
                   Query("plain", join), Query("filtered", f"SELECT prefiltered_{percent}()"))


def runtime_filter(db: Database, label: str, rest: str) -> Row:
    sql = f"SELECT sum(amount) FROM orders JOIN {rest}"
    for settings in FILTERS_OFF, FILTERS_ON:
        with db.using(settings):
            shown = "Runtime Filter" in str(db.rows(f"EXPLAIN {sql}"))
        require(shown == (settings is FILTERS_ON), f"the workers do not follow {settings}")
    return compare(db, f"{label}, with runtime filters",
                   Query("off", sql, FILTERS_OFF), Query("on", sql, FILTERS_ON))


def build(db: Database, key: str, keys: int) -> Row:
    gathered, split = (Query(name, f"SELECT md5({name}({key}, 0.01, {keys})::bytea) FROM orders")
                       for name in ("bloom_agg", "bit_or"))
    return compare(db, f"a filter of {keys:,} distinct keys, with `bit_or` for `bloom_agg`",
                   gathered, split)


def main() -> None:
    with Coordinator(1) as db:
        load(db)
        table = Table(["query", "without", "with", "speed-up"], [
            *(repartition_join(db, percent) for percent in (1, 100)),
            runtime_filter(db, "a co-located join in which 3% match", "complaints USING (id)"),
            runtime_filter(db, "a join to a reference table in which 1% match",
                           "products USING (product) WHERE share < 1"),
            build(db, "product", PRODUCTS),
            build(db, "id", ORDERS)])
        db.peers.add(db.value("SELECT substring(citus_version() FROM 'Citus [0-9.]+')"))
        text = f"{table.markdown()}\n\n{page.conditions_of(db, 'bench/citus')}"
    print(text)


main()
