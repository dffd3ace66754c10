"""Benchmark and analyse sliding-tile puzzle solvers.

>>> import slidebench as sb
>>> boards = sb.scramble("3x3", count=100, seed=1)
>>> run = sb.run(boards, solvers=["phase", "optimal"], report=False)
>>> len(run.frame)
200

The names in `__all__` are the whole public interface; submodules are not part of it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from slidebench.errors import (
    InputError,
    NotSolvedError,
    ResourceError,
    SlidebenchError,
    UnsupportedError,
)
from slidebench.result import Result
from slidebench.version import __version__

if TYPE_CHECKING:
    from slidebench.analysis.comparing import Comparison
    from slidebench.api.boards import read_boards, save_boards, scramble
    from slidebench.api.checking import check
    from slidebench.api.moves import trim, verify
    from slidebench.api.playing import play
    from slidebench.api.running import run
    from slidebench.api.solvers import configure, list_solvers
    from slidebench.api.solving import Solution, solve
    from slidebench.api.stored import Run, compare
    from slidebench.api.tables import build_table, list_tables, remove_tables
    from slidebench.puzzle.verdict import Verdict
    from slidebench.runs.checking import CheckReport
    from slidebench.scrambles.sets import BoardSet
    from slidebench.solvers.phase.course import Puzzle
    from slidebench.solvers.specs import SolverSpec

__all__ = [
    "BoardSet",
    "CheckReport",
    "Comparison",
    "InputError",
    "NotSolvedError",
    "Puzzle",
    "ResourceError",
    "Result",
    "Run",
    "SlidebenchError",
    "Solution",
    "SolverSpec",
    "UnsupportedError",
    "Verdict",
    "__version__",
    "build_table",
    "check",
    "compare",
    "configure",
    "list_solvers",
    "list_tables",
    "play",
    "read_boards",
    "remove_tables",
    "run",
    "save_boards",
    "scramble",
    "solve",
    "trim",
    "verify",
]

# Imported on first use, so that `--help` and users' solvers do not wait for numba or pandas.
_LAZY = {
    "analysis.comparing": ["Comparison"],
    "api.boards": ["read_boards", "save_boards", "scramble"],
    "api.checking": ["check"],
    "api.moves": ["trim", "verify"],
    "api.playing": ["play"],
    "api.running": ["run"],
    "api.solvers": ["configure", "list_solvers"],
    "api.solving": ["Solution", "solve"],
    "api.stored": ["Run", "compare"],
    "api.tables": ["build_table", "list_tables", "remove_tables"],
    "puzzle.verdict": ["Verdict"],
    "runs.checking": ["CheckReport"],
    "scrambles.sets": ["BoardSet"],
    "solvers.phase.course": ["Puzzle"],
    "solvers.specs": ["SolverSpec"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"slidebench.{module}"), name)
        raise AttributeError(f"module 'slidebench' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
