"""The solver `short`: length against time, at each effort. It takes an hour on two cores.

Each core solves a board of its own. SHORT_BOARDS (default 100) is the number of published boards
at efforts 1 to 3; slower cases take a share of it. The plot goes to .benchmarks/short.svg.
"""

import os

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

import slidebench as sb
from helpers import ROOT, reference_rows
from measure import command
from slidebench.solvers.catalog import SOLVERS
from slidebench.solvers.short.passes import WIDTHS

DEFAULT_EFFORT = SOLVERS["short"].options["effort"].default
BOARDS = int(os.environ.get("SHORT_BOARDS", "100"))
PLOT = ROOT / ".benchmarks/short.svg"
PUBLISHED_SHARE = {1: 1, 2: 1, 3: 1, 4: 0.3, 5: 0.3}
UNIFORM_SHARE = {10: 0.1, 30: 0.04, 100: 0.02}
PANELS = {
    "DeepCubeA": "DeepCubeA's test boards",
    "the lower bound": "Uniform boards",
}


def draw(results, path):
    """A panel for each reference, a line for each size, a point for each effort."""
    drawing = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (against, title) in zip(drawing.subplots(1, 2), PANELS.items(), strict=True):
        for side, points in results[results.against == against].groupby("side"):
            points = points.sort_values("effort").drop_duplicates("length")
            excess = 100 * (points.length / points.reference - 1)
            axes.plot(points.seconds, excess, marker="o", label=f"{side}x{side}")
            for effort, *place in zip(points.effort, points.seconds, excess, strict=True):
                axes.annotate(effort, place, (4, 4), textcoords="offset points", fontsize=8)
            axes.legend(frameon=False)
        axes.set(title=title, xscale="log", ylabel=f"Moves over {against}, %")
        axes.set_xlabel("CPU seconds per board (points are numbered by effort)")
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
        columns = ["side", "effort", "against", "length", "reference", "seconds"]
        draw(pd.DataFrame(rows, columns=columns), PLOT)


@pytest.fixture
def solved(benchmark, tmp_path):
    def rows(boards, solvers):
        options = {"out": tmp_path / "run", "report": False}
        frame = benchmark.pedantic(sb.run, [boards, solvers], options).frame
        assert set(frame.status) == {"solved"}
        return frame

    return rows


@pytest.fixture
def record(figure, results):
    def recorded(frame, effort, against, references):
        side, length, reference = frame.height[0], frame.raw_length.mean(), np.mean(references)
        seconds = frame.cpu_seconds.mean()
        results.append((side, effort, against, length, reference, seconds))
        figure(
            f"short on {len(frame)} {side}x{side}, effort {effort}",
            f"{length:,.2f} moves ({against}: {reference:,.2f}), {seconds:.3g} CPU s per board",
        )

    return recorded


def count(share):
    return max(1, round(share * BOARDS))


@pytest.mark.parametrize("side", [5, 6, 7], ids="{0}x{0}".format)
@pytest.mark.parametrize("effort", WIDTHS, ids="effort{}".format)
def test_published_boards(solved, record, shared, side, effort):
    rows = reference_rows(shared, f"deepcubea_{side * side - 1}.csv")
    rows = rows[: count(PUBLISHED_SHARE[effort])]
    boards = sb.read_boards([row["tiles"] for row in rows], goal="blank-last")
    frame = solved(boards, f"short:effort={effort}")
    record(frame, effort, "DeepCubeA", [int(row["deepcubea_length"]) for row in rows])


@pytest.mark.parametrize("side", UNIFORM_SHARE, ids="{0}x{0}".format)
@pytest.mark.parametrize("effort", [1, 2, DEFAULT_EFFORT], ids="effort{}".format)
def test_uniform_boards(solved, record, side, effort):
    frame = solved(sb.scramble((side, side), count(UNIFORM_SHARE[side])), f"short:effort={effort}")
    record(frame, effort, "the lower bound", frame.lower_bound)


def test_lightly_shuffled_boards(solved, figure):
    """No other effort gives longer solutions."""
    frame = solved(sb.scramble("50x50", count(1), seed=1, walk=200), "short:effort=1")
    lengths, seconds = frame.raw_length, frame.cpu_seconds.mean()
    figure(
        f"short on {len(frame)} 50x50 after 200 steps",
        f"{lengths.mean():.1f} moves, at most {lengths.max()}, {(lengths > 200).sum()} over 200, "
        f"{seconds:.3g} CPU s per board",
    )


@pytest.mark.parametrize("size", ["2x30", "3x30"])
def test_thin_boards(solved, figure, size):
    means = solved(sb.scramble(size, 4), ["short", "phase"]).groupby("solver").trimmed_length.mean()
    figure(f"short on 4 {size}", f"{means['short']:,.0f} moves, phase {means['phase']:,.0f}")


@pytest.mark.parametrize(("size", "effort"), [("100x100", DEFAULT_EFFORT), ("5x5", 5)])
def test_memory(benchmark, figure, tmp_path, size, effort):
    arguments = "--size", size, "--count", 1, "--jobs", 1, "--solver", f"short:effort={effort}"
    cost = benchmark.pedantic(command, ["run", *arguments, "--out", tmp_path / "run"])
    figure(
        f"a run of one {size}, effort {effort}", f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB"
    )
