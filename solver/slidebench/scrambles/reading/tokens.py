"""Text as tokens. Many texts are split at once, so that no Python code runs for each tile."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slidebench.puzzle.board import Flags, Ints

# A token's value is its number, with 0 for any spelling of the blank, or else one of these.
WORD, COMMA, BAR, ROW, END, _RUN_TOGETHER = range(-1, -7, -1)
HUGE = 1 << 40  # stands for any larger number

_BLANKS = ("_", "__", "___", "x", "xx", "-", "--", "none", "null")
_MARKS = {",": COMMA, ";": BAR, "/": ROW, "\0": END}
_PUNCTUATION = str.maketrans("\t|])}[({\"'`\0", ",;///      ?")
_PYTHON = re.compile(r"\b(?:np|numpy)\.u?int\d+\((\d+)\)|(?:\b\w+\.)?\barray\(|\bdtype=\w+")
_ASSIGNMENT = re.compile(r"^ *\w+ *= *(?=[\[({])", re.MULTILINE)
_NUMBER = re.compile(r"([0-9]+)(?:\.0*|:)?|[0-9]\.[0-9]+e\+[0-9]{2}")
_TYPOGRAPHY = str.maketrans("\ufeff\u200b\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "      ---")


class _Values(dict[str, int]):
    def __missing__(self, word: str) -> int:
        value = _value_of(word.lower())
        if value >= 0 and len(word) <= 5:  # remember tiles, but not names or node counts
            self[word] = value
        return value


def _value_of(word: str) -> int:
    if (len(word) >= 6 or (len(word) == 4 and not word.isdigit())) and _runs_together(word):
        return _RUN_TOGETHER
    if number := _NUMBER.fullmatch(word):
        if number[1]:
            return int(number[1]) if len(number[1]) < 13 else HUGE
        return min(int(float(word)), HUGE) if float(word).is_integer() else WORD
    if len(word) == 1 and word in "abcdef":
        return int(word, 16)
    return 0 if word in _BLANKS else WORD


def _runs_together(word: str) -> bool:
    """Whether a word is a board with a character a tile, maybe mistyped if it is square."""
    if len(word) > 16 or "1" not in word or "2" not in word:
        return False
    if len(word) < 9 and word.strip("0123456789") not in ("", "_", "x", "-"):
        return False
    missing = len(set("123456789abcdef"[: len(word) - 1]).difference(word))
    return missing <= (2 if len(word) in (9, 16) else 0)


_VALUES = _Values(_MARKS)


class Tokens(NamedTuple):
    """The tokens of several texts. Text i has those from `starts[i]` to its END at `stops[i]`."""

    words: list[str]
    values: Ints
    starts: Ints
    stops: Ints

    def tally(self, marks: Flags) -> Ints:
        """How many of each text's tokens are marked."""
        counts: Ints = np.add.reduceat(marks, self.starts, dtype=np.int64)
        return counts

    def whole_boards(self) -> Flags:
        """Which texts are mostly numbers too small for anything but a board that fills the text."""
        is_number = self.values >= 0
        numbers = self.tally(is_number)
        bounds = np.repeat(numbers, self.stops - self.starts + 1)
        return (numbers >= 4) & (2 * self.tally(is_number & (self.values < bounds)) > numbers)


def plain(text: str) -> str:
    """Text without the look-alikes that word processors put in."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split one or more texts. Within a text, a line's end is the end of a row."""
    text = "\n".join(texts)
    if text.count("\n") >= len(texts):
        text = "\n".join(each.replace("\n", "/") for each in texts)
    text = plain(text)
    if "(" in text:
        text = _PYTHON.sub(r"\1", text)
    if "=" in text:
        text = _ASSIGNMENT.sub("", text)
    text = text.translate(_PUNCTUATION)
    for mark in ",;/":
        text = text.replace(mark, f" {mark} ")
    tokens = _valued((text + "\n").replace("\n", " \0 ").split())
    if (tokens.values == _RUN_TOGETHER).any():
        tokens = _valued(list(_spread(tokens)))
        tokens.values[tokens.values == _RUN_TOGETHER] = HUGE
    return tokens


def _valued(words: list[str]) -> Tokens:
    values = np.fromiter(map(_VALUES.__getitem__, words), np.int64, len(words))
    stops = np.flatnonzero(values == END)
    return Tokens(words, values, np.concatenate([[0], stops[:-1] + 1]), stops)


def _spread(tokens: Tokens) -> Iterator[str]:
    """The words, with `120345678` taken apart wherever other tiles do not show it to be a count."""
    places = np.flatnonzero(tokens.values == _RUN_TOGETHER)
    texts = np.searchsorted(tokens.stops, places)
    done = 0
    for place in places[tokens.tally(tokens.values >= 0)[texts] <= 4].tolist():
        yield from tokens.words[done:place]
        yield from tokens.words[place]
        done = place + 1
    yield from tokens.words[done:]


def pieces(texts: Sequence[str], size: int) -> Iterator[slice]:
    """Slices of `texts` that hold about `size` characters each."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    cuts = (np.flatnonzero(np.diff(ends // size)) + 1).tolist()
    return map(slice, [0, *cuts], [*cuts, len(texts)])
