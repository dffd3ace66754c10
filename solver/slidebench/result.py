"""How a solve can end, and what a user's solver may return. Both are quick to import."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum


class Status(IntEnum):
    SOLVED = 0
    UNSOLVABLE = 1
    WRONG = 2
    TIMEOUT = 3
    NODE_LIMIT = 4
    OUT_OF_MEMORY = 5
    CRASHED = 6
    UNSUPPORTED = 7
    MISSING = 8  # it gave no answer, or was not asked: only in imported and merged runs

    @property
    def label(self) -> str:
        return self.name.lower()


# The ways in which an answer can be wrong.
UNREADABLE, ILLEGAL, UNFINISHED = FAILURES = "unreadable", "illegal", "unfinished"


@dataclass(frozen=True, init=False)
class Result:
    """A solver's moves, with the nodes that it searched and any numbers of its own.

    Each of those numbers becomes a column of the run.

    >>> Result("ul", nodes=3, restarts=1).numbers
    {'restarts': 1}
    """

    moves: str | Iterable[str | int]
    nodes: int | None = None
    numbers: Mapping[str, float] = field(default_factory=dict, init=False, hash=False)

    def __init__(
        self, moves: str | Iterable[str | int], nodes: int | None = None, **numbers: float
    ) -> None:
        vars(self).update(moves=moves, nodes=nodes, numbers=numbers)
