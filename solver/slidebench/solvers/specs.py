"""Reading the text, or taking the function, that names a solver."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from importlib import metadata
from typing import Any, NamedTuple

from slidebench.errors import InputError, quoted, unknown

ENTRY_POINTS = "slidebench.solvers"
GIVEN = "given"


class BuiltIn(NamedTuple):
    description: str
    options: tuple[str, ...] = ()


_SEARCH_OPTIONS = ("heuristic", "partition", "pruning")
BUILT_IN = {
    "phase": BuiltIn("The three-phase method, case by case; any size"),
    "phase-unified": BuiltIn("The three-phase method with one routine for all steps; any size"),
    "optimal": BuiltIn("Shortest solutions by IDA*; quick up to 4x4", (*_SEARCH_OPTIONS, "sizes")),
    "weighted": BuiltIn("At most w times the shortest, by weighted IDA*", ("w", *_SEARCH_OPTIONS)),
    "short": BuiltIn("Short solutions by beam search; any size", ("effort",)),
    GIVEN: BuiltIn("The solutions in the `moves` column of a run's file", ("notation",)),
}
OUTSIDE_OPTIONS = ("goal", "notation", "startup")


class Form(Enum):
    BUILT_IN = "built in"
    PYTHON = "Python"  # a function or a course-style class
    HEURISTIC = "heuristic"  # a Python function that drives the IDA*
    COMMAND = "command"


class SourceFile(NamedTuple):
    host: str
    path: str
    content: bytes


@dataclass(frozen=True, repr=False)
class SolverSpec:
    """A solver with its label and options, as `configure` returns it."""

    label: str
    _text: str  # without the label
    _form: Form
    _target: str  # a built-in's name, `file.py:name`, `module:name` or a command line
    _options: Mapping[str, str] = field(default_factory=dict)
    _pickled: bytes | None = None  # stands in for the target when that was an object
    _files: Mapping[str, SourceFile] = field(default_factory=dict)  # by importable name
    _checksums: Mapping[str, str] = field(default_factory=dict)  # of all that it is made of
    _load_failure: str | None = None

    def __repr__(self) -> str:
        return f"<SolverSpec {self.label}>"


SolverLike = str | Callable[..., Any] | SolverSpec


def installed_solvers() -> dict[str, str]:
    """Other packages' entry points: `module:name` for each solver's name."""
    points = metadata.entry_points(group=ENTRY_POINTS)
    return {point.name: f"{point.module}:{point.attr}" for point in points}


def _split_options(text: str) -> dict[str, str]:
    options = {}
    for item in re.split(r",\s*(?=[^\d\s])", text) if text else []:
        key, _, value = (part.strip() for part in item.partition("="))
        if not value or key in options:
            fault = "is given twice" if value else "has no value"
            raise InputError(f"solver option {quoted(key)} {fault}: write NAME:key=value,key=value")
        options[key] = value
    return options


def _split(text: str) -> tuple[Form, str, str]:
    """The form, the target and the options' text."""
    name, _, rest = text.partition(":")
    if name in BUILT_IN:
        return Form.BUILT_IN, name, rest
    if name == "cmd":
        with_options = re.fullmatch(r"(\w+=[^:]*):(.*)", rest, re.DOTALL)
        options, command = with_options.groups() if with_options else ("", rest)
        return Form.COMMAND, command, options
    if python := re.fullmatch(r"((?:.+\.py|[\w.]+):[\w.]+)(?::(.*))?", text):
        return Form.PYTHON, python[1], python[2] or ""
    if name in (installed := installed_solvers()):
        return Form.PYTHON, installed[name], rest
    if text.rstrip(":").endswith(".py"):
        raise InputError(
            f"solver {quoted(text)} names no function or class: write it like mine.py:solve"
        )
    raise unknown("solver", name, [*BUILT_IN, *installed, "FILE.py:NAME", "cmd:PROGRAM"])


def _with_function(spec: SolverSpec, function: Callable[..., Any]) -> SolverSpec:
    import cloudpickle

    from slidebench.solvers.outside.identity import function_checksum

    try:
        pickled, checksums = (
            cloudpickle.dumps(function),
            {"(function)": function_checksum(function)},
        )
    except Exception as error:
        raise InputError(
            f"solver {_name_of(function)} cannot be sent to a child process ({error}): "
            "put it in a file and pass FILE.py:NAME"
        ) from None
    return replace(spec, _target=_name_of(function), _pickled=pickled, _checksums=checksums)


def _option_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return _name_of(value) if callable(value) else str(value)


def _name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _with_options(spec: SolverSpec, given: Mapping[str, Any]) -> SolverSpec:
    options, heuristic = dict(given), given.get("heuristic", "")
    if spec._form is Form.BUILT_IN:
        allowed = BUILT_IN[spec._target].options
        if "heuristic" in allowed and (callable(heuristic) or ":" in str(heuristic)):
            del options["heuristic"]
            allowed = ("goal", "startup", *(["w"] if "w" in allowed else []))
            if "w" in allowed:
                options.setdefault("w", "1.5")
            spec = replace(spec, _form=Form.HEURISTIC, _target=heuristic)
            if callable(heuristic):
                spec = _with_function(spec, heuristic)
    else:
        allowed = OUTSIDE_OPTIONS
    for key in options.keys() - set(allowed):
        if not allowed:
            raise InputError(f"solver {spec._target} takes no options: remove {quoted(key)}")
        raise unknown(f"option of {quoted(spec._target)}:", key, allowed)
    return replace(spec, _options={key: _option_text(value) for key, value in options.items()})


def as_spec(solver: SolverLike, label: str | None = None, **options: Any) -> SolverSpec:
    label = None if label is None else str(label)
    if isinstance(solver, SolverSpec):
        if options:
            raise InputError(
                f"solver {solver.label} is configured already: give all options at once"
            )
        return replace(solver, label=label or solver.label)
    extra = ",".join(f"{key}={_option_text(value)}" for key, value in options.items())
    if callable(solver):
        text = _name_of(solver)
        spec = _with_function(SolverSpec("", text, Form.PYTHON, text), solver)
        written = ""
    elif isinstance(solver, str):
        text = solver.strip()
        if labelled := re.fullmatch(r"([^:=/\\]+)=(.+)", text, re.DOTALL):
            label, text = label or labelled[1].strip(), labelled[2].strip()
        form, target, written = _split(text)
        spec = SolverSpec("", text, form, target)
    else:
        raise InputError(f"solver {quoted(solver)} is neither text nor a function: try 'phase'")
    if extra and spec._form is Form.COMMAND:
        text = f"cmd:{','.join(filter(None, [written, extra]))}:{spec._target}"
    elif extra:
        text += ("," if written else ":") + extra
    spec = replace(spec, label=label or text, _text=text)
    return _with_options(spec, _split_options(written) | options)
