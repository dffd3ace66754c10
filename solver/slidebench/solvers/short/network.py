"""The part of a learned score that is not a sum of tables: one layer of rectified units.

A unit's input is a sum over the tiles, so a move changes it by two rows of weights. All numbers
are integers, and the loops have a fixed length, which LLVM turns into a few vector instructions.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from slidebench.jit import inlined, signed, unsigned

Shorts = NDArray[np.int16]

UNITS = 128
_CACHE_LINE = 64
_OUTPUT_SHIFT = 10  # inputs and outputs are each in 256ths, and costs in 64ths


class Network(NamedTuple):
    """It has no rows if the score is not learned. Tiles and cells are the field's."""

    number: NDArray[np.int32]  # [cell]: its place on the board, which has no wall
    rows: Shorts  # [tile's number, cell's number, unit]: what that adds to the input
    bias: Shorts  # [unit]
    outputs: Shorts  # [blank's number, unit]: the cost of an input over 0


NO_NETWORK = Network(
    np.empty(0, np.int32),
    np.empty((0, 0, UNITS), np.int16),
    np.empty(UNITS, np.int16),
    np.empty((0, UNITS), np.int16),
)


def empty_by_unit(shape: tuple[int, ...], kind: DTypeLike = np.int16) -> NDArray[Any]:
    """An array by [*shape, unit]. No vector of it straddles two cache lines, as numpy's may."""
    size = math.prod(shape) * UNITS * np.dtype(kind).itemsize
    room = np.empty(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(kind).reshape(*shape, UNITS)


@inlined
def _number(network: Network, cell: int) -> int:
    return unsigned(network.number[unsigned(cell)])


@inlined
def add_tile(network: Network, inputs: Shorts, tile: int, cell: int) -> None:
    row = network.rows[_number(network, tile), _number(network, cell)]
    for unit in range(UNITS):
        inputs[unit] += row[unit]


@inlined
def slide_tile(
    network: Network, before: Shorts, after: Shorts, tile: int, source: int, target: int
) -> None:
    rows = network.rows[_number(network, tile)]
    old, new = rows[_number(network, source)], rows[_number(network, target)]
    for unit in range(UNITS):
        after[unit] = before[unit] + new[unit] - old[unit]


@inlined
def cost_after(network: Network, inputs: Shorts, tile: int, source: int, target: int) -> int:
    """The network's cost once `tile` has slid, and the blank is in `source`."""
    rows = network.rows[_number(network, tile)]
    old, new = rows[_number(network, source)], rows[_number(network, target)]
    outputs, total = network.outputs[_number(network, source)], np.int32(0)
    for unit in range(UNITS):
        # Without the casts numba would work in 64 bits, and a vector would hold a quarter as many.
        active = max(np.int16(inputs[unit] + new[unit] - old[unit]), np.int16(0))
        total = np.int32(total + np.int32(active) * np.int32(outputs[unit]))
    return signed(int(total)) >> _OUTPUT_SHIFT
