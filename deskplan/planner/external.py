"""Planners that run in a process and a folder of their own, so that no two solves share a file."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

from deskplan.domain.facts import Plan, Step
from deskplan.domain.formula import TRUE, And, Comparison, Formula, Literal, Or
from deskplan.domain.pddl.names import decode
from deskplan.domain.pddl.writer import write_pddl
from deskplan.domain.plan_file import as_timed_plan, read_plan
from deskplan.domain.task import Task
from deskplan.errors import EngineError, InputError
from deskplan.extras import require
from deskplan.operators.statics import specialise
from deskplan.planner.answer import Answer, PlanStatus, Route
from deskplan.planner.budget import Deadline, LimitHit
from deskplan.planner.costs import MAX_COST, TOO_FINE, in_integers, plan_cost

MAX_MEMORY = 8 * 2**30

_LAMA_FIRST = (
    "let(hlm, eval_modify_costs("
    "landmark_sum(lm_factory=lm_reasonable_orders_hps(lm_rhw()), pref=false), cost_type=one),"
    "let(hff, eval_modify_costs(ff(), cost_type=one),"
    "lazy_greedy([hff, hlm], preferred=[hff, hlm], cost_type=one, reopen_closed=false)))"
)
_MAX_DISJUNCTS = 100

# Fast Downward's exit codes, which the engine script uses too.
UNSOLVABLE, INCOMPLETE, BAD_REQUEST = 11, 12, 31
_OUT_OF_MEMORY, _UNSUPPORTED = (20, 22), 34


def fast_downward(task: Task, deadline: Deadline, optimal: bool) -> Answer:
    task = in_integers(specialise(task), optimal)
    translate = [sys.executable, "-m", "fast_downward.translate", "domain.pddl", "problem.pddl"]
    preconditions = (operator.precondition for operator in task.domain.operators.values())
    if max(map(_disjuncts, [task.goal, *preconditions])) > _MAX_DISJUNCTS:
        translate.append("--condition-normalization-strategy=axiomatize_disjunctions")
    with _folder(task) as folder:
        status, log = _run(translate, folder, deadline)
        if not status:
            searches = ["astar(lmcut())", "astar(blind())"] if optimal else [_LAMA_FIRST]
            for search in searches:
                command = [_downward(), "--search", search, "--internal-plan-file", "plan"]
                status, log = _run(command, folder, deadline, "output.sas")
                if status != _UNSUPPORTED:  # LM-cut takes neither axioms nor conditional effects
                    break
        answer = _answer("Fast Downward", Route.FAST_DOWNWARD, status, log, folder)
    if optimal and plan_cost(task, answer.plan) >= MAX_COST:
        raise LimitHit(TOO_FINE)
    return answer


def engine(name: str, task: Task, deadline: Deadline, optimal: bool) -> Answer:
    require("aries" if name == "aries" else "engines", f"The engine {name!r}")
    if name.startswith("fast-downward"):
        require("downward", f"The engine {name!r}")
    script = [sys.executable, "-m", "deskplan.planner.engine_script", name]
    with _folder(in_integers(specialise(task), optimal)) as folder:
        status, log = _run(script + ["optimal"] * optimal, folder, deadline)
        if status == BAD_REQUEST:
            raise InputError(_last_words(log))
        answer = _answer(f"The engine {name!r}", Route.ENGINE, status, log, folder)
        if not (answer.solved and task.is_temporal):
            return answer
        timed = zip(as_timed_plan(folder / "plan"), answer.plan, strict=True)
        return answer._replace(schedule=tuple(old._replace(step=step) for old, step in timed))


def _answer(who: str, route: Route, status: int, log: str, folder: Path) -> Answer:
    if not status:
        return Answer(PlanStatus.SOLVED, _decoded(read_plan(folder / "plan")), route=route)
    if status == UNSOLVABLE:
        reason = f"{who} proved that no sequence of steps reaches the goal."
        return Answer(PlanStatus.UNSOLVABLE, reason=reason, route=route)
    if status == INCOMPLETE:
        raise LimitHit(f"{who} gave up, with no plan and no proof that there is none.")
    if status in _OUT_OF_MEMORY:
        raise LimitHit(f"{who} ran out of memory.")
    raise EngineError(f"{who} failed (exit status {status}): {_last_words(log)}")


def _decoded(plan: Plan) -> Plan:
    return tuple(Step(action, tuple(map(decode, args))) for action, args in plan)


@contextmanager
def _folder(task: Task) -> Iterator[Path]:
    with TemporaryDirectory(prefix="deskplan-") as name:
        write_pddl(task, Path(name))
        yield Path(name)


def _run(
    command: list[str], folder: Path, deadline: Deadline, stdin: str = os.devnull
) -> tuple[int, str]:
    """The exit status and output. The process, and any that it started, end when this returns."""
    seconds = deadline.remaining()
    with (
        (folder / stdin).open("rb") as source,
        subprocess.Popen(
            command,
            cwd=folder,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONHASHSEED": "0", "TMPDIR": str(folder)},
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            _confine(process.pid, seconds)
            log, _ = process.communicate(timeout=min(seconds, 1e6))
        except subprocess.TimeoutExpired:
            raise deadline.missed() from None
        finally:
            if sys.platform == "win32":
                process.kill()
            elif process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, log


def _confine(pid: int, seconds: float) -> None:
    """Limit memory; and time too, in case we are killed and cannot end the process ourselves."""
    if sys.platform == "linux":
        import resource

        cpu = int(min(seconds, 1e6)) * (os.cpu_count() or 1) + 10
        with suppress(OSError, ValueError):  # it has ended already, or has a lower limit
            resource.prlimit(pid, resource.RLIMIT_CPU, (cpu, cpu))
            resource.prlimit(pid, resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def _downward() -> str:
    """Found without importing its package, which would import unified-planning."""
    spec = find_spec("up_fast_downward")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "downward/builds/release/bin/downward")


def _disjuncts(formula: Formula) -> int:
    """How many the translator would make of it."""
    if isinstance(formula, Literal | Comparison) or formula == TRUE:
        return 1
    if isinstance(formula, And | Or):
        return (prod if isinstance(formula, And) else sum)(map(_disjuncts, formula.parts))
    return _disjuncts(formula.body)


def _last_words(log: str) -> str:
    return (log.strip().splitlines() or ["no output"])[-1]
