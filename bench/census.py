"""Checking a run on all boards of a size from its files alone, with none of slidebench's code."""

import math
from typing import NamedTuple

import numba
import numpy as np
import pyarrow.parquet as pq


class Lengths(NamedTuple):
    total: int = 0
    worst: int = 0
    boards: tuple[str, ...] = ()  # those with the worst

    def with_rows(self, lengths, tiles):
        worst = max(self.worst, int(lengths.max()))
        kept = self.boards if worst == self.worst else ()
        more = tiles.filter(lengths == worst).to_pylist()
        return Lengths(self.total + int(lengths.sum(dtype=np.int64)), worst, (*kept, *more))


@numba.njit
def _tick_off(text, offsets, cells, width, seen):
    """Set each board's bit, at its rank among all orders. The goal is blank-first."""
    tiles = np.empty(cells, np.int64)
    for row in range(len(offsets) - 1):
        tiles[:], cell, held = 0, 0, 0
        for at in range(offsets[row], offsets[row + 1]):
            if text[at] == ord(" "):
                cell += 1
            else:
                tiles[cell] = 10 * tiles[cell] + text[at] - ord("0")
        rank = parity = 0
        for cell in range(cells):
            smaller = 0
            for later in range(cell + 1, cells):
                smaller += tiles[later] < tiles[cell]
            rank = rank * (cells - cell) + smaller
            parity += smaller if tiles[cell] else cell // width + cell % width
            held |= 1 << tiles[cell]
        assert held == (1 << cells) - 1, "not a board"
        assert parity % 2 == 0, "unsolvable"
        assert not seen[rank >> 3] >> (rank & 7) & 1, "a repeat"
        seen[rank >> 3] |= 1 << (rank & 7)


def census(folder, height, width):
    """The Lengths, raw and trimmed, once every solvable board is seen to be solved exactly once."""
    orders, count = math.factorial(height * width), 0
    seen = np.zeros(orders // 8 + 1, np.uint8)
    found = dict.fromkeys(["raw_length", "trimmed_length"], Lengths())
    for path in sorted(folder.glob("shards/*.parquet")):
        rows = pq.ParquetFile(path).read(["tiles", *found], use_threads=False)
        tiles = rows["tiles"].combine_chunks()
        _, offsets, text = tiles.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(tiles) + 1)
        _tick_off(np.frombuffer(text, np.uint8), offsets, height * width, width, seen)
        count += len(rows)
        for name, lengths in found.items():
            assert not rows[name].null_count
            found[name] = lengths.with_rows(rows[name].to_numpy(), tiles)
    assert count == orders // 2
    return found
