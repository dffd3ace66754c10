"""A pass over a solution that offers stretches to a search, and splices in shorter ones.

The moves lie in one array with a gap: those passed, room that trimming has freed, those ahead.
A move is *settled* once the stretch that starts with it has been searched in vain, until that
stretch changes. Passes repeat until every move is settled, so trimming again does nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from slidebench.puzzle.board import Flags, Ints
from slidebench.puzzle.compiled import inlined
from slidebench.puzzle.moves import Moves, opposite

_CURSOR = np.dtype([("passed", np.int64), ("ahead", np.int64), ("blank", np.int64)])


class Scan(NamedTuple):
    moves: Moves
    settled: Flags
    window: int
    steps: Ints  # [move]: what it adds to the blank's cell
    cursor: Any  # one _CURSOR: the two ends of the gap, and the blank's cell there


def new_scan(moves: Moves, settled: Flags, window: int, steps: Ints, blank: int) -> Scan:
    """A pass that works in `moves` and `settled`."""
    return Scan(moves, settled, window, steps, np.array([(0, 0, blank)], _CURSOR))


def passed(scan: Scan) -> tuple[Moves, Flags]:
    count = scan.cursor["passed"][0]
    return scan.moves[:count], scan.settled[:count]


@inlined
def next_stretch(scan: Scan) -> tuple[int, int]:
    """Go on to the first unsettled move; return the ends of its stretch, equal if there is none."""
    cursor = scan.cursor[0]
    while cursor.ahead < len(scan.moves) and scan.settled[cursor.ahead]:
        move = scan.moves[cursor.ahead]
        scan.moves[cursor.passed], scan.settled[cursor.passed] = move, True
        cursor.passed += 1
        cursor.ahead += 1
        cursor.blank += scan.steps[move]
    return cursor.ahead, min(cursor.ahead + scan.window, len(scan.moves))


@inlined
def settle(scan: Scan) -> None:
    scan.settled[scan.cursor[0].ahead] = True


@inlined
def splice(scan: Scan, length: int, way_back: Moves) -> None:
    """Replace the next `length` moves, given a shorter way from their end back to their start."""
    cursor = scan.cursor[0]
    end = cursor.ahead + length
    for number, move in enumerate(way_back):
        scan.moves[end - 1 - number], scan.settled[end - 1 - number] = opposite(move), False
    cursor.ahead = end - len(way_back)
    for earlier in range(max(0, cursor.passed - scan.window + 1), cursor.passed):
        scan.settled[earlier] = False
