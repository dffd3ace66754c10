"""`slidebench play`."""

from typing import Annotated

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import argument, flag, option


def play(
    board: Annotated[str | None, argument("BOARD", options.BOARD_HELP)] = None,
    goal: options.Goal = None,
    size: Annotated[str | None, option("HxW", "Without a board, the size. Default 4x4.")] = None,
    moves: Annotated[str | None, option("TEXT", "Your own moves, to see beside the best.")] = None,
    notation: options.Notation = "blank",
    port: Annotated[int, option("N", "Default any that is free.")] = 0,
    no_browser: Annotated[bool, flag("--no-browser", "Only print the address.")] = False,
) -> None:
    """Play, and watch solutions, in a browser.

    The page is served to this machine alone, until Ctrl-C.

    \b
    Example:
      slidebench play "1 2 3/4 0 6/7 5 8" --goal blank-last
    """
    sb.play(
        board,
        goal=goal,
        size=size,
        moves=moves,
        notation=notation,
        port=port,
        browser=not no_browser,
    )
