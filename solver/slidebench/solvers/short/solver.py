"""The solver `short`: its option, and which boards get which method."""

from dataclasses import replace
from functools import partial

from slidebench.errors import InputError
from slidebench.heuristics.catalog import is_quick
from slidebench.heuristics.patterns.partitions import BUILT_ON_DEMAND, strongest_within
from slidebench.puzzle.answer import Answer
from slidebench.puzzle.board import Board
from slidebench.puzzle.goals import Goal
from slidebench.search.limits import Context
from slidebench.solvers.contract import Choices, Engine, OneByOne, Solver
from slidebench.solvers.harness import answer_for
from slidebench.solvers.optimal import reference_engine
from slidebench.solvers.short.passes import compile_kernels, passes_of, solve_by_beams

# Raise it with any change to the beams' answers. Runs pin it; those of version 1 have no entry.
VERSION = "2"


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
        compile_kernels()
        return OneByOne(partial(solve_by_beams, goal, self._passes))
