"""What a user's solver may return. Importing this costs a child process nothing."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """A solver's moves together with the nodes that it searched.

    >>> Result("ul", nodes=3).nodes
    3
    """

    moves: str | Iterable[str | int]
    nodes: int | None = None
