"""Carrying out a run: resolve it, then hand out the boards that no shard holds yet."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from slidebench.errors import InputError
from slidebench.feedback import note
from slidebench.puzzle.notation import check_notation
from slidebench.runs import plan as plans
from slidebench.runs.dispatching import hand_out
from slidebench.runs.executors import Executor, LocalExecutor
from slidebench.runs.manifest import Manifest, now, write_manifest
from slidebench.runs.plan import Plan, Settings
from slidebench.runs.writing import ShardWriter, existing_run, locked
from slidebench.scrambles.sets import BoardSet
from slidebench.solvers.calling import choices_of, ready_engine
from slidebench.solvers.registry import create_solver, pin_sources
from slidebench.solvers.specs import Form, SolverSpec

RUNS_FOLDER = Path("reports")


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
            state = "it is finished, so nothing is redone; for a fresh run, give another --out"
            state = f"{left:,} boards are left" if left else state
            note(f"{folder} holds this run, begun {stored.created}; {state}")
        if writer.missing:
            manifest = _record_environments(folder, manifest, executor)
            plan = Plan(specs, settings, manifest.choices, manifest.example_boards)
            if isinstance(executor, LocalExecutor):
                _prepare_here(plan, boards)
            hand_out(plan, boards, writer, executor)
            _record_environments(folder, manifest, executor)  # workers may have joined
        writer.tidy()
    return folder
