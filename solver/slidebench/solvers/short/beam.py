"""A beam search that keeps one board, whatever its size, and walks it from node to node.

A node is a path of the blank. The nodes of a level are kept in the order of their tree, each as
the length that it shares with the one before and the cells that follow (front coding). Going to
the next node takes back a few moves and plays a few, and memory does not grow with the depth.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slidebench.puzzle.compiled import inlined, kernel, prefetch, scatter, signed, unsigned
from slidebench.solvers.short.scoring import (
    Cells,
    Scoring,
    cost_change,
    count_placed,
    standing_cost,
)

PAUSED, FINISHED, STALLED, FULL = range(4)

LONGEST_PATH = 1 << 16  # short enough for costs to fit in 32 bits
_CELLS_A_NODE = 32  # of room; a level that needs more loses its last nodes
_BUCKETS = 256
_LOOK_AHEAD = 16
_IDLE_LEVELS = 64
_NO_SCORE = 1 << 40

_CHILD = np.dtype(
    [
        ("key", np.int64),  # a hash of the board
        ("cost", np.int32),  # the part of the score that moves add to
        ("score", np.int32),
        ("parent", np.int32),
        ("placed", np.int32),
        ("blank", np.int32),
        ("move", np.int32),
    ]
)
_CURSOR = np.dtype(
    [
        ("depth", np.int64),
        ("trunk", np.int64),  # the moves that all nodes share
        ("children", np.int64),
        ("lowest", np.int64),  # of the children's scores
        ("highest", np.int64),
        ("best", np.int64),  # the lowest score of any node so far
        ("best_depth", np.int64),
        ("saved", np.int64),  # `best_path` agrees with every node up to here
    ]
)


class Beam(NamedTuple):
    width: int
    field: Cells  # the blank's cell holds rubbish
    cell_of: Cells
    path: Cells  # the blank's cells, from the root to the board in `field`
    best_path: Cells
    shared: Cells  # [depth's parity, node]
    tails: Cells  # [depth's parity]: each node's cells after the shared ones
    children: Any  # _CHILD, ordered by parent
    chosen: Any
    seen: NDArray[np.int32]  # a board's hash picks the slot, and its upper half is kept
    buckets: Cells  # a histogram of scores, which finds the cut without sorting
    cursor: Any  # one _CURSOR


def new_beam(width: int, field: Cells, blank: int) -> Beam:
    cell_of = np.empty_like(field)
    cell_of[field] = np.arange(len(field))
    beam = Beam(
        width,
        field,
        cell_of,
        np.empty(LONGEST_PATH + 1, np.int32),
        np.empty(LONGEST_PATH + 1, np.int32),
        np.zeros((2, width), np.int32),
        np.empty((2, _CELLS_A_NODE * width + 2 * LONGEST_PATH), np.int32),
        np.empty(3 * width + 4, _CHILD),
        np.empty(3 * width + 4, _CHILD),
        np.zeros(max(1 << 12, 4 << width.bit_length()), np.int32),
        np.zeros(_BUCKETS, np.int32),
        np.zeros(1, _CURSOR),
    )
    beam.path[0] = beam.best_path[0] = blank
    return beam


@inlined
def _rate(beam: Beam, scoring: Scoring, node: Any, move: int, child: Any) -> int:
    """Fill in `child`, for a move from the board in `field`; return its score."""
    blank = signed(node.blank)
    source = blank + scoring.steps[unsigned(move)]
    tile = signed(beam.field[unsigned(source)])
    placed = min(signed(node.placed), signed(scoring.turn[unsigned(source)]))
    if (tile == blank) & (tile == scoring.order[unsigned(placed)]):
        placed = count_placed(scoring, beam.field, placed + 1, source)
    wanted = scoring.order[unsigned(placed)]
    wanted_cell = blank if wanted == tile else signed(beam.cell_of[unsigned(wanted)])
    cost = node.cost + cost_change(scoring, beam.field, blank, move)
    score = cost + standing_cost(scoring, source, placed, wanted_cell)
    child.key = node.key ^ scatter(tile << 20 | source) ^ scatter(tile << 20 | blank)
    child.cost, child.score, child.placed = cost, score, placed
    child.blank, child.move = source, move
    return signed(score)


@kernel
def begin(beam: Beam, scoring: Scoring) -> int:
    """Rate the children of the root, which may be finished already."""
    root, cursor = beam.chosen[0], beam.cursor[0]
    root.key, root.cost, root.blank = 0, 0, beam.path[0]
    root.placed = count_placed(scoring, beam.field, 0, root.blank)
    wanted_cell = beam.cell_of[scoring.order[root.placed]]
    cursor.best = standing_cost(scoring, root.blank, root.placed, wanted_cell)
    cursor.lowest, cursor.highest = _NO_SCORE, -_NO_SCORE
    for move in range(4):
        if scoring.inside[root.blank + scoring.steps[move]]:
            child = beam.children[cursor.children]
            score = _rate(beam, scoring, root, move, child)
            cursor.lowest, cursor.highest = min(cursor.lowest, score), max(cursor.highest, score)
            child.parent = 0
            cursor.children += 1
    return PAUSED if scoring.order[root.placed] else FINISHED


@kernel
def _choose(beam: Beam) -> int:
    """Put in `chosen` the best children whose boards are new; return how many."""
    cursor, buckets, seen = beam.cursor[0], beam.buckets, beam.seen
    children, lowest = beam.children[: cursor.children], cursor.lowest
    shift = 0
    while cursor.highest - lowest >> shift >= min(_BUCKETS, 4 * beam.width):
        shift += 1
    for bucket in range((cursor.highest - lowest >> shift) + 1):
        buckets[bucket] = 0
    for child in children:
        buckets[unsigned(child.score - lowest >> shift)] += 1
    last, room = 0, min(beam.width, len(children))
    while buckets[last] < room:
        room -= buckets[last]
        last += 1
    count = 0
    for child in children:
        bucket = child.score - lowest >> shift
        beam.chosen[unsigned(count)] = child
        room -= bucket == last
        count += (bucket < last) | (bucket == last) & (room >= 0)
    new, slots = 0, len(seen) - 1
    for number in range(count):
        prefetch(seen, beam.chosen[unsigned(min(number + _LOOK_AHEAD, count - 1))].key & slots)
        key = beam.chosen[unsigned(number)].key
        beam.chosen[unsigned(new)] = beam.chosen[unsigned(number)]
        new += seen[unsigned(key & slots)] != key >> 32
        seen[unsigned(key & slots)] = key >> 32
    return new


@inlined
def _slide(beam: Beam, source: int, target: int) -> None:
    tile = beam.field[unsigned(source)]
    beam.field[unsigned(target)] = tile
    beam.cell_of[unsigned(tile)] = target


@inlined
def _back_to(beam: Beam, standing: int, depth: int) -> int:
    """Take moves back, from the depth `standing` to at most `depth`; return the new depth."""
    while standing > depth:
        _slide(beam, beam.path[unsigned(standing - 1)], beam.path[unsigned(standing)])
        standing -= 1
    return standing


@inlined
def _keep_as_best(beam: Beam, depth: int) -> None:
    cursor = beam.cursor[0]
    for place in range(cursor.saved, depth + 1):
        beam.best_path[place] = beam.path[place]
    cursor.saved, cursor.best_depth = cursor.trunk, depth


@kernel
def _deepen(beam: Beam, scoring: Scoring, count: int) -> bool:
    """Make the chosen children the nodes and rate theirs; return whether one is finished."""
    cursor, path = beam.cursor[0], beam.path
    depth = cursor.depth
    old_shared, old_tails = beam.shared[depth & 1], beam.tails[depth & 1]
    shared, tails = beam.shared[~depth & 1], beam.tails[~depth & 1]
    # The board stands at the last node, which has the trunk in common with the first.
    read, old_shared[0] = cursor.trunk - old_shared[0], cursor.trunk
    standing, parent, written, children = depth, -1, 0, 0
    trunk, lowest, highest = depth + 1, _NO_SCORE, -_NO_SCORE
    for number in range(count):
        if written + depth - cursor.trunk >= len(tails):
            break
        node = beam.chosen[unsigned(number)]
        standing = _back_to(beam, standing, depth)
        while parent < node.parent:
            parent += 1
            common = signed(old_shared[unsigned(parent)])
            standing = _back_to(beam, standing, common)
            for place in range(common + 1, depth + 1):
                path[unsigned(place)] = old_tails[unsigned(read)]
                read += 1
        path[unsigned(depth + 1)] = node.blank
        shared[unsigned(number)] = standing
        trunk = min(trunk, standing) if number else trunk
        while standing <= depth:
            _slide(beam, path[unsigned(standing + 1)], path[unsigned(standing)])
            standing += 1
            tails[unsigned(written)] = path[unsigned(standing)]
            written += 1
        finished = scoring.order[unsigned(node.placed)] == 0
        if finished or node.score < cursor.best:
            cursor.best = node.score
            _keep_as_best(beam, standing)
            if finished:
                return True
        for turn in range(3):
            move = node.move ^ turn  # ^ 3 would take the last move back
            if scoring.inside[unsigned(node.blank + scoring.steps[unsigned(move)])]:
                child = beam.children[unsigned(children)]
                score = _rate(beam, scoring, node, move, child)
                lowest, highest = min(lowest, score), max(highest, score)
                child.parent = number
                children += 1
    cursor.depth, cursor.trunk, cursor.children = depth + 1, trunk, children
    cursor.lowest, cursor.highest = lowest, highest
    return False


@kernel
def advance(beam: Beam, scoring: Scoring, patience: int, budget: int) -> tuple[int, int]:
    """Add whole levels, for about `budget` nodes; return the outcome and the nodes rated.

    It pauses early when the score has stopped falling: the blank may have dug a pit in the
    ground, which the caller can level. After any outcome but PAUSED, the result is `best_path`
    up to `cursor.best_depth`.
    """
    cursor, nodes = beam.cursor[0], 0
    while nodes < budget:
        nodes += cursor.children
        count = _choose(beam)
        if count == 0 or cursor.depth - cursor.best_depth > patience:
            return STALLED, nodes
        if cursor.depth == LONGEST_PATH:
            return FULL, nodes
        if _deepen(beam, scoring, count):
            return FINISHED, nodes
        if (cursor.depth - cursor.best_depth) % _IDLE_LEVELS == _IDLE_LEVELS - 1:
            break
    return PAUSED, nodes
