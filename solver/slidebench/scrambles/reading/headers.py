"""Finding a table's header row and separator, below any titles and comments."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TextIO

from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.boards import is_square
from slidebench.scrambles.reading.columns import (
    Layout,
    find_layout,
    has_role,
    key_of,
    layout_by_name,
)
from slidebench.scrambles.reading.remarks import is_comment, stated_goal
from slidebench.scrambles.reading.spelling import looks_like_board
from slidebench.scrambles.reading.tokens import WORD, tokenize

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 200
_ROWS_SAMPLED = 20
_HEADINGS = re.compile(r"[^\W\d_]|#|^\W+0\W+1\W")  # a word, or the header of a saved frame


class Header(NamedTuple):
    line: int  # counted from 0
    separator: str
    headings: list[str]
    layout: Layout
    goal: str = ""  # as stated above the header

    @property
    def named(self) -> int:
        return sum(map(has_role, self.headings)) + len(self.layout.cells)


@contextmanager
def long_fields() -> Iterator[None]:
    """Lift the csv module's limit, which a large board or a long solution would pass."""
    before = csv.field_size_limit(limits.LONGEST_LINE)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def find_header(text: TextIO) -> Header | None:
    """Of the lines above the first data, the one that names most of the columns below it."""
    lines: list[str] = []
    room = 4 * limits.LONGEST_BOARD
    while len(lines) < _LINES_SEARCHED and room > 0 and (line := text.readline()):
        lines.append(line[: limits.LONGEST_BOARD])
        room -= len(lines[-1])
    found, goal = None, ""
    for number, line in enumerate(lines):
        if header := _as_header(lines, number):
            if not found or header.named > found.named:
                found = header._replace(goal=goal)
        elif not is_comment(line) and _is_data(line):
            break
        goal = stated_goal(line) or goal
    return found


def _is_data(line: str) -> bool:
    """Whether a line may hold tiles. No header is sought below one, lest it be dropped."""
    values = tokenize([line]).values
    numbers, words = (values >= 0).sum(), (values == WORD).sum()
    if (numbers > 1 and not words) or (numbers > 3 and numbers > words):
        return True
    return any(map(looks_like_board, re.split(f'[{_SEPARATORS}"]', line, maxsplit=100)))


def _as_header(lines: list[str], number: int) -> Header | None:
    line = lines[number]
    separator = max(_SEPARATORS, key=line.count)
    if not 0 < line.count(separator) < limits.MOST_COLUMNS or not _HEADINGS.search(line):
        return None
    with long_fields():
        try:
            rows = csv.reader(lines[number:], delimiter=separator, skipinitialspace=True)
            headings = [heading.lstrip("# ") or heading for heading in next(rows)]
            numbered = (row for row in rows if re.search(r"\d", "".join(row)))
            sample = list(islice((row for row in numbered if len(row) > 1), _ROWS_SAMPLED))
        except csv.Error:
            return None
    if any(looks_like_board(heading) for heading in headings[:100] if len(heading) > 5):
        return None

    def holds_boards(column: int) -> bool:
        cells = [row[column] for row in sample if column < len(row)]
        return 2 * sum(map(looks_like_board, cells)) >= len(sample) > 0

    layout = find_layout(headings, holds_boards)
    if not layout and "tiles" in map(key_of, headings) and {*map(len, sample)} == {len(headings)}:
        layout = layout_by_name(headings)
    if layout and _convinces(layout, headings, sample):
        return Header(number, separator, headings, layout)
    return None


def _convinces(layout: Layout, headings: list[str], sample: list[list[str]]) -> bool:
    """Whether a line that can be read as headings is not rather a title or a board."""
    if not layout.cells:
        return any(map(has_role, headings))
    if not headings[layout.cells[0]].strip().isdigit():
        boards = [",".join(row[c] for c in layout.cells if c < len(row)) for row in sample[:2]]
        return bool(layout.roles) or (bool(boards) and all(map(looks_like_board, boards)))
    # Columns called 0 1 2 ... are also a solved board: only other headings can tell.
    numbers = [headings[column].strip() for column in sorted(layout.cells)]
    if all(numbers != list(map(str, range(n, n + len(numbers)))) for n in (0, 1)):
        return False
    has_index = len(headings) == len(numbers) + 1 and not headings[0] and is_square(len(numbers))
    return bool(layout.roles) or (has_index and all(row[0] for row in sample))
