"""The command that shows where a solution's moves were lost."""

from pathlib import Path
from typing import Annotated

import typer

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import command, option, passed_on


@command('explain lrluurdrd --board "4 1 3/7 2 5/8 0 6" --goal blank-last')
def explain(
    moves: options.Moves,
    board: options.StartBoard = None,
    size: Annotated[
        str | None, option("HxW", "Without a board, take the one that the moves solve.")
    ] = None,
    goal: options.Goal = None,
    notation: options.Notation = "blank",
    window: options.Window = None,
    timeout: Annotated[
        float | None, option("SECONDS", "The limit for all the distances together.")
    ] = None,
    max_nodes: Annotated[
        int | None, option("N", "The same in nodes. Default 50,000,000 where optimal is slow.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.AsJson = False,
    plot: Annotated[
        Path | None, option("FILE", "Distance against move number: .png, .svg or .pdf.")
    ] = None,
    format: options.Format = None,
) -> None:
    """Show which moves lost ground, and what trimming removes.

    Distances that are out of reach get bounds. Exits 1 if the moves do not solve the board.
    """
    moves = options.moves_argument(moves, board)
    explanation = sb.explain(**passed_on(locals(), "as_json"))
    print(explanation.to_json() if as_json else explanation)
    raise typer.Exit(0 if explanation.solved else 1)
