"""A board on a line with other things: a number or name before it, lengths and counts after."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Boards, Ints
from slidebench.puzzle.bounds import lower_bounds
from slidebench.puzzle.goals import Goal
from slidebench.scrambles.reading.boards import is_square, shapes_with
from slidebench.scrambles.reading.tokens import BAR, COMMA, WORD

_MOST_BEFORE, _MOST_EXTRA = 3, 6  # numbers on a line that are not tiles
_LINES_SAMPLED = 200


class Window(NamedTuple):
    """Which tokens of some like lines are the board, and which are the other words and numbers."""

    start: int
    stop: int
    cells: int
    before: list[int]
    after: list[int]
    doubtful: bool = False  # the board could as well start a number earlier


def _defects(numbers: Ints) -> int:
    """How many tiles the rows lack to be boards."""
    cells = numbers.shape[1]
    tiles = np.sort(np.where(numbers > cells, -1, numbers % cells), axis=1)
    distinct = np.diff(tiles, axis=1, prepend=-1) > 0
    return int(numbers.size - distinct.sum())


def find_window(values: Ints, stated_cells: int) -> Window:
    """Find the board in lines that have the same punctuation, given as rows of token values.

    It is the longest stretch of numbers that is a board in the most lines. All lines get the
    same one, since a line's number can by chance complete a board that starts too early.
    """
    marks, sample = values[0], values[:_LINES_SAMPLED]
    columns = np.flatnonzero(marks >= 0)
    count = len(columns)
    whole = _window(marks, columns, 0, count)
    is_board = _defects(sample[:, columns]) == 0
    if stated_cells:
        if count == stated_cells:
            return whole
    elif is_square(count) or (is_board and shapes_with(count)):
        return whole
    if is_board and sample[:, columns].all():  # an empty cell is the blank
        return whole
    ranked = sorted(
        (_defects(sample[:, columns[lead : lead + cells]]), -cells, lead != 1, lead)
        for cells in range(count, max(count - _MOST_EXTRA, (2 * count + 2) // 3) - 1, -1)
        if (cells == stated_cells if stated_cells else shapes_with(cells))
        for lead in range(min(_MOST_BEFORE, count - cells) + 1)
        if WORD not in marks[columns[lead] : columns[lead + cells - 1]]
    )
    if not ranked:
        return whole
    defects, shortness, _, lead = ranked[0]
    if defects > 2 * len(sample):  # no reading is near, so blame the line as a whole
        return whole
    doubtful = len(ranked) > 1 and ranked[1][:2] == (0, shortness)
    return _window(marks, columns, lead, -shortness)._replace(doubtful=doubtful)


def _window(marks: Ints, columns: Ints, lead: int, cells: int) -> Window:
    others = np.flatnonzero(marks >= WORD)
    before = others[others < columns[lead]].tolist()
    after = others[others > columns[lead + cells - 1]].tolist()
    start, stop = before[-1] + 1 if before else 0, after[0] if after else len(marks)
    # Leave out the separators that belong to the neighbours; any more may mark an empty cell.
    start += bool(before) and marks[start] in (COMMA, BAR)
    stop -= bool(after) and marks[stop - 1] in (COMMA, BAR)
    return Window(int(start), int(stop), cells, before, after)


def optimal_column(boards: Boards, goal: Goal, columns: Sequence[Ints]) -> int | None:
    """The first of the columns after some boards that could be their optimal lengths.

    Such a length has the parity of the board's lower bound, and is not far above it. That rules
    out estimates and node counts. A few may be wrong, as published lengths sometimes are.
    """
    bounds = lower_bounds(boards[:_LINES_SAMPLED], goal.shape, goal.tiles)
    for index, column in enumerate(columns):
        excess = column[:_LINES_SAMPLED] - bounds
        if ((excess >= 0) & (excess % 2 == 0) & (excess <= bounds + 24)).mean() >= 0.9:
            return index
    return None
