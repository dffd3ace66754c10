"""Two runs on the same boards, solver by solver, and the gate that fails on a regression."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slidebench.analysis import blocks, tables, wording
from slidebench.analysis.accumulators import Moments
from slidebench.analysis.paired import DUEL_READS, Duel
from slidebench.analysis.wording import counted, moves, percent, plain
from slidebench.errors import InputError, quoted
from slidebench.runs.stored import StoredRun

_RULE = re.compile(r"(length|raw-length|time)>(\d+(?:\.\d+)?)%|(length|raw-length|coverage)")
_MEASURES = {"length": "mean trimmed length", "raw-length": "mean raw length", "time": "mean time"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """Run B against run A. `str()` gives the table and the verdict."""

    table: pd.DataFrame  # a row for each size and solver; changes are from A to B
    regressions: tuple[str, ...]  # a sentence for each breach of a `fail_if` rule
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


class _Rule(NamedTuple):
    measure: str
    allowed: float  # per cent


def _rule(text: str) -> _Rule:
    match = _RULE.fullmatch(str(text).replace(" ", ""))
    if not match:
        raise InputError(
            f"--fail-if cannot be {quoted(text)}: write coverage, length, raw-length, or in quotes "
            "like 'length>1%', 'raw-length>1%' or 'time>20%'"
        )
    return _Rule(match[1] or match[3], float(match[2] or 0))


def _different_boards(a: StoredRun, b: StoredRun, how: str) -> InputError:
    return InputError(
        f"{a.folder} and {b.folder} hold different boards ({how}): "
        "run both with the same file, or the same --size, --count, --seed and --goal"
    )


def _matched_solvers(a: StoredRun, b: StoredRun) -> list[tuple[int, int]]:
    """By label; two lone solvers are matched whatever they are called."""
    ours, theirs = a.manifest.solvers, b.manifest.solvers
    if len(ours) == len(theirs) == 1:
        return [(0, 0)]
    if not set(ours) & set(theirs):
        raise InputError(
            f"{a.folder} and {b.folder} share no solver: "
            "label the ones to compare alike, like --solver mine=solver.py:solve"
        )
    return [(place, theirs.index(label)) for place, label in enumerate(ours) if label in theirs]


def _aligned(a: StoredRun, b: StoredRun) -> Iterator[tuple[pa.Table, pa.Table]]:
    """The rows of the boards that both runs have done, however each was cut into shards."""
    streams = [blocks.chunks(run, [*DUEL_READS, "tiles", "goal"]) for run in (a, b)]
    held = [next(stream, None) for stream in streams]
    while held[0] is not None and held[1] is not None:
        pair = [held[0], held[1]]
        boards = [table["board"].to_numpy() for table in pair]
        ours, theirs = (
            pair[side].filter(np.isin(boards[side], boards[1 - side])) for side in (0, 1)
        )
        if len(ours):
            yield ours, theirs
        last = min(numbers[-1] for numbers in boards)
        for side, stream in enumerate(streams):
            rest = pair[side].slice(np.searchsorted(boards[side], last, side="right"))
            held[side] = rest if len(rest) else next(stream, None)


def _check_same_boards(a: StoredRun, b: StoredRun, ours: pa.Table, theirs: pa.Table) -> None:
    ours, theirs = (
        table.select(["board", "tiles", "width", "goal"]).take(
            np.arange(0, len(table), len(run.manifest.solvers) * run.manifest.description["repeat"])
        )
        for run, table in ((a, ours), (b, theirs))
    )
    for column in ("tiles", "width", "goal"):
        place = pc.index(pc.equal(ours[column], theirs[column]), False).as_py()
        if place >= 0:
            raise _different_boards(a, b, f"board {ours['board'][place]} differs in its {column}")


def _change(moments: Moments) -> float:
    """In per cent, from run A to run B. A duel's a is run B, so that a rise is positive."""
    before, after = moments.total("b"), moments.total("a")
    if not moments.count:
        return math.nan
    return 100 * (after - before) / before if before else math.inf if after else 0.0


def _row(duel: Duel, exhaustive: bool) -> dict[str, object]:
    figures = duel.figures(exhaustive)
    row = {"paired": figures["paired"], "lost": duel.only_b, "gained": duel.only_a}
    row |= {"shorter": duel.wins, "tied": figures["ties"], "longer": duel.losses}
    for name, moments in (("raw", duel.raw), ("trimmed", duel.lengths), ("seconds", duel.times)):
        row[f"{name}_mean_a"] = moments.mean("b").value
        row[f"{name}_mean_b"] = moments.mean("a").value
        row[f"{name}_change_percent"] = _change(moments)
    kept = ["difference", "difference_ci95", "p_value", "time_ratio", "time_ratio_low"]
    return row | {name: figures[name] for name in [*kept, "time_ratio_high", "batch_timed"]}


def _breach(rule: _Rule, duel: Duel) -> str | None:
    if rule.measure == "coverage":
        return f"no longer solves {counted(duel.only_b, 'board')}" if duel.only_b else None
    moments = {"length": duel.lengths, "raw-length": duel.raw, "time": duel.times}[rule.measure]
    what, words = _MEASURES[rule.measure], wording.duration if rule.measure == "time" else moves
    if duel.only_b and not duel.lengths.count:
        return f"solves none of the boards that it did, so its {what} cannot be checked"
    if not _change(moments) > rule.allowed:
        return None
    return (
        f"{what} rose {wording.significant(min(_change(moments), 1e9))}%, from "
        f"{words(moments.mean('b').value)} to {words(moments.mean('a').value)}, "
        f"and {rule.allowed:g}% is allowed"
    )


