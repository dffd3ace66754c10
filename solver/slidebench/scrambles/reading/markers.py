"""Lines that hold only a size or a count. Which it is shows in the boards that follow."""

from typing import NamedTuple

import numpy as np

from slidebench.errors import InputError
from slidebench.scrambles.reading.boards import Found, Sides
from slidebench.scrambles.reading.collector import Collector


class Marker(NamedTuple):
    next_board: int  # its place among the boards of the piece
    numbers: tuple[int, ...]
    place: str
    name: str = ""  # given in a comment, for the next board


class Markers:
    """Checks each marker of a file against the boards between it and the next."""

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._first_board = collector.count
        self.sides = collector.sides  # the shape of flat lists from here on
        self._numbers: tuple[int, ...] = ()
        self._place = ""
        self._boards = self._boards_before = 0
        self._shapes: set[tuple[int, ...]] = set()
        self._total: tuple[int, str] | None = None

    def announce(self, numbers: tuple[int, ...]) -> None:
        if not self._collector.sides.cells:
            self.sides = Sides(*numbers, "the size line") if len(numbers) == 2 else Sides()

    def account(self, markers: list[Marker], found: list[Found], lack_goal: list[bool]) -> None:
        """Take in a piece: its markers, its boards, and which of them are grids without a goal."""
        shapes = np.empty(len(lack_goal), object)
        for shape, rows, _ in found:
            shapes[rows] = {shape}
        start = 0
        for stop, numbers, place, _ in [*markers, Marker(len(shapes), (), "")]:
            if self._numbers:
                self._boards += stop - start
                self._shapes.update(*shapes[start:stop])
                if self._collector.chosen_goal is None and any(lack_goal[start:stop]):
                    raise InputError(
                        f"{self._place}: grids after a size or count do not tell their goal; pass "
                        "--goal blank-last (Princeton, UVa), snail (42) or blank-first"
                    )
            if numbers:
                self._close()
                self._numbers, self._place = numbers, place
            start = stop

    def finish(self) -> None:
        self._close()
        found = self._collector.count - self._first_board
        if self._total and self._total[0] != found:
            raise self._mismatch(*self._total, found)

    def _close(self) -> None:
        numbers, place, boards, shapes = self._numbers, self._place, self._boards, self._shapes
        before = self._boards_before
        self._numbers, self._boards, self._shapes = (), 0, set()
        self._boards_before += boards
        if len(numbers) == 2:
            if shapes - {numbers, numbers[::-1]}:
                height, width = min(shapes - {numbers, numbers[::-1]})
                raise InputError(
                    f"{place} gives the size {numbers[0]}x{numbers[1]}, but a {height}x{width} "
                    "board follows; mend the size or the board"
                )
            return
        if not numbers or numbers[0] == boards:
            return
        (number,) = numbers
        if shapes == {(number, number)}:
            if boards > 1 and not self._collector.sides.cells:
                raise InputError(
                    f"{place}: {number} may be a size, or a count that the {boards:,} boards "
                    f"after it do not match; if it is the size, pass --size {number}x{number}"
                )
        elif boards == before == 0 and self._total is None:
            self._total = number, place
        elif not (boards == 1 and number == before + 1):  # the board's own number
            raise self._mismatch(number, place, boards)

    @staticmethod
    def _mismatch(number: int, place: str, boards: int) -> InputError:
        return InputError(
            f"{place}: {number} is neither the size of the boards after it nor their count, "
            f"which is {boards:,}; mend it, or look for missing lines"
        )
