"""`run_shard`: the one function that turns boards into rows, on any core of any machine."""

import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from slidebench.errors import InputError
from slidebench.puzzle.goals import Goal
from slidebench.puzzle.notation import read_moves
from slidebench.runs.columns import SCHEMA
from slidebench.runs.judging import Claims, claims_of_answers, claims_of_batch, judge
from slidebench.runs.plan import Plan, choice_key, is_given
from slidebench.scrambles.sets import Batch, BoardSet
from slidebench.solvers.calling import ready_engine, timed_answer, timed_batch, warm_up_board
from slidebench.solvers.contract import Answer, Batched, Context, Engine, OneByOne, Status
from slidebench.solvers.registry import create_solver
from slidebench.solvers.specs import SolverSpec

# A shard ends after about this long, so a crash loses little finished work.
SHARD_SECONDS = 1.0
_ENGINES_KEPT = 256
_UNSOLVABLE = Answer(Status.UNSOLVABLE)
_FEW_VALUES = [name for name in SCHEMA.names if name not in ("board", "tiles", "name", "moves")]


class Job(NamedTuple):
    start: int
    stop: int
    boards: BoardSet | list[Batch]  # a generated set travels as its description
    carried: Mapping[int, Answer]  # by turn: what is known of the first board already


class Outcome(NamedTuple):
    stop: int  # the boards from the job's start up to this one are done
    parquet: bytes
    carried: Mapping[int, Answer]  # for the board at `stop`, if time ran out between its turns
    seconds: float


class Session:
    """One worker's solvers, kept from shard to shard."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.context = Context(plan.settings.limits)
        self._solvers = {s.label: create_solver(s) for s in plan.solvers if not is_given(s)}
        self._engines: dict[tuple[str, Goal], Engine] = {}

    def engine(self, spec: SolverSpec, goal: Goal) -> Engine | None:
        """None for the solutions that a file gives."""
        if is_given(spec):
            return None
        if (spec.label, goal) not in self._engines:
            if len(self._engines) >= _ENGINES_KEPT:
                self._engines.clear()
            choices = self.plan.choices[spec.label][choice_key(goal)]
            self._engines[spec.label, goal] = ready_engine(self._solvers[spec.label], goal, choices)
        return self._engines[spec.label, goal]

    def close(self) -> None:
        self.context.stop.set()
        for solver in self._solvers.values():
            solver.close()


_sessions: dict[tuple[str, int], Session] = {}


def close_sessions(plan_identity: str) -> None:
    """End this process's part in a run, even in the middle of a shard."""
    for key in list(_sessions):
        if key[0] == plan_identity and (session := _sessions.pop(key, None)):
            session.close()


class _Work:
    """The answers so far for one batch."""

    def __init__(self, session: Session, batch: Batch) -> None:
        self.batch = batch
        self.inner = batch.goal.inward(batch.boards)
        self.solvable = batch.goal.reachable_from(batch.boards)
        self.engines = [session.engine(spec, batch.goal) for _, spec in session.plan.turns]
        self.single = {
            turn: engine for turn, engine in enumerate(self.engines) if isinstance(engine, OneByOne)
        }
        self.answers: list[dict[int, Answer]] = []


def _take_turns(session: Session, job: Job, works: list[_Work]) -> tuple[int, dict[int, Answer]]:
    """Give each board to every one-by-one solver before the next, so drift hits all alike."""
    deadline, carried = time.perf_counter() + SHARD_SECONDS, dict(job.carried)
    boards = sorted(
        (number, place, row)
        for place, work in enumerate(works)
        if work.single
        for row, number in enumerate(work.batch.numbers.tolist())
    )
    late = False
    for number, place, row in boards:
        work, answers = works[place], carried if number == job.start else {}
        turns = list(work.single)
        first = number % len(turns)  # no solver always finds the caches as another left them
        for turn in turns[first:] + turns[:first]:
            if turn in answers:
                continue
            if late:
                return number, answers
            session.context.check_in()
            answers[turn] = _UNSOLVABLE
            if work.solvable[row]:
                answers[turn] = timed_answer(work.single[turn], work.inner[row], session.context)
            late = time.perf_counter() > deadline
        work.answers.append(answers)
    return job.stop, {}


def _given_answer(spec: SolverSpec, batch: Batch, row: int) -> Answer:
    assert batch.moves is not None
    notation, goal = spec._options.get("notation", "blank"), batch.goal
    try:
        moves = read_moves(batch.moves[row], notation, batch.boards[row], goal.shape)
    except InputError as error:
        return Answer(Status.WRONG, reason=str(error))
    return Answer(Status.SOLVED, goal.mirror_moves(moves))


def _rows(session: Session, work: _Work, batch: Batch) -> list[pa.Table]:
    """Rows for `batch`, the finished part of the work's own."""
    count = len(batch.numbers)
    solvable, claims = work.solvable[:count], list[Claims]()
    for turn, (_, spec) in enumerate(session.plan.turns):
        engine = work.engines[turn]
        if isinstance(engine, Batched):
            # Else the first in turn would pay for the caches that the others' work has cooled.
            engine.solve(warm_up_board(batch.goal)[np.newaxis])
            answer, seconds, cpu = timed_batch(engine, work.inner[:count][solvable])
            claims.append(claims_of_batch(answer, solvable, seconds, cpu))
        elif engine:
            claims.append(claims_of_answers([answers[turn] for answers in work.answers]))
        else:
            given = [
                _given_answer(spec, batch, r) if solvable[r] else _UNSOLVABLE for r in range(count)
            ]
            claims.append(claims_of_answers(given))
    return judge(session.plan, batch, solvable, claims, session.context.check_in)


def _encode(tables: list[pa.Table]) -> bytes:
    if not tables:
        return b""
    table = pa.concat_tables(tables)
    if len(tables) > 1:
        table = table.take(np.argsort(table["board"].to_numpy(), kind="stable"))
    sink = pa.BufferOutputStream()
    pq.write_table(
        table, sink, compression="zstd", use_dictionary=_FEW_VALUES, write_statistics=["board"]
    )
    return bytes(sink.getvalue())


def run_shard(plan: Plan, job: Job) -> Outcome:
    """Do as many of the job's boards as fit in a shard's time. It is safe to repeat."""
    key = plan.identity, threading.get_ident()
    session = _sessions.get(key) or _sessions.setdefault(key, Session(plan))
    began = time.perf_counter()
    batches = job.boards
    if isinstance(batches, BoardSet):
        batches = batches._batches(job.start, job.stop)
    preparing = time.perf_counter()
    works = [_Work(session, batch) for batch in batches]
    preparing = time.perf_counter() - preparing
    stop, carried = _take_turns(session, job, works)
    finished = [(work, work.batch.part(job.start, stop)) for work in works]
    tables = [
        t for work, batch in finished if len(batch.numbers) for t in _rows(session, work, batch)
    ]
    return Outcome(stop, _encode(tables), carried, time.perf_counter() - began - preparing)
