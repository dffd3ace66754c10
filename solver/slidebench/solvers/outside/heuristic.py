"""Inside a child: the IDA*, driven by a user's heuristic."""

from collections.abc import Callable
from functools import partial

import numpy as np

from slidebench.errors import NotSolvedError
from slidebench.puzzle.board import Board, Ints, Tile
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.moves import to_letters
from slidebench.puzzle.shape import Shape
from slidebench.result import Result
from slidebench.solvers.contract import Context, Limits, Status
from slidebench.solvers.optimal.deepening import Search
from slidebench.solvers.optimal.plain_sweep import PlainSweep
from slidebench.solvers.optimal.pruning import no_undo

_LARGEST_ESTIMATE = 10**6


class HeuristicSearch:
    """Its lengths are not recorded as optimal, since the heuristic may overestimate."""

    def __init__(self, heuristic: Callable[[Ints], float], weight: float) -> None:
        self._heuristic, self._weight = heuristic, weight
        self._searches: dict[Goal, Search] = {}

    def _value(self, grid: Ints) -> float:
        value = self._heuristic(grid)
        if not (hasattr(value, "__float__") and abs(float(value)) < _LARGEST_ESTIMATE):
            raise NotSolvedError(
                f"the heuristic returned {value!r:.60}, which is no count of moves"
            )
        return float(value)

    def _ask(self, goal: Goal, inner: Board) -> float:
        return self._value(goal.outward(inner).astype(np.int64).reshape(goal.shape))

    def estimate(self, goal_name: str, most_nodes: str, grid: Ints) -> str:
        return repr(self._value(grid))

    def solve(self, goal_name: str, most_nodes: str, grid: Ints) -> Result:
        goal = Goal(Shape(*grid.shape), goal_name)
        if goal not in self._searches:
            sweep = partial(PlainSweep, goal, partial(self._ask, goal), no_undo(goal.shape))
            self._searches[goal] = Search(sweep, goal.inner_tiles, self._weight)
        context = Context(Limits(nodes=int(most_nodes) or None))
        answer = self._searches[goal].solve(goal.inward(grid.ravel().astype(Tile)), context)
        if answer.status != Status.SOLVED:
            raise NotSolvedError("stopped at the limit; raise --max-nodes", answer.status.label)
        return Result(to_letters(goal.mirror_moves(answer.moves)), answer.nodes)
