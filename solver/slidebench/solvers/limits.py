"""What solving may cost: the user's limits, this machine's cores, and the sizes that are quick."""

import math
import numbers
import os
import re

from slidebench.errors import InputError, quoted, whole_number
from slidebench.puzzle.shape import Shape
from slidebench.solvers.contract import Limits

EXACT_CELLS = 12  # up to this size, a table can hold every board
_UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


def checked_seconds(option: str, value: object) -> float:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{option} cannot be {quoted(value)}: give seconds above 0")
    return float(value)


def checked_limits(
    timeout: float | None, max_nodes: int | None, max_memory: int | str | None = None
) -> Limits:
    memory = None
    if max_memory is not None:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(I?)B?", str(max_memory).strip().upper())
        if match:
            power = list(_UNITS).index(match[2])
            memory = int(float(match[1]) * (1024**power if match[3] else _UNITS[match[2]]))
        if not memory or memory < _UNITS["M"]:
            raise InputError(
                f"--max-memory cannot be {quoted(max_memory)}: write it like 500M or 2G"
            )
    nodes = None if max_nodes is None else whole_number("--max-nodes", max_nodes, 1, 10**18)
    return Limits(None if timeout is None else checked_seconds("--timeout", timeout), nodes, memory)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def is_quick(shape: Shape) -> bool:
    """Whether `optimal` takes well under a second for a random board of this shape."""
    return shape.cells <= 15 or shape == (4, 4)