def _size_table(frame: pd.DataFrame, caption: str) -> tables.Table:
    rows = []
    for row in frame.to_dict("records"):
        cells = {"Solver": plain(row["solver"], 18), "Paired": f"{row['paired']:,}"}
        if (frame["lost"] + frame["gained"]).any():
            cells["Lost/\ngained"] = f"{row['lost']:,}/{row['gained']:,}"
        cells |= {f"Trimmed\nin {run.upper()}": moves(row[f"trimmed_mean_{run}"]) for run in "ab"}
        difference = moves(row["difference"], "+")
        cells["Change,\nmoves"] = wording.with_margin(difference, row["difference_ci95"])
        cells["Change"] = percent(row["trimmed_change_percent"], "+")
        cells["Time\nin B"] = wording.duration(row["seconds_mean_b"])
        cells["Time\nchange"] = percent(row["seconds_change_percent"], "+")
        rows.append(cells)
    return tables.table_of(caption, rows, ["Solver"])


def _text(
    a: StoredRun, b: StoredRun, frame: pd.DataFrame, regressions: Sequence[str], gated: bool
) -> str:
    parts = [f"A: {plain(str(a.folder))}\nB: {plain(str(b.folder))}"]
    for size, planned in blocks.planned_boards(a).items():
        rows = frame[frame["size"] == size]
        caption = wording.describe_boards(a, [size], int(rows["boards"].iloc[0]), planned)
        parts.append(tables.as_text(_size_table(rows, caption)))
    lines = []
    for name, run, other in (("A", a, b), ("B", b, a)):
        if lone := [label for label in run.manifest.solvers if label not in other.manifest.solvers]:
            lines.append(f"Only in {name}: {wording.listed(lone)}.")
    for key in ("timeout", "max_nodes", "max_memory"):
        if a.manifest.description[key] != b.manifest.description[key]:
            lines.append(f"The runs differ in --{key.replace('_', '-')}, which affects coverage.")
    if len({frozenset(one["cpu"] for one in run.manifest.environments) for run in (a, b)}) > 1:
        lines.append("The runs used different processors, which affects times.")
    lines += [f"Regression: {line}." for line in regressions] or ["No regression."] * gated
    return "\n\n".join(filter(None, [*parts, "\n".join(lines)]))


def _check_comparable(a: StoredRun, b: StoredRun, rules: Sequence[_Rule]) -> None:
    ours, theirs = (blocks.planned_boards(run) for run in (a, b))
    if ours != theirs:
        sets = (
            wording.listed([f"{count:,} of {size}" for size, count in planned.items()])
            for planned in (ours, theirs)
        )
        raise _different_boards(a, b, " against ".join(sets))
    for run in (a, b):
        if run.partial and rules:
            raise InputError(
                f"{run.folder}: is partial, so --fail-if cannot judge it; "
                "repeat its command to finish it"
            )


def compare(run_a: StoredRun, run_b: StoredRun, fail_if: Sequence[str] = ()) -> Comparison:
    """Pair each solver in `run_b` with itself in `run_a`, the baseline."""
    rules = [_rule(text) for text in ([fail_if] if isinstance(fail_if, str) else fail_if)]
    _check_comparable(run_a, run_b, rules)
    matched, labels = _matched_solvers(run_a, run_b), run_a.manifest.solvers
    duels, boards = defaultdict[tuple[str, int], Duel](Duel), Counter[str]()
    for ours, theirs in _aligned(run_a, run_b):
        _check_same_boards(run_a, run_b, ours, theirs)
        split = blocks.split_by_size(run_a, ours), blocks.split_by_size(run_b, theirs)
        for before, after in zip(*split, strict=True):
            boards[before.size] += len(before.results[0]["board"])
            for a, b in matched:
                duels[before.size, a].add(after.results[b], before.results[a])
    if not boards:
        raise InputError(f"{run_a.folder} and {run_b.folder} share no finished board: finish both")

    rows, regressions = [], []
    for size in blocks.planned_boards(run_a):
        for a, _ in matched:
            duel, name = duels[size, a], plain(labels[a], 60)
            if duel.lengths.count and not duel.times.count and "time" in dict(rules):
                raise InputError(f"{name} has no times, so --fail-if cannot judge them: drop time")
            row = _row(duel, wording.is_exhaustive(run_a))
            rows.append({"size": size, "solver": labels[a], "boards": boards[size], **row})
            breaches = filter(None, (_breach(rule, duel) for rule in rules))
            regressions += [f"{name} on {size}: {breach}" for breach in breaches]
    if "coverage" in dict(rules):
        dropped = [label for a, label in enumerate(labels) if a not in dict(matched)]
        regressions += [f"{plain(label, 60)} is missing from run B" for label in dropped]
    frame = pd.DataFrame(rows)
    return Comparison(
        frame, tuple(regressions), _text(run_a, run_b, frame, regressions, bool(rules))
    )
