"""Cutting the boards that are still to do into jobs, and keeping an executor busy with them."""

import heapq
import time
from bisect import bisect_right
from itertools import accumulate

from slidebench.feedback import note, progress_bar
from slidebench.runs.executors import Executor
from slidebench.runs.measuring import SHARD_SECONDS, Job, Outcome
from slidebench.runs.plan import Plan
from slidebench.runs.writing import ShardWriter
from slidebench.scrambles.generated import GeneratedSet
from slidebench.scrambles.sets import BoardSet

_SHARD_BYTES = 40_000_000  # roughly, in a worker's memory
_ROW_BYTES = 500
_FASTEST_GROWTH = 16
_SECONDS_BEFORE_A_HINT = 30


class _Sizer:
    """Jobs start at one board and grow to fit a shard's time and memory.

    A generated set has one size after another, and each finds its own pace. A file may mix them.
    """

    def __init__(self, plan: Plan, boards: BoardSet) -> None:
        moves = [goal.shape.cells * sum(goal.shape) for goal in boards._counts]  # about, a board
        self._ends = list(accumulate(boards._counts.values()))
        if not isinstance(boards, GeneratedSet):
            moves, self._ends = [max(moves)], [len(boards)]
        self._most = [_SHARD_BYTES // (len(plan.turns) * (_ROW_BYTES + 4 * each)) for each in moves]
        self._sizes = [1] * len(moves)

    def stop(self, start: int, fair_share: int) -> int:
        """Where a job from `start` ends. Near the run's end, workers share what is left."""
        part = bisect_right(self._ends, start)
        size = self._sizes[part]
        return min(self._ends[part], start + min(size, max(fair_share, size // 8)))

    def learn(self, job: Job, outcome: Outcome) -> None:
        part, done = bisect_right(self._ends, job.start), outcome.stop - job.start
        fitting = int(0.8 * SHARD_SECONDS * done / max(outcome.seconds, 1e-6))
        trusted = max(self._sizes[part], _FASTEST_GROWTH * done)
        self._sizes[part] = max(1, min(fitting, trusted, self._most[part]))


def hand_out(plan: Plan, boards: BoardSet, writer: ShardWriter, executor: Executor) -> None:
    """Run until every board is in a shard. What a job leaves undone goes back in line."""
    waiting, total, sizer = list(writer.missing), len(boards), _Sizer(plan, boards)
    left = sum(stop - start for start, stop in waiting)
    in_flight, last_news, may_hang = 0, time.monotonic(), plan.settings.timeout is None
    with progress_bar("Solving", total) as update:
        while left:
            while waiting and in_flight < executor.slots:
                start, end = heapq.heappop(waiting)
                stop = min(end, sizer.stop(start, -(-left // executor.slots)))
                if stop < end:
                    heapq.heappush(waiting, (stop, end))
                piece = boards if isinstance(boards, GeneratedSet) else boards._batches(start, stop)
                executor.submit(plan, Job(start, stop, piece, writer.carried(start)))
                in_flight += 1
            for job, outcome in executor.finished(patience=0.2):
                writer.store(job.start, outcome)
                sizer.learn(job, outcome)
                if outcome.stop < job.stop:
                    heapq.heappush(waiting, (outcome.stop, job.stop))
                left -= outcome.stop - job.start
                in_flight, last_news = in_flight - 1, time.monotonic()
            update(total - left, f"{total - left:,} of {total:,} boards")
            if may_hang and time.monotonic() > last_news + _SECONDS_BEFORE_A_HINT:
                note(f"Nothing has finished for {_SECONDS_BEFORE_A_HINT} s; --timeout sets a limit")
                may_hang = False
