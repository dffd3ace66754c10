"""Carrying out a run: resolve it, then hand out the boards that no shard holds yet."""

import heapq
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from slidebench.errors import InputError
from slidebench.feedback import note, progress_bar
from slidebench.puzzle.notation import check_notation
from slidebench.runs import plan as plans
from slidebench.runs.executors import Executor, LocalExecutor
from slidebench.runs.manifest import Manifest, now, write_manifest
from slidebench.runs.measuring import SHARD_SECONDS, Job
from slidebench.runs.plan import Plan, Settings
from slidebench.runs.writing import ShardWriter, existing_run, locked
from slidebench.scrambles.generated import GeneratedSet
from slidebench.scrambles.sets import BoardSet
from slidebench.solvers.calling import choices_of, ready_engine
from slidebench.solvers.registry import create_solver, pin_sources
from slidebench.solvers.specs import Form, SolverSpec

RUNS_FOLDER = Path("reports")
_SHARD_BYTES = 40_000_000  # roughly, in a worker's memory
_ROW_BYTES = 500
_FASTEST_GROWTH = 16
_SECONDS_BEFORE_A_HINT = 30


def _check_solvers(boards: BoardSet, specs: Sequence[SolverSpec]) -> None:
    plans.check_labels(specs)
    for spec in specs:
        if not plans.is_given(spec):
            create_solver(spec)
        elif not boards._has_moves:
            raise InputError(
                "solver given needs a file with a `moves` column: these boards have none"
            )
        else:
            check_notation(spec._options.get("notation", "blank"))


def _new_manifest(boards: BoardSet, specs: Sequence[SolverSpec], settings: Settings) -> Manifest:
    goals = {plans.choice_key(goal): goal for goal in boards._counts}
    solvers = {spec.label: create_solver(spec) for spec in specs if not plans.is_given(spec)}
    return Manifest(
        plans.describe(boards, specs, settings),
        [{"size": str(g.shape), "goal": g.name, "count": n} for g, n in boards._counts.items()],
        {
            label: {key: dict(choices_of(solver, goal)) for key, goal in goals.items()}
            for label, solver in solvers.items()
        },
        plans.command_line(boards, specs, settings),
        environments=[],
        created=now(),
    )


def _prepare_here(plan: Plan, boards: BoardSet) -> None:
    """Build tables once, where a progress bar can show, before local workers want them."""
    for key, goal in {plans.choice_key(goal): goal for goal in boards._counts}.items():
        for spec in plan.solvers:
            if spec._form is Form.BUILT_IN and not plans.is_given(spec):
                ready_engine(create_solver(spec), goal, plan.choices[spec.label][key])
        if plan.settings.trim != "pairs":
            from slidebench.solvers.trimming.levels import prepare_trimming

            prepare_trimming(goal.shape, plan.settings.trim)


def _most_boards(plan: Plan, boards: BoardSet) -> int:
    """In one shard. A board's solution has about cells * (height + width) moves."""
    moves = max(goal.shape.cells * sum(goal.shape) for goal in boards._counts)
    return max(1, _SHARD_BYTES // (len(plan.turns) * (_ROW_BYTES + 4 * moves)))


def _hand_out(plan: Plan, boards: BoardSet, writer: ShardWriter, executor: Executor) -> None:
    """Jobs start at one board and grow to about a shard's time. What one leaves goes back."""
    waiting, total, most = list(writer.missing), len(boards), _most_boards(plan, boards)
    left = sum(stop - start for start, stop in waiting)
    size, in_flight, hint_at = 1, 0, time.monotonic() + _SECONDS_BEFORE_A_HINT
    may_hang = plan.settings.timeout is None
    with progress_bar("Solving", total) as update:
        while left:
            while waiting and in_flight < executor.slots:
                start, end = heapq.heappop(waiting)
                stop = min(end, start + min(size, max(-(-left // executor.slots), size // 8)))
                if stop < end:
                    heapq.heappush(waiting, (stop, end))
                piece = boards if isinstance(boards, GeneratedSet) else boards._batches(start, stop)
                executor.submit(plan, Job(start, stop, piece, writer.carried(start)))
                in_flight += 1
            for job, outcome in executor.finished(patience=0.2):
                writer.store(job.start, outcome)
                if outcome.stop < job.stop:
                    heapq.heappush(waiting, (outcome.stop, job.stop))
                done = outcome.stop - job.start
                left, in_flight = left - done, in_flight - 1
                fitting = int(0.7 * SHARD_SECONDS * done / max(outcome.seconds, 1e-6))
                size = max(1, min(fitting, max(size, _FASTEST_GROWTH * done), most))
                hint_at = time.monotonic() + _SECONDS_BEFORE_A_HINT
            update(total - left, f"{total - left:,} of {total:,} boards")
            if may_hang and time.monotonic() > hint_at:
                note(
                    f"No board has finished for {_SECONDS_BEFORE_A_HINT} s; --timeout sets a limit"
                )
                may_hang = False


def _record_environments(folder: Path, manifest: Manifest, executor: Executor) -> Manifest:
    for environment in executor.environments():
        if environment not in manifest.environments:
            manifest = replace(manifest, environments=[*manifest.environments, environment])
            write_manifest(folder, manifest)
    return manifest


def carry_out(
    boards: BoardSet,
    specs: Sequence[SolverSpec],
    settings: Settings,
    folder: Path | None,
    new_executor: Callable[[], Executor],
) -> Path:
    """Make the run, or finish it if the folder holds a part; return the folder."""
    _check_solvers(boards, specs)
    specs = [pin_sources(spec) for spec in specs]
    description = plans.describe(boards, specs, settings)
    folder = folder or RUNS_FOLDER / plans.folder_name(description)
    manifest = existing_run(folder, description) or _new_manifest(boards, specs, settings)
    with closing(new_executor()) as executor, locked(folder):
        stored = existing_run(folder, description)  # again, now that no other run can write
        manifest = stored or manifest
        if not stored:
            write_manifest(folder, manifest)
        writer = ShardWriter(folder, len(boards))
        if stored:
            left = sum(stop - start for start, stop in writer.missing)
            state = f"{left:,} boards are left" if left else "it is finished, so nothing is redone"
            note(f"{folder} holds this run already; {state}")
        if writer.missing:
            manifest = _record_environments(folder, manifest, executor)
            plan = Plan(specs, settings, manifest.choices, manifest.example_boards)
            if isinstance(executor, LocalExecutor):
                _prepare_here(plan, boards)
            _hand_out(plan, boards, writer, executor)
            _record_environments(folder, manifest, executor)  # workers may have joined
        writer.tidy()
    return folder
