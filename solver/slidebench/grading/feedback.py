"""What a student is told: a page, and the same as Gradescope's `results.json`."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from slidebench.analysis.player import scenes
from slidebench.analysis.player.embed import inert_json
from slidebench.analysis.tables.table import table_of, templates
from slidebench.grading.examiner import Fault
from slidebench.grading.marks import LONGER, kind_of
from slidebench.grading.records import Record
from slidebench.grading.score import Part, floored, parts_of, rule_in_words, score_of
from slidebench.puzzle.moves import from_letters
from slidebench.puzzle.names import DEFAULT_GOAL
from slidebench.puzzle.replay import playable
from slidebench.scrambles.reading import read_board
from slidebench.text import counted, plain, shell_command
from slidebench.version import __version__

_LONGEST_REPLAY = 200_000


class Terms(NamedTuple):
    """What all submissions were graded under."""

    boards: str
    weights: Mapping[str, float]
    limits: list[str]  # as options of a command

    def rule_for(self, records: list[Record]) -> str:
        references = sorted({record.marks.against for record in records})
        return rule_in_words(self.weights, references, any(one.marks.methods for one in records))


def _command(record: Record, fault: Fault, terms: Terms) -> str:
    goal = [] if fault.goal == DEFAULT_GOAL else ["--goal", fault.goal]
    if fault.status == LONGER:
        return shell_command(["slidebench", "solve", fault.board, "--solver", record.spec, *goal])
    words = ["slidebench", "check", record.spec, "--board", fault.board]
    return shell_command([*words, *goal, *terms.limits])


def _scene(fault: Fault) -> scenes.Json | None:
    """The submission's moves, as far as they stay on the board, beside right ones."""
    if fault.right_moves is None:
        return None
    goal, board = read_board(fault.start, goal=fault.goal)
    theirs = from_letters((fault.moves or "")[:_LONGEST_REPLAY])
    theirs = theirs[: playable(board, goal.shape, theirs)]
    tracks = {"Yours": theirs} if fault.moves is not None else {}
    tracks["Expected"] = from_letters(fault.right_moves)
    return {
        "puzzle": scenes.puzzle_data(goal, board),
        "tracks": [scenes.track_data(title, moves) for title, moves in tracks.items()],
    }


def _grid(board: str) -> str:
    width = max(map(len, board.replace("/", " ").split()))
    return "\n".join(
        " ".join(tile.rjust(width) for tile in row.split()) for row in board.split("/")
    )


def _faults(record: Record, terms: Terms) -> Iterator[dict[str, object]]:
    """Wrong answers come before long ones."""
    pairs = zip(record.marks.faults, record.marks.fault_counts, strict=True)
    for fault, count in sorted(pairs, key=lambda pair: pair[0].status == LONGER):
        scene = None if "while loading" in fault.reason else _scene(fault)
        yield {
            "title": kind_of(fault) + (f", on {counted(count, 'board')}" if count else ""),
            "fault": fault,
            "grid": _grid(fault.start or fault.board),
            "command": _command(record, fault, terms),
            "scene": scene and inert_json(scene),
        }


def _not_tried(record: Record) -> str:
    if not record.marks.not_tried:
        return ""
    return (
        f"After several boards reached a limit, {counted(record.marks.not_tried, 'board')} "
        "of the same size went untried, and count as unsolved."
    )


def student_page(record: Record, terms: Terms) -> str:
    rows = [
        {
            "Part": name,
            "Result": detail,
            "Points": f"{floored(credit * most):.2f}",
            "Of": f"{most:.2f}",
        }
        for name, detail, credit, most in parts_of(record.marks, terms.weights)
    ]
    notes = [terms.rule_for([record]), *filter(None, [_not_tried(record)])]
    faults = list(_faults(record, terms))
    return (
        templates()
        .get_template("student.html")
        .render(
            title=f"{plain(record.label)}: {score_of(record.marks, terms.weights):g} of 100",
            table=table_of(f"On {terms.boards}.", rows, ["Part", "Result"], notes),
            faults=faults,
            player_file=scenes.player_file if any(one["scene"] for one in faults) else None,
            version=__version__,
        )
    )


def _concerns(fault: Fault, part: Part) -> bool:
    return part.name == (fault.method or ("length" if fault.status == LONGER else "solved"))


def _fault_text(record: Record, fault: Fault, terms: Terms) -> str:
    lines = {
        kind_of(fault): fault.reason,
        "Smallest board": fault.start or fault.board,
        "Expected": fault.expected,
        "Sent": fault.sent,
        "Received": fault.received,
        "Printed": fault.printed,
        "To repeat it": _command(record, fault, terms),
    }
    return "\n".join(f"{title}: {text}" for title, text in lines.items() if text)


def gradescope_results(record: Record, terms: Terms) -> str:
    marks, tests = record.marks, []
    for part in parts_of(marks, terms.weights):
        faults = [_fault_text(record, one, terms) for one in marks.faults if _concerns(one, part)]
        tests.append(
            {
                "name": part.name,
                "score": round(part.points, 4),
                "max_score": round(part.most, 4),
                "output": "\n\n".join([part.detail, *faults]),
                "visibility": "visible",
            }
        )
    summary = f"Graded on {terms.boards}. {terms.rule_for([record])} {_not_tried(record)}"
    results = {
        "score": score_of(marks, terms.weights),
        "execution_time": round(marks.seconds),
        "output": summary.rstrip(),
        "visibility": "visible",
        "tests": tests,
    }
    return json.dumps(results, indent=2) + "\n"
