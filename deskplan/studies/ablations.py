"""The monitors with parts taken away or broken, to show what each is worth."""

from collections.abc import Iterable
from random import Random

from deskplan.domain.facts import Plan
from deskplan.executor.monitors import Monitors
from deskplan.executor.watch import Watch
from deskplan.perception.observation import Observation, StateVariable
from deskplan.perception.surprise import Surprise


class _WithoutGoal(Monitors):
    def goal(self) -> list[Surprise]:
        return []

    def overturn(self, variables: Iterable[StateVariable]) -> list[Surprise]:
        return []


class WithoutFreshLooks(_WithoutGoal):
    _moved = False

    def postcondition(self, watch: Watch, sensed: Observation | None = None) -> list[Surprise]:
        self._moved = True
        return []

    def look(self) -> None:
        if not self._moved:
            super().look()


class PostconditionOnly(_WithoutGoal):
    def scene(self, thorough: bool = False) -> list[Surprise]:
        return []


class SceneOnly(_WithoutGoal):
    def postcondition(self, watch: Watch, sensed: Observation | None = None) -> list[Surprise]:
        self.look()
        return []


class GoalOnly(Monitors):
    def postcondition(self, watch: Watch, sensed: Observation | None = None) -> list[Surprise]:
        return []

    def scene(self, thorough: bool = False) -> list[Surprise]:
        return []

    def goal(self) -> list[Surprise]:
        super().goal()
        return super().scene(thorough=True)


class ChecksGoalEarly(Monitors):
    """A tenth of the time, the goal monitor runs with one step still to go."""

    _jumped = False

    def goal_is_due(self, plan: Plan) -> bool:
        if len(plan) == 1 and not self._jumped:
            # Seeded by the episode's own facts, so that a study comes out the same each time.
            seed = repr((sorted(self.belief.facts), self.belief.looks))
            self._jumped = Random(seed).random() < 0.1
            return self._jumped
        return super().goal_is_due(plan)
