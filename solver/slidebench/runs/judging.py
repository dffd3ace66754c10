"""From solvers' claims to rows: replay, trim, replay again, count."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from slidebench.puzzle.board import Flags, Ints
from slidebench.puzzle.bounds import lower_bounds
from slidebench.puzzle.moves import Solutions, pack_solutions
from slidebench.puzzle.pairs import multi_tile_lengths, trim_solutions
from slidebench.puzzle.replay import solves
from slidebench.puzzle.text import moves_column, tiles_column
from slidebench.puzzle.verdict import failure_reason, unsolvable_reason
from slidebench.runs import columns
from slidebench.runs.plan import Plan
from slidebench.scrambles.sets import NOT_STATED, Batch
from slidebench.solvers.contract import Answer, BatchAnswer, Status

_STATUS_LABELS = pa.array([status.label for status in Status], pa.large_string())
_LONGEST_EXAMPLE = 20_000
_NO_LENGTH = np.iinfo(np.int32).max


class Claims(NamedTuple):
    """What one solver said of each board of a batch. Unknown numbers are negative."""

    status: Ints
    solutions: Solutions  # inner moves; empty unless the status is SOLVED
    lower_bound: Ints
    nodes: Ints
    seconds: NDArray[np.float64]
    cpu_seconds: NDArray[np.float64]
    reasons: dict[int, str]  # by row
    phase_lengths: Ints | None = None
    batch_timed: bool = False


def claims_of_answers(answers: Sequence[Answer]) -> Claims:
    def numbers(field: str, dtype: type) -> NDArray[Any]:
        values = (getattr(answer, field) for answer in answers)
        return np.array([-1 if value is None else value for value in values], dtype)

    return Claims(
        numbers("status", np.int64),
        pack_solutions([answer.moves for answer in answers]),
        numbers("lower_bound", np.int64),
        numbers("nodes", np.int64),
        numbers("seconds", np.float64),
        numbers("cpu_seconds", np.float64),
        {row: answer.reason for row, answer in enumerate(answers) if answer.reason},
    )


def claims_of_batch(answer: BatchAnswer, solvable: Flags, seconds: float, cpu: float) -> Claims:
    """`answer` covers only the solvable boards."""

    def spread(values: Ints) -> Ints:
        everywhere = np.zeros((len(solvable), *values.shape[1:]), np.int64)
        everywhere[solvable] = values
        return everywhere

    lengths, share = spread(answer.solutions.lengths), 1 / max(1, int(solvable.sum()))
    return Claims(
        np.where(solvable, Status.SOLVED, Status.UNSOLVABLE),
        Solutions(answer.solutions.moves, np.concatenate([[0], np.cumsum(lengths)])),
        lengths * answer.optimal,
        np.full(len(solvable), -1),
        np.where(solvable, seconds * share, -1),
        np.where(solvable, cpu * share, -1),
        {},
        None if answer.phase_lengths is None else spread(answer.phase_lengths),
        batch_timed=True,
    )


def _column(values: NDArray[Any], present: Flags) -> pa.Array:
    return pa.array(values, mask=None if present.all() else ~present)


def _only(solutions: Solutions, wanted: Flags) -> Solutions:
    """The others become empty."""
    if wanted.all():
        return solutions
    offsets = np.concatenate([[0], np.cumsum(solutions.lengths * wanted)])
    return Solutions(solutions.moves[np.repeat(wanted, solutions.lengths)], offsets)


def _reasons(batch: Batch, claims: Claims, raw: Solutions, status: Ints) -> pa.Array | None:
    reasons = dict(claims.reasons)
    for row in np.flatnonzero(status != claims.status).tolist():
        reasons[row] = failure_reason(batch.boards[row], batch.goal, raw.at(row))
    for row in np.flatnonzero(status == Status.UNSOLVABLE).tolist():
        reasons[row] = unsolvable_reason(batch.boards[row], batch.goal)
    return pa.array([reasons.get(row) for row in range(len(status))]) if reasons else None


def _judge_turn(
    plan: Plan, batch: Batch, claims: Claims, check_in: Callable[[], None]
) -> tuple[dict[str, Any], Ints]:
    """One solver's columns, and its shortest verified length for each board."""
    goal, settings = batch.goal, plan.settings
    raw = Solutions(goal.mirror_moves(claims.solutions.moves), claims.solutions.offsets)
    claimed = claims.status == Status.SOLVED
    solved = claimed & solves(batch.boards, goal.shape, raw, goal.tiles)
    status = np.where(claimed & ~solved, Status.WRONG, claims.status)

    trimmed = trim_solutions(raw, claims.phase_lengths)
    levels = {"trimmed": trimmed.solutions}
    if settings.trim != "pairs":
        from slidebench.solvers.trimming.levels import trim_deeper

        legal = _only(trimmed.solutions, solved)
        levels |= trim_deeper(
            batch.boards, goal.shape, legal, settings.trim, settings.window or 0, check_in
        )
    counts = {"raw_length": raw.lengths}
    for level, solutions in levels.items():
        if not solves(batch.boards, goal.shape, solutions, goal.tiles)[solved].all():
            raise AssertionError(f"trimming ({level}) broke a solution: a fault in slidebench")
        counts[f"{level}_length"] = shortest = solutions.lengths
    counts["raw_multi_length"] = multi_tile_lengths(raw)
    counts["trimmed_multi_length"] = multi_tile_lengths(trimmed.solutions)
    counts.update(zip(columns.PAIR_SAVED, trimmed.saved_by_kind.T, strict=True))
    if claims.phase_lengths is not None:
        counts.update(zip(columns.PHASE_LENGTHS, claims.phase_lengths.T, strict=True))
        counts.update(zip(columns.PHASE_SAVED, trimmed.saved_within.T, strict=True))
        counts.update(zip(columns.SEAM_SAVED, trimmed.saved_at_seam.T[1:], strict=True))

    row = {name: _column(values.astype(np.int32), solved) for name, values in counts.items()}
    for name in ("nodes", "seconds", "cpu_seconds"):
        row[name] = _column(getattr(claims, name), getattr(claims, name) >= 0)
    row["status"] = _STATUS_LABELS.take(status)
    row["reason"] = _reasons(batch, claims, raw, status)
    row["batch_timed"] = claims.batch_timed
    if settings.keep_moves:
        row["moves"] = moves_column(raw, claimed)
    examples = solved & np.isin(batch.numbers, plan.examples) & (raw.lengths <= _LONGEST_EXAMPLE)
    if examples.any():
        row["example_moves"] = moves_column(_only(raw, examples), examples)
    return row, np.where(solved, shortest, _NO_LENGTH)


