"""Text without a header: a board a line, or grids, with sizes, counts, titles and comments."""

import re
from dataclasses import dataclass
from typing import TextIO

import numpy as np

from slidebench.errors import InputError
from slidebench.puzzle.board import Ints
from slidebench.puzzle.shape import Shape
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.boards import (
    Found,
    Sides,
    alike,
    check_length,
    checked_shape,
    find_boards,
    groups_by,
)
from slidebench.scrambles.reading.collector import Collector, Details, goal_name
from slidebench.scrambles.reading.extras import Window, find_window, optimal_column
from slidebench.scrambles.reading.layout import Kind, Outline, Unit
from slidebench.scrambles.reading.markers import Markers
from slidebench.scrambles.reading.remarks import (
    NAME_MARK,
    note_comment,
    split_comment,
    stated_goal,
)
from slidebench.scrambles.reading.tokens import WORD, Tokens, tokenize
from slidebench.scrambles.sets import NOT_STATED

_GOAL_LABEL = re.compile(r"\W*(goal|target)\W*(state|board)?\W*", re.IGNORECASE)
# The units at the end of a piece may go on in the next, or depend on what follows.
_UNITS_HELD_BACK = 3


@dataclass
class _Piece:
    """Some lines of the file, and for each board on them what is known so far."""

    tokens: Tokens
    lines: Ints  # each board's first line in the file
    starts: Ints
    stops: Ints
    sides: list[Sides]
    goals: list[str]
    names: list[str]


def read_lines(text: TextIO, name: str, collector: Collector) -> None:
    reader = _Reader(name, collector)
    held: list[str] = []
    offset = 0
    while True:
        fresh = text.readlines(limits.PIECE)
        lines = held + fresh
        if not lines:
            break
        longest = max(lines, key=len)
        check_length(longest, reader.place(offset + lines.index(longest)))
        done = reader.take(lines, offset, is_last=not fresh)
        held, offset = lines[done:], offset + done
        if sum(map(len, held)) > 8 * limits.LONGEST_BOARD:
            reader.take(held, offset, is_last=True)
            held, offset = [], offset + len(held)
    reader.markers.finish()


