"""The executor with parts taken away or broken, to show what each is worth."""

from collections.abc import Collection
from random import Random

from deskplan.executor.loop import Executor
from deskplan.executor.monitors import Monitors
from deskplan.perception.belief import Surprise
from deskplan.perception.observation import Aspect, Observation


class _NoLookAfterMoving(Monitors):
    _moved = False

    def postcondition(
        self, effects: Collection[Aspect], sensed: Observation | None = None
    ) -> list[Surprise]:
        self._moved = True
        return []

    def goal(self) -> list[Surprise]:
        return []

    def look(self) -> None:
        if not self._moved:
            super().look()


class _PostconditionOnly(Monitors):
    def scene(self, thorough: bool = False) -> list[Surprise]:
        return []

    def goal(self) -> list[Surprise]:
        return []


class _SceneOnly(Monitors):
    def postcondition(
        self, effects: Collection[Aspect], sensed: Observation | None = None
    ) -> list[Surprise]:
        self.look()
        return []

    def goal(self) -> list[Surprise]:
        return []


class _GoalOnly(Monitors):
    def postcondition(
        self, effects: Collection[Aspect], sensed: Observation | None = None
    ) -> list[Surprise]:
        self.note_motion()
        return []

    def scene(self, thorough: bool = False) -> list[Surprise]:
        return []

    def goal(self) -> list[Surprise]:
        super().goal()
        return super().scene(thorough=True)


class WithoutFreshLooks(Executor):
    monitors_type = _NoLookAfterMoving


class PostconditionOnly(Executor):
    monitors_type = _PostconditionOnly


class SceneOnly(Executor):
    monitors_type = _SceneOnly


class GoalOnly(Executor):
    monitors_type = _GoalOnly


class ChecksGoalEarly(Executor):
    """A tenth of the time, the goal monitor runs with one step still to go."""

    _jumped = False

    def _plan_is_spent(self) -> bool:
        if len(self._agenda.steps) == 1 and not self._jumped:
            # Seeded by the episode's own facts, so that a study comes out the same each time.
            self._jumped = (
                Random(repr((sorted(self.belief.facts), self.belief.looks))).random() < 0.1
            )
            return self._jumped
        return super()._plan_is_spent()
