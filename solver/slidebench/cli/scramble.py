"""`slidebench scramble`."""

from typing import Annotated

import slidebench as sb
from slidebench.cli import options
from slidebench.cli.options import option


def scramble(
    size: options.Sizes = None,
    count: options.Count = None,
    all: options.All = False,
    seed: options.Seed = None,
    walk: options.Walk = None,
    depth: options.Depth = None,
    goal: options.Goal = None,
    format: Annotated[
        str | None,
        option("FORM", "csv, parquet, korf, princeton or slidy. Default by the suffix, else csv."),
    ] = None,
    out: options.Out = None,
) -> None:
    """Write a set of solvable boards.

    \b
    Example:
      slidebench scramble --size 3x3 --count 5 --depth 20
    """
    boards = sb.scramble(
        size or "4x4", count, seed=seed or 0, all=all, walk=walk, depth=depth, goal=goal
    )
    sb.save_boards(boards, out, format=format)
