"""Lower bounds on a solution's length that need no table."""

from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Board, Boards, Ints
from slidebench.puzzle.compiled import inlined, kernel, unsigned
from slidebench.puzzle.shape import Shape


class Targets(NamedTuple):
    """Each tile's row and column in the goal; -1 for the blank, which is no tile."""

    row: Ints
    column: Ints
    scratch: Ints  # as long as a line of the board


def targets_of(goal: Board, shape: Shape) -> Targets:
    row, column = np.divmod(np.argsort(goal), shape.width)
    row[0] = column[0] = -1
    return Targets(row, column, np.empty(max(shape), np.int64))


@kernel
def manhattan(board: Board, height: int, width: int, targets: Targets) -> int:
    total = 0
    for row in range(height):
        for column in range(width):
            tile = board[unsigned(row * width + column)]
            if tile:
                total += abs(targets.row[tile] - row) + abs(targets.column[tile] - column)
    return total


@inlined
def _detours(line: Board, number: int, across: Ints, along: Ints, tails: Ints) -> int:
    """Two moves for each tile that must leave its own line to let others pass.

    Those that may stay form a longest increasing subsequence. Counting conflicting *pairs*
    instead would overestimate.
    """
    belonging = staying = 0
    for tile in line:
        if across[tile] == number:
            belonging += 1
            slot = staying
            while slot and tails[unsigned(slot - 1)] > along[tile]:
                slot -= 1
            tails[unsigned(slot)] = along[tile]
            staying += slot == staying
    return 2 * (belonging - staying)


@inlined
def row_conflicts(board: Board, width: int, row: int, targets: Targets) -> int:
    line = board[row * width : (row + 1) * width]
    return _detours(line, row, targets.row, targets.column, targets.scratch)


@inlined
def column_conflicts(board: Board, width: int, column: int, targets: Targets) -> int:
    return _detours(board[column::width], column, targets.column, targets.row, targets.scratch)


@kernel
def linear_conflict(board: Board, height: int, width: int, targets: Targets) -> int:
    """Manhattan distance plus the detours in every row and column."""
    total = manhattan(board, height, width, targets)
    for row in range(height):
        total += row_conflicts(board, width, row, targets)
    for column in range(width):
        total += column_conflicts(board, width, column, targets)
    return total


@kernel
def _bound_all(boards: Boards, height: int, width: int, targets: Targets, bounds: Ints) -> None:
    for index in range(len(boards)):
        bounds[index] = linear_conflict(boards[index], height, width, targets)


def lower_bounds(boards: Boards, shape: Shape, goal: Board) -> Ints:
    bounds = np.empty(len(boards), np.int64)
    _bound_all(boards, *shape, targets_of(goal, shape), bounds)
    return bounds
