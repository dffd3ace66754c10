"""Pattern databases, ready for look-ups on a goal's boards."""

from typing import NamedTuple

import numpy as np

from slidebench.feedback import note, progress_bar
from slidebench.puzzle.board import Board, Ints
from slidebench.puzzle.compiled import inlined, signed
from slidebench.puzzle.goals import Goal
from slidebench.solvers.optimal.building import MEMORY_FACTOR, fill_table
from slidebench.solvers.optimal.partitions import Partition, views_of
from slidebench.solvers.optimal.patterns import Space, Words, space_of, table_words
from slidebench.solvers.optimal.store import Recipe, load_table

_WORTH_A_NOTE = 1_000_000  # bytes


class Database(NamedTuple):
    space: Space
    table: Words
    members: Ints  # each pattern's goal cells in the table's frame, as a set of bits
    view_cells: Board  # [view, cell of the board]: the cell in the table's frame
    goal_cell: Board  # where each inner tile belongs on the board


def _build(partition: Partition) -> Words:
    shape, size = partition.shape, partition.table_bytes
    blank = f" with the blank in cell {partition.home}" if partition.home else ""
    title = f"Building the {partition.label} table for {shape}{blank} ({size / 1e6:,.0f} MB)"
    if size > _WORTH_A_NOTE:
        note(title + ", once")
    table, start, done = np.zeros(size // 8, np.int64), 0, 0
    # With every tile in the pattern, parity leaves half of the entries out of reach.
    with progress_bar(title, size * (4 if len(partition.members) == 1 else 8)) as update:
        for members in partition.members:
            end = start + table_words(shape, members.bit_count())
            for depth, entries in fill_table(shape, members, partition.home, table[start:end]):
                done += entries
                update(done, f"depth {depth}")
            start = end
    return table


def partition_table(partition: Partition) -> Words:
    size = partition.table_bytes
    recipe = Recipe(partition.table_name, lambda: _build(partition), size, MEMORY_FACTOR * size)
    return load_table(recipe)


def open_database(goal: Goal, partition: Partition) -> Database:
    return Database(
        space_of(partition.shape, partition.sizes),
        partition_table(partition),
        np.array(partition.members),
        views_of(goal).cells,
        np.argsort(goal.inner_tiles).astype(np.uint16),
    )


@inlined
def look_through(database: Database, view: int, board: Board, goal_cells: Board) -> int:
    """Write where each cell's tile belongs, both in the table's frame; return the blank."""
    cells, blank = database.view_cells[view], 0
    for cell, tile in enumerate(board):
        goal_cells[cells[cell]] = cells[database.goal_cell[tile]]
        if tile == 0:
            blank = signed(cells[cell])
    return blank
