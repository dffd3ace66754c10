"""Text of an unknown kind: JSON, a table with a header, or plain lines."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

from slidebench.errors import InputError
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.collector import Collector
from slidebench.scrambles.reading.headers import find_header
from slidebench.scrambles.reading.lines import read_lines
from slidebench.scrambles.reading.remarks import is_comment
from slidebench.scrambles.reading.tables import read_table
from slidebench.scrambles.reading.values import read_items, read_value

_OBJECT = re.compile(r"""\[?\s*\{\s*["'}]""")
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)
# A string is matched only to be kept whole.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')
_LONGEST_LITERAL = 1 << 18  # Python's parser takes hundreds of bytes for each character


def read_text(text: TextIO, size: int, name: str, collector: Collector) -> None:
    """Read seekable `text`, which is `size` bytes long."""
    start = _COMMENT_LINE.sub("", text.read(1 << 16)).lstrip()
    text.seek(0)
    if start.startswith(("[", "(", "{")) and _read_json(text, start, size, name, collector):
        return
    text.seek(0)
    header = find_header(text)
    text.seek(0)
    if header:
        read_table(text, header, name, collector)
    else:
        read_lines(text, name, collector)


def _read_json(text: TextIO, start: str, size: int, name: str, collector: Collector) -> bool:
    """Read JSON, JSON Lines or a Python literal. Lists on lines of their own are plain lines."""
    has_objects = bool(_OBJECT.match(start))
    first, _, rest = start.partition("\n")
    if (
        rest.strip()
        and first.count("[") == first.count("]")
        and first.count("{") == first.count("}")
    ):
        if has_objects and first.startswith("{"):
            read_items(_objects(text, name), "line", name, collector)
        return has_objects and first.startswith("{")
    if size > limits.LARGEST_JSON:
        raise InputError(
            f"{name}: JSON of over {limits.LARGEST_JSON >> 20} MiB; save it as JSON Lines"
        )
    try:
        value = _parse(text.read(), name)
    except json.JSONDecodeError as error:
        if not has_objects:
            return False
        raise _not_json(error, f"{name}, line {error.lineno}") from None
    read_value(value, name, collector)
    return True


def _objects(text: TextIO, name: str) -> Iterator[tuple[Any, int]]:
    for number, line in enumerate(text, 1):
        if line[0] == "{" or not (line.isspace() or is_comment(line) or line.startswith("```")):
            try:
                yield _parse(line.strip("\ufeff").rstrip().removesuffix(","), name), number
            except json.JSONDecodeError as error:
                raise _not_json(error, f"{name}, line {number}") from None


def _not_json(error: json.JSONDecodeError, place: str) -> InputError:
    return InputError(f"{place}: not valid JSON at column {error.colno} ({error.msg}); mend it")


def _parse(document: str, name: str) -> Any:
    # No boards are as thick with brackets, each of which would cost a list's memory.
    if _LONGEST_LITERAL < len(document) < 4 * (document.count("[") + document.count("{")):
        raise _too_deep(name)
    try:
        try:
            return json.loads(document)
        except json.JSONDecodeError:
            if len(document) <= _LONGEST_LITERAL and (value := _literal(document)) is not None:
                return value
        return json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT_LINE.sub("", document)))
    except RecursionError:
        raise _too_deep(name) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise InputError(f"{name}: a number has thousands of digits; use tiles' numbers") from None


def _too_deep(name: str) -> InputError:
    return InputError(f"{name}: lists are nested too deeply; give a list of boards")


def _literal(document: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(document.strip(), mode="eval")
        # Braces around tiles are C's, where a Python set would lose their order.
        if any(isinstance(node, ast.Set) for node in ast.walk(tree)):
            return None
        return ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
