"""One episode: an agent in a world, and then the grader."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from deskplan.errors import INTERRUPTED, InputError, did_you_mean
from deskplan.executor.ladder import Rung
from deskplan.executor.link import Ask
from deskplan.executor.loop import Executor
from deskplan.executor.settings import Settings
from deskplan.grader.baselines import BASELINES, Naive
from deskplan.grader.faults import TRUE_CAUSE, pair_up, true_cause
from deskplan.grader.statistics import Episode
from deskplan.grader.verdict import Verdict
from deskplan.hardware.rig import Call, Reply, Rig
from deskplan.hardware.wrapper import Wrapper
from deskplan.perception.brief import Brief
from deskplan.planner.planner import Planner
from deskplan.worlds.world import World

OURS = "deskplan"
LOOPS = (*BASELINES, OURS)


@dataclass(frozen=True)
class Agent:
    """Which loop plays, and how."""

    loop: str = OURS
    settings: Settings = Settings()  # noqa: RUF009 (frozen)
    latency: float | None = None  # seconds charged a decision, in place of the measured time
    executor: type[Executor] = Executor

    def __post_init__(self) -> None:
        if self.loop not in LOOPS:
            raise InputError(f"There is no loop {self.loop!r}.{did_you_mean(self.loop, LOOPS)}")


def play(
    agent: Agent,
    brief: Brief,
    world: World[Any],
    grade: Callable[[], Verdict],
    seed: int,
    *,
    rig: Rig | None = None,
    person: Ask | None = None,
) -> Episode:
    """`rig` is the world's own unless something, such as the gate, stands in front of it."""
    counted, planner = _CountsMotions(rig or world.rig), _planner(agent.settings.plan_timeout)
    if agent.loop == OURS:
        end = agent.executor(brief, counted, agent.settings, ask=person, planner=planner).run()
        if end.exit_status == INTERRUPTED:
            raise KeyboardInterrupt
        claimed, cause, failures = end.outcome == "done", end.cause, end.failures
        exhausted = any(f.rung is Rung.STOP and f.monitor == "postcondition" for f in failures)
        on_budget, asked = exhausted or "budget" in (end.reason or ""), end.interventions
        costs = end.calls, end.robot_seconds, end.thinking_seconds, end.decisions
    else:
        naive = Naive(brief, counted, planner)
        claimed, cause, failures = BASELINES[agent.loop](naive), None, ()
        on_budget, asked = naive.out_of_budget, 0
        costs = naive.calls, naive.robot_seconds, naive.thinking_seconds, naive.decisions
    calls, robot_seconds, thinking_seconds, decisions = costs
    verdict = grade()
    known_faults = [fault for fault in world.faults if fault.kind in TRUE_CAUSE]
    return Episode(
        seed=seed,
        passed=verdict.passed,
        claimed=claimed,
        completion=verdict.completion,
        misfiled=verdict.misfiled,
        cause=None if verdict.passed else cause or true_cause(known_faults, verdict.unmet),
        on_budget=on_budget,
        calls=calls,
        actions=counted.motions,
        interventions=asked,
        robot_seconds=robot_seconds,
        thinking_seconds=thinking_seconds if agent.latency is None else agent.latency * decisions,
        counts=Counter(map(" as ".join, pair_up(known_faults, failures))),
    )


@cache
def _planner(timeout: float) -> Planner:
    return Planner(timeout=timeout)


class _CountsMotions(Wrapper):
    motions = 0

    def call(self, call: Call) -> Reply:
        self.motions += self.tools()[call.tool].moves
        return super().call(call)
