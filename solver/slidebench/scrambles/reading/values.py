"""Python data, which is also what JSON and Parquet become: lists, arrays, records and frames."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slidebench.errors import InputError, quoted
from slidebench.puzzle.shape import LONGEST_SIDE
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.boards import Found, Place, Sides, as_boards, parse_text, shape_of
from slidebench.scrambles.reading.collector import Collector, Details
from slidebench.scrambles.reading.columns import Layout, Table, find_layout, has_role
from slidebench.scrambles.reading.tokens import tokenize
from slidebench.solvers.phase.course import Puzzle

_ITEMS_SAMPLED = 20
_ITEMS_AT_ONCE = 4096
_DEEPEST = 4  # objects within objects
_SHARED_ROLES = ("goal", "height", "width", "size")
_NAMED_BOARDS = Layout({"tiles": 0, "name": 1}, [], Sides())


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range)


def _word(value: object) -> str:
    """One value as text. What is missing is empty, as it would be in a spreadsheet."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, int) and value.bit_length() > 64:
        return "<huge>"
    if _is_list(value) or isinstance(value, Mapping | set):
        return "<nested>"
    return "" if value is None or type(value).__name__ == "NAType" else str(value)


def _row_text(row: Any, longest: int) -> str:
    cells = row[: longest + 1]
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    if set(map(type, cells)) == {int} and -1 << 64 < min(cells) <= max(cells) < 1 << 64:
        return " ".join(map(str, cells))
    return " ".join(_word(cell).strip() or "0" for cell in cells)


def as_text(value: Any) -> str:
    """A board, or any other cell, as text. Of what is too large, enough is kept to be refused."""
    if isinstance(value, Puzzle):
        return str(value)
    if not _is_list(value):
        return _word(value)
    if len(value) == 1 and _is_list(value[0]) and len(value[0]) and _is_list(value[0][0]):
        value = value[0]
    if len(value) and (
        _is_list(value[0]) or (isinstance(value[0], str) and " " in value[0].strip())
    ):
        rows = value[: LONGEST_SIDE + 1]
        longest = limits.MOST_CELLS if len(rows) == 1 else LONGEST_SIDE
        return "/".join(_row_text(row, longest) if _is_list(row) else _word(row) for row in rows)
    return _row_text(value, limits.MOST_CELLS)


def looks_like_board(value: object) -> bool:
    """Whether a value is meant as a board, though it may be a wrong one."""
    text = as_text(value)[: limits.LONGEST_BOARD]
    if len(text) < 4:
        return False
    if tokenize([text]).whole_boards()[0]:
        return True
    try:
        return len(text) < 24 and bool(parse_text(text, Sides(), ""))
    except InputError:
        return False


def _holds_many(items: Sequence[Any]) -> bool:
    """Whether a list holds boards, rather than the rows or tiles of one."""
    if any(isinstance(item, Mapping | Puzzle) for item in items[:2]):
        return True
    if _is_list(items[0]) and len(items[0]) and _is_list(items[0][0]):
        return True
    # Of the rows of one grid, only one can have mostly small tiles. Big flat boards hold 1023.
    sample = [
        item for item in items[:_ITEMS_SAMPLED] if not isinstance(item, int) or item > 1 << 16
    ]
    return sum(map(looks_like_board, sample)) >= min(2, len(items))


def read_value(value: Any, name: str, collector: Collector) -> None:
    _Reader(name, collector).read(value, "", {}, 0)


def read_items(
    items: Iterable[tuple[Any, int]], noun: str, name: str, collector: Collector
) -> None:
    """Read boards or records that come with their own numbers, such as their lines'."""
    _Reader(name, collector).read_items(iter(items), noun, {})


def read_columns(
    headings: Sequence[str],
    pieces: Iterable[Sequence[Sequence[Any]]],
    name: str,
    collector: Collector,
) -> None:
    """Read a table that comes in pieces, each a list of columns."""
    table, layout, done = Table(collector), None, 0
    for columns in pieces:
        if not columns or not len(columns[0]):
            continue
        layout = layout or _layout(headings, columns, name)
        _add(table, layout, columns, lambda row, done=done: f"{name}, row {done + row + 1}")  # type: ignore[misc]
        done += len(columns[0])


def _layout(headings: Sequence[str], columns: Sequence[Sequence[Any]], place: str) -> Layout:
    layout = find_layout(
        headings, lambda column: any(map(looks_like_board, columns[column][:_ITEMS_SAMPLED]))
    )
    # If nothing looks like a board, trust the name: the message will then say what is wrong.
    layout = layout or find_layout(headings, lambda column: has_role(headings[column], "tiles"))
    if layout is None:
        raise InputError(
            f"{place}: no board among {quoted(', '.join(headings[:20]), 80)}; give it under tiles"
        )
    return layout


def _add(table: Table, layout: Layout, columns: Sequence[Sequence[Any]], place: Place) -> None:
    def column(index: int) -> Sequence[str]:
        values = columns[index]
        if set(map(type, values)) == {str} and "".join(values).isascii():
            return values
        if index == layout.roles.get("moves"):
            return [" ".join(map(_word, v)) if _is_list(v) else _word(v) for v in values]
        return list(map(as_text, values))

    table.add(layout, column, place)


