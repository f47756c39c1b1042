"""Describes a violation so that it can be reproduced, and keeps the shortest of each kind."""

from collections import defaultdict

import plans
from cases import OFF
from server import set_commands

LISTED = 8


def describe(case, mode, runs, violation):
    settings = mode.settings | case.settings
    if violation.fail_at:
        settings["generated.fail_at"] = violation.fail_at
    lines = [f"Case {case.number}, {mode.name}: {violation.kind}. {violation.detail}".rstrip(),
             f"Run \"scripts/test-joins --psql 1 {case.number}\" and then this, which also serves"
             " with bloomtype.enable_runtime_filters = 'off':",
             f"BEGIN{' ISOLATION LEVEL SERIALIZABLE' * case.serializable};",
             f"{set_commands(settings)} SET ROLE reader;",
             *(f"{command};" for command in case.script(explained=bool(violation.nodes[1])))]
    if "lock" in violation.kind:
        lines.append("SELECT DISTINCT relation::regclass, mode, locktype FROM pg_locks"
                     " WHERE pid = pg_backend_pid() AND relation >= 16384;")
    if "volatile" in violation.kind:
        lines.append("SHOW generated.seen;")
    lines.append("ROLLBACK;")
    for title, run, node in zip(("Without filters:", "With filters:"), (runs[OFF], runs[mode]),
                                violation.nodes):
        if violation.execution < len(run.plans):
            lines += [title, *plans.outline(run.plans[violation.execution], node)]
    return "\n".join(lines)


class Failures:
    def __init__(self):
        self.cases = defaultdict(list)  # for each kind, the length and number of each statement
        self.shortest = {}  # for each kind, the length and description of one

    def __len__(self):
        return len({number for cases in self.cases.values() for _, number in cases})

    def offer(self, kind, example):
        self.shortest[kind] = min(example, self.shortest.get(kind, example))

    def add(self, case, mode, runs, violation):
        kind = f"{violation.kind} ({mode.name})"
        self.cases[kind].append((len(case.statement), case.number))
        self.offer(kind, (len(case.statement), describe(case, mode, runs, violation)))

    def merge(self, other):
        """Prints an example of each kind that is new."""
        for kind, example in other.shortest.items():
            if kind not in self.shortest:
                print(f"\n{example[1]}\n")
            self.offer(kind, example)
            self.cases[kind] += other.cases[kind]

    def report(self):
        for kind, cases in sorted(self.cases.items()):
            numbers = " ".join(str(number) for _, number in sorted(cases)[:LISTED])
            print(f"FAILED {len(cases)} times: {kind}. The shortest cases are {numbers}.")
