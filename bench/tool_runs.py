"""Measures the tools of docs/try-it.md on the cluster that bench/tools has started."""

import argparse
import re
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench import page
from bench.app_runs import load, pgbench
from bench.database import Database, require
from bench.report import Table, Target, at_most, digits, judge, size

TRANSACTIONS = 100


def built_size(db: Database, statement: str) -> int:
    with db.connection.transaction(force_rollback=True):
        last = db.value("SELECT max(oid) FROM pg_class")
        db.run(statement.replace(" CONCURRENTLY ", " ", 1))
        return int(db.value(f"SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE oid > {last}"))


def estimates(db: Database) -> Table:
    """The extension is dropped again, so that kept data stays as bench/app made it."""
    with db.connection.transaction(force_rollback=True):
        db.run("CREATE EXTENSION bloomtype")
        found = db.connection.execute("SELECT bytes, estimated_bytes, create_statement"
                                      " FROM bloomtype_index_candidates").fetchall()
        built = [built_size(db, statement) for _, _, statement in found]
    ratios = [estimate / real for (_, estimate, _), real in zip(found, built)]
    worst = max(ratios, key=lambda ratio: abs(ratio - 1))
    return Table(["index candidates", "their size", "size of their stand-ins",
                  "estimated against built", "target", "met"],
                 [[str(len(found)), size(sum(row[0] for row in found)), size(sum(built)),
                   f"{digits(statistics.median(ratios))}× ({min(ratios):.2f}–{max(ratios):.2f})",
                   *judge(worst, Target("within 25%", 0.75, 1.25))]])


def transactions(db: Database, prepared: bool) -> list[str]:
    """pgbench's script, as the lines of each transaction. The first prepares the statements."""
    names = ["order", "tenant", "customer"]
    script = re.sub(r"(?m)^(--|\\set).*", "", pgbench.SCRIPT.read_text("utf-8"))
    statements = [" ".join(text.split()) for text in re.split(r";|\\gset", script) if text.strip()]
    lines = [""]
    for i, text in enumerate(statements):
        if prepared and text.startswith("SELECT"):
            body = re.sub(r":(\w+)", lambda name: f"${names.index(name[1]) + 1}", text)
            lines[0] += f"PREPARE s{i} (bigint, bigint, bigint) AS {body}\n"
            statements[i] = f"EXECUTE s{i} (:order, :tenant, :customer)"
    for row in db.connection.execute("SELECT id, tenant_id, customer_id FROM orders"
                                     f" ORDER BY hashint8(id) LIMIT {2 * TRANSACTIONS}"):
        lines.append(re.sub(r":(\w+)", lambda name: str(row[names.index(name[1])]),
                            "\n".join(statements)) + "\n")
    return lines


class StoppedServer:
    """Runs statements in a standalone backend, since Cachegrind's counts have no noise."""

    def __init__(self, data: Path) -> None:
        self.data = data

    def run(self, command: Sequence[str], text: str = "") -> str:
        done = subprocess.run(command, input=text, user=self.data.owner(), cwd="/", text=True,
                              capture_output=True)
        require(done.returncode == 0 and "ERROR:" not in done.stderr, done.stderr)
        return done.stderr

    def instructions(self, libraries: str, text: str, filters: str | None) -> int:
        """With filters of None, the session does not load the library."""
        report = self.run(
            ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
             "postgres", "--single", "-D", str(self.data), "-c", "shared_buffers=128MB",
             "-c", f"shared_preload_libraries={libraries}",
             "-c", f"bloomtype.enable_runtime_filters={filters or 'off'}", load.DATABASE],
            ("LOAD 'bloomtype'\n" if filters else "") + text)
        return int(re.findall(r"I +refs: +([\d,]+)", report)[0].replace(",", ""))

    def per_transaction(self, libraries: str, lines: list[str], filters: str | None) -> float:
        """Starting the backend and the first half of the transactions are taken off."""
        every, first = (self.instructions(libraries, "".join(some), filters)
                        for some in (lines, lines[:-TRANSACTIONS]))
        return (every - first) / TRANSACTIONS


def costs(server: StoppedServer, scripts: dict[str, list[str]]) -> Table:
    rows = []
    for kind, lines in scripts.items():
        bare, off, on = (server.per_transaction("", lines, filters)
                         for filters in (None, "off", "on"))
        preloaded, beside, both = (
            server.per_transaction(libraries, lines, "on")
            for libraries in ("bloomtype", "pg_stat_statements", "pg_stat_statements,bloomtype"))
        added = [100 * (more / less - 1) for more, less
                 in ((off, bare), (on, off), (preloaded, on), (both, beside))]
        rows.append([kind, digits(bare), *(f"{percent:.2f}%" for percent in added),
                     *judge(max(added[2:]), at_most(1, "%"))])
    return Table(["a transaction of short joins", "instructions", "the library adds",
                  "filters add to that", "the statistics add to that",
                  "or beside pg_stat_statements", "target", "met"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/tools")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--publish", action="store_true")
    # Between bench/tools and this module.
    parser.add_argument("--print-kept", action="store_true")
    arguments = parser.parse_args()
    if arguments.print_kept:
        print(arguments.keep.resolve() if arguments.keep else "")
        return

    load.need(arguments.scale)
    db = Database(arguments.scale, load.DATABASE)
    tables = [estimates(db)]
    scripts = {"plain": transactions(db, False), "prepared": transactions(db, True)}
    conditions = page.conditions_of(db, f"bench/tools --scale {arguments.scale:g}")
    server = StoppedServer(Path(db.value("SHOW data_directory")))
    sockets = db.value("SHOW unix_socket_directories")
    db.connection.close()
    server.run(["pg_ctl", "stop", "-D", str(server.data)])
    try:
        tables.append(costs(server, scripts))
    finally:
        server.run(["pg_ctl", "start", "-D", str(server.data), "-l", "/dev/null",
                    "-o", f"-k '{sockets}'"])
    print("", *(table.markdown() for table in tables), conditions, sep="\n\n")
    if arguments.publish:
        page.rewrite("tools", "\n\n".join(
            [*(table.for_docs().markdown() for table in tables), conditions]))


main()
