"""Solving by walking downhill in a table that holds every board."""

import numpy as np

from slidebench.puzzle.board import Board, Boards, Ints
from slidebench.puzzle.compiled import kernel
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.moves import Move, Moves, Solutions
from slidebench.solvers.contract import BatchAnswer
from slidebench.solvers.optimal.databases import Database, look_through
from slidebench.solvers.optimal.patterns import DISTANCE_SHIFT, measured_state

_LONGEST = 80  # the farthest board of any size with an exact table, 2x6


@kernel
def _walk_all(
    database: Database, boards: Boards, scratch: Board, moves: Moves, offsets: Ints
) -> None:
    space, table, members, _, _ = database
    for index in range(len(boards)):
        blank = look_through(database, 0, boards[index], scratch)
        state = measured_state(space, table, 0, members, scratch, blank, moves[offsets[index] :])
        offsets[index + 1] = offsets[index] + (state >> DISTANCE_SHIFT)


def _board_moves(database: Database, goal: Goal) -> Moves:
    """The board's move for each move in the table's frame."""
    cell_of = np.argsort(database.view_cells[0])
    right, down = cell_of[1] - cell_of[0], cell_of[database.space.grid.width] - cell_of[0]
    steps = [-goal.shape.width, -1, 1, goal.shape.width]
    return np.array([steps.index(step) for step in (-down, -right, right, down)], Move)


def solve_exactly(database: Database, goal: Goal, boards: Boards) -> BatchAnswer:
    # A goal with its blank in no corner is at most a walk across the board farther away.
    moves = np.empty(len(boards) * (_LONGEST + sum(goal.shape)), Move)
    offsets = np.zeros(len(boards) + 1, np.int64)
    _walk_all(database, boards, np.empty_like(goal.tiles), moves, offsets)
    solutions = Solutions(_board_moves(database, goal)[moves[: offsets[-1]]], offsets)
    return BatchAnswer(solutions, optimal=True)
