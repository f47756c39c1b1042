"""The join's speed-up against the share of rows that match, as a table and a plot."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.database import Database
from bench.race import Race, cost_table
from bench.report import Table, at_most
from bench.workload import FACT_ROWS, Join, need

PERCENTS = [1, 10, 30, 60, 100]

PLOT = """
set terminal svg size 640,380 font 'sans-serif,13' background 'white'
set xlabel 'rows that match (%)'
set ylabel 'speed-up of the join'
set xrange [0:100]
set logscale y 2
set ytics (0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20) format '%g×' nomirror
set xtics nomirror
set border 3
set grid ytics
set offsets 0, 0, graph 0.05, graph 0.05
set autoscale yfix
plot $points using 1:3 with linespoints lw 2 pt 7 ps 0.7 lc '#0072b2' title 'batch scan', \\
     $points using 1:2 with linespoints lw 2 pt 5 ps 0.7 lc '#d55e00' title 'row by row', \\
     $points using 1:(1) with lines dt 2 lc 'black' title 'no filter'
"""


def draw(points: list[str], path: Path) -> None:
    script = "\n".join(["$points << END", *points, "END", PLOT])
    svg = subprocess.run(["gnuplot"], input=script.encode(), stdout=subprocess.PIPE, check=True)
    path.write_bytes(svg.stdout)


def measure(db: Database) -> Iterator[Table]:
    need(db, "dim", "sales")
    rows, points = [], []
    for percent in PERCENTS:
        # The dimension keeps its size: the other keys move to where no row has them.
        db.create("partial", f"SELECT k + (k / 100 % 100 >= {percent})::int AS k, name FROM dim")
        join = Join.of("sales", "partial")
        plain, row_by_row, batch = join.plain(), join.row_by_row(), join.batch()
        race = Race(db, plain, row_by_row, batch)
        db.run("DROP TABLE partial")

        share = 100 * race.answers[plain][0][0] / db.scaled(FACT_ROWS)
        gains = race.gain(row_by_row, plain), race.gain(batch, plain)
        rows.append([f"{share:.0f}%", race.time(plain), str(gains[0]),
                     f"{gains[1]}{race.caveat(batch)}"])
        points.append(f"{share} {gains[0].median} {gains[1].median}")

    draw(points, Path("docs" if db.scale == 1 else "build", "match-share.svg"))
    yield Table(["rows that match", "no filter", "speed-up, row by row", "speed-up, batch scan"],
                rows)
    yield cost_table("every row matches",
                     [race.cost(row_by_row, plain), race.cost(batch, plain, at_most(1.15))],
                     published=False)
