"""The solver `short`: its option, and which boards get which method."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from slidebench.errors import InputError
from slidebench.heuristics.catalog import is_quick
from slidebench.heuristics.patterns.partitions import BUILT_ON_DEMAND, strongest_within
from slidebench.puzzle.answer import Answer
from slidebench.puzzle.board import Board
from slidebench.puzzle.goals import Goal, named_goal
from slidebench.puzzle.pairs import trim_pairs
from slidebench.puzzle.shape import Shape
from slidebench.result import Status
from slidebench.search.limits import Context
from slidebench.solvers.contract import Choices, Engine, OneByOne, Solver
from slidebench.solvers.harness import answer_for
from slidebench.solvers.optimal import reference_engine
from slidebench.solvers.phase.method import solve_by_phases
from slidebench.solvers.short.passes import Pass, improved, passes_of
from slidebench.solvers.short.remainder import place_next_tile
from slidebench.solvers.short.stages import LimitReachedError, Meter

# Raise it with any change to the beams' answers. Runs pin it; those of version 1 have no entry.
VERSION = "2"


def solve_by_beams(goal: Goal, passes: Iterable[Pass], board: Board, context: Context) -> Answer:
    meter = Meter(context)
    by_phases = trim_pairs(solve_by_phases(board.reshape(1, -1), goal).solutions.moves)
    try:
        moves = improved(board, goal.shape, by_phases, passes, meter)
    except LimitReachedError as limit:
        return Answer(limit.status, nodes=meter.nodes)
    return Answer(Status.SOLVED, moves, meter.nodes)


def _compile_kernels() -> None:
    """An easy first board would leave the rarely used ones to be compiled on the clock."""
    goal = named_goal("blank-first", Shape(3, 2))
    for tiles in ([0, 1, 2, 4, 5, 3], [0, 1, 3, 4, 2, 5]):
        place_next_tile(np.array(tiles), goal.shape, goal.home)
        solve_by_beams(goal, passes_of(1), np.array(tiles, goal.tiles.dtype), Context())


def _solve_optimally(engine: Engine, board: Board, context: Context) -> Answer:
    """On one thread, since threads would race for the answer."""
    return answer_for(engine, board, replace(context, threads=1))[0]


class ShortSolver(Solver):
    def __init__(self, effort: int) -> None:
        self._passes = passes_of(effort)

    def choose(self, goal: Goal) -> Choices:
        return {} if is_quick(goal.shape) else {"version": VERSION}

    def prepare(self, goal: Goal, choices: Choices) -> OneByOne:
        if is_quick(goal.shape):
            # Always the quick table, since the table decides which shortest solution is found.
            optimal = reference_engine(goal, strongest_within(goal, BUILT_ON_DEMAND).label)
            return OneByOne(partial(_solve_optimally, optimal))
        if (begun := choices.get("version", "1")) != VERSION:
            raise InputError(
                f"this run was begun with version {begun} of the solver short, and this is version "
                f"{VERSION}, which finds other solutions for {goal.shape} boards: finish the run "
                "with the slidebench that began it, or start again with another --out"
            )
        _compile_kernels()
        return OneByOne(partial(solve_by_beams, goal, self._passes))
