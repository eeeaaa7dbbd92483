"""`eval`: many episodes of one task, or of random desks."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from deskplan.api.choice import RigChoice
from deskplan.api.jobs import DeskJob, Job, load, load_texts
from deskplan.api.keywords import dials_and_settings
from deskplan.api.rigs import open_rig
from deskplan.api.simulators import SIMULATORS
from deskplan.errors import InputError, did_you_mean
from deskplan.grader.episodes import OURS, Agent, play
from deskplan.grader.pool import Pool
from deskplan.grader.statistics import Episode
from deskplan.worlds.dials import Dials
from deskplan.worlds.random_desk import random_desk

Texts = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Evaluation:
    """An experiment. It carries the task as text, so that any worker can run it."""

    texts: Texts  # none: a new random desk for each seed
    simulator: str | None
    dials: Dials
    agent: Agent

    @classmethod
    def of(cls, task: Any, simulator: str | None, dials: Dials, agent: Agent) -> "Evaluation":
        """Checked here, so that bad input is reported once and not by every worker."""
        if simulator is not None and simulator not in SIMULATORS:
            hint = did_you_mean(simulator, SIMULATORS)
            raise InputError(f"eval needs a simulator, and {simulator!r} is not one.{hint}")
        dials.check_apply_to(simulator or (load(task).simulators[0] if task else "desk"))
        return cls(tuple(load(task).texts().items()) if task else (), simulator, dials, agent)

    def __call__(self, seed: int) -> Episode:
        job = _job(self.texts) if self.texts else DeskJob(random_desk(seed))
        rig, world = open_rig(job, RigChoice(self.simulator, None, seed, self.dials))
        assert world is not None, "a simulator has ground truth"
        with rig:
            return play(self.agent, job.brief, world, lambda: job.grade(world), seed, rig=rig)


@lru_cache(1)
def _job(texts: Texts) -> Job:
    return load_texts(dict(texts))


def evaluate(
    *task: Any,
    episodes: int = 500,
    seed: int = 1,
    rig: str | None = None,
    loop: str = OURS,
    planner_latency: float | None = None,
    workers: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `deskplan eval --json` prints. `options` are dials and settings."""
    dials, settings = dials_and_settings(options)
    evaluation = Evaluation.of(task, rig, dials, Agent(loop, settings, planner_latency))
    return Pool(episodes, seed, workers).run(evaluation).as_json()
