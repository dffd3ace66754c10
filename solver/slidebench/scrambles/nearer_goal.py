"""Noticing boards that were probably meant for another goal than the one assumed.

This weighs distances, which takes a heuristic, and only a goal that nobody named. The reader counts
unsolvable boards, under any goal. No board is evidence for both.
"""

import math
from contextlib import suppress

import numpy as np

from slidebench.errors import InputError, ResourceError
from slidebench.heuristics.choice import HeuristicChoice
from slidebench.heuristics.interface import estimates
from slidebench.heuristics.linear_conflict import lower_bounds
from slidebench.output import note
from slidebench.puzzle.board import Boards
from slidebench.puzzle.goals import Goal, goals_that_fit, named_goal
from slidebench.scrambles.listed import ListedSet
from slidebench.scrambles.sets import BatchedSet

_BOARDS_ENOUGH = 1000  # more would not change the verdict
# How many times as far the assumed goal must be. One board may be near another goal by chance,
# and the part of the ratio that allows for that shrinks as a mean's error does.
_RATIO, _RATIO_FOR_CHANCE = 1.25, 1.25
_LEAST_GAP = 10  # in moves, over all boards; on the smallest sizes every goal is near
# Up to this size estimates are too coarse, and an exact table is built in an instant.
_EXACT_CELLS = 10


def _estimated(goal: Goal, boards: Boards) -> int:
    return int(lower_bounds(goal.inward(boards), goal).sum())


def _distance(goal: Goal, boards: Boards) -> int:
    if goal.shape.cells <= _EXACT_CELLS:
        with suppress(InputError, ResourceError):  # a hint is no reason to need a usable cache
            return int(estimates(HeuristicChoice().open(goal, "exact"), goal.inward(boards)).sum())
    return _estimated(goal, boards)


def nearer_goal(goal: Goal, boards: Boards) -> str | None:
    """The usual goal that the user's boards are far nearer to, if there is one."""
    boards = boards[goal.reachable_from(boards)]  # of the others, users are told more plainly
    if not len(boards):
        return None
    others = [named_goal(name, goal.shape) for name in goals_that_fit(boards, goal.shape)]
    other = min(others, key=lambda other: _estimated(other, boards), default=goal)
    if _estimated(goal, boards) <= _RATIO * _estimated(other, boards):
        return None  # as for most boards, so that they need no table
    far, near = _distance(goal, boards), _distance(other, boards)
    ratio = _RATIO + _RATIO_FOR_CHANCE / math.sqrt(len(boards))
    return other.name if far >= max(ratio * near, near + _LEAST_GAP) else None


def note_nearer_goal(goal: Goal, boards: Boards) -> None:
    """Tell the user, unless they named `goal`. It takes one board, or many."""
    boards = np.atleast_2d(boards)
    if goal.is_assumed and (name := nearer_goal(goal, boards)):
        subject = "board is" if len(boards) == 1 else "boards are"
        note(
            f"No goal was given, so it is {goal.name}, but the {goal.shape} {subject} far nearer "
            f"to {name}: if that is meant, pass --goal {name}"
        )


def note_nearer_goals(boards: BatchedSet) -> None:
    """The same for each size in a set, unless that was generated for its goal."""
    if isinstance(boards, ListedSet):
        for batch in boards.batches(0, min(len(boards), _BOARDS_ENOUGH)):
            note_nearer_goal(batch.goal, batch.boards)
