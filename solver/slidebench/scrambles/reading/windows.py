"""Finding which numbers of a line are its board, when others stand before and after it."""

from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Ints
from slidebench.scrambles.reading.boards import is_square, shapes_with
from slidebench.scrambles.reading.tokens import BAR, COMMA, WORD

_MOST_BEFORE, _MOST_EXTRA = 3, 6  # numbers on a line that are not tiles
LINES_SAMPLED = 200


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
    marks, sample = values[0], values[:LINES_SAMPLED]
    columns = np.flatnonzero(marks >= 0)
    count = len(columns)
    whole = _window(marks, columns, 0, count)
    is_board = _defects(sample[:, columns]) == 0
    if not is_board and (sized := _after_size(marks, columns, sample)):
        return sized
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
    # If no reading convinces, the line is blamed as a whole.
    convinces = not is_board or (lead > 0 if stated_cells else is_square(-shortness))
    if defects > 2 * len(sample) or not convinces:
        return whole
    doubtful = len(ranked) > 1 and ranked[1][:2] == (0, shortness)
    return _window(marks, columns, lead, -shortness)._replace(doubtful=doubtful)


def _after_size(marks: Ints, columns: Ints, sample: Ints) -> Window | None:
    """The board that follows its own height and width, if the lines have those."""
    for lead in range(2, min(_MOST_BEFORE, len(columns) - 4) + 1):
        height, width = sample[0, columns[lead - 2 : lead]].tolist()
        tiles = columns[lead : lead + height * width]
        fits = min(height, width) > 1 and len(tiles) == height * width >= len(columns) - lead - 2
        if fits and WORD not in marks[tiles[0] : tiles[-1]] and not _defects(sample[:, tiles]):
            return _window(marks, columns, lead, len(tiles))
    return None


def _window(marks: Ints, columns: Ints, lead: int, cells: int) -> Window:
    others = np.flatnonzero(marks >= WORD)
    before = others[others < columns[lead]].tolist()
    after = others[others > columns[lead + cells - 1]].tolist()
    start, stop = before[-1] + 1 if before else 0, after[0] if after else len(marks)
    # Leave out the separators that belong to the neighbours; any more may mark an empty cell.
    start += bool(before) and marks[start] in (COMMA, BAR)
    stop -= bool(after) and marks[stop - 1] in (COMMA, BAR)
    return Window(int(start), int(stop), cells, before, after)
