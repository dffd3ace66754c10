"""Solver against solver, board by board."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from slidebench.analysis import tables, wording
from slidebench.analysis.accumulators import SHORTEST_TIME, Moments
from slidebench.analysis.blocks import Array, Results, blocks
from slidebench.analysis.summary import capitalised, estimate_columns, run_caption
from slidebench.analysis.tally import tally
from slidebench.analysis.wording import moves, significant, with_margin
from slidebench.runs.stored import StoredRun

DUEL_READS = ["raw_length", "trimmed_length", "seconds", "batch_timed"]
BATCH_MARK = "*"
BATCH_NOTE = (
    f"{BATCH_MARK} Timed by the batch, so this is the ratio of mean times; other time ratios are "
    "geometric means over the boards."
)


class Duel:
    """Solver a against solver b. Differences are a - b, and ratios a / b."""

    def __init__(self) -> None:
        self.lengths = Moments("a", "b", "difference")
        self.raw = Moments("a", "b", "difference")
        self.times = Moments("a", "b", "log_ratio")
        self.wins = self.losses = self.only_a = self.only_b = 0
        self.batch_timed = False

    def add(self, a: Results, b: Results, allowed: Array | bool = True) -> None:
        self.only_a += int((a["solved"] & ~b["solved"]).sum())
        self.only_b += int((b["solved"] & ~a["solved"]).sum())
        both = a["solved"] & b["solved"] & allowed
        ours, theirs = a["raw_length"][both], b["raw_length"][both]
        self.raw.add(ours, theirs, ours - theirs)
        ours, theirs = a["trimmed_length"][both], b["trimmed_length"][both]
        self.lengths.add(ours, theirs, ours - theirs)
        self.wins += int((ours < theirs).sum())
        self.losses += int((ours > theirs).sum())
        timed = both & ~np.isnan(a["seconds"] + b["seconds"])
        ours, theirs = (np.maximum(side["seconds"][timed], SHORTEST_TIME) for side in (a, b))
        self.times.add(ours, theirs, np.log(ours / theirs))
        self.batch_timed |= bool(((a["batch_timed"] | b["batch_timed"]) & timed).any())

    def figures(self, exhaustive: bool) -> dict[str, Any]:
        paired, log_ratio = self.lengths.count, self.times.mean("log_ratio")
        margin = math.nan if exhaustive or self.batch_timed else log_ratio.margin
        time = self.times.ratio("a", "b").value if self.batch_timed else math.exp(log_ratio.value)
        return {
            "paired": paired,
            "only_a": self.only_a,
            "only_b": self.only_b,
            "wins": self.wins,
            "ties": paired - self.wins - self.losses,
            "losses": self.losses,
            "trimmed_mean_a": self.lengths.mean("a").value,
            "trimmed_mean_b": self.lengths.mean("b").value,
            **estimate_columns("difference", self.lengths.mean("difference"), exhaustive),
            "p_value": math.nan if exhaustive else self.lengths.p_value("difference"),
            **estimate_columns("raw_difference", self.raw.mean("difference"), exhaustive),
            "length_ratio": self.lengths.ratio("a", "b").value,
            "time_ratio": time,
            "time_ratio_low": time * math.exp(-margin),
            "time_ratio_high": time * math.exp(margin),
            "batch_timed": self.batch_timed,
        }


def holm(p_values: Array) -> Array:
    """Adjusted for the number of tests. NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted


def pairwise(run: StoredRun) -> pd.DataFrame:
    """A row for each size and pair of solvers. `docs/analysis.md` explains the columns."""
    sizes, labels = tally(run), run.manifest.solvers
    pairs = list(combinations(range(len(labels)), 2))
    duels = {size: [Duel() for _ in pairs] for size in sizes}
    for block in blocks(run, DUEL_READS) if pairs else ():
        results, sharing = block.results, [one.common for one in sizes[block.size].solvers]
        common = sizes[block.size].common_of(block)
        for (a, b), duel in zip(pairs, duels[block.size], strict=True):
            duel.add(results[a], results[b], common if sharing[a] and sharing[b] else True)
    exhaustive, rows = wording.is_exhaustive(run), []
    for size in sizes:
        figures = [duel.figures(exhaustive) for duel in duels[size]]
        adjusted = holm(np.array([one["p_value"] for one in figures]))
        rows += [
            {"size": size, "solver_a": labels[a], "solver_b": labels[b], **one, "p_holm": p}
            for (a, b), one, p in zip(pairs, figures, adjusted, strict=True)
        ]
    names = ["size", "solver_a", "solver_b", *Duel().figures(exhaustive), "p_holm"]
    return pd.DataFrame(rows, columns=names)


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else wording.number(p_value, 3)


def pairs_table(run: StoredRun, pairs: pd.DataFrame, boards: str = "") -> tables.Table:
    """Some or all rows of `pairwise`, to read."""
    labels = wording.short_labels(run.manifest.solvers, 40)
    several_sizes, tested = pairs["size"].nunique() > 1, pairs["p_holm"].notna().any()
    uneven = (pairs["only_a"] + pairs["only_b"]).any()
    rows = []
    for pair in pairs.to_dict("records"):
        cells = {"Size": pair["size"]} if several_sizes else {}
        cells |= {"A": labels[pair["solver_a"]], "B": labels[pair["solver_b"]]}
        cells["Paired\nboards"] = f"{pair['paired']:,}"
        if uneven:
            cells |= {f"Only {side}\nsolved": f"{pair[f'only_{side.lower()}']:,}" for side in "AB"}
        cells |= {"A\nshorter": f"{pair['wins']:,}", "Tied": f"{pair['ties']:,}"}
        cells["B\nshorter"] = f"{pair['losses']:,}"
        cells["A - B,\nmoves"] = with_margin(
            moves(pair["difference"], "+"), pair["difference_ci95"]
        )
        if tested:
            cells["p"] = p_text(pair["p_holm"])
        cells["Time,\nA / B"] = significant(pair["time_ratio"]) + BATCH_MARK * pair["batch_timed"]
        rows.append(cells)
    caption = f"{capitalised(boards or run_caption(run))}: trimmed lengths, board by board."
    if tested:
        caption += " Intervals are 95%; p is from a paired t-test, with Holm's correction."
    notes = [BATCH_NOTE] if pairs["batch_timed"].any() else []
    return tables.table_of(caption, rows, ["Size", "A", "B"], notes)
