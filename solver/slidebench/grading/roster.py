"""Which submissions a command grades, and which it takes from the folder's records."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from slidebench.errors import InputError
from slidebench.grading.records import RECORDS_FOLDER, Record, fingerprint, read_record
from slidebench.output import note
from slidebench.solvers.outside.program import command_words, is_code
from slidebench.solvers.outside.python import target_file
from slidebench.solvers.outside.wildcards import Match
from slidebench.solvers.spec import Spec, as_spec
from slidebench.text import counted, listed


class Submission(NamedTuple):
    """The fields are those of its Record."""

    spec: Spec
    is_apart: bool
    path: str | None
    folder: str | None

    def fingerprint(self, files: list[str]) -> str | None:
        if self.folder:
            return fingerprint(files, Path(self.folder))
        return fingerprint(files, None) if files else None


def _absolute(path: Path | str | None) -> str | None:
    return os.path.abspath(path) if path else None  # noqa: PTH100 - it also folds `..`


def _own_file(spec: Spec) -> str | None:
    if not spec.is_program:
        return _absolute(target_file(spec))
    code = [word for at, word in enumerate(command_words(spec.target)) if is_code(at, word)]
    return _absolute(code[-1]) if code else None


def _is_present(record: Record) -> bool:
    return record.path is None or Path(record.path).exists()


class Roster:
    """`due` are to be graded, `kept` and `others` are records that stand, and `gone` are labels."""

    def __init__(self, out: Path, conditions: str, spec: Spec, matches: list[Match] | None) -> None:
        records = filter(None, map(read_record, sorted((out / RECORDS_FOLDER).glob("*.json"))))
        self._records, self._conditions = {record.label: record for record in records}, conditions
        named = [self._alone(spec)] if matches is None else list(map(self._matched, matches))
        labels = {one.spec.label for one in named}
        rest = [record for label, record in self._records.items() if label not in labels]
        self.others = list(filter(_is_present, rest))
        self.gone = [record.label for record in rest if not _is_present(record)]
        if unlike := [record.label for record in self.others if record.conditions != conditions]:
            raise InputError(
                f"{out} holds the grades of {listed(unlike)}, from other boards, limits or another "
                "release: give the options that they had, grade them too, or choose another --out"
            )
        unchanged = [None if matches is None else self._unchanged(one) for one in named]
        self.kept = list(filter(None, unchanged))
        self.due = [one for one, record in zip(named, unchanged, strict=True) if not record]
        if self.kept:
            note(f"Not graded again, as unchanged: {counted(len(self.kept), 'submission')}")
        if matches and (apart := [one.spec.label for one in named if one.is_apart]):
            note(f"Graded by a spec of their own: {listed(apart, 20)}; deleting a record ends that")
        if self.gone:
            note(f"Left out, as gone: {listed(self.gone, 20)}")

    def _alone(self, spec: Spec) -> Submission:
        """Without a label, a file that has been graded before is that submission again."""
        path, known = _own_file(spec), self._records.get(spec.label)
        if path and not known and spec.label == spec.text:
            known = next((record for record in self._records.values() if record.path == path), None)
        if not known:
            return Submission(spec, True, path, None)
        is_apart = known.is_apart or known.spec != spec.text
        return Submission(
            replace(spec, label=known.label), is_apart, path or known.path, known.folder
        )

    def _matched(self, match: Match) -> Submission:
        known, folder = self._records.get(match.spec.label), _absolute(match.folder)
        if known and known.is_apart and known.spec != match.spec.text and _is_present(known):
            return Submission(as_spec(known.spec, known.label), True, known.path, folder)
        return Submission(match.spec, False, _absolute(match.path), folder)

    def _unchanged(self, one: Submission) -> Record | None:
        """Its record, if nothing that the marks depend on has changed."""
        record = self._records.get(one.spec.label)
        if not record or (record.spec, record.conditions) != (one.spec.text, self._conditions):
            return None
        now = one.fingerprint(record.files)
        return record if now and now == record.fingerprint else None
