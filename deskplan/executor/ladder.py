"""The recovery ladder. The cause picks the first rung; within one failure, it only descends."""

from collections.abc import Container
from enum import StrEnum

from deskplan.executor.diagnosis import Cause
from deskplan.executor.settings import Settings


class Rung(StrEnum):
    RETRY = "retry"
    REPERCEIVE = "reperceive"  # look again, then retry
    SUBSTITUTE = "substitute"
    REPLAN = "replan"
    ASK = "ask"
    STOP = "stop"


RUNGS = tuple(Rung)
FIRST_RUNG = {
    Cause.SKILL_FAILED: Rung.RETRY,
    Cause.WORLD_MODEL_WRONG: Rung.REPERCEIVE,
    Cause.PLAN_WRONG: Rung.REPLAN,
}


class Ladder:
    """The descent for one failure, from its first sign until the step works or is given up."""

    def __init__(self, settings: Settings) -> None:
        self.rung = Rung.RETRY
        self._left = {
            Rung.RETRY: settings.retries,
            Rung.REPERCEIVE: settings.relooks,
            Rung.SUBSTITUTE: settings.substitutions,
            Rung.REPLAN: settings.replans,
            Rung.ASK: settings.questions,
        }

    def descend(
        self, cause: Cause, unusable: Container[Rung] = (), first: Rung | None = None
    ) -> Rung:
        """The highest rung that suits the cause, is not spent, and is not above the last."""
        start = max(RUNGS.index(self.rung), RUNGS.index(first or FIRST_RUNG[cause]))
        open_rungs = (r for r in RUNGS[start:-1] if self._left[r] > 0 and r not in unusable)
        self.rung = next(open_rungs, Rung.STOP)
        if self.rung is not Rung.STOP:
            self._left[self.rung] -= 1
        return self.rung
