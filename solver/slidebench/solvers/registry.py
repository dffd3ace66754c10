"""From a spec to a solver. Each is imported only when used, since that costs start-up time."""

from slidebench.errors import InputError
from slidebench.solvers.contract import Solver
from slidebench.solvers.specs import Form, SolverSpec


def pin_sources(spec: SolverSpec) -> SolverSpec:
    """The spec with the present content of the user's files, checked to exist."""
    if spec._form is Form.BUILT_IN:
        return spec
    from slidebench.solvers.outside.sources import with_sources

    return with_sources(spec)


def create_solver(spec: SolverSpec) -> Solver:
    if spec._form is Form.COMMAND:
        from slidebench.solvers.outside.command import CommandSolver

        return CommandSolver(spec)
    if spec._form is not Form.BUILT_IN:
        from slidebench.solvers.outside.python import PythonSolver

        return PythonSolver(spec)
    if spec._target in ("phase", "phase-unified"):
        from slidebench.solvers.phase.method import PhaseSolver

        return PhaseSolver(one_routine=spec._target == "phase-unified")
    if spec._target in ("optimal", "weighted"):
        from slidebench.solvers.optimal.solver import OptimalSolver, WeightedSolver

        return (OptimalSolver if spec._target == "optimal" else WeightedSolver)(**spec._options)
    if spec._target == "short":
        from slidebench.solvers.short.solver import ShortSolver

        return ShortSolver(**spec._options)
    raise InputError(f"solver {spec._target} needs a file with a `moves` column: use it with `run`")
