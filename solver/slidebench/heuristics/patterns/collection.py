"""The collection for 5x5: every compact partition into six-tile patterns, for any goal.

Which partition suits a board varies widely, so the search picks two (see `search.racing`). The
turns and mirror images of a pattern share one table, so 55 tables serve every cell that the
goal's blank may be in. Sets of cells are held as bits.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from slidebench.heuristics.patterns import ranks
from slidebench.heuristics.patterns.builder import Pattern, first_bits, patterns_table
from slidebench.heuristics.patterns.database import LOOK_UP, Database, look_up_row, new_database
from slidebench.heuristics.patterns.partitions import frames_of
from slidebench.heuristics.patterns.ranks import Words
from slidebench.puzzle.board import Board, blank_cell, cell_distance
from slidebench.puzzle.shape import Shape

SHAPE = Shape(5, 5)
TABLE_NAME = "5x5-collection"
_TILES, _PATTERNS = 6, 4
# A pattern's spread is the sum of the distances between its cells: 25 for two rows of three.
_LEAST_SPREAD, _MOST_SPREAD, _MOST_SPREAD_IN_ALL = 25, 32, 112
_GRID, _FRAMES = ranks.grid_of(SHAPE), frames_of(SHAPE)


def _cells(members: int) -> list[int]:
    return [cell for cell in range(SHAPE.cells) if members >> cell & 1]


@cache
def _compact_patterns() -> dict[int, int]:
    """The connected sets of little spread, each with its spread."""
    sets = {1 << cell for cell in range(SHAPE.cells)}
    for _ in range(_TILES - 1):
        sets = {
            members | 1 << cell
            for members in sets
            for move in range(4)
            for cell in _cells(ranks.shifted(members, move, _GRID) & ~members)
        }
    spreads = {
        members: sum(cell_distance(*pair, SHAPE.width) for pair in combinations(_cells(members), 2))
        for members in sorted(sets)
    }
    return {members: spread for members, spread in spreads.items() if spread <= _MOST_SPREAD}


@cache
def _starting_at(first: int) -> list[tuple[int, int]]:
    return [item for item in _compact_patterns().items() if item[0] & -item[0] == first]


def _partitions(free: int, allowed: int) -> Iterator[tuple[int, ...]]:
    """The ways to cover the cells `free`, with at most the `allowed` spread in all."""
    if not free:
        yield ()
        return
    for_the_others = _LEAST_SPREAD * (free.bit_count() // _TILES - 1)
    for members, spread in _starting_at(free & -free):
        if members & free == members and spread + for_the_others <= allowed:
            for others in _partitions(free ^ members, allowed - spread):
                yield members, *others


@cache
def partitions_for(home: int) -> list[tuple[int, ...]]:
    """The most compact first."""
    found = _partitions(_GRID.everywhere ^ 1 << home, _MOST_SPREAD_IN_ALL)
    return sorted(found, key=lambda patterns: sum(map(_compact_patterns().__getitem__, patterns)))


@cache
def _stored_as(members: int, home: int) -> tuple[Pattern, int]:
    """The image of a pattern that has a table, and the number of its frame."""
    cells, region = _cells(members), _cells(ranks.region_of(home, members, _GRID))
    return min(
        (Pattern(sum(1 << frame[cell] for cell in cells), min(frame[cell] for cell in region)), at)
        for at, frame in enumerate(_FRAMES.tolist())
    )


@cache
def stored_patterns() -> list[Pattern]:
    homes = set(_FRAMES.min(axis=0).tolist())  # the others are images of these
    every = (
        (members, home) for home in homes for view in partitions_for(home) for members in view
    )
    return sorted({_stored_as(*pattern)[0] for pattern in every})


def table_bytes() -> int:
    return 8 * len(stored_patterns()) * ranks.table_words(SHAPE, _TILES)


def collection_table() -> Words:
    return patterns_table(TABLE_NAME, "collection", SHAPE, 0, stored_patterns())


@cache
def _look_ups(home: int) -> Any:
    starts = first_bits(SHAPE, stored_patterns())

    def row(members: int) -> tuple[Any, ...]:
        pattern, frame = _stored_as(members, home)
        return look_up_row(starts[pattern], pattern.members, _FRAMES[frame])

    return np.array([list(map(row, view)) for view in partitions_for(home)], LOOK_UP)


def views_towards(target: Board) -> Database:
    """With a view for each partition: too many for a heuristic, so a search takes some."""
    space = ranks.space_of(SHAPE, (_TILES,) * _PATTERNS)
    return new_database(space, collection_table(), _look_ups(int(blank_cell(target))), target)
