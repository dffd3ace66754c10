"""`slidebench check`."""

from typing import Annotated

import typer

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import argument, flag, option


def check(
    solver: Annotated[str, argument("SPEC", options.SOLVER_HELP)],
    size: Annotated[list[str] | None, option("HxW", "Only this size; may be repeated.")] = None,
    optimal: Annotated[bool, flag("--optimal", "Require shortest solutions.")] = False,
    seconds: Annotated[float, option("S", "The time to spend on each size. Default 10.")] = 10,
    timeout: Annotated[float, option("SECONDS", "The limit for each board. Default 5.")] = 5,
    max_memory: options.MaxMemory = None,
) -> None:
    """Find the smallest board that a solver fails. Exits 1 if there is one.

    A course-style class is checked step by step, and optimal:heuristic=FILE.py:NAME for
    overestimates.

    \b
    Example:
      slidebench check phase --size 2x3
    """
    report = sb.check(
        solver,
        size=size or (),
        optimal=optimal,
        seconds=seconds,
        timeout=timeout,
        max_memory=max_memory,
    )
    print(report)
    raise typer.Exit(0 if report else 1)
