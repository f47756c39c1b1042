"""Two uses of the index: EXCLUDE beside a primary key, and word search beside GIN.

The log's lines are generated. Each has a request id, a user, an address and some common words.
"""

import re
from collections.abc import Iterator

from bench.database import Database, require
from bench.indexes import (ROWS, UUID, duration, in_turn, index_size, keyed_rows, ratio, seconds,
                           use_only)
from bench.page import ROOT
from bench.race import Query, sample
from bench.report import Row, Table, digits, size
from bench.workload import numbers, uniform

LINES = 250_000
CONSTRAINTS = {"EXCLUDE": "EXCLUDE USING bloomtype (k WITH =)", "primary key": "PRIMARY KEY (k)"}

# Generated lines of a web server's log: a few common words, and an id and an address.
LINE = f"""format('%s %s /api/%s/%s status=%s user=u%s ip=10.%s.%s.%s request=%s took %sms',
    CASE WHEN {uniform(1, 100)} = 0 THEN 'ERROR' ELSE 'INFO' END,
    (ARRAY['GET', 'GET', 'POST', 'PUT'])[1 + {uniform(2, 4)}],
    (ARRAY['orders', 'items', 'carts', 'users'])[1 + {uniform(3, 4)}], {uniform(4, 1_000_000)},
    (ARRAY[200, 200, 200, 404, 500])[1 + {uniform(5, 5)}], {uniform(6, 50_000)},
    {uniform(7, 4)}, {uniform(8, 256)}, {uniform(9, 256)}, md5(i::text), {uniform(10, 300)})"""


def exclusion(db: Database) -> Table:
    rows = db.scaled(ROWS // 10)
    db.create("incoming", keyed_rows(UUID, 1, rows))
    result: list[Row] = []
    for label, constraint in CONSTRAINTS.items():
        db.run(f"CREATE TABLE seen (k uuid, CONSTRAINT once {constraint})")
        times = [seconds(db, "INSERT INTO seen SELECT k FROM incoming ON CONFLICT DO NOTHING")
                 for _ in range(2)]
        require(db.value("SELECT count(*) FROM seen") == rows, f"{label} lets a key in twice")
        result.append([label, size(index_size(db, "once")),
                       *(duration([time / rows]) for time in times)])
        db.run("DROP TABLE seen")
    return Table(["a million uuids, `ON CONFLICT DO NOTHING`", "size", "a new key",
                  "a repeated key"], result, published=False)


def search_row(db: Database, label: str, words: str) -> Row:
    query = Query(label, f"SELECT count(*), max(line) FROM logs WHERE words(line) @> {words}")
    answers = []

    def measure(index: str) -> float:
        use_only(db, "logs", index)
        require(any(node.get("Index Name") == index for node in db.plan(query.sql)),
                f"{index} is not used for {label}")
        elapsed, answer = sample(db, query)
        answers.append(answer[0])
        return elapsed

    mine, theirs = in_turn(["logs_bloomtype", "logs_gin"], measure).values()
    require(len(set(answers)) == 1, f"the indexes disagree on {label}")
    return [f"{label}: {answers[0][0]:,} found", duration(mine), duration(theirs),
            str(ratio(mine, theirs))]


def word_search(db: Database) -> Table:
    page = (ROOT / "docs/index.md").read_text("utf-8")
    db.run(re.findall(r"CREATE FUNCTION words.*?;\n", page, re.DOTALL)[0])
    db.create("logs", f"SELECT {LINE} AS line FROM {numbers(1, db.scaled(LINES))}")
    with db.using({"maintenance_work_mem": "64MB"}):
        builds = [seconds(db, f"CREATE INDEX logs_{method} ON logs USING {method} (words(line))")
                  for method in ("bloomtype", "gin")]
    db.run("ANALYZE logs")
    sizes = [index_size(db, f"logs_{method}") for method in ("bloomtype", "gin")]
    return Table([f"word search in {LINES:,} lines", "bloomtype", "GIN", "ratio"], [
        ["size", *map(size, sizes), f"{digits(sizes[0] / sizes[1])}×"],
        ["build", *(f"{digits(time)} s" for time in builds), f"{digits(builds[0] / builds[1])}×"],
        search_row(db, "a request id", "ARRAY[md5('7')]"),
        search_row(db, "a user", "'{u7}'"),
        search_row(db, "a user and a common word", "'{u7, get}'"),
        search_row(db, "three common words", "'{error, post, carts}'")], published=False)


def measure(db: Database) -> Iterator[Table]:
    yield exclusion(db)
    yield word_search(db)
