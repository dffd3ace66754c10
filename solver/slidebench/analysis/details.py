"""The report's tables, other than the summary and the pairs. Each is None if it has no rows."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow.parquet as pq

from slidebench.analysis import caveats, growth, wording
from slidebench.analysis.accumulators import Counts, Leaders, divide
from slidebench.analysis.summary import QUANTILES, marked_labels
from slidebench.analysis.tables import Table, table_of
from slidebench.analysis.tally import SizeTally, SolverTally, tally
from slidebench.analysis.wording import MISSING, moves, number, percent, plain
from slidebench.runs import columns
from slidebench.runs.stored import StoredRun

MOST_ROWS = 300
_LABEL = 40
_FEW_SOLVERS = 4  # with more, each shows only its one worst board
_TEXT = ["Size", "Solver", "Of", "Status", "Reason", "Name", "Tiles", "Evidence", "Spec", "Chose"]
_SPREAD = ["Least", "Lower\nquartile", "Median", "Upper\nquartile", "Most"]


def _table(caption: str, rows: Sequence[dict[str, str]], *notes: str) -> Table | None:
    """Without the columns that are empty throughout."""
    used = {header for row in rows for header, cell in row.items() if cell not in (MISSING, "")}
    shown = [{header: row[header] for header in row if header in used} for row in rows[:MOST_ROWS]]
    if len(rows) > MOST_ROWS:
        notes += (
            f"{len(rows) - MOST_ROWS:,} more rows are left out; slidebench export gives them all.",
        )
    return table_of(caption, shown, _TEXT, notes) if rows else None


def _named(size: SizeTally) -> Iterable[tuple[dict[str, str], SolverTally]]:
    labels = marked_labels(size, _LABEL)
    return (({"Solver": labels[solver.label]}, solver) for solver in size.active)


def _quantiles(counts: Counts, decimals: int) -> dict[str, str]:
    values = map(counts.quantile, QUANTILES.values())
    return {
        header: number(value, decimals if decimals or value == int(value) else 2)
        for header, value in zip(_SPREAD, values, strict=True)
    }


def spread(size: SizeTally) -> Table | None:
    rows = []
    for name, solver in _named(size):
        measures = {"raw": solver.raw}
        if solver.moments.total("saved"):
            measures |= {"trimmed": solver.trimmed, "saved": solver.saved}
        for measure, counts in measures.items():
            deviation = {"Standard\ndeviation": moves(solver.moments.deviation(measure))}
            rows.append(name | {"Of": f"{measure} moves"} | _quantiles(counts, 0) | deviation)
            name = {"Solver": ""}
        if solver.moments.total("saved"):
            rows.append(name | {"Of": "per cent saved"} | _quantiles(solver.percent_saved, 1))
    return _table("Spread over the boards.", rows if size.boards > 1 else [])


def by_phase(size: SizeTally) -> Table | None:
    rows = []
    for name, solver in _named(size):
        if math.isnan(solver.mean(columns.PHASE_LENGTHS[0])):
            continue
        for measure, names in (
            ("raw moves", columns.PHASE_LENGTHS),
            ("saved inside", columns.PHASE_SAVED),
            ("saved at the seam before", ["", *columns.SEAM_SAVED]),
        ):
            cells = {
                phase.capitalize(): moves(solver.mean(column)) if column else MISSING
                for phase, column in zip(wording.PHASE_NAMES, names, strict=True)
            }
            total = sum(solver.mean(column) for column in names if column)
            rows.append(name | {"Of": measure} | cells | {"All": moves(total)})
            name = {"Solver": ""}
    return _table("Mean moves by phase.", rows)


def by_pair(size: SizeTally) -> Table | None:
    rows = []
    for name, solver in _named(size):
        raw, trimmed = solver.mean("raw_multi_length"), solver.mean("trimmed_multi_length")
        cells = {f"Saved\nby {pair[:2]}": moves(solver.mean(pair)) for pair in columns.PAIR_SAVED}
        cells |= {"Multi-tile,\nraw": moves(raw), "Multi-tile,\ntrimmed": moves(trimmed)}
        cells["Multi-tile,\nsaved"] = percent(100 * divide(raw - trimmed, raw))
        rows.append(name | cells)
    return _table(
        "Mean moves saved by each kind of pair, and mean lengths in multi-tile moves.",
        rows,
        "A multi-tile move is a stretch of equal moves: one push of several tiles.",
    )


def costs(size: SizeTally) -> Table | None:
    rows = []
    for name, solver in _named(size):
        times = (wording.duration(solver.times.quantile(at)) for at in QUANTILES.values())
        cells = {"Mean": wording.duration(solver.mean("seconds"))}
        cells |= dict(zip(_SPREAD, times, strict=True))
        rows.append(name | cells | {"Mean\nnodes": number(solver.mean("nodes"), 0)})
    notes = ["A solver with only a mean is timed by the batch, not by the board."]
    return _table(
        "Time a board, for solving alone.",
        rows if any(one.timed_by_board for one in size.active) else [],
        *notes * any(one.batch_timed for one in size.active),
    )


class _Identity(NamedTuple):
    name: str
    tiles: str


def _identify(run: StoredRun, boards: set[int]) -> dict[int, _Identity]:
    """Look the boards up in the few shards that hold them."""
    found = {}
    for shard in run.shards:
        if wanted := [board for board in boards if shard.start <= board < shard.stop]:
            with pq.ParquetFile(shard.path) as file:
                table = file.read(columns=["name", "tiles", "width"], use_threads=False)
            for board in wanted:
                place = (board - shard.start) * len(table) // (shard.stop - shard.start)
                (row,) = table.slice(place, 1).to_pylist()
                tiles, width = row["tiles"].split(), row["width"]
                rows = (" ".join(tiles[at : at + width]) for at in range(0, len(tiles), width))
                found[board] = _Identity(plain(row["name"] or "", _LABEL), "/".join(rows))
    return found


def worst_boards(run: StoredRun, size: SizeTally) -> list[Table | None]:
    most = 3 if len(size.active) <= _FEW_SOLVERS else 1
    labels = wording.short_labels(run.manifest.solvers, _LABEL)
    bound = "Optimal" if size.optimal_known == size.solvable else "Lower\nbound"
    longest = {one.label: one.longest for one in size.active if one.gap.quantile(1) > 0}
    slowest = {one.label: one.slowest for one in size.active if one.timed_by_board}
    everyone = [*longest.values(), *slowest.values()]
    boards = _identify(run, {int(b) for one in everyone for b in one.columns["board"][:most]})

    def rows(leaders: dict[str, Leaders], timed: bool) -> list[dict[str, str]]:
        found = []
        for label, leader in leaders.items():
            for place, board in enumerate(leader.columns["board"][:most].astype(int).tolist()):
                at = {name: values[place] for name, values in leader.columns.items()}
                cells = {"Solver": labels[label], "Board": str(board), "Name": boards[board].name}
                if timed:
                    cells["Time"] = wording.duration(at["seconds"])
                    cells["Nodes"] = number(at["nodes"], 0)
                else:
                    cells["Raw"] = number(at["raw_length"], 0)
                cells |= {"Trimmed": number(at["trimmed_length"], 0), bound: number(at["bound"], 0)}
                tiles = boards[board].tiles
                found.append(cells | {"Tiles": tiles if len(tiles) < 110 else ""})
        return found

    beyond = "the optimum" if bound == "Optimal" else "the lower bound"
    return [
        _table(f"The boards solved furthest beyond {beyond}.", rows(longest, False)),
        _table("The boards that took longest to solve.", rows(slowest, True)),
    ]


def growth_fits(run: StoredRun) -> Table | None:
    rows = []
    for solver, label in enumerate(run.manifest.solvers if wording.is_uniform(run) else []):
        points = growth.curve(tally(run).values(), solver)
        raw = growth.fitted_constant({point.size: point.raw for point in points})
        trimmed = growth.fitted_constant({point.size: point.trimmed for point in points})
        if not math.isnan(raw):
            cells = {"Solver": plain(label, _LABEL), "Sizes\nfitted": str(len(points))}
            rows.append(cells | {"Raw c": number(raw, 2), "Trimmed c": number(trimmed, 2)})
    return _table(
        "The constant c of a fit of c n³ + d n² to the mean lengths.",
        rows,
        "The mean Manhattan distance, a lower bound, has c = 2/3. The greedy method has c = 8/3 "
        "(Parberry, Algorithms 8(3), 2015). A fit to small sizes is a rough guide: "
        "cancelling pairs mostly changes d, so raw and trimmed c differ little, either way.",
    )


def failures(run: StoredRun) -> Table | None:
    rows = [
        {"Size": size.size, "Solver": plain(solver.label, _LABEL), "Status": status}
        | {"Boards": f"{failure.boards:,}", "First\nboard": str(failure.first_board)}
        | {"Reason": plain(failure.reason, 300)}
        for size in tally(run).values()
        for solver in size.solvers
        for status, failure in solver.failures.items()
    ]
    return _table("Boards without a verified solution. The reason is the first board's.", rows)


def contradictions(run: StoredRun) -> Table | None:
    sizes = tally(run).values()
    rows = [
        {"Size": size.size, "Board": str(found.board), "Stated": str(found.stated)}
        | {"Evidence": caveats.evidence(found)}
        for size in sizes
        for found in size.contradictions
    ]
    total = sum(size.contradicted for size in sizes)
    notes = [f"These are the first of {total:,}."] * (total > len(rows))
    return _table("Stated optimal lengths that the run contradicts.", rows, *notes)


def solvers(run: StoredRun) -> Table | None:
    """Only those that the label does not say everything about."""
    rows = []
    for solver in run.manifest.description["solvers"]:
        choices = run.manifest.choices.get(solver["label"], {}).values()
        chosen = dict.fromkeys(f"{key} {value}" for one in choices for key, value in one.items())
        if chosen or solver["spec"] != solver["label"]:
            cells = {"Solver": plain(solver["label"], _LABEL), "Spec": plain(solver["spec"])}
            rows.append(cells | {"Chose": plain(", ".join(chosen))})
    return _table("What the labels stand for.", rows)
