"""examples/recipes/seen_before.sql against a primary key and ON CONFLICT DO NOTHING."""

from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database, require
from bench.recipes import (LOADED, PLAIN, durable_commits, example, new_keys, rate_rows,
                           rate_table, schemas, space_rows)
from bench.report import Table

LOAD_BATCHES = 18


def insert(keys: str) -> str:
    return f"INSERT INTO seen {keys} ON CONFLICT DO NOTHING RETURNING key"


def mark(array: str) -> str:
    return f"SELECT key FROM mark_seen({array}) WHERE is_new"


def load(db: Database) -> None:
    each = db.scaled(LOADED // LOAD_BATCHES)
    for batch in range(LOAD_BATCHES):
        keys = f"SELECT md5(({batch * each} + i)::text) FROM generate_series(1, {each}) AS i"
        db.run(f"INSERT INTO plain.seen {keys}")
        new = db.value(f"SELECT count(*) FROM recipe.mark_seen(ARRAY({keys})) WHERE is_new")
        require(new == each, f"the recipe calls only {new} of {each} keys new")
    db.run("VACUUM ANALYZE plain.seen, recipe.seen")


def writes(count: int, keys: int = 1, clients: int = 1) -> dict[str, Call]:
    array = "ARRAY[md5(:n::text)]" if keys == 1 else f"ARRAY({new_keys(keys)})"
    return {PLAIN: Call("plain", insert(new_keys(keys)), count, keys, clients),
            "recipe": Call("recipe", mark(array), count, keys, clients)}


def measure(db: Database) -> Iterator[Table]:
    with schemas(db, {"plain": "CREATE TABLE seen (key text PRIMARY KEY)",
                      "recipe": example("seen_before")}):
        load(db)
        rows = [*rate_rows(db, "1 key a call", writes(3000)),
                *rate_rows(db, "the same, 4 clients", writes(4000, clients=4)),
                *rate_rows(db, "10 keys a call", writes(200, 10)),
                *rate_rows(db, "10,000 keys a call", writes(1, 10_000))]
        with durable_commits(db):
            rows += rate_rows(db, "1 key a call, `fsync` on", writes(100))
        yield rate_table(rows)
        yield Table([f"{db.value('SELECT count(*) FROM plain.seen'):,} keys", "on disk", "share"],
                    space_rows(db, {PLAIN: "plain.seen", "recipe": "recipe.seen"}))
