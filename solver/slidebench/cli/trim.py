"""`slidebench trim`."""

from typing import Annotated

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import option


def trim(
    moves: options.Moves,
    board: Annotated[
        str | None, option("BOARD", "The board that the moves start from.", "--board")
    ] = None,
    level: Annotated[str, option("NAME", "pairs (default), loops or window.")] = "pairs",
    window: options.Window = None,
    notation: options.Notation = "blank",
    size: options.BoardSize = None,
) -> None:
    """Print moves that do the same with less waste.

    \b
    Example:
      slidebench trim rdulld
    """
    text = options.moves_argument(moves, board)
    print(sb.trim(text, board=board, level=level, window=window, notation=notation, size=size))
