"""What a run is to do: all that a worker needs, besides the boards."""

import re
import shlex
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import xxhash

from slidebench.errors import InputError, quoted
from slidebench.puzzle.goals import Goal
from slidebench.scrambles.sets import BoardSet
from slidebench.solvers.contract import Choices, Limits
from slidebench.solvers.specs import GIVEN, Form, SolverSpec


@dataclass(frozen=True)
class Settings:
    """The options that shape a run's rows. Each is named after its flag."""

    repeat: int = 1
    timeout: float | None = None
    max_nodes: int | None = None
    max_memory: int | None = None
    trim: str = "pairs"
    window: int | None = None  # set if and only if `trim` is window
    keep_moves: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.max_nodes, self.max_memory)


@dataclass(frozen=True)
class Plan:
    solvers: Sequence[SolverSpec]
    settings: Settings
    choices: Mapping[str, Mapping[str, Choices]]  # [label][choice_key]
    examples: Sequence[int]  # the boards whose moves the report replays
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def turns(self) -> list[tuple[int, SolverSpec]]:
        """The repeat and solver of each of a board's rows."""
        return [(repeat, spec) for repeat in range(self.settings.repeat) for spec in self.solvers]


def is_given(spec: SolverSpec) -> bool:
    return spec._form is Form.BUILT_IN and spec._target == GIVEN


def choice_key(goal: Goal) -> str:
    return f"{goal.shape} blank {goal.home}"


def check_labels(specs: Sequence[SolverSpec]) -> None:
    if not specs:
        raise InputError("no solver was given: name one, like phase")
    label, count = Counter(spec.label for spec in specs).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"two solvers are labelled {quoted(label)}: name one, like other={label}, "
            "or from Python with configure(solver, label=...)"
        )


def describe(boards: BoardSet, specs: Sequence[SolverSpec], settings: Settings) -> dict[str, Any]:
    solvers = [{"label": s.label, "spec": s._text, "files": dict(s._checksums)} for s in specs]
    return {"boards": boards._describe(), "solvers": solvers, **asdict(settings)}


def folder_name(description: Mapping[str, Any]) -> str:
    """Readable, and the same exactly when the description is."""
    boards = description["boards"]
    words = [boards["name"].rsplit(".", 1)[0]] if "name" in boards else boards["sizes"][:4]
    words = [*words, boards["kind"], str(boards.get("count", ""))]
    readable = re.sub(r"[\W_]+", "-", "-".join(words), flags=re.ASCII)[:60].strip("-")
    return f"{readable}-{xxhash.xxh32_hexdigest(repr(description).encode())}"


def command_line(boards: BoardSet, specs: Sequence[SolverSpec], settings: Settings) -> str:
    described = boards._describe()
    words = ["slidebench", "run"]
    if described["kind"] == "file":
        words += boards._arguments or [described["name"]]
    for size in described.get("sizes", []):
        words += ["--size", size]
    flags = {key: described.get(key) for key in ("count", "seed", "walk", "depth")}
    if described["kind"] == "file":
        flags = {}
    flags["all"] = described["kind"] == "all" or None
    if len(goals := {goal.name for goal in boards._counts}) == 1:
        flags["goal"] = goals.pop()
    defaults = asdict(Settings())
    flags |= {key: value for key, value in asdict(settings).items() if value != defaults[key]}
    for key, value in flags.items():
        if value is not None:
            words += ["--" + key.replace("_", "-"), *([] if value is True else [str(value)])]
    for spec in specs:
        words += [
            "--solver",
            spec._text if spec.label == spec._text else f"{spec.label}={spec._text}",
        ]
    return shlex.join(words)
