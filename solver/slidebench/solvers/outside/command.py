"""`cmd:` solvers: any program that answers a line for each board."""

import os
import re
import shlex
import time
from pathlib import Path

from slidebench.errors import InputError, quoted
from slidebench.puzzle.board import Board
from slidebench.puzzle.goals import Goal
from slidebench.solvers.contract import Context, Status
from slidebench.solvers.outside.process import Child
from slidebench.solvers.outside.shipping import local_files
from slidebench.solvers.outside.solver import OutsideSolver, Reply, longest_reply, request_line

_NODES = re.compile(r"nodes=(\d{1,18})")


def command_words(command: str) -> list[str]:
    """Split as a shell would, though none is run."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"cmd:{quoted(command)}: {str(error).lower()}; mend the quotes") from None
    if not words:
        raise InputError("cmd: names no program: write it like cmd:./solver")
    return words


def file_key(place: int, word: str) -> str:
    """The name under which a word of the command is pinned, if it is a file."""
    return f"{place}/{Path(word).name}"


class CommandSolver(OutsideSolver):
    def _start(self, context: Context) -> Child:
        paths = local_files(self._spec._files)
        words = command_words(self._spec._target)
        return Child([paths.get(file_key(place, word), word) for place, word in enumerate(words)])

    def _ask(self, child: Child, goal: Goal, board: Board, context: Context) -> Reply:
        request = request_line(goal.shape, board)
        cpu_before, began = child.cpu_seconds(), time.perf_counter()
        line = child.ask(request, context, longest_reply(goal.shape))
        seconds, cpu_after = time.perf_counter() - began, child.cpu_seconds()
        cpu = None if cpu_before is None or cpu_after is None else cpu_after - cpu_before
        text = line.decode(errors="replace").strip()
        if text == "unsupported":
            return Reply(Status.UNSUPPORTED, "the program declined the board")
        if text == "unsolvable":
            reason = f"answered unsolvable for a board that can reach {goal.name}: check its goal="
            return Reply(Status.WRONG, reason, None, seconds, cpu)
        moves, _, last = text.rpartition(" ")
        if nodes := _NODES.fullmatch(last):
            return Reply(Status.SOLVED, moves, int(nodes[1]), seconds, cpu)
        return Reply(Status.SOLVED, text, None, seconds, cpu)

    def _on_nonsense(self) -> None:
        self._dismiss()  # its real answer may follow, and be taken for the next board's
