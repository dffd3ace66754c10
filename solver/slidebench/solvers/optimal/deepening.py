"""IDA*: sweeps to ever larger bounds, under limits, on one core or several."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from slidebench.puzzle.board import Board, Ints
from slidebench.puzzle.moves import Move, Moves
from slidebench.solvers.contract import NO_MOVES, Answer, Context, Status
from slidebench.solvers.optimal.pruning import Automaton

PAUSED, EXHAUSTED, FOUND = range(3)

_NODES_BETWEEN_CHECKS = 200_000
_NODES_WORTH_THREADS = 1_000_000
_SUBTREES_A_THREAD = 500


class Sweep(Protocol):
    """One depth-first pass, which can pause. A node is a child generated; the root is not."""

    automaton: Automaton

    def place(self, board: Board) -> int:
        """Take a new root, and return its estimate, rounded up to the length's parity."""

    def begin(self, prefix: Moves, allowed: Ints) -> None:
        """Start below the moves `prefix`, keeping nodes that estimate at most `allowed[depth]`."""

    def advance(self, nodes: int) -> tuple[int, int]:
        """Go on for about `nodes` nodes; return the outcome and the nodes generated."""

    def solution(self) -> Moves:
        """The moves from the root, after FOUND."""


def allowance(bound: int, weight: float) -> Ints:
    """The largest estimate h at each depth g with g + weight * h <= weight * bound.

    Every node of a solution of `bound` moves passes, so a sweep that finds nothing proves that
    there is none; and what it finds has at most weight * bound moves.
    """
    if weight == 1:
        return np.arange(bound, -2, -1)
    return np.floor(bound - np.arange(int(weight * bound) + 3) / weight).astype(np.int64)


def _prefixes(automaton: Automaton, blank: int, count: int) -> Iterator[Moves]:
    """At least `count` move strings of one length that between them cover the tree."""
    level: list[tuple[list[int], int]] = [([], blank)]
    while len(level) < count:
        level = [
            ([*moves, move], after)
            for moves, state in level
            for move, after in enumerate(automaton.following[4 * state : 4 * state + 4].tolist())
            if after >= 0
        ]
    return iter([np.array(moves, Move) for moves, _ in level])


class _Solve:
    """The search for one board. Threads share `outcome`, and each has its slot in `nodes`."""

    def __init__(self, context: Context, most_nodes: int | None) -> None:
        self.context = context
        self.most_nodes = most_nodes
        self.deadline = context.limits.deadline(time.perf_counter())
        self.nodes = [1] + [0] * (context.threads - 1)
        self.bound = 0
        self.outcome: tuple[Status, Moves] | None = None
        self.abandoned = False

    def explore(self, sweep: Sweep, prefixes: Iterator[Moves], allowed: Ints, slot: int) -> None:
        for prefix in prefixes:
            sweep.begin(prefix, allowed)
            state = PAUSED
            while state == PAUSED:
                if self.outcome or self.abandoned:
                    return
                state = self._advance(sweep, slot)

    def _advance(self, sweep: Sweep, slot: int) -> int:
        budget = _NODES_BETWEEN_CHECKS
        if self.most_nodes is not None:
            budget = min(budget, self.most_nodes - sum(self.nodes))
        if budget <= 0 or time.perf_counter() > self.deadline:
            status = Status.NODE_LIMIT if budget <= 0 else Status.TIMEOUT
            self.outcome = self.outcome or (status, NO_MOVES)
            return EXHAUSTED
        state, nodes = sweep.advance(budget)
        self.nodes[slot] += nodes
        if state == FOUND:
            self.outcome = Status.SOLVED, sweep.solution()
        elif state == PAUSED:
            self.context.check_in(f"at least {self.bound} moves, {sum(self.nodes):,} nodes")
        return state

    def explore_together(self, sweeps: list[Sweep], blank: int, allowed: Ints) -> None:
        prefixes = _prefixes(sweeps[0].automaton, blank, _SUBTREES_A_THREAD * len(sweeps))
        with ThreadPoolExecutor(len(sweeps) - 1) as pool:
            try:
                others = [
                    pool.submit(self.explore, sweep, prefixes, allowed, slot)
                    for slot, sweep in enumerate(sweeps[1:], 1)
                ]
                self.explore(sweeps[0], prefixes, allowed, 0)
                for other in others:
                    other.result()
            except BaseException:
                self.abandoned = True
                raise


class Search:
    """Finds solutions of at most `weight` times the shortest length."""

    def __init__(
        self,
        new_sweep: Callable[[], Sweep],
        goal: Board,
        weight: float = 1,
        most_nodes: int | None = None,
    ) -> None:
        self._new_sweep = new_sweep
        self._sweep = new_sweep()
        self._goal = goal.tobytes()
        self._weight = weight
        self._most_nodes = most_nodes  # unless the context sets a limit

    def solve(self, board: Board, context: Context) -> Answer:
        if board.tobytes() == self._goal:
            return Answer(Status.SOLVED, nodes=1)
        limits = context.limits
        solve = _Solve(context, limits.nodes or (None if limits.seconds else self._most_nodes))
        sweeps = [self._sweep]
        solve.bound = self._sweep.place(board)
        while True:
            allowed = allowance(solve.bound, self._weight)
            if context.threads > 1 and sum(solve.nodes) > _NODES_WORTH_THREADS:
                while len(sweeps) < context.threads:
                    sweeps.append(self._new_sweep())
                    sweeps[-1].place(board)
                solve.explore_together(sweeps, int(board.argmin()), allowed)
            else:
                solve.explore(self._sweep, iter([NO_MOVES]), allowed, 0)
            if solve.outcome:
                return Answer(*solve.outcome, sum(solve.nodes), solve.bound)
            solve.bound += 2  # all solutions of a board share one parity
