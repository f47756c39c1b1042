"""Tables in Markdown, and the targets that a run checks. Targets are printed, never published."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

Row = Sequence[str]

MISSED = "**no**"


def verdict(met: bool) -> str:
    return "yes" if met else MISSED


@dataclass(frozen=True)
class Target:
    text: str
    low: float = -inf
    high: float = inf

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


def at_most(limit: float, unit: str = "×") -> Target:
    return Target(f"≤ {limit:,g}{unit}", high=limit)


def at_least(limit: float, unit: str = "×") -> Target:
    return Target(f"≥ {limit:,g}{unit}", low=limit)


def judge(value: float, target: Target | None) -> Row:
    """The cells of the columns "target" and "met"."""
    return [target.text, verdict(target.holds(value))] if target else ["", ""]


def digits(value: float) -> str:
    """Three significant digits, and never an exponent for a large number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def size(count: float) -> str:
    for unit, factor in ("GB", 1e9), ("MB", 1e6), ("kB", 1e3):
        if count >= factor:
            return f"{digits(count / factor)} {unit}"
    return f"{count:.0f} bytes"


@dataclass
class Table:
    """Short rows are padded, and a column that is empty in every row is left out.

    A table that only guards against a regression, and helps no user choose, is not published.
    Of a table that is published, the docs have the rows that are shown.
    """

    header: Row
    rows: Sequence[Row]
    published: bool = True
    is_shown: Callable[[Row], bool] = bool

    def misses(self) -> int:
        return sum(row.count(MISSED) for row in self.rows)

    def for_docs(self) -> "Table":
        judged = {column + offset for column in range(len(self.header)) for offset in (0, 1)
                  if list(self.header[column:column + 2]) == ["target", "met"]}
        header, *rows = ([cell for column, cell in enumerate(row) if column not in judged]
                         for row in [self.header, *filter(self.is_shown, self.rows)])
        return Table(header, rows)

    def markdown(self) -> str:
        width = len(self.header)
        rows = [[*row, *[""] * (width - len(row))] for row in self.rows]
        used = [column for column in range(width) if any(row[column] for row in rows)]
        return "\n".join(
            "| " + " | ".join(row[column].replace("|", r"\|") for column in used) + " |"
            for row in [self.header, ["---"] * width, *rows])
