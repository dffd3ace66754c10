"""Inside a child: checking a course-style class, step by step, against `Puzzle`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from slidebench.errors import InputError, NotSolvedError
from slidebench.puzzle.board import Ints
from slidebench.solvers.phase.course import Puzzle


class _Call(NamedTuple):
    method: str
    arguments: tuple[int, ...] = ()

    def __call__(self, puzzle: Any) -> Any:
        return getattr(puzzle, self.method)(*self.arguments)

    def __str__(self) -> str:
        return f"{self.method}({', '.join(map(str, self.arguments))})"


def _steps(height: int, width: int) -> Iterator[tuple[_Call, _Call]]:
    """Each step, with the invariant that must hold after it."""
    for row in range(height - 1, 1, -1):
        for column in range(width - 1, 0, -1):
            after = _Call("lower_row_invariant", (row, column - 1))
            yield _Call("solve_interior_tile", (row, column)), after
        yield _Call("solve_col0_tile", (row,)), _Call("lower_row_invariant", (row - 1, width - 1))
    for column in range(width - 1, 1, -1):
        yield _Call("solve_row1_tile", (column,)), _Call("row0_invariant", (column,))
        yield _Call("solve_row0_tile", (column,)), _Call("row1_invariant", (column - 1,))
    yield _Call("solve_2x2"), _Call("row0_invariant", (0,))


def _rows(puzzle: Any, height: int, width: int) -> list[list[int]]:
    return [[puzzle.get_number(row, column) for column in range(width)] for row in range(height)]


def _show(rows: list[list[int]]) -> str:
    return "/".join(" ".join(map(str, row)) for row in rows)


def _check_invariants(theirs: Any, ours: Puzzle, rows: list[list[int]]) -> None:
    """Those that the method asserts, where only the other tiles can decide the answer."""
    row, column = ours.current_position(0, 0)
    calls = [_Call("lower_row_invariant", (row, column))] if row > 1 else []
    if row < 2 and column > 1:
        calls.append(_Call(f"row{row}_invariant", (column,)))
    for call in calls:
        if bool(call(theirs)) != call(ours):
            raise NotSolvedError(f"{call} should be {call(ours)} on {_show(rows)}")


def solve_checking_steps(puzzle_class: type, grid: Ints) -> Any:
    """What `solve_puzzle` returns, unless a step or an invariant is wrong first."""
    height, width = grid.shape
    if any(hasattr(puzzle_class, step.method) for step, _ in _steps(3, 3)):
        _check_steps(puzzle_class, grid)
    return puzzle_class(height, width, grid.tolist()).solve_puzzle()


def _check_steps(puzzle_class: type, grid: Ints) -> None:
    height, width = grid.shape
    rows = grid.tolist()
    ours = Puzzle(height, width, rows)
    _check_invariants(puzzle_class(height, width, grid.tolist()), ours, rows)
    row, column = ours.current_position(0, 0)
    ours.update_puzzle("r" * (width - 1 - column) + "d" * (height - 1 - row))
    rows = _rows(ours, height, width)
    theirs = puzzle_class(height, width, _rows(ours, height, width))
    for step, invariant in _steps(height, width):
        _check_invariants(theirs, ours, rows)
        moves, before = step(theirs), rows
        if not isinstance(moves, str):
            raise NotSolvedError(f"{step} on {_show(before)} returned {moves!r:.40}, not a string")
        try:
            ours.update_puzzle(moves)
        except InputError as error:
            raise NotSolvedError(f"{step} on {_show(before)}: {error}") from None
        rows = _rows(ours, height, width)
        if not invariant(ours):
            raise NotSolvedError(
                f"{step} on {_show(before)} leaves {_show(rows)}, where {invariant} does not hold"
            )
        if _rows(theirs, height, width) != rows:
            raise NotSolvedError(f"{step} on {_show(before)} does not play the moves it returns")
