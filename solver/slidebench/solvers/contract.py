"""What every solver, built in or brought, looks like to the harness.

A solver is handed solvable *inner* boards (see `puzzle.goals`) and returns raw inner moves.
It never verifies, trims or counts: the harness does that, alike for all.
"""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Board, Boards, Ints
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.moves import Move, Moves, Solutions

NO_MOVES: Moves = np.empty(0, Move)
PHASES = 4  # the blank's walk, the lower rows, the top two rows, the last 2x2


class Status(IntEnum):
    SOLVED = 0
    UNSOLVABLE = 1
    WRONG = 2
    TIMEOUT = 3
    NODE_LIMIT = 4
    OUT_OF_MEMORY = 5
    CRASHED = 6
    UNSUPPORTED = 7

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Limits:
    """What one board may cost."""

    seconds: float | None = None
    nodes: int | None = None
    memory: int | None = None  # bytes; holds for outside solvers

    def deadline(self, now: float) -> float:
        return math.inf if self.seconds is None else now + self.seconds


@dataclass(frozen=True)
class Context:
    """The surroundings of a solve. Slow solvers call `check_in` several times a second."""

    limits: Limits = Limits()
    threads: int = 1
    on_progress: Callable[[str], None] = lambda text: None
    stop: threading.Event = field(default_factory=threading.Event)

    def check_in(self, progress: str = "") -> None:
        """Ctrl-C reaches only the main thread; `stop` passes it on to the others."""
        if self.stop.is_set():
            raise KeyboardInterrupt
        if progress:
            self.on_progress(progress)


class Answer(NamedTuple):
    """A solver's word on one board. SOLVED is only a claim until the moves are replayed."""

    status: Status
    moves: Moves = NO_MOVES
    nodes: int | None = None
    lower_bound: int = 0  # proven; equal to the length when the moves are optimal
    reason: str | None = None
    # Left as None, these are measured around the call.
    seconds: float | None = None
    cpu_seconds: float | None = None


class BatchAnswer(NamedTuple):
    """Solutions to every board of a batch."""

    solutions: Solutions
    optimal: bool = False
    phase_lengths: Ints | None = None  # [board, phase]


class OneByOne(NamedTuple):
    """An engine that takes a board at a time, under limits, and is timed for each."""

    solve: Callable[[Board, Context], Answer]
    # One that runs in a child process, which may be restarted, does its own warm-up and timing,
    # and gives the reason when it stops at a limit. The harness does all that for the others.
    in_child: bool = False


class Batched(NamedTuple):
    """An engine that always succeeds, too fast for a Python call a board."""

    solve: Callable[[Boards], BatchAnswer]


Engine = OneByOne | Batched
Choices = Mapping[str, str]


class Solver(ABC):
    def choose(self, goal: Goal) -> Choices:
        """Whatever this machine decides, such as the table. A run pins it for every worker."""
        return {}

    @abstractmethod
    def prepare(self, goal: Goal, choices: Choices) -> Engine:
        """Load or build what `goal` needs, untimed, or raise UnsupportedError."""

    def close(self) -> None:  # noqa: B027 - most solvers hold nothing
        """Release processes and files."""
