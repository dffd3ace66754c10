"""The sweep for pattern databases, built around the latency of memory.

A look-up misses the cache, and whether a child survives it cannot be predicted. So the top
nodes of the stack are expanded together, in stages with no branch on the data: all their
look-ups are started before any is read. The order of nodes is still fixed by the board alone.

A node keeps only its first moves. When a goal lies deeper, those moves become the prefix, and
the small subtree below them is swept again.
"""

from typing import Any, NamedTuple

import numpy as np

from slidebench.puzzle.board import Board, Ints, blank_cell
from slidebench.puzzle.compiled import inlined, kernel, prefetch, signed, unsigned
from slidebench.puzzle.moves import Move, Moves
from slidebench.solvers.optimal.databases import Database, look_through
from slidebench.solvers.optimal.deepening import EXHAUSTED, FOUND, PAUSED
from slidebench.solvers.optimal.patterns import (
    DISTANCE_SHIFT,
    distance_change,
    measured_state,
    slide,
)
from slidebench.solvers.optimal.pruning import Automaton

import os
_BATCH = int(os.environ.get("BATCH", 32))  # more hide more latency, but overshoot farther in the last sweep
_KEPT_MOVES = 31
_DEEPEST = 4096  # beyond any weighted solution of a board with a database

_CURSOR = np.dtype([("top", np.int64), ("known", np.int64)])


def _node_type(views: int, patterns: int) -> np.dtype[Any]:
    """The counts are part of the type, so the compiler unrolls the loops over them."""
    fields = [
        ("states", np.int64, (views, patterns)),
        ("path", np.int64),  # the moves after the prefix, two bits each from the low end
        ("machine", np.int32),  # the automaton's state
        ("depth", np.int16),
        ("blank", np.int16),
        ("estimate", np.int32, (views,)),
    ]
    return np.dtype(fields, align=True)


def _child_type(views: int) -> np.dtype[Any]:
    """How a child differs from its parent: in each view, by one pattern's state."""
    fields = [
        ("state", np.int64, (views,)),
        ("bit", np.int64),
        ("pattern", np.int32, (views,)),
        ("estimate", np.int32, (views,)),
        ("parent", np.int32),
        ("machine", np.int32),
        ("move", np.int32),
        ("blank", np.int32),
    ]
    return np.dtype(fields, align=True)


class PatternWork(NamedTuple):
    database: Database
    automaton: Automaton
    root: Any  # one node
    stack: Any  # sorted by depth, so it holds at most one batch's children for each depth
    parents: Any
    children: Any
    alive: Ints  # the children that no view has cut off yet
    moves: Moves  # the known prefix; after FOUND, the solution
    cursor: Any  # one _CURSOR
    scratch: Board


def new_work(database: Database, automaton: Automaton) -> PatternWork:
    views, cells = database.view_cells.shape
    node = _node_type(views, len(database.members))
    return PatternWork(
        database,
        automaton,
        np.zeros(1, node),
        np.empty(4 * _BATCH * _DEEPEST, node),
        np.empty(_BATCH, node),
        np.empty(4 * _BATCH + 1, _child_type(views)),
        np.empty(4 * _BATCH + 1, np.int64),
        np.empty(_DEEPEST, Move),
        np.zeros(1, _CURSOR),
        np.empty(cells, np.uint16),
    )


@kernel
def place(work: PatternWork, board: Board) -> int:
    database, root, best = work.database, work.root[0], 0
    root.machine = root.blank = blank_cell(board)
    for view in range(root.states.shape[0]):
        blank, estimate = look_through(database, view, board, work.scratch), 0
        for pattern in range(root.states.shape[1]):
            root.states[view, pattern] = measured_state(
                database.space,
                database.table,
                pattern,
                database.members,
                work.scratch,
                blank,
                work.moves[:0],
            )
            estimate += root.states[view, pattern] >> DISTANCE_SHIFT
        root.estimate[view] = estimate
        best = max(best, estimate)
    return best


@inlined
def _start_look_up(database: Database, view: int, parent: Any, child: Any) -> None:
    source = signed(database.view_cells[view, unsigned(child.blank)])
    target = signed(database.view_cells[view, unsigned(parent.blank)])
    pattern, patterns = 0, parent.states.shape[1]
    for other in range(1, patterns):
        pattern += other * (parent.states[view, other] >> source & 1)
    state = parent.states[view, unsigned(pattern)]
    state, bit = slide(database.space, pattern, patterns, state, source, target)
    prefetch(database.table, bit >> 6)
    child.pattern[view], child.state[view], child.bit = pattern, state, bit


