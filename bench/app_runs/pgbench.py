"""Short transactions with joins, from one client of pgbench, with runtime filters off and on."""

import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from bench.app_runs.load import DATABASE
from bench.app_runs.timing import SIDES, in_turn, ratio
from bench.database import Database, Settings, require
from bench.report import Table, at_least, digits, judge

SCRIPT = Path(__file__).with_name("transaction.pgbench")
SECONDS = 2


def cpu_of_ended_backends(db: Database) -> int:
    """In clock ticks. A backend's time is added to the postmaster's account once it is reaped."""
    def stat(process: int) -> list[str]:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()

    while db.value("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'"):
        time.sleep(0.01)
    time.sleep(0.1)
    postmaster = int(stat(db.connection.info.backend_pid)[1])
    return sum(map(int, stat(postmaster)[13:15]))


def run(db: Database, protocol: str, settings: Settings) -> tuple[float, float]:
    """The transactions per second, and per tick of the server's CPU time."""
    options = [f"-c {name}=" + re.sub(r"([\\\s])", r"\\\1", value)
               for name, value in {"session_preload_libraries": "bloomtype", **settings}.items()]
    orders = db.value("SELECT max(id) FROM orders")
    before = cpu_of_ended_backends(db)
    done = subprocess.run(
        ["pgbench", "--no-vacuum", f"--protocol={protocol}", f"--time={SECONDS}", "--random-seed=1",
         f"--define=orders={orders}", f"--file={SCRIPT}", DATABASE], capture_output=True, text=True,
        env=os.environ | {"PGOPTIONS": " ".join([os.environ.get("PGOPTIONS", ""), *options])})
    require(done.returncode == 0, done.stderr)
    transactions = int(re.findall(r"actually processed: (\d+)", done.stdout)[0])
    return (float(re.findall(r"tps = ([\d.]+)", done.stdout)[0]),
            transactions / (cpu_of_ended_backends(db) - before))


def measure(db: Database, rounds: int, settings: Settings) -> Table:
    rows = []
    for protocol in "simple", "prepared":
        rates: dict[str, list[float]] = {side: [] for side in SIDES}
        by_cpu: dict[str, list[float]] = {side: [] for side in SIDES}
        for side in in_turn(list(SIDES), rounds):
            per_second, per_tick = run(db, protocol, {**settings, **SIDES[side]})
            rates[side].append(per_second)
            by_cpu[side].append(per_tick)
        speedup = ratio(rates["on"], rates["off"])
        rows.append([protocol, digits(statistics.median(rates["off"])), str(speedup),
                     str(ratio(by_cpu["on"], by_cpu["off"])),
                     str(ratio(rates["control"], rates["off"])),
                     *judge(speedup.median, at_least(0.97))])
    return Table(["pgbench", "transactions a second, off", "speed-up", "by the server's CPU time",
                  "off against off", "target", "met"], rows)
