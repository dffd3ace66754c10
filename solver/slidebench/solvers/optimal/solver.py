"""The solvers `optimal` and `weighted`: choosing a heuristic and setting up the search."""

from contextlib import suppress
from functools import partial

from slidebench.errors import InputError, UnsupportedError, quoted, unknown
from slidebench.feedback import note
from slidebench.puzzle.goals import Goal
from slidebench.solvers.contract import Batched, Choices, Engine, OneByOne, Solver
from slidebench.solvers.limits import is_quick
from slidebench.solvers.optimal import partitions, walking
from slidebench.solvers.optimal.databases import open_database
from slidebench.solvers.optimal.deepening import Search
from slidebench.solvers.optimal.exact import solve_exactly
from slidebench.solvers.optimal.partitions import BUILT_ON_DEMAND, LARGEST_TABLE, Partition
from slidebench.solvers.optimal.pattern_sweep import PatternSweep
from slidebench.solvers.optimal.patterns import MOST_CELLS
from slidebench.solvers.optimal.plain_sweep import TABLE_FREE, PlainSweep
from slidebench.solvers.optimal.pruning import no_duplicates, no_undo
from slidebench.solvers.optimal.store import table_path

HEURISTICS = (*TABLE_FREE, "exact", "5-5-5", "6-6-3", "7-8")
# Past MOST_CELLS a search would mostly never end, so it has a limit unless given another.
NODES_ON_LARGE_BOARDS = 200_000_000
_HEAVIEST = 10


def checked_weight(text: str) -> float:
    with suppress(ValueError):
        if 1 <= float(text) <= _HEAVIEST:
            return float(text)
    raise InputError(f"w={quoted(text)} is no weight: give a number from 1 to {_HEAVIEST}")


def _build_command(goal: Goal, option: str = "") -> str:
    goal_option = f' --goal "{goal.name}"' if goal.home else ""
    return f"`slidebench tables build {goal.shape}{goal_option}{option}`"


def _is_at_hand(partition: Partition) -> bool:
    return table_path(partition.table_name).exists() or partition.fits_in(BUILT_ON_DEMAND)


class OptimalSolver(Solver):
    """The arguments are the options of a spec, as text."""

    def __init__(
        self, heuristic: str = "", partition: str = "", pruning: str = "", sizes: str = "all"
    ) -> None:
        if sizes not in ("all", "quick"):
            raise unknown("sizes", sizes, ["all", "quick"])
        if heuristic and partition:
            raise InputError("heuristic and partition say the same thing: give one of them")
        if heuristic and heuristic not in TABLE_FREE and not partitions.names_partition(heuristic):
            raise unknown("heuristic", heuristic, HEURISTICS)
        if pruning not in ("", "on", "off"):
            raise unknown("pruning", pruning, ["on", "off"])
        self._heuristic, self._pruning, self._partition_text = heuristic, pruning, partition
        self._groups = partitions.own_groups(partition) if partition else None
        self._only_quick = sizes == "quick"
        self._weight = 1.0

    def partition(self, goal: Goal, heuristic: str = "") -> Partition:
        """The one that the options name, else the strongest that `tables build` makes."""
        if self._groups:
            return partitions.own_partition(goal, self._groups)
        if name := heuristic or self._heuristic:
            if name in TABLE_FREE:
                raise InputError(f"{name} needs no table: name a partition, like 6-6-3")
            return partitions.named_partition(goal, name)
        return partitions.strongest_within(goal, LARGEST_TABLE)

    def choose(self, goal: Goal) -> Choices:
        if self._only_quick and not is_quick(goal.shape):
            raise UnsupportedError(f"left out on {goal.shape}, where it is slow")
        if self._heuristic in TABLE_FREE:
            return {"heuristic": self._heuristic}
        named = bool(self._heuristic or self._groups)
        if not named and goal.shape.cells > MOST_CELLS:
            return {"heuristic": "linear-conflict"}
        chosen = wanted = self.partition(goal)
        if not _is_at_hand(wanted):
            size = f"{wanted.table_bytes / 1e6:,.0f} MB"
            if named:
                option = f" --heuristic {self._heuristic}"
                if self._groups:
                    option = f' --partition "{self._partition_text}"'
                raise InputError(
                    f"the {wanted.label} table for {goal.shape} ({size}) is not in the cache: "
                    f"build it with {_build_command(goal, option)}"
                )
            chosen = partitions.strongest_within(goal, BUILT_ON_DEMAND)
            note(
                f"Using the {chosen.label} table for {goal.shape}; {_build_command(goal)} "
                f"makes the faster {wanted.label} ({size})"
            )
        elif not named and chosen.label != "exact":
            note(f"Using the {chosen.label} table for {goal.shape}")
        return {"heuristic": chosen.label, "table": chosen.table_name}

    def prepare(self, goal: Goal, choices: Choices) -> Engine:
        heuristic = choices["heuristic"]
        # Unpruned, the table-free heuristics give the node counts in the literature.
        pruned = self._pruning == "on" if self._pruning else heuristic not in TABLE_FREE
        if pruned and goal.shape.cells > MOST_CELLS:
            raise UnsupportedError(f"pruning is for up to {MOST_CELLS} cells: leave it off")
        automaton = no_duplicates if pruned else no_undo
        if heuristic in TABLE_FREE:
            if heuristic == "walking-distance" and max(goal.shape) > walking.LONGEST_SIDE:
                raise UnsupportedError(
                    f"walking-distance is for sides up to {walking.LONGEST_SIDE}: "
                    "use heuristic=linear-conflict"
                )
            most_nodes = NODES_ON_LARGE_BOARDS if goal.shape.cells > MOST_CELLS else None
            plain = partial(PlainSweep, goal, heuristic, automaton(goal.shape))
            return OneByOne(Search(plain, goal.inner_tiles, self._weight, most_nodes).solve)
        database = open_database(goal, self.partition(goal, heuristic))
        if heuristic == "exact":
            return Batched(partial(solve_exactly, database, goal))
        batched = partial(PatternSweep, database, automaton(goal.shape), resumes=pruned)
        return OneByOne(Search(batched, goal.inner_tiles, self._weight).solve)


def reference_engine(goal: Goal) -> Engine:
    """For the package's own proofs: the best that is at hand, without a note about it."""
    if goal.shape.cells > MOST_CELLS:
        return OptimalSolver().prepare(goal, {"heuristic": "linear-conflict"})
    strongest = partitions.strongest_within(goal, LARGEST_TABLE)
    if not _is_at_hand(strongest):
        strongest = partitions.strongest_within(goal, BUILT_ON_DEMAND)
    return OptimalSolver().prepare(goal, {"heuristic": strongest.label})


class WeightedSolver(OptimalSolver):
    def __init__(
        self, w: str = "1.5", heuristic: str = "", partition: str = "", pruning: str = ""
    ) -> None:
        super().__init__(heuristic, partition, pruning)
        self._weight = checked_weight(w)
