"""Task in; a validated plan, or the reason that there is none, out."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from deskplan.domain.facts import Plan, Step
from deskplan.domain.formula import And, Formula
from deskplan.domain.task import Task
from deskplan.errors import EngineError
from deskplan.operators.query import Query
from deskplan.operators.statics import expand
from deskplan.operators.validation import misfit, validate
from deskplan.planner.answer import Answer, Route, Status
from deskplan.planner.budget import Deadline, LimitHit, TooHard
from deskplan.planner.goal_by_goal import Progress, goal_by_goal
from deskplan.planner.repair import prerequisites, salvage
from deskplan.planner.sketch import Sketcher
from deskplan.planner.subtask import canonical
from deskplan.planner.whole import SHORT_WORK, has_downward, try_briefly, whole_task
from deskplan.planner.workspace import Workspace

__all__ = ["Answer", "Planner", "Route", "Status"]

DEFAULT_TIMEOUT = 120.0

_SMALL = (
    60  # objects; with more, a goal that looks hopeless is not worth searching the whole task for
)
_SECOND_OPINION = 2.0  # seconds for that search


@dataclass(frozen=True)
class Planner:
    """Every plan has passed `validate`, and depends on nothing but the arguments of its call."""

    timeout: float = DEFAULT_TIMEOUT  # seconds, for each call
    optimal: bool = False
    engine: str | None = None  # of unified-planning, in place of our own routes

    def plan(self, task: Task) -> Answer:
        return self.replan(task, ())

    def replan(self, task: Task, rest: Plan) -> Answer:
        """Plan after a disturbance. `rest` is what was left of the old plan."""
        try:
            return _Call(self, task).solve(tuple(rest))
        except LimitHit as limit:
            return Answer(Status.UNKNOWN, reason=str(limit))

    def plan_most(self, task: Task, rest: Plan = ()) -> tuple[Answer, Mapping[Formula, str]]:
        """As `replan`, for as much of the goal as can be had. Says why each other conjunct cannot."""
        try:
            return _Call(self, task).solve_most(tuple(rest))
        except LimitHit as limit:
            return Answer(Status.UNKNOWN, reason=str(limit)), {}


class _Call:
    def __init__(self, settings: Planner, task: Task, deadline: Deadline | None = None) -> None:
        self._settings = settings
        self._task = replace(task, domain=canonical(task.domain))
        self._deadline = deadline or Deadline(settings.timeout)
        self._divides = not (settings.optimal or settings.engine)

    def solve(self, rest: Plan) -> Answer:
        if rest:
            progress, route = self._continue(rest, persist=False)
            if not progress.failed and (answer := self._checked(progress.steps, route)):
                return answer
            if self._divides and (answer := self._bridge(rest)):
                return answer
        suspects: Sequence[Formula] = self._goals
        if self._divides:
            progress = self._divide(self._start(), self._goals, persist=False)
            if not progress.failed:
                return self._polished(progress)
            suspects = progress.failed
        for reason in self._hopeless(suspects, first_only=True).values():
            return Answer(Status.UNSOLVABLE, reason=reason)
        return self._whole(self._task, self._deadline)

    def solve_most(self, rest: Plan) -> tuple[Answer, dict[Formula, str]]:
        if not self._divides:
            dropped = self._hopeless(self._goals)
            answer = _Call(self._settings, self._without(dropped), self._deadline).solve(rest)
            if answer.status is not Status.UNSOLVABLE:
                return answer, dropped
        elif rest:
            progress, route = self._continue(rest, persist=True)
            dropped = self._hopeless(progress.failed)
            if len(dropped) == len(progress.failed):
                if answer := self._checked(progress.steps, route, dropped):
                    return answer, dropped
            elif not dropped and (answer := self._bridge(rest)):
                return answer, {}
        progress = self._divide(self._start(), self._goals, persist=True)
        if not progress.failed:
            return self._polished(progress), {}
        dropped = self._hopeless(progress.failed)
        if doubtful := [goal for goal in progress.failed if goal not in dropped]:
            with suppress(LimitHit):
                if (answer := self._second_opinion(dropped, doubtful)) and answer.solved:
                    return answer, dropped
            dropped |= {
                goal: f"No plan was found that reaches {goal} with the rest." for goal in doubtful
            }
        answer = Answer(Status.SOLVED, tuple(progress.steps), route=Route.GOAL_BY_GOAL)
        return validated(self._without(dropped), answer), dropped

    @cached_property
    def _goals(self) -> list[Formula]:
        return list(dict.fromkeys(expand(Query(self._task), self._task.goal)))

    def _start(self) -> Workspace:
        return Workspace(self._task, self._deadline)

    def _without(self, dropped: Mapping[Formula, str]) -> Task:
        if not dropped:
            return self._task
        return replace(self._task, goal=And(tuple(g for g in self._goals if g not in dropped)))

    def _divide(self, state: Workspace, goals: Sequence[Formula], persist: bool) -> Progress:
        return goal_by_goal(state, goals, SHORT_WORK * (1 if has_downward() else 20), persist)

    def _continue(self, rest: Plan, persist: bool) -> tuple[Progress, Route]:
        """Keep what still works of the old plan, and plan for the goals that it then misses."""
        state = self._start()
        kept, enough = salvage(state, rest, self._goals)
        if enough:
            progress = Progress()
        elif self._divides:
            progress = self._divide(state, self._goals, persist)
        else:
            progress = Progress(failed=self._goals)
        progress.steps[:0] = kept
        if tuple(progress.steps) == rest:
            return progress, Route.KEPT
        return progress, Route.SKIPPED if enough else Route.REPAIRED

    def _bridge(self, rest: Plan) -> Answer | None:
        """Put back what the old plan counts on, and then run it as it is."""
        if any(misfit(self._task, step) for step in rest):
            return None
        needed = prerequisites(self._start(), rest, self._goals)
        progress = self._divide(self._start(), needed, persist=False)
        return None if progress.failed else self._checked([*progress.steps, *rest], Route.REPAIRED)

    def _checked(
        self, steps: Iterable[Step], route: Route, dropped: Mapping[Formula, str] = {}
    ) -> Answer | None:
        verdict = validate(self._without(dropped), steps)
        return Answer(Status.SOLVED, verdict.plan, route=route) if verdict.valid else None

    def _polished(self, progress: Progress) -> Answer:
        answer = Answer(Status.SOLVED, tuple(progress.steps), route=Route.GOAL_BY_GOAL)
        if progress.tangled:
            other = try_briefly(self._task, self._deadline)
            if other and other.solved and len(other.plan) < len(answer.plan):
                answer = other
        return validated(self._task, answer)

    def _hopeless(self, goals: Sequence[Formula], first_only: bool = False) -> dict[Formula, str]:
        """Those of the goals that working back from them proves to be out of reach, with the reason."""
        proved: dict[Formula, str] = {}
        if not goals:
            return proved
        state = self._start()
        sketcher = Sketcher(state)
        with suppress(TooHard):
            for goal in goals:
                if not state.holds(goal) and sketcher.sketch(goal) is None:
                    proved[goal] = f"{goal} cannot be reached: {sketcher.hopeless[goal]}."
                    if first_only:
                        break
        return proved

    def _second_opinion(
        self, dropped: Mapping[Formula, str], doubtful: list[Formula]
    ) -> Answer | None:
        """Search the whole task, in case it was only the order of errands that failed.

        Goals that fail even when they alone are tried, from the start, get little or none of that.
        """
        state = self._start()
        alone = self._divide(state, [*filter(state.holds, self._goals), *doubtful], persist=True)
        deadline = self._deadline
        if not (alone.steps or alone.gave_up):
            if len(self._task.objects) > _SMALL:
                return None
            deadline = Deadline(min(_SECOND_OPINION, deadline.remaining()))
        return self._whole(self._without(dropped), deadline)

    def _whole(self, task: Task, deadline: Deadline) -> Answer:
        settings = self._settings
        return validated(task, whole_task(task, deadline, settings.optimal, settings.engine))


def validated(task: Task, answer: Answer) -> Answer:
    if not answer.solved:
        return answer
    verdict = validate(task, answer.plan)
    if not verdict.valid:
        raise EngineError(f"The plan from route '{answer.route}' is not valid. {verdict.reason}")
    return answer._replace(plan=verdict.plan)
