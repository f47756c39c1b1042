"""An index that has lived, beside a fresh one on the same rows."""

from collections.abc import Iterator

from bench.database import Database, require
from bench.indexes import (BLOOMTYPE, BTREE, ROWS, UUID, Lookups, Method, in_turn, index_size,
                           is_missing, keyed_rows, lookup_row, seconds)
from bench.report import Row, Table, Target, at_most, digits, judge, size

ROWS_A_COMMIT = 100
REPLACEMENTS = 10
UPDATES = 12_000


def grow(db: Database) -> None:
    """No VACUUM follows, which would merge the runs."""
    db.run("CREATE UNLOGGED TABLE public.grown (k uuid, i bigint)")
    db.run(BLOOMTYPE.create("grown"))
    db.run(f"""
        DO $$ BEGIN
            FOR low IN 1..{db.scaled(ROWS)} BY {ROWS_A_COMMIT} LOOP
                INSERT INTO grown SELECT {UUID.key('i')}, i
                FROM generate_series(low, least(low + {ROWS_A_COMMIT - 1}, {db.scaled(ROWS)})) i;
                COMMIT;
            END LOOP;
        END $$""")
    db.run("CREATE INDEX grown_fresh ON grown USING bloomtype (k); ANALYZE grown")


def replace(db: Database, method: Method) -> None:
    """The worst case: every row gets a new key before any old one is removed."""
    table, rows = f"replaced_{method.name}", db.scaled(ROWS // 10)
    db.create(f"public.{table}", keyed_rows(UUID, 1, rows))
    db.run(method.create(table))
    for _ in range(REPLACEMENTS):
        db.run(f"UPDATE {table} SET i = i + {rows}, k = {UUID.key(f'i + {rows}')}")
        db.run(f"VACUUM {table}")
    db.run(f"CREATE INDEX {table}_fresh ON {table} USING {method.template}")


def load(db: Database) -> None:
    with db.using({"statement_timeout": "0"}):
        if is_missing(db, "grown"):
            grow(db)
        for method in BLOOMTYPE, BTREE:
            if is_missing(db, f"replaced_{method.name}"):
                replace(db, method)


def size_row(db: Database, label: str, table: str, method: Method, target: Target | None) -> Row:
    lived, fresh = index_size(db, f"{table}_{method.name}"), index_size(db, f"{table}_fresh")
    return [label, size(lived), size(fresh), f"{digits(lived / fresh)}×",
            *judge(lived / fresh, target)]


def busy_row(db: Database, scan: str) -> Row:
    """The index on n keeps the updates from being HOT, so each leaves a dead entry under k."""
    settings = {"synchronous_commit": "off", "enable_indexscan": "off", "enable_bitmapscan": "off",
                "enable_seqscan": "off", f"enable_{scan}scan": "on"}

    def measure(method: Method) -> float:
        db.run("CREATE TABLE counter WITH (autovacuum_enabled = off) AS"
               " SELECT k, 0 AS n FROM generate_series(1, 100000) k; CREATE INDEX ON counter (n);"
               f" {method.create('counter')}; ANALYZE counter")
        with db.using(settings):
            elapsed = seconds(db, f"""
                DO $$ BEGIN
                    FOR i IN 1..{UPDATES} LOOP
                        UPDATE counter SET n = n + 1 WHERE k = 1;
                        COMMIT;
                    END LOOP;
                END $$""")
        require(db.value("SELECT sum(n) FROM counter") == UPDATES, f"{method.label} loses updates")
        db.run("DROP TABLE counter")
        return elapsed

    times = in_turn([BLOOMTYPE, BTREE], measure)
    return lookup_row(f"{scan} scan", {method.name: own for method, own in times.items()},
                      at_most(2))


def measure(db: Database) -> Iterator[Table]:
    load(db)
    replaced = f"a million rows, replaced {REPLACEMENTS} times"
    yield Table(["size", "index", "a fresh one", "ratio", "target", "met"], [
        size_row(db, "grown to ten million rows", "grown", BLOOMTYPE, at_most(2)),
        size_row(db, replaced, "replaced_bloomtype", BLOOMTYPE, at_most(2.5)),
        size_row(db, "the same, B-tree", "replaced_btree", BTREE, None)])

    runs = db.value("SELECT runs FROM bloomtype_index_info('grown_bloomtype')")
    lookups = Lookups(db, "grown", UUID, db.scaled(ROWS), ["grown_bloomtype", "grown_fresh"])
    yield Table(["lookup", f"grown, with {runs} runs", "fresh", "ratio", "target", "met"],
                [lookup_row(label, times, at_most(2)) for label, times in lookups.all().items()])

    yield Table([f"{UPDATES:,} updates of one row", "bloomtype", "B-tree", "ratio", "target",
                 "met"], [busy_row(db, scan) for scan in ("index", "bitmap")], published=False)
