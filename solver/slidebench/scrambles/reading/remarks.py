"""Comments and titles, and the little that is taken from them."""

import re

from slidebench.scrambles.reading.collector import Collector, goal_name

_COMMENT = re.compile(r"\s*(?:#|//|%)")
_TRAILING_COMMENT = re.compile(r"#|^\s*%|(?<!\S)//")
_GOAL = re.compile(r"\W{0,9}goal\b(.{1,40})", re.IGNORECASE)
_MANY_NUMBERS = re.compile(r"(?:\b[0-9]{1,5}\W{1,9}){8}[0-9]")
NAME_MARK = "# name:"


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def split_comment(line: str) -> tuple[str, str]:
    start = _TRAILING_COMMENT.search(line)
    return (line[: start.start()], line[start.start() :]) if start else (line, "")


def stated_goal(line: str) -> str | None:
    """The goal of a line such as `# goal: snail`."""
    match = _GOAL.match(line)
    return goal_name(match[1]) if match else None


def note_comment(comment: str, place: str, collector: Collector) -> None:
    """A board may be commented out on purpose, or only have a name that starts with #."""
    if _MANY_NUMBERS.search(comment[:1000]):
        collector.note(place, "skipped as a comment, though it seems to hold a board", 1)
