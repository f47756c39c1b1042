"""The marked places in docs/ that hold measured tables."""

import datetime
import os
import platform
import re
from pathlib import Path

from bench.database import Database

ROOT = Path(__file__).parents[1]


def _place(topic: str) -> re.Pattern[str]:
    return re.compile(f"(?<=<!-- measured: {topic} -->\n).*?(?=<!-- end: {topic} -->)", re.DOTALL)


def pages_of(topic: str) -> list[Path]:
    return [path for path in (ROOT / "docs").glob("*.md")
            if _place(topic).search(path.read_text("utf-8"))]


def rewrite(topic: str, text: str) -> None:
    for path in pages_of(topic):
        rewritten = _place(topic).sub(lambda _: f"{text}\n", path.read_text("utf-8"))
        path.write_text(rewritten, "utf-8")


def conditions(db: Database, topic: str) -> str:
    """Stands under each topic, since topics can be measured at different times."""
    scale = "" if db.scale == 1 else f" --scale {db.scale:g}"
    return conditions_of(db, f"bench/run{scale} {topic}")


def conditions_of(db: Database, command: str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    version = db.value("SHOW server_version").split()[0]
    return (f"`{command}`, {datetime.date.today()}: "
            f"{model[1] if model else platform.machine()}, {os.cpu_count()} CPUs, "
            f"{memory / 2**30:.0f} GiB, PostgreSQL {version}"
            + "".join(f", {peer}" for peer in sorted(db.peers)) + ".")