class _Reader:
    def __init__(self, name: str, collector: Collector) -> None:
        self._name, self._collector = name, collector

    def read(self, value: Any, key: str, shared: dict[str, str], depth: int) -> None:
        """Read a board or a collection. `shared` has what an enclosing object says of them all."""
        place = f"{self._name}, {quoted(key)}" if key else self._name
        if hasattr(value, "columns") and hasattr(value, "iloc"):
            headings = list(map(str, value.columns))
            columns = [value.iloc[:, index].tolist() for index in range(len(headings))]
            read_columns(headings, [columns], place, self._collector)
        elif isinstance(value, Mapping):
            self._read_object(value, key, shared, depth)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and not shared:
            self._read_array(value)
        elif _is_list(value) and len(value) and _holds_many(value):
            self._collector.check_room(len(value), 0, place)
            self.read_items(zip(value, range(1, len(value) + 1), strict=True), "item", shared)
        elif _is_list(value) or isinstance(value, str | Puzzle | int):
            if not _is_list(value) or len(value):
                _add(
                    Table(self._collector, shared), _NAMED_BOARDS, [[value], [key]], lambda _: place
                )
        elif isinstance(value, Iterable) and not isinstance(value, bytes | os.PathLike):
            items = iter(value)
            head = list(islice(items, _ITEMS_SAMPLED))
            if head and _holds_many(head):
                numbers = range(1, limits.MOST_BOARDS + 2)
                self.read_items(zip(chain(head, items), numbers, strict=False), "item", shared)
            else:
                self.read(head + list(islice(items, limits.MOST_CELLS)), key, shared, depth)
        else:
            raise InputError(
                f"{place}: a {type(value).__name__} holds no boards; give a path, a list or an array"
            )

    def _read_object(
        self, value: Mapping[Any, Any], key: str, shared: dict[str, str], depth: int
    ) -> None:
        """One board's record, a table by columns, or boards and lists of boards by name."""
        fields = {str(field): content for field, content in value.items()}
        for field, content in fields.items():
            if has_role(field, "tiles") and not isinstance(content, Mapping):
                many = _is_list(content) and len(content) > 0 and _holds_many(content)
                if not many and (looks_like_board(content) or field == "tiles"):
                    self.read_items(iter([({"name": key} | fields, 1)]), "item", shared)
                    return
                if (
                    many
                    and all(_is_list(c) and len(c) == len(content) for c in fields.values())
                    and len(fields) > 1
                    and not isinstance(content[0], Mapping)
                ):
                    read_columns(list(fields), [list(fields.values())], self._name, self._collector)
                    return
        if depth == _DEEPEST:
            raise InputError(f"{self._name}: objects are nested too deeply; give a list of boards")
        for field in list(fields):
            if role := next((role for role in _SHARED_ROLES if has_role(field, role)), None):
                shared = shared | {role: as_text(fields.pop(field))}
        for field, content in fields.items():
            has_lists = _is_list(content) and any(
                _is_list(item) or isinstance(item, Mapping) or looks_like_board(item)
                for item in content[:2]
            )
            if isinstance(content, Mapping) or has_lists or looks_like_board(content):
                self.read(content, field, shared, depth + 1)
            elif _is_list(content) and len(content):
                place = f"{self._name}, {quoted(field)}"
                self._collector.note(place, "skipped, as it holds no board", 1)

    def read_items(
        self, items: Iterator[tuple[Any, int]], noun: str, shared: dict[str, str]
    ) -> None:
        table = Table(self._collector, shared)
        layouts: dict[tuple[str, ...], Layout] = {}
        for is_record, run in groupby(items, lambda item: isinstance(item[0], Mapping)):
            while piece := list(islice(run, _ITEMS_AT_ONCE)):
                values, numbers = zip(*piece, strict=True)

                def place(row: int, numbers: tuple[int, ...] = numbers) -> str:
                    return f"{self._name}, {noun} {numbers[row]}"

                if not is_record:
                    _add(table, Layout({"tiles": 0}, [], Sides()), [values], place)
                    continue
                fields = list(dict.fromkeys(chain.from_iterable(values)))
                if len(fields) > 1000 + 2 * len(values[0]):
                    raise InputError(f"{place(0)}: the objects share few keys; give each its tiles")
                columns = [[record.get(field) for record in values] for field in fields]
                headings = tuple(map(str, fields))
                if headings not in layouts:
                    layouts[headings] = _layout(headings, columns, place(0))
                _add(table, layouts[headings], columns, place)

    def _read_array(self, array: NDArray[Any]) -> None:
        if array.ndim > 3:
            raise InputError(
                f"{self._name}: the array has {array.ndim} dimensions; give a board a row, "
                "or a stack of grids"
            )
        if array.size == 0:
            return
        many = array.ndim > 1 and _holds_many(array)  # type: ignore[arg-type]
        if not many:
            if array.ndim == 1 and array[0] > limits.MOST_CELLS:  # such as 120345678
                self.read(array.tolist(), "", {}, 0)
            else:
                table = Table(self._collector)
                _add(table, _NAMED_BOARDS, [[array], [""]], lambda _: self._name)
            return
        self._collector.check_room(len(array), array.size, self._name)
        widths = [array.shape[-1]] * (array.shape[1] if array.ndim == 3 else 1)
        shape = shape_of(widths, self._collector.sides, f"{self._name}, item 1")
        step = max(1, limits.PIECE // shape.cells)
        for start in range(0, len(array), step):
            numbers = np.asarray(array[start : start + step]).reshape(-1, shape.cells)
            if numbers.dtype.kind == "f":
                numbers = np.where(np.isnan(numbers), 0, numbers)
                numbers = np.where(numbers == np.floor(numbers), numbers, -1)

            def place(row: int, start: int = start) -> str:
                return f"{self._name}, item {start + row + 1}"

            boards, valid = as_boards(numbers)
            for row in np.flatnonzero(~valid).tolist():
                _, boards[row] = parse_text(as_text(array[start + row]), Sides(*shape), place(row))
            self._collector.add([Found(shape, np.arange(len(boards)), boards)], Details(), place)
