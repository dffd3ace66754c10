"""How a beam judges a board, and how one move changes the judgement.

The board lies in a *field*: a flat array with a wall around it and rows `stride` apart. A tile is
named by its goal cell, and a wall cell holds itself, like a solved tile. The stride is a power
of two, over twice the width, so the difference of two cells names the offset between them, and
tables by offset serve every cell.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slidebench.puzzle.board import Flags, Ints
from slidebench.puzzle.compiled import inlined, signed, unsigned

Cells = NDArray[np.int32]
Costs = NDArray[np.int32]

MOVE = 64  # costs are integers, with this many to a move


class Weights(NamedTuple):
    linear: float = 1
    straight: float = 0
    square: float = 0
    far: float = 0
    far_step: float = 0
    line: float = 0
    conflict: float = 0
    apart: float = 0
    apart_step: float = 0
    crossed: float = 0
    swapped: float = 0
    placed: float = 0
    pull: float = 0
    root: float = 0
    level: float = 0
    blur: float = 2
    lure: float = 0
    reach: float = 4
    homing: float = 0


class Scoring(NamedTuple):
    stride: int
    no_offset: int  # where offset 0 is in the tables by offset
    steps: Ints  # how far each move takes the blank
    inside: Flags
    away: Costs  # [offset from a tile to its goal]
    urgent: Costs  # likewise, and multiplied by...
    urgency: Costs  # [tile]
    beside: Costs  # [move, offset from a tile's goal to that of its neighbour that way]
    conflict: int
    order: Cells  # the tiles to place, in turn, and then a wall cell
    turn: Cells  # [cell]: its place in `order`
    placed: int
    pull: Costs  # [offset from the blank to the next tile to place]
    ground: Costs  # [blank]


def stride_for(width: int) -> int:
    return 1 << (2 * width + 2).bit_length()


def field_cells(height: int, width: int) -> Ints:
    """The field's cell for each of the board's."""
    rows, columns = np.indices((height, width)).reshape(2, -1) + 1
    return np.asarray(rows * stride_for(width) + columns)


def _costs(moves: NDArray[np.float64], unit: int = MOVE) -> Costs:
    return np.rint(unit * moves).astype(np.int32)


def new_scoring(height: int, width: int, home: int, weights: Weights, last_row: bool) -> Scoring:
    stride, cells = stride_for(width), field_cells(height, width)
    size = (height + 2) * stride
    down, right = np.indices((2 * height + 3, stride), float).reshape(2, -1)
    down, right = down - height - 1, right - stride // 2
    steps, squared = abs(down) + abs(right), down * down + right * right
    away = (
        weights.linear * steps
        + weights.square * squared
        + weights.straight * np.sqrt(squared)
        + weights.root * np.sqrt(steps)
    )
    beside = []
    for ahead, aside in [(-down, right), (-right, down), (right, down), (down, right)]:
        gap = abs(ahead - 1) + abs(aside)
        beside.append(
            weights.apart * np.sqrt(gap)
            + weights.apart_step * (gap > 0)
            + weights.crossed * (ahead < 0)
            + weights.swapped * ((ahead < 0) & (aside == 0))
        )
    rows, columns = np.indices((height, width)).reshape(2, -1)
    from_home = abs(rows - home // width), abs(columns - home % width)
    urgency = np.zeros(size)
    if last_row:
        order = cells[: -width - 1 : -1]
        urgency[cells] = weights.far * (rows == height - 2)
        urgency[order] = weights.line
    else:
        order = cells[np.lexsort((np.minimum(*from_home), np.maximum(*from_home)))[:0:-1]]
        urgency[cells] = (
            weights.far * np.add(*from_home) + weights.line * np.maximum(*from_home)
        ) / max(height, width)
    turn = np.full(size, size, np.int32)
    turn[order] = np.arange(len(order))
    inside = np.zeros(size, np.bool_)
    inside[cells] = True
    return Scoring(
        stride,
        (height + 1) * stride + stride // 2,
        np.array([-stride, -1, 1, stride]),
        inside,
        _costs(away),
        _costs(steps + weights.far_step * (steps > 0), 4),
        _costs(urgency, MOVE // 4),
        _costs(np.array(beside)),
        round(MOVE * weights.conflict),
        np.append(order, 0).astype(np.int32),
        turn,
        round(MOVE * weights.placed),
        _costs(weights.pull * steps),
        np.zeros(size, np.int32),
    )


@inlined
def _conflicts(scoring: Scoring, field: Cells, tile: int, cell: int, step: int, line: int) -> int:
    """How many tiles of the line through `cell` belong in it, on the other side of `tile`.

    The line runs by `step`, and its cells agree in the bits `line`.
    """
    count = 0
    other = cell & line | step
    while scoring.inside[unsigned(other)]:
        goal = field[unsigned(other)]
        count += ((goal ^ cell) & line == 0) & ((goal - tile) * (other - cell) < 0)
        other += step
    return count


@inlined
def cost_change(scoring: Scoring, field: Cells, blank: int, move: int) -> int:
    step = scoring.steps[unsigned(move)]
    source = blank + step
    tile = signed(field[unsigned(source)])
    before = unsigned(scoring.no_offset + tile - source)
    after = unsigned(scoring.no_offset + tile - blank)
    change = scoring.away[after] - scoring.away[before]
    change += scoring.urgency[unsigned(tile)] * (scoring.urgent[after] - scoring.urgent[before])
    origin = scoring.no_offset - tile
    for side in (move ^ 1, move ^ 2):
        aside, costs = scoring.steps[unsigned(side)], scoring.beside[unsigned(side)]
        change += costs[unsigned(origin + field[unsigned(blank + aside)])]
        change -= costs[unsigned(origin + field[unsigned(source + aside)])]
    change += scoring.beside[unsigned(move ^ 3), unsigned(origin + field[unsigned(blank - step)])]
    change -= scoring.beside[unsigned(move), unsigned(origin + field[unsigned(source + step)])]
    if scoring.conflict:
        across = scoring.stride + 1 - abs(step)
        line = -scoring.stride if across == 1 else scoring.stride - 1
        entering, leaving = (tile ^ blank) & line == 0, (tile ^ source) & line == 0
        if entering | leaving:
            count = _conflicts(scoring, field, tile, blank if entering else source, across, line)
            change += scoring.conflict * (count if entering else -count)
    return signed(change)


@inlined
def count_placed(scoring: Scoring, field: Cells, placed: int, blank: int) -> int:
    """How many tiles of `order` are in their cells, given that the first `placed` are."""
    cell = scoring.order[unsigned(placed)]
    while cell and cell != blank and field[unsigned(cell)] == cell:
        placed += 1
        cell = scoring.order[unsigned(placed)]
    return placed


@inlined
def standing_cost(scoring: Scoring, blank: int, placed: int, wanted_cell: int) -> int:
    """The rest of the score, which is found afresh for each board."""
    pull = scoring.pull[unsigned(scoring.no_offset + wanted_cell - blank)]
    return signed(scoring.ground[unsigned(blank)] + pull - scoring.placed * placed)
