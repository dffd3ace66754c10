"""`slidebench solve`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import flag, option


def solve(
    board: options.Board,
    solver: Annotated[
        str | None,
        option("SPEC", f"{options.SOLVER_HELP} Default optimal where quick, else short."),
    ] = None,
    goal: options.Goal = None,
    size: options.BoardSize = None,
    notation: options.Notation = "blank",
    timeout: options.Timeout = None,
    max_nodes: options.MaxNodes = None,
    max_memory: options.MaxMemory = None,
    jobs: options.Jobs = None,
    animate: Annotated[Path | None, option("FILE.gif", "Write an animation too.")] = None,
    as_json: Annotated[bool, flag("--json", "Print JSON.")] = False,
) -> None:
    """Solve one board. Exits 1 if it is unsolvable or a limit is reached.

    \b
    Example:
      slidebench solve "8 6 7/2 5 4/3 0 1" --goal blank-last
    """
    solution = sb.solve(
        board,
        solver,
        goal=goal,
        size=size,
        notation=notation,
        timeout=timeout,
        max_nodes=max_nodes,
        max_memory=max_memory,
        jobs=jobs,
        animate=animate,
    )
    if as_json:
        print(json.dumps(asdict(solution)))
        return
    effort = f", {solution.nodes:,} nodes" if solution.nodes else ""
    bound = "optimal" if solution.optimal else f"at least {solution.lower_bound} are needed"
    print(f"solver   {solution.solver} ({solution.seconds * 1000:,.1f} ms{effort})")
    print(f"goal     {solution.goal}")
    print(f"moves    {solution.moves}")
    if solution.trimmed_length < solution.raw_length:
        print(f"trimmed  {solution.trimmed_moves}")
    moves = "1 move" if solution.raw_length == 1 else f"{solution.raw_length} moves"
    print(f"length   {moves}, {solution.trimmed_length} trimmed; {bound}")
