"""Walking distance (Takahashi): the moves needed if a tile had only to reach its row, plus
the same for columns.

For rows, a state counts the tiles in each row that belong in each row. A move takes one tile
into the blank's row from a neighbouring one.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Ints

LONGEST_SIDE = 4  # 24,964 states; a side of 5 has tens of millions
_COUNT_BITS = 3


class LineWalk(NamedTuple):
    codes: Ints  # the states in increasing order, each count in _COUNT_BITS
    distance: Ints
    following: Ints  # [state, whether the blank moves on rather than back, the tile's line]

    def state_of(self, lines: Ints, goal_lines: Ints) -> int:
        """The state of tiles that are in `lines` and belong in `goal_lines`."""
        code = _one_tile(lines, goal_lines).sum()
        return int(np.searchsorted(self.codes, code))


def _one_tile(line: Ints | int, goal_line: Ints | int) -> Ints:
    return np.asarray(np.left_shift(1, _COUNT_BITS * (line * LONGEST_SIDE + goal_line)))


def _moved(codes: Ints, lines: int, length: int) -> Ints:
    """[state, direction, the tile's line]: the codes after each move, or the same if none."""
    each = np.arange(lines)
    counts = codes[:, None, None] // _one_tile(each[:, None], each) % (1 << _COUNT_BITS)
    blank = (counts.sum(axis=2) < length).argmax(axis=1)[:, None, None]
    source = np.clip(blank + np.array([[-1], [1]]), 0, lines - 1)
    present = np.take_along_axis(counts, source, axis=1) > 0
    return codes[:, None, None] + present * (_one_tile(blank, each) - _one_tile(source, each))


@lru_cache(maxsize=16)
def line_walk(lines: int, length: int, blank_line: int) -> LineWalk:
    each = np.arange(lines)
    goal = length * _one_tile(each, each).sum() - _one_tile(blank_line, blank_line)
    levels = [np.array([goal])]
    while len(new := np.setdiff1d(_moved(levels[-1], lines, length), np.concatenate(levels[-2:]))):
        levels.append(new)
    found = np.concatenate(levels)
    order = np.argsort(found)
    codes, distance = found[order], np.repeat(np.arange(len(levels)), list(map(len, levels)))
    return LineWalk(codes, distance[order], np.searchsorted(codes, _moved(codes, lines, length)))
