"""What a plot is drawn from, and the marks that several kinds share."""

import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from slidebench.analysis import caveats, wording
from slidebench.analysis.plots import style
from slidebench.analysis.summary import capitalised, marked_labels, run_caption, size_caption
from slidebench.analysis.tally import SizeTally, SolverTally
from slidebench.errors import InputError
from slidebench.runs.stored import StoredRun

_LONGEST_LABEL = 24
_TITLE_WIDTH = 64
Entries = list[tuple[Artist, str]]


class NothingToPlotError(InputError):
    """The run lacks what a kind of plot shows. It is raised before anything is drawn."""


class Scene:
    def __init__(self, run: StoredRun, size: SizeTally) -> None:
        self.run, self.size = run, size
        self.solvers = size.active
        self.looks = style.looks(run.manifest.solvers)
        self.names = wording.short_labels(run.manifest.solvers, _LONGEST_LABEL)
        self._marked = marked_labels(size, _LONGEST_LABEL)

    def having(self, solvers: list[SolverTally], lack: str, least: int = 1) -> list[SolverTally]:
        if len(solvers) < least:
            raise NothingToPlotError(lack)
        return solvers

    def look(self, solver: SolverTally) -> style.Look:
        return self.looks[solver.label]

    def marked(self, solver: SolverTally) -> str:
        """Its name in a plot of the common boards."""
        return self._marked[solver.label]

    def title(self, ax: Axes, *remarks: str, all_sizes: bool = False) -> None:
        boards = run_caption(self.run) if all_sizes else size_caption(self.run, self.size)
        idle = [solver.label for solver in self.size.solvers if not solver.solved]
        if idle and not all_sizes:
            remarks += (f"none solved by {wording.listed(idle, 2)}",)
        lines = [capitalised(boards), "; ".join(filter(None, remarks))]
        text = "\n".join(part for line in lines for part in textwrap.wrap(line, _TITLE_WIDTH))
        ax.set_title(
            style.literal(text),
            loc="left",
            pad=12 if ax.texts and "\n" in text else 6,  # clear of the margin's heading
            fontsize=style.SMALL,
            color=style.GREY,
            usetex=False,
        )

    def common_title(self, ax: Axes, shown: list[SolverTally], remark: str = "") -> None:
        """For a plot of the common boards, saying so where they are not all."""
        narrowed = self.size.common_boards < self.size.boards
        apart = not all(solver.common for solver in shown)
        self.title(
            ax,
            f"the {self.size.common_boards:,} solved in common" if narrowed else "",
            f"{caveats.OWN_BOARDS_MARK} its own solved boards" if apart else "",
            remark,
        )

    def mark_optimum(self, ax: Axes, vertical: bool) -> Entries:
        """A line at the mean optimum, or the band in which it lies."""
        moments = self.size.reference.moments
        low, high = moments.mean("bound").value, moments.mean("best").value
        line, span = (ax.axvline, ax.axvspan) if vertical else (ax.axhline, ax.axhspan)
        stroke: dict[str, Any] = {"color": style.INK, "linewidth": 1, "zorder": 3}
        if self.size.reference.knows_optimal:
            return [(line(low, linestyle="--", **stroke), f"optimum, {wording.moves(low)}")]
        span(low, high, color="#f0f0f0", linewidth=0, zorder=0)
        return [
            (line(low, linestyle="--", **stroke), f"lower bound, {wording.moves(low)}"),
            (line(high, linestyle=":", **stroke), f"best found, {wording.moves(high)}"),
        ]


def swatch(strength: float) -> Patch:
    """A legend's sample of a shade that every solver has in its own colour."""
    return Patch(facecolor=style.tint(style.GREY, strength), linewidth=0)
