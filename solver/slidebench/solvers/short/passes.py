"""A solution is improved in passes. Each solves a stretch of it anew, and keeps the shorter way.

A beam errs most where it is far from its target, and is all but exact near it. So passes take
turns in direction, and later ones leave out the end that an earlier one has settled.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Board
from slidebench.puzzle.moves import DOWN, Moves
from slidebench.puzzle.pairs import trim_pairs
from slidebench.puzzle.replay import after_moves
from slidebench.puzzle.shape import Shape
from slidebench.solvers.short.learned import LEARNED_SHAPES
from slidebench.solvers.short.remainder import Remainder
from slidebench.solvers.short.stages import Meter, Stages

_NARROWEST = 64
_DISTANCE_AT_FULL_WIDTH = 350


class Pass(NamedTuple):
    """From `start` to `stop`, in per cent of the best solution so far; backwards if that falls."""

    width: int
    start: int
    stop: int


def _both_ways(width: int) -> list[Pass]:
    return [Pass(width, 0, 100), Pass(width, 100, 0)]


# What each effort adds to those below it. So more effort never gives a longer solution.
_ADDED_PASSES = {
    1: _both_ways(500),
    2: _both_ways(5_000),
    3: _both_ways(30_000),
    4: _both_ways(150_000),
    5: _both_ways(600_000),
}


def passes_of(effort: int) -> list[Pass]:
    return [one for level in range(1, effort + 1) for one in _ADDED_PASSES[level]]


def _undoing(moves: Moves) -> Moves:
    return DOWN - moves[::-1]


def improved(
    board: Board, shape: Shape, moves: Moves, passes: Iterable[Pass], meter: Meter
) -> Moves:
    """Moves that do to `board` what `moves` do, and are no more."""
    for number, (widest, start, stop) in enumerate(passes):
        first, last = sorted(len(moves) * end // 100 for end in (start, stop))
        ends = [after_moves(board, shape, moves[:end]) for end in (first, last)]
        source, target = ends if start < stop else ends[::-1]
        rest = Remainder(source, target, shape)
        if shape not in LEARNED_SHAPES:
            rest.crop()
        # A longer way gets a narrower beam, for the same work; too narrow a one is not worth it.
        distance = rest.distance
        width = widest * _DISTANCE_AT_FULL_WIDTH // max(distance, _DISTANCE_AT_FULL_WIDTH)
        if last - first == distance or (number and width < _NARROWEST):
            continue
        found = Stages(rest, max(width, _NARROWEST), last - first, meter).solve()
        if found is not None:
            stretch = found if start < stop else _undoing(found)
            moves = trim_pairs(np.concatenate([moves[:first], stretch, moves[last:]]))
    return moves
