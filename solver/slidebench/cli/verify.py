"""`slidebench verify`."""

import typer

import slidebench as sb
from slidebench.cli import options


def verify(
    board: options.Board,
    moves: options.Moves,
    goal: options.Goal = None,
    notation: options.Notation = "blank",
    size: options.BoardSize = None,
) -> None:
    """Check that moves solve a board. Exits 1 if they do not, and says where they fail.

    \b
    Example:
      slidebench verify "1 2 3/4 0 6/7 5 8" UL --goal blank-last --notation tile
    """
    text = options.moves_argument(moves, board)
    verdict = sb.verify(board, text, goal=goal, notation=notation, size=size)
    print(verdict.message)
    raise typer.Exit(0 if verdict else 1)
