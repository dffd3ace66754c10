"""Numbers, names and board sets in words."""

import math
from collections.abc import Callable, Sequence

from rich.cells import cell_len

from slidebench.analysis.blocks import sides
from slidebench.runs.stored import StoredRun
from slidebench.solvers.limits import EXACT_CELLS

MISSING = "-"
PHASE_NAMES = ["blank's walk", "row by row", "last two rows", "last 2x2"]  # true for every goal


def plain(text: str, longest: int = 200) -> str:
    """Users' text on one line, with nothing that a terminal would obey, cut in the middle."""
    if len(text) > longest:
        tail = (longest - 3) // 2
        text = text[: longest - 3 - tail] + "..." + text[len(text) - tail :]
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _cut(label: str, columns: int) -> str:
    """Some scripts take two columns a letter."""
    cuts = (plain(label, letters) for letters in range(columns, 2, -1))
    return next((cut for cut in cuts if cell_len(cut) <= columns), "...")


def short_labels(labels: Sequence[str], longest: int) -> dict[str, str]:
    """Labels cut to length, numbered where the cut would make two the same."""
    cut = [_cut(label, longest) for label in labels]
    return {
        label: short if cut.count(short) == 1 else f"{_cut(label, longest - 4)} #{place + 1}"
        for place, (label, short) in enumerate(zip(labels, cut, strict=True))
    }


def number(value: float, decimals: int = 1, sign: str = "") -> str:
    return MISSING if math.isnan(value) else f"{value:{sign},.{decimals}f}"


def moves(value: float, sign: str = "") -> str:
    """A mean length."""
    return number(value, 2 if abs(value) < 10_000 else 1 if abs(value) < 100_000 else 0, sign)


def percent(value: float, sign: str = "") -> str:
    return MISSING if math.isnan(value) else number(value, 1, sign) + "%"


def significant(value: float) -> str:
    """Three figures, with no exponent."""
    if math.isnan(value) or not value:
        return number(value, 0)
    value = float(f"{value:.3g}")
    return number(value, max(0, 2 - math.floor(math.log10(abs(value)))))


def with_margin(text: str, margin: float) -> str:
    """`text` is a number; its margin gets as many decimals."""
    if math.isnan(margin) or text == MISSING:
        return text
    return f"{text} ± {number(margin, len(text.partition('.')[2]))}"


def time_unit(seconds: float) -> tuple[float, str]:
    units = (1.0, "s"), (1e-3, "ms"), (1e-6, "µs")
    return next((unit for unit in units if seconds >= 0.9995 * unit[0]), (1e-9, "ns"))


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return MISSING
    scale, unit = time_unit(seconds)
    return f"{significant(seconds / scale)} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(
    names: Sequence[str], most: int = 4, show: Callable[[str], str] = lambda name: plain(name, 40)
) -> str:
    shown = [show(name) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def is_exhaustive(run: StoredRun) -> bool:
    """Such a set is no sample, even in part, so its figures get no interval and no test."""
    return bool(run.manifest.description["boards"]["kind"] == "all")


def is_uniform(run: StoredRun) -> bool:
    boards = run.manifest.description["boards"]
    return boards["kind"] == "uniform" or (is_exhaustive(run) and "depth" not in boards)


def describe_boards(run: StoredRun, sizes: Sequence[str], done: int, planned: int) -> str:
    """Like `1,000 uniform 4x4 boards`."""
    boards = run.manifest.description["boards"]
    count = f"{planned:,}" if done == planned else f"{done:,} of {planned:,}"
    noun = "board" if planned == 1 else "boards"
    noun = f"{sizes[0]} {noun}" if len(sizes) == 1 else f"{noun} of {len(sizes)} sizes"
    depth = f" at depth {boards['depth']}" if "depth" in boards else ""
    match boards["kind"]:
        case "uniform":
            text = f"{count} uniform {noun}"
        case "all":
            text = f"{'all ' if done == planned else ''}{count} solvable {noun}{depth}"
        case "walk":
            text = f"{count} {noun} from random walks of {counted(boards['walk'], 'step')}"
        case "depth":
            cells = max(math.prod(sides(size)) for size in sizes)
            uneven = ", not uniform" if cells > EXACT_CELLS else ""
            text = f"{count} {noun}{depth}{uneven}"
        case _:
            name = boards.get("name")
            text = f"{count} {noun}" + (f" from {plain(name, 40)}" if name else "")
    return text if done == planned else f"{text} (partial run)"


def describe_goals(run: StoredRun, sizes: Sequence[str] = ()) -> str:
    """Those of the given sizes, else of all."""
    entries = (entry for entry in run.manifest.sizes if not sizes or entry["size"] in sizes)
    goals = list(dict.fromkeys(entry["goal"] for entry in entries))
    return f"{'goal' if len(goals) == 1 else 'goals'} {listed(goals)}"
