"""examples/demos/rollup.sql against the table of visits with a B-tree."""

from collections.abc import Iterator

from bench.calls import Call
from bench.database import Database, require
from bench.race import Query, Race
from bench.recipes import HEADER, PLAIN, example, rate_rows, run_in, schemas, space_rows
from bench.report import Table

# The example has a thousand visitors a day. Its counts are multiplied by this.
FACTOR = 17


def measure(db: Database) -> Iterator[Table]:
    factor = db.scaled(FACTOR)
    script = (example("rollup", "examples/demos").replace("500::bigint", f"{500 * factor}::bigint")
              .replace("(1, 1000)", f"(1, {1000 * factor})").replace("16000", str(16000 * factor)))
    with schemas(db, {"recipe": script}):
        run_in(db, "recipe", """
            CREATE INDEX ON visits (visitor);
            CREATE TABLE shaped AS SELECT day, shaped FROM daily_visitors;
            CREATE TABLE layered AS SELECT day, layered FROM daily_visitors""")
        db.run("VACUUM ANALYZE recipe.visits, recipe.daily_visitors, recipe.monthly_visitors")
        visits = db.value("SELECT count(*) FROM recipe.visits")
        require(visits == 59_000 * factor, "the example's sample data has changed")

        month = "WHERE day < '2025-02-01'"
        exact = Query("", f"SELECT count(DISTINCT visitor) FROM recipe.visits {month}")
        union = Query("", f"""SELECT bloom_cardinality(bloom_union_agg(shaped))
                              FROM recipe.daily_visitors {month}""")
        race = Race(db, exact, union)
        yield Table(["a month's visitors", "count", "time", "speed-up"],
                    [["`count(DISTINCT visitor)`", f"{race.answers[exact][0][0]:,}",
                      race.time(exact)],
                     ["the union of its days", f"{race.answers[union][0][0]:,}", race.time(union),
                      str(race.ratio(exact, union))]], published=False)

        visitor = f"1 + :n::int8 % {30_000 * factor}"
        yield Table(HEADER, rate_rows(db, "a visitor's days", {
            PLAIN: Call("recipe", f"SELECT day FROM visits WHERE visitor = {visitor}", 2000),
            "`possible_days`": Call("recipe", f"SELECT possible_days({visitor})", 200)}, False),
            published=False)
        yield Table([f"{visits:,} visits", "on disk", "share"], space_rows(
            db, {PLAIN: "recipe.visits", "days of one shape": "recipe.shaped",
                 "days as layers": "recipe.layered"}), published=False)