@inlined
def _finish_look_up(database: Database, view: int, parent: Any, child: Any) -> int:
    change = distance_change(database.table, child.bit, child.state[view] >> DISTANCE_SHIFT)
    child.state[view] += change << DISTANCE_SHIFT
    child.estimate[view] = parent.estimate[view] + change
    return signed(child.estimate[view])


@inlined
def _become(node: Any, child: Any) -> None:
    for view in range(node.states.shape[0]):
        node.states[view, unsigned(child.pattern[view])] = child.state[view]
        node.estimate[view] = child.estimate[view]
    node.machine, node.blank = child.machine, child.blank
    node.depth += 1


@kernel
def begin(work: PatternWork, known: int) -> None:
    """Leave on the stack only the node that the first `known` of `work.moves` lead to."""
    work.stack[0] = work.root[0]
    node, child = work.stack[0], work.children[0]
    for move in work.moves[:known]:
        child.machine = work.automaton.following[4 * node.machine + move]
        child.blank = work.automaton.blank[child.machine]
        for view in range(node.states.shape[0]):
            _start_look_up(work.database, view, node, child)
            _finish_look_up(work.database, view, node, child)
        _become(node, child)
    work.cursor[0].top, work.cursor[0].known = 1, known


@inlined
def _generate(work: PatternWork, bottom: int, top: int) -> int:
    """Move nodes from the stack to `parents`, and list their children."""
    count = 0
    for parent in range(top - bottom):
        work.parents[unsigned(parent)] = work.stack[unsigned(bottom + parent)]
        row = 4 * work.stack[unsigned(bottom + parent)].machine
        for move in range(4):
            machine = work.automaton.following[unsigned(row + move)]
            child = work.children[unsigned(count)]
            child.parent, child.move, child.machine = parent, move, machine
            count += machine >= 0
    return count


@inlined
def _survivors(work: PatternWork, view: int, count: int, allowed: Ints) -> int:
    for slot in range(count):
        child = work.children[unsigned(work.alive[slot] if view else slot)]
        if view == 0:
            child.blank = work.automaton.blank[unsigned(child.machine)]
        _start_look_up(work.database, view, work.parents[unsigned(child.parent)], child)
    kept = 0
    for slot in range(count):
        number = work.alive[slot] if view else slot
        child = work.children[unsigned(number)]
        parent = work.parents[unsigned(child.parent)]
        work.alive[unsigned(kept)] = number
        estimate = _finish_look_up(work.database, view, parent, child)
        kept += estimate <= allowed[unsigned(parent.depth + 1)]
    return kept


@inlined
def _push(work: PatternWork, top: int, count: int) -> int:
    """Push the survivors; return the place of one that is the goal, or -1."""
    known = work.cursor[0].known
    for slot in range(count):
        child = work.children[unsigned(work.alive[slot])]
        parent = work.parents[unsigned(child.parent)]
        work.stack[unsigned(top + slot)] = parent
        node = work.stack[unsigned(top + slot)]
        node.path = parent.path | signed(child.move) << 2 * min(parent.depth - known, _KEPT_MOVES)
        _become(node, child)
        if child.estimate[0] == 0:
            return top + slot
    return -1


@kernel
def advance(work: PatternWork, allowed: Ints, budget: int) -> tuple[int, int]:
    """After FOUND, the solution is the first `cursor.known` of `work.moves`."""
    cursor, nodes = work.cursor[0], 0
    while cursor.top and nodes < budget:
        bottom = max(cursor.top - _BATCH, 0)
        count = _generate(work, bottom, cursor.top)
        nodes += count
        count = _survivors(work, 0, count, allowed)
        if work.root[0].states.shape[0] > 1:
            count = _survivors(work, 1, count, allowed)
        goal = _push(work, bottom, count)
        cursor.top = bottom + count
        if goal >= 0:
            path, length = work.stack[goal].path, work.stack[goal].depth
            known = min(length, cursor.known + _KEPT_MOVES)
            for place in range(known - cursor.known):
                work.moves[cursor.known + place] = path >> 2 * place & 3
            if known == length:
                cursor.known = known
                return FOUND, nodes
            begin(work, known)
    return (PAUSED if cursor.top else EXHAUSTED), nodes


class PatternSweep:
    def __init__(self, database: Database, automaton: Automaton) -> None:
        self.automaton = automaton
        self._work = new_work(database, automaton)
        self._allowed = np.empty(0, np.int64)

    def place(self, board: Board) -> int:
        return place(self._work, board)

    def begin(self, prefix: Moves, allowed: Ints) -> None:
        self._allowed = allowed
        self._work.moves[: len(prefix)] = prefix
        begin(self._work, len(prefix))

    def advance(self, nodes: int) -> tuple[int, int]:
        return advance(self._work, self._allowed, nodes)

    def solution(self) -> Moves:
        return self._work.moves[: self._work.cursor["known"][0]].copy()