class _Reader:
    def __init__(self, name: str, collector: Collector) -> None:
        self._name, self._collector = name, collector
        self.markers = Markers(collector)
        self._goal = ""
        self._started = False
        self._windows: dict[tuple[bytes, int], Window] = {}
        self._optimal: dict[tuple[int, Shape], int | None] = {}

    def place(self, line: int) -> str:
        return f"{self._name}, line {line + 1}"

    def take(self, raw: list[str], offset: int, is_last: bool) -> int:
        """Read the boards on some lines, and return how many lines are done with."""
        text = "".join(raw).removesuffix("\n")
        lines, comments = text.split("\n"), {}
        if "#" in text or "%" in text or "//" in text:
            parts = list(map(split_comment, lines))
            lines = [line for line, _ in parts]
            comments = {index: comment for index, (_, comment) in enumerate(parts) if comment}
        tokens = tokenize(lines)
        units = list(Outline(tokens, lines).units())
        done = len(lines)
        if not is_last and units:
            if units[-1].kind == Kind.BOARDS and units[-1].stop - units[-1].first > 1:
                done = units[-1].stop - 1
                units[-1] = units[-1]._replace(stop=done)
            else:
                done = units[-_UNITS_HELD_BACK:][0].first
                del units[-_UNITS_HELD_BACK:]
        remarks = [
            Unit(Kind.PROSE, at, at) for at in comments if at < done and not lines[at].strip()
        ]
        self._read_units(
            sorted(units + remarks, key=lambda unit: unit.first), lines, comments, tokens, offset
        )
        return done

    def _read_units(
        self,
        units: list[Unit],
        lines: list[str],
        comments: dict[int, str],
        tokens: Tokens,
        offset: int,
    ) -> None:
        firsts: list[int] = []
        lasts: list[int] = []
        grids: list[bool] = []
        sides: list[Sides] = []
        goals: list[str] = []
        markers: list[tuple[int, Unit]] = []
        for unit in units:
            if unit.kind == Kind.PROSE:
                remark = lines[unit.first].strip() or comments[unit.first]
                self._remark(remark, unit.first == unit.stop, self.place(offset + unit.first))
            elif unit.kind == Kind.MARKER:
                markers.append((len(firsts), unit))
                if len(unit.numbers) == 2:
                    checked_shape(*unit.numbers, self.place(offset + unit.first))
                self.markers.announce(unit.numbers)
            else:
                self._started = True
                is_grid = unit.kind == Kind.GRID
                count = 1 if is_grid else unit.stop - unit.first
                firsts += range(unit.first, unit.first + count)
                lasts += range(unit.stop - count, unit.stop)
                grids += [is_grid] * count
                sides += [self._collector.sides if is_grid else self.markers.sides] * count
                goals += [self._goal] * count
        found: list[Found] = []
        if firsts:
            numbers, names = np.array(firsts) + offset, [""] * len(firsts)
            spans = tokens.starts[firsts], tokens.stops[lasts]
            piece = _Piece(tokens, numbers, *spans, sides, goals, names)
            found, optimal = self._find(piece, np.array(grids))
            if comments:
                for row, line in enumerate(firsts):
                    if comments.get(line, "").startswith(NAME_MARK):
                        names[row] = comments[line].removeprefix(NAME_MARK)
            details = Details(goals, names if any(names) else None, optimal)
            self._collector.add(found, details, lambda row: self.place(numbers[row]))
        shapes = np.zeros((len(firsts), 2), np.int64)
        for part in found:
            shapes[part.rows] = part.shape
        self.markers.account(
            [(row, unit.numbers, self.place(offset + unit.first)) for row, unit in markers],
            shapes.tolist() if markers or self.markers.is_open else [],
            [grid and not goal for grid, goal in zip(grids, goals, strict=True)],
        )

    def _remark(self, text: str, is_comment: bool, place: str) -> None:
        if goal := stated_goal(text):
            self._goal = goal
        elif is_comment:
            note_comment(text, place, self._collector)
        elif _GOAL_LABEL.fullmatch(text[:100]):
            raise InputError(f"{place}: a goal here would be read as a board; give it as --goal")
        elif self._started and re.search(r"\w", text):
            self._collector.note(place, "skipped, as it holds no board", 1)

    def _find(self, piece: _Piece, grids: Ints) -> tuple[list[Found], Ints]:
        """The boards of a piece and their optimal lengths. Names and goals are filled in."""
        trailing = []
        for group in groups_by(piece.sides):
            on_lines = group[~grids[group]]
            sides = piece.sides[group[0]]
            for rows, values in alike(piece.tokens, piece.starts[on_lines], piece.stops[on_lines]):
                rows = on_lines[rows]
                if counts := self._narrow(piece, rows, values, sides):
                    trailing.append((rows, values[:, counts]))
        found = []
        for rows in groups_by(piece.sides):
            boards = find_boards(
                piece.tokens,
                piece.starts[rows],
                piece.stops[rows],
                piece.sides[rows[0]],
                lambda row, rows=rows: self.place(piece.lines[rows[row]]),  # type: ignore[misc]
            )
            found += [part._replace(rows=rows[part.rows]) for part in boards]
        optimal = np.full(len(grids), NOT_STATED)
        for rows, counts in trailing:
            column = self._optimal_column(piece, found, rows, counts)
            if column is not None:
                optimal[rows] = np.where(counts[:, column] > 0, counts[:, column], NOT_STATED)
        return found, optimal

    def _narrow(self, piece: _Piece, rows: Ints, values: Ints, sides: Sides) -> list[int]:
        """Cut like lines down to their boards, and return the columns of numbers after them."""
        key = np.minimum(values[0], 0).astype(np.int8).tobytes(), sides.cells
        window = self._windows.get(key) or find_window(values, sides.cells)
        if len(rows) > 10:
            self._windows[key] = window
        place, starts = self.place(piece.lines[rows[0]]), piece.starts[rows]
        piece.starts[rows], piece.stops[rows] = starts + window.start, starts + window.stop
        before, words = window.before, piece.tokens.words
        if window.doubtful:
            self._collector.note(place, "the first number is taken as the line's, not as a tile")
        if len(before) >= 2:
            heights, widths = values[:, before[-2]], values[:, before[-1]]
            if (
                (heights > 1).all()
                and (widths > 1).all()
                and (heights * widths == window.cells).all()
            ):
                before = before[:-2]
                if not sides.cells:
                    for row, height, width in zip(
                        rows.tolist(), heights.tolist(), widths.tolist(), strict=True
                    ):
                        piece.sides[row] = Sides(height, width, "the line")
        if before:
            labels = zip(
                *([words[at] for at in (starts + column).tolist()] for column in before),
                strict=True,
            )
            for row, label in zip(rows.tolist(), map(" ".join, labels), strict=True):
                piece.names[row] = label.rstrip(":.")
        for column in window.after:
            if values[0, column] == WORD:
                after = [words[at] for at in (starts + column).tolist()]
                goals = {word: goal_name(word) for word in set(after)}
                for row, word in zip(rows.tolist(), after, strict=True):
                    piece.goals[row] = goals[word] or piece.goals[row]
                if not all(goals.values()):
                    self._collector.note(place, "words after the tiles are not used; add a header")
        return [column for column in window.after if values[0, column] != WORD]

    def _optimal_column(
        self, piece: _Piece, found: list[Found], rows: Ints, counts: Ints
    ) -> int | None:
        part = next(part for part in found if rows[0] in part.rows)
        key = counts.shape[1], part.shape
        if key not in self._optimal:
            place = self.place(piece.lines[rows[0]])
            goal = self._collector.goal(piece.goals[rows[0]], part.shape, place)
            _, in_part, in_rows = np.intersect1d(part.rows, rows, return_indices=True)
            column = optimal_column(part.boards[in_part], goal, list(counts[in_rows].T))
            self._optimal[key] = column
            self._collector.note(
                place,
                "numbers after the tiles are not used; to use optimal lengths, add a header"
                if column is None
                else f"number {column + 1} after the tiles is taken as the optimal length",
            )
        return self._optimal[key]
