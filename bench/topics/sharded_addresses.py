"""examples/demos/sharded_addresses.sql against a table of the addresses with a primary key."""

import subprocess
from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database, require
from bench.recipes import HEADER, PLAIN, rate_rows, schemas, space_rows
from bench.report import Table

ADDRESSES = 1_000_000


def measure(db: Database) -> Iterator[Table]:
    count = db.scaled(ADDRESSES)
    with schemas(db, {"plain": "CREATE TABLE addresses (ip inet)", "recipe": ""}):
        psql = subprocess.run(
            ["psql", "-X", "--set=ON_ERROR_STOP=1", f"--set=count={count}",
             "--command=SET search_path = recipe, public",
             "--file=examples/demos/sharded_addresses.sql"],
            text=True, capture_output=True, check=False)
        require(psql.returncode == 0, psql.stderr)
        db.run("""INSERT INTO plain.addresses TABLE recipe.addresses;
                  ALTER TABLE plain.addresses ADD PRIMARY KEY (ip)""")
        db.run("VACUUM ANALYZE plain.addresses")
        absent = f"recipe.sample_address(:n::int8 % {count}) + 1"
        exact = f"SELECT EXISTS (SELECT FROM addresses WHERE ip = {absent})"
        yield Table(HEADER, rate_rows(db, "checking an absent address", {
            PLAIN: Call("plain", exact, 2000),
            "recipe": Call("recipe", f"SELECT may_have_address({absent})", 1000)}, False),
            published=False)
        yield Table([f"{count:,} addresses", "on disk", "share"],
                    space_rows(db, {PLAIN: "plain.addresses", "recipe": "recipe.address_filters"}),
                    published=False)
