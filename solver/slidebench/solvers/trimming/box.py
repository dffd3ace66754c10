"""Shortening stretches on a large board: IDA* with linear conflict, in the stretch's box.

The box is the smallest rectangle that holds the blank's way. What a search finds then depends on
the moves alone, so a stretch that was searched in vain is recognised wherever it comes again.
"""

from typing import Any, NamedTuple

import numpy as np

from slidebench.puzzle.board import Board, Ints, Tile, blank_cell
from slidebench.puzzle.bounds import linear_conflict, manhattan
from slidebench.puzzle.compiled import inlined, kernel, scatter
from slidebench.puzzle.goals import named_goal
from slidebench.puzzle.moves import Move, Moves
from slidebench.puzzle.replay import play_moves
from slidebench.puzzle.shape import Shape
from slidebench.solvers.optimal.deepening import EXHAUSTED, FOUND, PAUSED, allowance
from slidebench.solvers.optimal.patterns import Indices
from slidebench.solvers.optimal.plain_sweep import CURSOR, FRAME, Rules, advance, new_rules
from slidebench.solvers.optimal.pruning import Automaton, fill_no_undo
from slidebench.solvers.trimming.scan import Scan, next_stretch, settle, splice
from slidebench.solvers.trimming.span import span

MOST_NODES = 250_000  # for one stretch
_NODES_BETWEEN_RETURNS = 500_000
_NODES_TO_RECALL = 2  # about what a look at the memo costs
_MEMO_ROWS = 1 << 18
_STATES_A_CELL = 5  # in `no_undo`: the start, and one for each last move


class _Work(NamedTuple):
    rules: Rules  # with room for the largest box, and filled anew for each
    following: Indices  # the automaton's, as [state, move]
    board: Board
    frames: Any
    cursor: Any
    countdown: Ints  # ends with every allowance up to the window's
    most_nodes: int
    way_back: Moves
    memo: Moves  # [low bits of a hash, place]: each move plus 1 of a window searched in vain


@inlined
def _set_goal(rules: Rules, board: Board, home: int) -> None:
    for cell in range(len(board)):
        board[cell] = cell + 1
        rules.row_of[cell] = rules.targets.row[cell + 1] = cell // rules.width
        rules.column_of[cell] = rules.targets.column[cell + 1] = cell % rules.width
    board[home] = 0


@inlined
def _set_automaton(work: _Work, height: int, width: int) -> None:
    states = _STATES_A_CELL * height * width
    fill_no_undo(height, width, work.following[:states])
    for state in range(states):
        work.rules.automaton.blank[state] = state % (height * width)


@kernel
def _search(work: _Work, stretch: Moves) -> tuple[int, int, int]:
    """Return the outcome, the length of `work.way_back` after FOUND, and the nodes spent."""
    height, width, home = span(stretch)
    rules, board = Rules(work.rules.kind, width, *work.rules[2:]), work.board[: height * width]
    _set_goal(rules, board, home)
    play_moves(board, height, width, stretch)
    root, nodes = work.frames[0], len(board)
    root.machine = root.blank = blank_cell(board)
    root.manhattan = manhattan(board, height, width, rules.targets)
    root.estimate = linear_conflict(board, height, width, rules.targets)
    if root.estimate < len(stretch):
        _set_automaton(work, height, width)
    for bound in range(root.estimate, len(stretch), 2):
        root.tried = work.cursor[0].depth = 0
        allowed, budget = work.countdown[-bound - 2 :], work.most_nodes - nodes
        outcome, generated = advance(rules, board, work.frames, work.cursor, allowed, budget)
        nodes += generated
        if outcome != EXHAUSTED:
            for depth in range(bound):
                work.way_back[depth] = work.frames[depth].tried - 1
            return outcome, bound, nodes
    return EXHAUSTED, 0, nodes


@inlined
def _memo_row(stretch: Moves) -> int:
    code = 0
    for move in stretch:
        code = scatter(code + move)
    return code & _MEMO_ROWS - 1


@inlined
def _is_remembered(memo: Moves, stretch: Moves) -> bool:
    same = len(stretch) == len(memo)
    for place, move in enumerate(stretch):
        same &= memo[place] == move + 1
    return same


@inlined
def _remember(memo: Moves, stretch: Moves) -> None:
    if len(stretch) == len(memo):
        for place, move in enumerate(stretch):
            memo[place] = move + 1


@kernel
def _shorten(work: _Work, scan: Scan) -> bool:
    nodes = 0
    while nodes < _NODES_BETWEEN_RETURNS:
        start, end = next_stretch(scan)
        if start == end:
            return True
        stretch = scan.moves[start:end]
        memo, length = work.memo[_memo_row(stretch)], len(stretch)
        outcome, shortest = (EXHAUSTED if _is_remembered(memo, stretch) else PAUSED), 0
        nodes += _NODES_TO_RECALL
        while outcome == PAUSED:
            outcome, shortest, spent = _search(work, stretch[:length])
            nodes += spent
            if outcome == PAUSED:
                length = length * 3 // 4
        if outcome == FOUND:
            splice(scan, length, work.way_back[:shortest])
        else:
            _remember(memo, stretch)
            settle(scan)
    return False


class BoxSearch:
    def __init__(self, window: int, most_nodes: int = MOST_NODES) -> None:
        largest = Shape(window // 2 + 2, window // 2 + 2)
        following = np.empty((_STATES_A_CELL * largest.cells, 4), np.int32)
        automaton = Automaton(following.ravel(), np.empty(len(following), np.int32))
        rules = new_rules(named_goal("blank-first", largest), "linear-conflict", automaton)
        self._work = _Work(
            rules._replace(targets=rules.targets._replace(scratch=np.empty(window + 1, np.int64))),
            following,
            np.empty(largest.cells, Tile),
            np.zeros(window + 1, FRAME),
            np.zeros(1, CURSOR),
            allowance(window, 1),
            most_nodes,
            np.empty(window, Move),
            np.zeros((_MEMO_ROWS, window), Move),
        )

    def shorten(self, scan: Scan) -> bool:
        return _shorten(self._work, scan)
