"""examples/recipes/revocation_list.sql and a copy of its filters, against the tokens alone."""

from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database, require
from bench.recipes import (LOADED, PLAIN, current, durable_commits, example, last_release,
                           new_keys, planned_for_a_tenth, rate_rows, rate_table, run_in, schemas,
                           space_rows)
from bench.report import Table, digits, size

IN_TURNS = "recipe, writers taking turns"
RECIPES = {"recipe": "recipe", IN_TURNS: "turns", "recipe, ten times its plan": "outgrown",
           "recipe of 0.2.0": "old"}
SIDE_BY_SIDE = "ALTER TABLE revoked_tokens DISABLE TRIGGER writing"
TABLE = "CREATE TABLE revoked_tokens (token uuid PRIMARY KEY, expires_at timestamptz NOT NULL)"
TOKEN = "md5(:n::text)::uuid"


def writes(count: int, keys: int = 1, clients: int = 1) -> dict[str, Call]:
    sql = (f"INSERT INTO revoked_tokens SELECT key::uuid, now() FROM ({new_keys(keys)}) AS new"
           " ON CONFLICT DO NOTHING")
    return {label: Call(schema, sql, count, keys, clients)
            for label, schema in {PLAIN: "plain", **RECIPES}.items()}


def lookups(count: int) -> dict[str, Call]:
    exact = f"SELECT EXISTS (SELECT FROM revoked_tokens WHERE token = {TOKEN})"
    return {PLAIN: Call("plain", exact, count),
            "`is_revoked`": Call("recipe", f"SELECT is_revoked({TOKEN})", count),
            "`may_be_revoked`, on a copy": Call("copy", f"SELECT may_be_revoked({TOKEN})", count)}


def copy_table(db: Database) -> Table:
    tables = {PLAIN: "plain.revoked_tokens", "a copy of the filters": "copy.revocation_shards"}
    sent = []
    for table in tables.values():
        sent.append(db.value(f"SELECT sum(length(record_send(t))) FROM {table} AS t"))
    hidden = db.value("""SELECT count(*) FROM recipe.revoked_tokens JOIN copy.revocation_shards
                         ON shard = recipe.revocation_shard(token) WHERE NOT f @> token""")
    require(hidden == 0, f"the copy hides {hidden} tokens")
    asked = db.value("SELECT 100 * avg(cuckoo_fpr(f)) FROM copy.revocation_shards")
    tokens = db.value("SELECT count(*) FROM plain.revoked_tokens")
    return Table([f"{tokens:,} tokens on another server", "on disk", "share", "in binary",
                  "good tokens that it must ask about"],
                 [[*row, size(bytes), rate] for row, bytes, rate
                  in zip(space_rows(db, tables), sent, ["none", f"{digits(asked)}%"])])


def measure(db: Database) -> Iterator[Table]:
    with schemas(db, {"plain": TABLE, "recipe": example("revocation_list") + SIDE_BY_SIDE,
                      "turns": example("revocation_list"),
                      "outgrown": planned_for_a_tenth("revocation_list", 2048) + SIDE_BY_SIDE,
                      "old": last_release("revocation_list") + SIDE_BY_SIDE,
                      "copy": example("revocation_copy")}):
        db.create("tokens", f"""SELECT md5(i::text)::uuid, now()
                                FROM generate_series(1, {db.scaled(LOADED)}) AS i""")
        for schema in "plain", *RECIPES.values():
            run_in(db, schema, "INSERT INTO revoked_tokens TABLE topic.tokens")
            db.run(f"VACUUM ANALYZE {schema}.revoked_tokens")
        rows = [*rate_rows(db, "1 token a call", writes(3000)),
                *rate_rows(db, "the same, 4 clients", writes(4000, clients=4)),
                *rate_rows(db, "10,000 tokens a call", writes(1, 10_000))]
        with durable_commits(db):
            for work, calls in (("1 token a call, `fsync` on", writes(100)),
                                ("4 clients, `fsync` on", writes(200, clients=4))):
                rows += rate_rows(db, work, {**current(calls), IN_TURNS: calls[IN_TURNS]})
        db.run("INSERT INTO copy.revocation_shards TABLE recipe.revocation_shards")
        db.settle("copy.revocation_shards")
        yield rate_table(rows + rate_rows(db, "checking a good token", lookups(3000), False))
        yield copy_table(db)
