"""examples/recipes/anti_join.sql against NOT EXISTS, and what its triggers cost a writer."""

from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database, require
from bench.race import Query, Race
from bench.recipes import PLAIN, example, new_keys, rate_rows, rate_table, run_in, schemas
from bench.report import Row, Table

CUSTOMERS = 1_000_000
SIGNUPS = 200_000


def join_row(db: Database, percent: int) -> Row:
    """That percentage of the signups are customers."""
    run_in(db, "recipe", f"""
        TRUNCATE signups;
        INSERT INTO signups SELECT i, md5((CASE WHEN i % 100 < {percent} THEN i ELSE -i END)::text)
        FROM generate_series(1, {db.scaled(SIGNUPS)}) AS i""")
    db.settle("recipe.signups")
    plain = Query("NOT EXISTS", """SELECT count(*) FROM recipe.signups AS s WHERE NOT EXISTS
                                   (SELECT FROM recipe.customers AS c WHERE c.email = s.email)""")
    views = [Query(view, f"SELECT count(*) FROM recipe.{view}")
             for view in ("new_signups", "new_signups_by_join")]
    race = Race(db, plain, *views, warm=True)
    return [f"{percent}%", race.time(plain), *(str(race.gain(view, plain)) for view in views)]


def writes(count: int, keys: int) -> dict[str, Call]:
    sql = f"INSERT INTO customers {new_keys(keys)}"
    return {PLAIN: Call("plain", sql, count, keys), "recipe": Call("recipe", sql, count, keys)}


def measure(db: Database) -> Iterator[Table]:
    customers = db.scaled(CUSTOMERS)
    with schemas(db, {"plain": "CREATE TABLE customers (email text PRIMARY KEY)",
                      "recipe": example("anti_join")}):
        run_in(db, "recipe", f"""
            INSERT INTO customers
            SELECT md5(i::text) FROM generate_series(1, {customers}) i ORDER BY 1;
            INSERT INTO plain.customers TABLE customers;
            CALL rebuild_customer_filter()""")
        db.run("""VACUUM ANALYZE recipe.customers, recipe.stored_customer_filter,
                                 recipe.pending_customers, plain.customers""")
        require(db.value("SELECT count(*) FROM recipe.customer_filter") == 1,
                "the filter is not in use")
        yield Table(["signups that are customers", "`NOT EXISTS`", "speed-up of `new_signups`",
                     "of `new_signups_by_join`"], [join_row(db, percent) for percent in (5, 90)])
        yield rate_table([*rate_rows(db, "1 new customer a call", writes(2000, 1)),
                          *rate_rows(db, "10,000 a call", writes(1, 10_000))])
