"""Keeps the rounds that are done in a file, so that a run can be taken up again."""

import dataclasses
import json
from pathlib import Path

from bench.tpc_runs.timing import Timing


class Journal:
    """The conditions are the options that change a figure; a file has only one set of them."""

    def __init__(self, path: Path | None, conditions: str) -> None:
        self.path, self.conditions = path, conditions
        self.timings: dict[tuple[str, int], Timing] = {}
        if path and path.exists():
            try:
                saved = json.loads(path.read_text("utf-8"))
                timings = [Timing(**fields) for fields in saved["timings"]]
            except (ValueError, KeyError, TypeError):
                raise SystemExit(f"bench/tpc: {path} is not a file that --resume wrote")
            if saved["conditions"] != conditions:
                raise SystemExit(f"bench/tpc: {path} was measured with {saved['conditions']}")
            self.timings = {(timing.name, timing.workers): timing for timing in timings}

    def timing(self, name: str, workers: int) -> Timing:
        return self.timings.setdefault((name, workers), Timing(name, workers))

    def save(self) -> None:
        if self.path:
            timings = [dataclasses.asdict(timing) for timing in self.timings.values()]
            self.path.parent.mkdir(parents=True, exist_ok=True)
            new = self.path.with_name(f"{self.path.name}.new")
            new.write_text(json.dumps({"conditions": self.conditions, "timings": timings}), "utf-8")
            new.replace(self.path)
