"""The sweep for heuristics computed from the board: the textbook's, moving and undoing in place."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slidebench.puzzle.board import Board, Ints
from slidebench.puzzle.bounds import (
    Targets,
    column_conflicts,
    linear_conflict,
    manhattan,
    row_conflicts,
    targets_of,
)
from slidebench.puzzle.compiled import inlined, kernel, signed, unsigned
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.moves import DOWN, RIGHT, UP, Move, Moves
from slidebench.solvers.optimal.deepening import EXHAUSTED, FOUND, PAUSED
from slidebench.solvers.optimal.pruning import Automaton
from slidebench.solvers.optimal.walking import LineWalk, line_walk

TABLE_FREE = ("manhattan", "linear-conflict", "walking-distance")
_MANHATTAN, _LINEAR_CONFLICT, _WALKING, _ASKED = range(4)
_NEEDS_ESTIMATE = 3  # an outcome, like FOUND

FRAME = np.dtype(
    [
        (field, np.int64)
        for field in ("machine", "blank", "tried", "manhattan", "estimate", "by_rows", "by_columns")
    ]
)
CURSOR = np.dtype([("depth", np.int64), ("floor", np.int64)])


class Rules(NamedTuple):
    kind: int
    width: int
    row_of: Ints
    column_of: Ints
    targets: Targets
    rows: LineWalk
    columns: LineWalk
    automaton: Automaton


def new_rules(goal: Goal, heuristic: str | Callable[[Board], float], automaton: Automaton) -> Rules:
    height, width = goal.shape
    kind = TABLE_FREE.index(heuristic) if isinstance(heuristic, str) else _ASKED
    rows = columns = line_walk(2, 2, 0)  # unread, but kernels need the type
    if kind == _WALKING:
        rows = line_walk(height, width, goal.home // width)
        columns = line_walk(width, height, goal.home % width)
    return Rules(
        kind,
        width,
        *np.divmod(np.arange(goal.shape.cells), width),
        targets_of(goal.inner_tiles, goal.shape),
        rows,
        columns,
        automaton,
    )


@inlined
def _conflicts(rules: Rules, board: Board, tile: int, vertical: bool) -> int:
    """Those in the one line where a move of `tile` can change them."""
    if vertical:
        return row_conflicts(board, rules.width, rules.targets.row[tile], rules.targets)
    return column_conflicts(board, rules.width, rules.targets.column[tile], rules.targets)


@inlined
def _descend(rules: Rules, board: Board, parent: Any, child: Any, move: int, machine: int) -> None:
    source, target = signed(rules.automaton.blank[unsigned(machine)]), parent.blank
    tile, vertical = board[unsigned(source)], move in (UP, DOWN)
    line_of = rules.row_of if vertical else rules.column_of
    line = rules.targets.row[tile] if vertical else rules.targets.column[tile]
    old, new = line_of[unsigned(source)], line_of[unsigned(target)]
    change = abs(new - line) - abs(old - line)
    child.machine, child.blank, child.tried = machine, source, 0
    child.manhattan = parent.manhattan + change
    own_line = rules.kind == _LINEAR_CONFLICT and line in (old, new)
    if own_line:
        change -= _conflicts(rules, board, tile, vertical)
    board[unsigned(target)], board[unsigned(source)] = tile, 0
    if own_line:
        change += _conflicts(rules, board, tile, vertical)
    child.estimate = parent.estimate + change
    if rules.kind == _WALKING:
        child.by_rows, child.by_columns = parent.by_rows, parent.by_columns
        if vertical:
            child.by_rows = rules.rows.following[parent.by_rows, int(move == DOWN), line]
        else:
            child.by_columns = rules.columns.following[parent.by_columns, int(move == RIGHT), line]
        child.estimate = (
            rules.rows.distance[child.by_rows] + rules.columns.distance[child.by_columns]
        )


@kernel
def _follow(rules: Rules, board: Board, frames: Any, prefix: Moves) -> None:
    for depth, move in enumerate(prefix):
        frames[depth].tried = move + 1
        machine = rules.automaton.following[4 * frames[depth].machine + move]
        _descend(rules, board, frames[depth], frames[depth + 1], move, machine)


@kernel
def advance(
    rules: Rules, board: Board, frames: Any, cursor: Any, allowed: Ints, budget: int
) -> tuple[int, int]:
    depth, nodes, outcome = cursor[0].depth, 0, PAUSED
    while outcome == PAUSED and nodes < budget:
        frame = frames[unsigned(depth)]
        cut_off = frame.estimate > allowed[unsigned(depth)]
        if frame.manhattan == 0 and not cut_off:
            outcome = FOUND
        elif not cut_off and frame.tried < 4:
            move = frame.tried
            frame.tried += 1
            machine = rules.automaton.following[unsigned(4 * frame.machine + move)]
            if machine >= 0:
                depth, nodes = depth + 1, nodes + 1
                _descend(rules, board, frame, frames[unsigned(depth)], move, machine)
                if rules.kind == _ASKED:
                    outcome = _NEEDS_ESTIMATE
        elif depth == cursor[0].floor:
            outcome = EXHAUSTED
        else:
            depth -= 1
            back = unsigned(frames[unsigned(depth)].blank)
            board[unsigned(frame.blank)], board[back] = board[back], 0
    cursor[0].depth = depth
    return outcome, nodes


class PlainSweep:
    """`heuristic` is one of TABLE_FREE, or a function of a flat inner board."""

    def __init__(
        self, goal: Goal, heuristic: str | Callable[[Board], float], automaton: Automaton
    ) -> None:
        self._shape = goal.shape
        self._ask = None if isinstance(heuristic, str) else heuristic
        self._rules = new_rules(goal, heuristic, automaton)
        self._root = np.zeros(1, FRAME)
        self._cursor = np.zeros(1, CURSOR)

    def place(self, board: Board) -> int:
        rules, root = self._rules, self._root
        self._start = board
        estimate = distance = manhattan(board, *self._shape, rules.targets)
        if rules.kind == _LINEAR_CONFLICT:
            estimate = linear_conflict(board, *self._shape, rules.targets)
        elif rules.kind == _WALKING:
            cells = np.flatnonzero(board)
            by_rows = rules.rows.state_of(rules.row_of[cells], rules.targets.row[board[cells]])
            by_columns = rules.columns.state_of(
                rules.column_of[cells], rules.targets.column[board[cells]]
            )
            estimate = int(rules.rows.distance[by_rows] + rules.columns.distance[by_columns])
            root["by_rows"], root["by_columns"] = by_rows, by_columns
        elif self._ask:
            estimate = _whole(self._ask(board))
        root["machine"] = root["blank"] = board.argmin()
        root["manhattan"], root["estimate"] = distance, estimate
        return estimate + (estimate + distance) % 2

    def parts(self, count: int) -> list[Moves]:
        """Move strings of one length that between them cover the tree."""
        following = self._rules.automaton.following
        level: list[tuple[list[int], int]] = [([], int(self._root["machine"][0]))]
        while len(level) < count:
            level = [
                ([*moves, move], after)
                for moves, state in level
                for move, after in enumerate(following[4 * state : 4 * state + 4].tolist())
                if after >= 0
            ]
        return [np.array(moves, Move) for moves, _ in level]

    def begin(self, prefix: Moves, allowed: Ints) -> None:
        self._board, self._allowed = self._start.copy(), allowed
        self._frames = np.zeros(len(allowed) + len(prefix), FRAME)
        self._frames[0] = self._root[0]
        _follow(self._rules, self._board, self._frames, prefix)
        self._cursor[0] = len(prefix), len(prefix)

    def advance(self, nodes: int) -> tuple[int, int]:
        state = self._rules, self._board, self._frames, self._cursor, self._allowed
        outcome, generated = advance(*state, nodes)
        if outcome == _NEEDS_ESTIMATE and self._ask:
            self._frames["estimate"][self._cursor["depth"][0]] = _whole(self._ask(self._board))
            return PAUSED, generated
        return outcome, generated

    def solution(self) -> Moves:
        moves: Moves = (self._frames["tried"][: self._cursor["depth"][0]] - 1).astype(Move)
        return moves


def _whole(estimate: float) -> int:
    """Lengths are whole, so an estimate may be rounded up, short of rounding errors."""
    return max(0, math.ceil(estimate - 1e-9))
