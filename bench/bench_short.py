"""The solver `short`: length against time, at each effort.

SHORT_BOARDS (default 100) is the number of published boards at efforts 1 to 3; slower cases
take a share of it. SHORT_PLOT (default .benchmarks/short.svg) is where the plot goes.
"""

import csv
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from slidebench.puzzle.board import Tile
from slidebench.puzzle.bounds import lower_bounds
from slidebench.puzzle.goals import named_goal
from slidebench.puzzle.moves import pack_solutions
from slidebench.puzzle.replay import solves
from slidebench.puzzle.shape import Shape
from slidebench.scrambles.generated import uniform_boards
from slidebench.solvers.contract import Context
from slidebench.solvers.short.solver import DEFAULT_EFFORT, WIDTHS, ShortSolver

BOARDS = int(os.environ.get("SHORT_BOARDS", "100"))
PLOT = Path(os.environ.get("SHORT_PLOT", ".benchmarks/short.svg"))
PUBLISHED_SHARE = {"1": 1, "2": 1, "3": 1, "4": 0.03, "5": 0.03}
UNIFORM_SHARE = {10: 0.1, 30: 0.03, 100: 0.01}
PANELS = {
    "DeepCubeA": "DeepCubeA's test boards",
    "the lower bound": "Uniform boards",
}


def draw(results, path):
    """A panel for each reference, a line for each size, a point for each effort."""
    drawing = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (against, title) in zip(drawing.subplots(1, 2), PANELS.items(), strict=True):
        for side, points in results[results.against == against].groupby("side"):
            points = points.sort_values("effort")
            excess = 100 * (points.length / points.reference - 1)
            axes.plot(points.seconds, excess, marker="o", label=f"{side}x{side}")
            for effort, *place in zip(points.effort, points.seconds, excess, strict=True):
                axes.annotate(effort, place, (4, 4), textcoords="offset points", fontsize=8)
            axes.legend(frameon=False)
        axes.set(title=title, xscale="log", ylabel=f"Moves over {against}, %")
        axes.set_xlabel("CPU seconds a board (points are numbered by effort)")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_ylim(min(0, axes.get_ylim()[0]), 1.05 * axes.get_ylim()[1])
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    path.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.fonttype": "none"}):
        drawing.savefig(path)


@pytest.fixture(scope="module")
def results():
    rows = []
    yield rows
    if rows:
        draw(pd.DataFrame(rows), PLOT)


@pytest.fixture
def measure(benchmark, figure, results):
    def measured(goal, boards, effort, against, references):
        solve = ShortSolver(effort).prepare(goal, {}).solve
        began = time.process_time()
        answers = benchmark.pedantic(lambda: [solve(board, Context()) for board in boards])
        seconds = (time.process_time() - began) / len(boards)
        solutions = pack_solutions([answer.moves for answer in answers])
        assert solves(boards, goal.shape, solutions, goal.inner_tiles).all()
        row = {
            "side": goal.shape.height,
            "effort": effort,
            "against": against,
            "length": float(solutions.lengths.mean()),
            "reference": float(np.mean(references)),
            "seconds": seconds,
        }
        benchmark.extra_info.update(row, lengths=solutions.lengths.tolist())
        results.append(row)
        figure(
            f"short on {len(boards)} {goal.shape}, effort {effort}",
            f"{row['length']:,.2f} moves ({against}: {row['reference']:,.2f}),",
            f"{seconds:.3g} CPU s a board",
        )

    return measured


def count(share):
    return max(1, round(share * BOARDS))


@pytest.mark.parametrize("side", [5, 6, 7], ids="{0}x{0}".format)
@pytest.mark.parametrize("effort", WIDTHS, ids="effort{}".format)
def test_published_boards(measure, shared, side, effort):
    with (shared / "reference" / f"deepcubea_{side * side - 1}.csv").open() as file:
        rows = list(csv.DictReader(file))[: count(PUBLISHED_SHARE[effort])]
    goal = named_goal("blank-last", Shape(side, side))
    boards = goal.inward(np.array([row["tiles"].split() for row in rows], Tile))
    measure(goal, boards, effort, "DeepCubeA", [int(row["deepcubea_length"]) for row in rows])


@pytest.mark.parametrize("side", UNIFORM_SHARE, ids="{0}x{0}".format)
@pytest.mark.parametrize("effort", ["1", "2", DEFAULT_EFFORT], ids="effort{}".format)
def test_uniform_boards(measure, side, effort):
    goal = named_goal("blank-first", Shape(side, side))
    boards = uniform_boards(goal.shape, 0, 0, count(UNIFORM_SHARE[side]))
    measure(goal, boards, effort, "the lower bound", lower_bounds(boards, goal.shape, goal.tiles))
