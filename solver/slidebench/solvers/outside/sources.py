"""Finding the files that make up a user's solver, before a run starts."""

import shutil
from dataclasses import replace
from pathlib import Path

from slidebench.errors import InputError, quoted
from slidebench.feedback import note
from slidebench.solvers.outside.command import command_words, file_key
from slidebench.solvers.outside.python import PythonSolver, target_file
from slidebench.solvers.specs import Form, SolverSpec, SourceFile

_LARGEST_FILE = 20_000_000  # a larger one is data, and must be on every worker already


def _read(path: Path) -> SourceFile:
    try:
        return SourceFile(str(path.absolute()), path.read_bytes())
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the solver ({error.strerror}); check the path"
        ) from None


def _command_files(command: str) -> dict[str, SourceFile]:
    words = command_words(command)
    if not shutil.which(words[0]):
        cure = (
            f"write ./{words[0]}, and make it executable"
            if Path(words[0]).is_file()
            else "check its path"
        )
        raise InputError(f"cmd: {quoted(words[0], 200)} is not a program that can be run: {cure}")
    files = {}
    for place, word in enumerate(words):
        path = Path(word)
        # An interpreter, found on PATH or linked from an environment, works only where it is.
        installed = place == 0 and (path.name == word or path.is_symlink())
        if (
            not installed
            and len(word) < 250
            and path.is_file()
            and path.stat().st_size <= _LARGEST_FILE
        ):
            files[file_key(place, word)] = _read(path)
    return files


def with_sources(spec: SolverSpec) -> SolverSpec:
    if spec._form is Form.COMMAND:
        return replace(spec, _files=_command_files(spec._target))
    if path := target_file(spec):
        spec = replace(spec, _files={path.name: _read(path)})
    loaded = PythonSolver(spec).trial_load()
    if loaded.failure:
        note(f"Solver {spec.label} does not load, so every board will fail: {loaded.failure}")
    imported = {name: _read(Path(file)) for name, file in loaded.files.items()}
    return replace(spec, _files={**imported, **spec._files})
