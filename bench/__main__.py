"""Runs the topics on the cluster that bench/run has started."""

import argparse
import importlib
import pkgutil
import sys
import time

import psycopg

from bench import page, topics
from bench.database import Database, WrongAnswer


def parse_arguments() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(topics.__path__)]
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--scale", type=float, default=1.0, metavar="F")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("topics", nargs="*", default=known, metavar="TOPIC")
    arguments = parser.parse_args()
    if not 0.01 <= arguments.scale <= 1:
        parser.error("the scale must be from 0.01 to 1")
    for topic in arguments.topics:
        if topic not in known:
            parser.error(f"there is no topic {topic}; the topics are {', '.join(known)}")
    return arguments


def run_topic(topic: str, scale: float) -> int:
    """Returns the number of targets missed."""
    with Database(scale) as db, db.own_schema():
        tables = list(importlib.import_module(f"bench.topics.{topic}").measure(db))
        conditions = page.conditions(db, topic)
    print(*(table.markdown() for table in tables), conditions, sep="\n\n")
    published = [table.for_docs().markdown() for table in tables if table.published]
    if published and not page.pages_of(topic):
        print(f"No page in docs/ has a place marked for {topic}.", file=sys.stderr)
    elif published and scale == 1:
        page.rewrite(topic, "\n\n".join([*published, conditions]))
    return sum(table.misses() for table in tables)


def main() -> int:
    arguments = parse_arguments()
    if arguments.check_arguments:
        return 0

    start = time.monotonic()
    misses, failures = [], []
    for topic in arguments.topics:
        print(f"\n## {topic} (at {time.monotonic() - start:.0f} s)\n")
        try:
            if missed := run_topic(topic, arguments.scale):
                misses.append(f"{topic} ({missed})")
        except (psycopg.Error, WrongAnswer) as error:
            print(f"{topic} failed: {error}", file=sys.stderr)
            failures.append(topic)

    print(f"\nTook {time.monotonic() - start:.0f} s. Targets missed: {', '.join(misses) or 'none'}."
          f" Topics failed: {', '.join(failures) or 'none'}.")
    if arguments.scale != 1:
        print("The targets are set for scale 1, and docs/ is unchanged.")
    return 1 if failures else 0


sys.exit(main())
