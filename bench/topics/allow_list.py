"""examples/recipes/allow_list.sql against a table of the blocked hosts."""

from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database
from bench.recipes import PLAIN, example, new_keys, rate_rows, rate_table, schemas, space_rows
from bench.report import Table

HOSTS = 1_000_000


def writes(count: int, keys: int) -> dict[str, Call]:
    hosts = new_keys(keys)
    return {PLAIN: Call("plain", f"INSERT INTO hosts {hosts} ON CONFLICT DO NOTHING", count, keys),
            "recipe": Call("recipe", f"SELECT block(ARRAY({hosts}))", min(count, 10), keys)}


def measure(db: Database) -> Iterator[Table]:
    # CALL takes no subquery as an argument.
    block = """CREATE FUNCTION block(hosts text[]) RETURNS void LANGUAGE plpgsql
               AS 'BEGIN CALL block_hosts(hosts); END'"""
    with schemas(db, {"plain": "CREATE TABLE hosts (host text PRIMARY KEY)",
                      "recipe": example("allow_list") + block}):
        db.run(f"""
            INSERT INTO plain.hosts
            SELECT md5(i::text) FROM generate_series(1, {db.scaled(HOSTS)}) i ORDER BY 1;
            DO $$ DECLARE hosts text[] := ARRAY(TABLE plain.hosts);
                  BEGIN CALL recipe.replace_blocklist(hosts); END $$""")
        db.run("VACUUM ANALYZE plain.hosts, recipe.blocklist")
        space = space_rows(db, {PLAIN: "plain.hosts", "recipe": "recipe.blocklist"})
        exact = "SELECT EXISTS (SELECT FROM hosts WHERE host = md5(:n::text))"
        lookups = {PLAIN: Call("plain", exact, 3000),
                   "recipe": Call("recipe", "SELECT is_blocked(md5(:n::text))", 3000)}
        yield rate_table([*rate_rows(db, "checking a good host", lookups, writes=False),
                          *rate_rows(db, "blocking 1 host a call", writes(2000, 1)),
                          *rate_rows(db, "blocking 10,000 a call", writes(1, 10_000))])
        yield Table([f"{db.scaled(HOSTS):,} hosts", "on disk", "share"], space)
