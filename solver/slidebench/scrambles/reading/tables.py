"""Text with a header row and separators, as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, islice
from typing import NamedTuple, TextIO

from slidebench.errors import InputError
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.boards import check_length, is_square
from slidebench.scrambles.reading.collector import Collector
from slidebench.scrambles.reading.columns import (
    Layout,
    Table,
    find_layout,
    has_role,
    key_of,
    layout_by_name,
)
from slidebench.scrambles.reading.remarks import is_comment, note_comment, stated_goal
from slidebench.scrambles.reading.spelling import looks_like_board
from slidebench.scrambles.reading.tokens import tokenize

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 200
_ROWS_SAMPLED = 20
_ROWS_AT_ONCE = 4096
_MOST_COLUMNS = limits.MOST_CELLS + 100
_HEADINGS = re.compile(r"[^\W\d_]|#|^\W+0\W+1\W")  # a word, or the header of a saved frame
_LIST = re.compile(r"[\[({]+[0-9]")
_SUMMARY = re.compile("(grand|sub)?totals?|sum|mean|average")
# Spreadsheets take such text for a formula, so it is written after an apostrophe.
FORMULA = r"^'*[=+\-@]"
_GUARDED = re.compile(FORMULA.replace("*", "+"))


class Header(NamedTuple):
    line: int  # counted from 0
    separator: str
    headings: list[str]
    layout: Layout
    goal: str  # as stated above the header, if at all


def find_header(text: TextIO) -> Header | None:
    """The last line above the first board that names columns in which boards then stand."""
    lines: list[str] = []
    room = 4 * limits.LONGEST_BOARD
    while len(lines) < _LINES_SEARCHED and room > 0 and (line := text.readline()):
        lines.append(line[: limits.LONGEST_BOARD])
        room -= len(lines[-1])
    found, goal = None, ""
    for number, line in enumerate(lines):
        header = _as_header(lines, number)
        if header and (not found or _named(header) >= _named(found)):
            found = header._replace(goal=goal)
        if not header and not is_comment(line) and tokenize([line]).whole_boards()[0]:
            break
        goal = stated_goal(line) or goal
    return found


def _named(header: Header) -> int:
    return sum(map(has_role, header.headings)) + len(header.layout.cells)


def _as_header(lines: list[str], number: int) -> Header | None:
    line = lines[number]
    separator = max(_SEPARATORS, key=line.count)
    if not 0 < line.count(separator) < _MOST_COLUMNS or not _HEADINGS.search(line):
        return None
    with _long_fields():
        try:
            rows = csv.reader(lines[number:], delimiter=separator, skipinitialspace=True)
            headings = [heading.lstrip("# ") or heading for heading in next(rows)]
            filled = (row for row in rows if any(row) and not is_comment(row[0][:2] + " "))
            sample = list(islice(filled, _ROWS_SAMPLED))
        except csv.Error:
            return None

    def holds_boards(column: int) -> bool:
        cells = [row[column] for row in sample if len(row) > max(column, 1)]
        return 2 * sum(map(looks_like_board, cells)) >= len(sample) > 0

    if any(looks_like_board(heading) for heading in headings[:100] if len(heading) > 5):
        return None
    layout = find_layout(headings, holds_boards)
    if not layout and "tiles" in map(key_of, headings) and {*map(len, sample)} == {len(headings)}:
        layout = layout_by_name(headings)
    if layout is None:
        return None
    if not layout.cells:
        fits = any(map(has_role, headings))
    elif headings[layout.cells[0]].strip().isdigit():
        # Columns called 0 1 2 ... are also a solved board: only other headings can tell.
        numbers = [headings[column].strip() for column in sorted(layout.cells)]
        in_order = any(numbers == list(map(str, range(n, n + len(numbers)))) for n in (0, 1))
        others = len(headings) - len(numbers)
        indexed = others == 1 and not headings[0] and is_square(len(numbers))
        fits = in_order and (bool(layout.roles) or (indexed and all(row[0] for row in sample)))
    else:
        cells = [",".join(row[c] for c in layout.cells if c < len(row)) for row in sample[:2]]
        fits = all(map(looks_like_board, cells)) or bool(layout.roles)
    return Header(number, separator, headings, layout, "") if fits else None


@contextmanager
def _long_fields() -> Iterator[None]:
    before = csv.field_size_limit(limits.LONGEST_LINE)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def read_table(text: TextIO, header: Header, name: str, collector: Collector) -> None:
    with _long_fields():
        _Reader(header, name, collector).read(text)


class _Reader:
    def __init__(self, header: Header, name: str, collector: Collector) -> None:
        self._header, self._name, self._collector = header, name, collector
        self._table = Table(collector, {"goal": header.goal} if header.goal else {})
        self._keys = list(map(key_of, header.headings))
        self._board_columns = header.layout.cells or [header.layout.roles["tiles"]]
        self._line = 0  # the last one handed to the CSV parser
        self._between_rows = True
        self._characters = 0

    def _place(self, line: int) -> str:
        return f"{self._name}, line {line}"

    def read(self, text: TextIO) -> None:
        rows: list[list[str]] = []
        lines: list[int] = []
        parser = csv.reader(
            self._lines(text), delimiter=self._header.separator, skipinitialspace=True
        )
        try:
            for row in parser:
                rows.append(row)
                lines.append(self._line)
                self._between_rows = True
                if len(rows) == _ROWS_AT_ONCE or self._characters > 4 * limits.PIECE:
                    self._add(rows, lines)
                    rows, lines, self._characters = [], [], 0
        except csv.Error as error:
            raise InputError(f"{self._place(self._line)}: {error}; close its quote") from None
        self._add(rows, lines)

    def _lines(self, text: TextIO) -> Iterator[str]:
        """The lines after the header, without comments."""
        first = self._header.line + 1
        for number, line in enumerate(islice(text, first, None), first + 1):
            if self._between_rows:
                if line[0] in "#/% \t" and is_comment(line):
                    note_comment(line, self._place(number), self._collector)
                    continue
                self._line, self._between_rows = number, False
            elif (
                line.count('"') % 2 == 0
                and line.count(self._header.separator) >= len(self._keys) - 1
            ):
                self._refuse_swallowed(line)
            self._characters += len(line)
            if len(line) > _MOST_COLUMNS:
                self._check_long(line, self._place(number))
            yield line

    def _check_long(self, line: str, place: str) -> None:
        if line.count(self._header.separator) > 3 * _MOST_COLUMNS:
            raise InputError(f"{place}: too many cells; give a board a row")
        if "moves" not in self._header.layout.roles:
            check_length(line, place)

    def _refuse_swallowed(self, line: str) -> None:
        """A quote that is left open would make the rows after it part of one cell."""
        if looks_like_board(line[: limits.LONGEST_BOARD]) and "[" not in line[:4]:
            raise InputError(f"{self._place(self._line)}: a quote is not closed; close it")

    def _add(self, rows: list[list[str]], lines: list[int]) -> None:
        width, probe = len(self._keys), self._board_columns[-1]
        heading = self._header.headings[probe]
        keep = [
            (len(row) == width and row[probe][:1].isdigit() and row[probe] != heading)
            or self._is_data(row, line)
            for row, line in zip(rows, lines, strict=True)
        ]
        rows, lines = list(compress(rows, keep)), list(compress(lines, keep))
        if not rows:
            return

        def column(index: int) -> Sequence[str]:
            texts = [row[index] for row in rows]
            if "'" in "".join(texts):
                return [text[1:] if _GUARDED.match(text) else text for text in texts]
            return texts

        self._table.add(self._header.layout, column, lambda row: self._place(lines[row]))

    def _is_data(self, row: list[str], line: int) -> bool:
        """Judge an unusual row, and bring it to the header's width."""
        width = len(self._keys)
        spilled = [cell for cell in row[width:] if cell.strip()]
        row[:] = (row + [""] * width)[:width]
        if spilled and not is_comment(spilled[0]):
            raise InputError(
                f"{self._place(line)} has more cells than the header; "
                "put quotes around a cell that holds a separator"
            )
        board = "".join(row[column] for column in self._board_columns)
        if _LIST.match(board):
            return True
        keys = [key_of(cell.lstrip("# ") or cell) for cell in row]
        if keys == self._keys or not any(keys):
            return False
        if (
            len(set(keys) & set(self._keys) - {""}) > 1
            and not looks_like_board(board)
            and not self._header.layout.cells
        ):
            raise InputError(
                f"{self._place(line)}: a second header differs from the first; "
                "save each table as a file of its own"
            )
        if re.search(r"\d", board) and not any(map(_SUMMARY.fullmatch, keys)):
            return True
        if looks_like_board(board) or any(map(looks_like_board, row)):
            return True  # a board in another column: the row is refused rather than skipped
        worded = not re.search(r"\d", "".join(row))
        if worded or sum(map(bool, keys)) == 1 or any(map(_SUMMARY.fullmatch, keys)):
            self._collector.note_skipped(self._place(line))
            return False
        return True
