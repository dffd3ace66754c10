"""Named columns, whether of a spreadsheet, of JSON objects or of a Parquet file."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slidebench.errors import InputError, quoted
from slidebench.puzzle.board import Ints
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.boards import (
    Found,
    Place,
    Sides,
    check_length,
    checked_shape,
    find_boards,
    groups_by,
)
from slidebench.scrambles.reading.collector import DEFAULT_GOAL, Collector, Details, pick
from slidebench.scrambles.reading.tokens import pieces, plain, tokenize, whole_number
from slidebench.scrambles.sets import NOT_STATED

# Each role's spellings, the surest first, as `key_of` leaves them.
_BOARD = "(board|puzzle|state|position|grid|config|configuration|scramble|permutation|instance)"
_SPELLINGS = {
    "tiles": ["tiles", f"(initial|start|starting){_BOARD}?", f"{_BOARD}s?"],
    "goal": [f"goal{_BOARD}?", f"(target|final|end|solved){_BOARD}", "target"],
    "name": [f"{_BOARD}?name", f"{_BOARD}?id|label", "no|nr|num|number|#|instance|puzzle|problem"],
    "height": ["height|n?rows", "h"],
    "width": ["width|n?col(umn)?s", "w"],
    "size": ["size|shape|dim(ension)?s?"],
    "optimal": [
        "(known)?(opt|optimal|optimum|shortest|min|minimum)(sol|solution|path)?"
        "(len|length|cost|depth|dist|distance)",
        "(known)?(opt|optimal|optimum)(moves|steps)?",
        "dist|distance",
    ],
    "length": ["(sol|solution|path)?(len|length|cost|depth)"],
    "moves": ["moves", "(optimal)?solution(moves)?"],
    "solver": ["solver"],
    "board": ["board"],
}
_NOTHING = re.compile(r"|-+|\?|#?n/?a|nan|null|none|<na>|-1|inf|infinity|unknown|unsolvable")
_COLUMNS_TRIED = 40
_GOAL_CELL = re.compile("(goal|target)(r|c|cell|tile)?[0-9]")
_SIZE = re.compile(r"\W*([0-9]{1,9})\s*[xX\N{MULTIPLICATION SIGN}*,\s]\s*([0-9]{1,9})\W*")


class Layout(NamedTuple):
    """Which column plays which role. A board is in the `tiles` column, or spread over `cells`."""

    roles: dict[str, int]
    cells: list[int]
    sides: Sides
    unused: str = ""  # the heading of a further column that seems to hold boards


def key_of(heading: str) -> str:
    """A heading without case, punctuation or a remark in brackets."""
    heading = re.sub(r"(?<=.)\([^()]*\)", "", plain(heading[:100]).lower())
    return re.sub(r"[^\w#]|_", "", heading)


@lru_cache(maxsize=1024)
def _ranks(heading: str) -> dict[str, int]:
    key = key_of(heading)
    return {
        role: rank
        for role, spellings in _SPELLINGS.items()
        for rank, spelling in reversed(list(enumerate(spellings)))
        if re.fullmatch(spelling, key)
    }


def has_role(heading: str, *roles: str) -> bool:
    """Whether a heading spells one of `roles`, or any role if none is given."""
    return any(role in roles or not roles for role in _ranks(heading))


def find_layout(headings: Sequence[str], holds_boards: Callable[[int], bool]) -> Layout | None:
    """Give columns their roles by name. Where no name tells which has the boards, content does."""
    ranked = sorted(
        (rank, column, role)
        for column, heading in enumerate(headings)
        for role, rank in _ranks(heading).items()
    )
    named = [column for _, column, role in ranked if role == "tiles"]
    cells, sides = _cell_columns(headings)
    others = sorted(set(range(len(headings))) - {column for _, column, _ in ranked} - set(cells))
    candidates = named[:_COLUMNS_TRIED] + others[:_COLUMNS_TRIED]
    holding = list(filter(holds_boards, candidates))
    roles = {}
    if holding and (holding[0] in named or not cells):
        roles["tiles"], cells, sides = holding.pop(0), [], Sides()
    elif not cells:
        return None
    for _, column, role in ranked:
        if role != "tiles" and column not in roles.values():
            roles.setdefault(role, column)
    unused = [column for column in holding if column not in roles.values()]
    unused += [column for column in others if _GOAL_CELL.match(key_of(headings[column]))]
    return Layout(roles, cells, sides, headings[unused[0]] if unused else "")


def layout_by_name(headings: Sequence[str]) -> Layout | None:
    """For when nothing looks like a board: reading the named column will say what is wrong."""
    return find_layout(headings, lambda column: has_role(headings[column], "tiles"))


def _cell_columns(headings: Sequence[str]) -> tuple[list[int], Sides]:
    """The columns of a numbered family, such as `t0 t1 ...` or `r1c1 r1c2 ...`, in order."""
    families = defaultdict(list)
    for column, heading in enumerate(headings):
        heading = plain(heading[:100]).lower()
        if numbers := tuple(map(int, re.findall("[0-9]+", heading))):
            families[re.sub("[0-9]+", "0", heading).strip()].append((numbers, column))
    starts = [stem for stem in families if not stem.startswith(("goal", "target"))]
    family = sorted(families[max(starts, key=lambda stem: len(families[stem]), default="")])
    places = [numbers for numbers, _ in family]
    if len(family) < 4 or len(set(places)) < len(places):
        return [], Sides()
    sides = Sides()
    if len(places[0]) == 2:
        height, width = (len(set(axis)) for axis in zip(*places, strict=True))
        sides = Sides(height, width, "the header")
    return [column for _, column in family], sides


class Table:
    """Takes the rows of one table, a piece at a time, as columns of text."""

    def __init__(self, collector: Collector, defaults: Mapping[str, str] | None = None) -> None:
        self._collector = collector
        self._defaults = defaults or {}
        self._seen: set[tuple[str, int]] = set()
        self._repeats = False
        self._has_counts: bool | None = None  # in place of moves; decided by the first ones

    def add(self, layout: Layout, column: Callable[[int], Sequence[str]], place: Place) -> None:
        columns = {role: column(index) for role, index in layout.roles.items()}
        if layout.unused:
            self._collector.note(
                place(0),
                f"{quoted(layout.unused)} is not used; a goal belongs in one column named goal",
            )
        if "length" in columns and "optimal" not in columns and "moves" not in columns:
            self._collector.note(place(0), "lengths are not used; if optimal, name them optimal")
        if layout.cells:
            cells = zip(*map(column, layout.cells), strict=True)
            columns["tiles"] = list(map(",".join, cells))
        for role, value in self._defaults.items():
            given = columns.get(role) or [""] * len(columns["tiles"])
            columns[role] = [text or value for text in given]
        if "solver" in columns and "board" in columns:
            rows = self._first_rows(columns, place)
            columns = {role: pick(texts, rows) for role, texts in columns.items()}
            place = _among(place, rows)
        if not columns["tiles"]:
            return
        details = Details(
            self._goals(columns, place),
            columns.get("name"),
            _stated_numbers(columns, "optimal", place),
            self._moves(columns, place),
        )
        self._collector.add(self._boards(columns, layout.sides, place), details, place)

    def _first_rows(self, columns: dict[str, Sequence[str]], place: Place) -> Ints:
        """A run's results have a row for each board and solver. Keep one for each board."""
        rows = []
        for row, key in enumerate(zip(columns["board"], map(hash, columns["tiles"]), strict=True)):
            if key not in self._seen:
                self._seen.add(key)
                rows.append(row)
        repeats = len(rows) < len(columns["tiles"])
        dropped = repeats and not self._repeats and self._collector.drop_moves()
        self._repeats |= repeats
        if self._repeats and (any(columns.pop("moves", ())) or dropped):
            self._collector.note(
                place(0), "moves are not used, as boards have several; keep one solver's rows"
            )
        return np.array(rows, np.int64)

    def _goals(self, columns: dict[str, Sequence[str]], place: Place) -> Sequence[str] | None:
        goals = columns.get("goal")
        if goals and "" in goals and self._collector.chosen_goal is None:
            text = f"no goal is given, so it is {DEFAULT_GOAL}"
            self._collector.note(place(goals.index("")), text, goals.count(""))
        return goals

    def _moves(self, columns: dict[str, Sequence[str]], place: Place) -> Sequence[str] | None:
        moves = list(map(str.strip, columns.get("moves", ())))
        if self._has_counts is None and any(moves):
            self._has_counts = None not in map(whole_number, filter(None, moves))
        if self._has_counts:
            self._collector.note(
                place(0),
                "the moves column holds counts, not moves, and is not used; "
                "if they are optimal lengths, name it optimal",
            )
            return None
        return moves

    def _boards(self, columns: dict[str, Sequence[str]], sides: Sides, place: Place) -> list[Found]:
        texts = columns["tiles"]
        longest = max(texts, key=len)
        check_length(longest, place(texts.index(longest)))
        sizes: list[str] = [role for role in ("height", "width", "size") if role in columns]
        varying = [cells for cells in map(columns.__getitem__, sizes) if len(set(cells)) > 1]
        found = []
        for group in groups_by(zip(*varying, strict=True)) if varying else [np.arange(len(texts))]:
            cells = {role: columns[role][group[0]] for role in sizes}
            known = self._sides(cells, sides, place(group[0]))
            chosen = pick(texts, group)
            for piece in pieces(chosen, limits.PIECE):
                tokens, rows = tokenize(chosen[piece]), group[piece]
                found += find_boards(tokens, tokens.starts, tokens.stops, rows, known, place)
        return found

    def _sides(self, cells: dict[str, str], sides: Sides, place: str) -> Sides:
        height, width = (
            _stated_number(cells.get(role, ""), role, place) for role in ("height", "width")
        )
        if size := _SIZE.fullmatch(cells.get("size", "")[:100]):
            sides = Sides(*checked_shape(int(size[1]), int(size[2]), place), "its size")
        if NOT_STATED not in (height, width):
            checked_shape(height, width, place)
        if height > 0 or width > 0:
            sides = Sides(max(height, 0), max(width, 0), "its height and width")
        return self._collector.agreed(sides, place)


def _among(place: Place, rows: Ints) -> Place:
    return lambda row: place(rows[row])


def _stated_number(text: str, role: str, place: str) -> int:
    bare = plain(text[:100]).strip().lower()
    if (number := whole_number(bare)) is not None and number < 1 << 31:
        return number
    if _NOTHING.fullmatch(bare):
        return NOT_STATED
    raise InputError(
        f"{place}: {role} {quoted(text)} is not a whole number; mend it or leave it empty"
    )


def _stated_numbers(columns: dict[str, Sequence[str]], role: str, place: Place) -> Ints | None:
    if role not in columns:
        return None
    numbers = np.empty(len(columns[role]), np.int64)
    for rows in groups_by(columns[role]):
        numbers[rows] = _stated_number(columns[role][rows[0]], role, place(rows[0]))
    return numbers