def _board_columns(batch: Batch, solvable: Flags, proven: Ints, best: Ints) -> dict[str, Any]:
    goal = batch.goal
    bound = np.maximum(proven, lower_bounds(batch.boards, goal.shape, goal.tiles))
    stated = (
        np.full_like(best, NOT_STATED) if batch.stated_optimal is None else batch.stated_optimal
    )
    credible = (bound <= stated) & (stated <= best) & (stated % 2 == bound % 2)
    return {
        "board": pa.array(batch.numbers),
        "name": None if batch.names is None else pa.array(batch.names, pa.large_string()),
        "tiles": tiles_column(batch.boards),
        "height": goal.shape.height,
        "width": goal.shape.width,
        "goal": goal.name,
        "optimal_length": _column(
            np.where(best == bound, best, stated), solvable & ((best == bound) | credible)
        ),
        "lower_bound": _column(bound, solvable),
        "best_length": _column(best, best != _NO_LENGTH),
        "stated_length": _column(stated, stated != NOT_STATED),
    }


def _table(values: dict[str, Any], rows: int) -> pa.Table:
    arrays = []
    for field in columns.SCHEMA:
        value = values.get(field.name)
        if value is None:
            arrays.append(pa.nulls(rows, field.type))
        elif isinstance(value, str | int):
            arrays.append(pa.repeat(pa.scalar(value, field.type), rows))
        else:
            arrays.append(value.cast(field.type))
    return pa.Table.from_arrays(arrays, schema=columns.SCHEMA)


def judge(
    plan: Plan,
    batch: Batch,
    solvable: Flags,
    claims: Sequence[Claims],
    check_in: Callable[[], None],
) -> list[pa.Table]:
    """A table of rows for each of the plan's turns."""
    judged = [_judge_turn(plan, batch, claim, check_in) for claim in claims]
    proven = np.max([claim.lower_bound for claim in claims], axis=0)
    best = np.min([shortest for _, shortest in judged], axis=0)
    shared = _board_columns(batch, solvable, proven, best)
    return [
        _table(shared | row | {"solver": spec.label, "repeat": repeat}, len(solvable))
        for (repeat, spec), (row, _) in zip(plan.turns, judged, strict=True)
    ]
