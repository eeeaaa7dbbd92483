"""One episode: an agent in a world, and then the grader."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from deskplan.errors import INTERRUPTED, InputError, did_you_mean
from deskplan.executor.channel import Ask
from deskplan.executor.events import Listener
from deskplan.executor.ladder import Rung
from deskplan.executor.loop import Executor
from deskplan.executor.monitors import Monitors
from deskplan.executor.schedule import Schedule
from deskplan.executor.settings import Settings
from deskplan.grader.baselines import BASELINES, Naive
from deskplan.grader.faults import Fault, diagnoses, true_cause
from deskplan.grader.statistics import Episode
from deskplan.grader.verdict import Verdict
from deskplan.hardware.rig import Call, Reply, Rig
from deskplan.hardware.wrapper import Wrapper
from deskplan.perception.adapter import DomainAdapter
from deskplan.planner.planner import Planner

OURS = "deskplan"
LOOPS = (*BASELINES, OURS)


@dataclass(frozen=True)
class Agent:
    """Which loop plays, and how."""

    loop: str = OURS
    settings: Settings = Settings()  # noqa: RUF009 (frozen)
    latency: float | None = None  # seconds charged a decision, in place of the measured time
    monitors: type[Monitors] = Monitors

    def __post_init__(self) -> None:
        if self.loop not in LOOPS:
            raise InputError(f"There is no loop {self.loop!r}.{did_you_mean(self.loop, LOOPS)}")


def play(
    agent: Agent,
    adapter: DomainAdapter,
    rig: Rig,
    faults: Sequence[Fault],
    grade: Callable[[], Verdict],
    seed: int,
    *,
    person: Ask | None = None,
    listener: Listener | None = None,
    schedule: type[Schedule] = Schedule,
) -> Episode:
    """`faults` grows as the simulator behind `rig` injects them."""
    counted, planner = _CountsMotions(rig), _planner(agent.settings)
    if agent.loop == OURS:
        end = Executor(
            adapter,
            counted,
            agent.settings,
            listener=listener,
            ask=person,
            planner=planner,
            monitors=agent.monitors,
            schedule=schedule,
        ).run()
        if end.exit_status == INTERRUPTED:
            raise KeyboardInterrupt
        claimed, cause, failures = end.outcome == "done", end.cause, end.failures
        exhausted = any(f.rung is Rung.STOP and f.monitor == "postcondition" for f in failures)
        on_budget, asked = exhausted or "budget" in (end.reason or ""), end.interventions
        costs = end.calls, end.robot_seconds, end.thinking_seconds, end.decisions
    else:
        naive = Naive(adapter, counted, planner)
        claimed, cause, failures = BASELINES[agent.loop](naive), None, ()
        on_budget, asked = naive.out_of_budget, 0
        costs = naive.calls, naive.robot_seconds, naive.thinking_seconds, naive.decisions
    calls, robot_seconds, thinking_seconds, decisions = costs
    verdict = grade()
    return Episode(
        seed=seed,
        passed=verdict.passed,
        claimed=claimed,
        completion=verdict.completion,
        misfiled=verdict.misfiled,
        cause=None if verdict.passed else cause or true_cause(faults, verdict.unmet),
        on_budget=on_budget,
        calls=calls,
        actions=counted.motions,
        interventions=asked,
        robot_seconds=robot_seconds,
        thinking_seconds=thinking_seconds if agent.latency is None else agent.latency * decisions,
        counts=Counter(map(" as ".join, diagnoses(faults, failures).items())),
    )


@cache
def _planner(settings: Settings) -> Planner:
    return Planner(settings.plan_timeout, effort=settings.effort)


class _CountsMotions(Wrapper):
    motions = 0

    def _replied(self, call: Call, reply: Reply) -> Reply:
        self.motions += self.tools()[call.tool].moves
        return reply
