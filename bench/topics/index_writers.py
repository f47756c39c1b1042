"""Many sessions that insert into one index at once, and one that inserts row by row."""

from collections.abc import Iterator
from statistics import median

from bench.database import Database, require
from bench.indexes import BLOOMTYPE, BTREE, Method, in_turn, pgbench, ratio
from bench.report import Row, Table, Target, at_least, digits, judge

WRITERS = 32
ROUNDS = 7

# Other sessions load the library as they connect, which is not timed.
NEW_SESSIONS = "30 rows from sessions that must first load the library"

# A B-tree is at its best with rising keys, whose leaf it remembers.
KEYS = {"random uuids": "uuid DEFAULT gen_random_uuid()", "rising numbers": "bigserial"}

_LOOP = """
    CREATE OR REPLACE PROCEDURE public.fill_{table}(commits boolean) LANGUAGE plpgsql AS $$
    BEGIN
        FOR i IN 1..100 LOOP
            INSERT INTO public.{table} (i) VALUES (i);
            IF commits THEN
                COMMIT;
            END IF;
        END LOOP;
    END $$"""

# For each way to write: the sessions, a command, the rows that it adds, and the rows of a round.
WORK = {
    "a row a statement": (WRITERS, "INSERT INTO public.{table} (i) VALUES (0)", 1, 9_600),
    "ten rows a statement": (WRITERS, "INSERT INTO public.{table} (i)"
                                      " SELECT generate_series(1, 10)", 10, 48_000),
    "a loop of commits": (WRITERS, "CALL public.fill_{table}(true)", 100, 32_000),
    "a loop in one transaction": (1, "CALL public.fill_{table}(false)", 100, 32_000),
    NEW_SESSIONS: (WRITERS, "INSERT INTO public.{table} (i) VALUES (0)", 1, 30 * WRITERS),
}


def table_of(method: Method) -> str:
    return f"written_{method.name}"


def work_row(db: Database, keys: str, label: str) -> Row:
    clients, command, rows_each, rows = WORK[label]
    commands = max(1, db.scaled(rows) // rows_each // clients)
    target: Target | None = at_least(0.9) if clients > 1 and label != NEW_SESSIONS else None

    def rate(method: Method) -> float:
        preloads = method == BLOOMTYPE and label != NEW_SESSIONS
        settings = {"session_preload_libraries": "bloomtype"} if preloads else {}
        return rows_each / pgbench(command.format(table=table_of(method)), commands, clients,
                                   settings=settings)

    mine, theirs = in_turn([BLOOMTYPE, BTREE], rate, ROUNDS).values()
    return [f"{keys}, {label}", str(clients), digits(median(mine)), digits(median(theirs)),
            str(ratio(mine, theirs)), *judge(ratio(mine, theirs).median, target)]


def measure(db: Database) -> Iterator[Table]:
    """The tables start empty and no checkpoint comes, which spares a B-tree its page images."""
    rows: list[Row] = []
    for keys, column in KEYS.items():
        for method in BLOOMTYPE, BTREE:
            db.run(f"CREATE TABLE public.{table_of(method)} (k {column}, i int)")
            db.run(method.create(table_of(method)))
            db.run(_LOOP.format(table=table_of(method)))
        rows += [work_row(db, keys, label) for label in WORK]
        require(db.value("SELECT entries = (SELECT count(*) FROM written_bloomtype)"
                         " FROM bloomtype_index_info('written_bloomtype_bloomtype')"),
                "the index lacks some rows")
        for table in map(table_of, (BLOOMTYPE, BTREE)):
            db.run(f"DROP TABLE {table}; DROP PROCEDURE fill_{table}")
    yield Table(["inserts", "sessions", "rows a second", "with a B-tree", "ratio", "target", "met"],
                rows, is_shown=lambda row: "a loop" not in row[0])
