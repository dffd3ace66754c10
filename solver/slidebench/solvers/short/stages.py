"""The order of the searches for one board."""

import time

import numpy as np

from slidebench.puzzle.board import Board
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.moves import Move
from slidebench.puzzle.shape import Shape
from slidebench.solvers.contract import Context, Status
from slidebench.solvers.short.beam import FULL, LONGEST_PATH, PAUSED, advance, begin, new_beam
from slidebench.solvers.short.ground import level_ground
from slidebench.solvers.short.rest import Rest
from slidebench.solvers.short.scoring import Weights, field_cells, new_scoring
from slidebench.solvers.short.scripted import place_next_tile

WHOLE = Weights(
    linear=0.363,
    square=0.337,
    conflict=2.243,
    apart=0.592,
    apart_step=-0.283,
    crossed=0.181,
    swapped=0.484,
    placed=0.136,
    pull=0.248,
    root=-0.789,
)
LARGE = WHOLE._replace(conflict=0, placed=0, pull=0)
ROW = WHOLE._replace(line=3, far_step=1, placed=4, pull=1, conflict=0)

SMALL = 400
_NODES_BETWEEN_CHECKS = 500_000
_NARROWEST = 16
_FULL_WIDTH_MOVES = 500
PATIENCE = 40


def beam_width(shape: Shape, widest: int) -> int:
    """`widest` on small boards; on others, what takes a fixed amount of work."""
    distance = shape.cells * sum(shape) // 3  # about the Manhattan distance of a shuffled board
    return max(_NARROWEST, min(widest, widest * _FULL_WIDTH_MOVES // distance))


class Stages:
    """The solving of one board."""

    def __init__(self, board: Board, goal: Goal, widest: int, context: Context) -> None:
        self.rest = Rest(board, goal)
        self.nodes = 0
        self._width = beam_width(goal.shape, widest)
        self._context = context
        self._deadline = context.limits.deadline(time.perf_counter())
        self.log = []

    def run(self) -> None:
        """Solve, or raise NotSolvedError at a limit."""
        rest = self.rest
        self._search(last_row=False)
        while rest.unsolved:
            if rest.drop_solved_rows() and rest.shape.cells <= SMALL:
                self._search(last_row=False)
                continue
            before = rest.unsolved
            self._search(last_row=True)
            while rest.unsolved >= before:
                rest.play(place_next_tile(rest.tiles, rest.shape, rest.home))
                self.log.append(("script", len(rest._played[-1]), 0))

    def _search(self, last_row: bool) -> None:
        """Play the best moves that a beam finds; return whether they finish its task."""
        rest, outcome = self.rest, FULL
        weights = ROW if last_row else WHOLE if rest.shape.cells <= SMALL else LARGE
        scoring = new_scoring(*rest.shape, rest.home, weights, last_row)
        cells = field_cells(*rest.shape)
        grid = cells.reshape(rest.shape)
        patience = PATIENCE + 2 * (rest.shape.width if last_row else rest.shape.height)
        budget = min(_NODES_BETWEEN_CHECKS, self._width * max(16, rest.shape.cells // 8))
        for _ in range(1 + 4 * rest.shape.cells * sum(rest.shape) // 3 // LONGEST_PATH):
            field, tiles = np.arange(len(scoring.inside), dtype=np.int32), rest.tiles
            field[cells] = cells[tiles]
            beam = new_beam(self._width, field, cells[np.argmax(tiles == rest.home)])
            cursor, nodes_before = beam.cursor[0], self.nodes
            outcome = begin(beam, scoring)
            while outcome == PAUSED:
                self._check_in()
                if not last_row:
                    best_blank = beam.best_path[cursor["best_depth"]]
                    cursor["best"] -= scoring.ground[best_blank]
                    level_ground(scoring, field, grid, beam.path[cursor["depth"]])
                    cursor["best"] += scoring.ground[best_blank]
                outcome = advance(beam, scoring, patience, budget)
                self.nodes = nodes_before + int(cursor["nodes"])
            steps = np.diff(beam.best_path[: cursor["best_depth"] + 1])
            rest.play(np.searchsorted(scoring.steps, steps).astype(Move))
            self.log.append(("row" if last_row else "whole", len(steps), outcome))
            if outcome != FULL:
                break

    def _check_in(self) -> None:
        self._context.check_in(f"{self.nodes:,} nodes")
        if self.nodes >= (self._context.limits.nodes or np.inf):
            raise LimitReached(Status.NODE_LIMIT)
        if time.perf_counter() > self._deadline:
            raise LimitReached(Status.TIMEOUT)


class LimitReached(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status
