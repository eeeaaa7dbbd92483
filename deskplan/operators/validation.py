"""Judging a plan by running it, step by step, on the task as written. Nothing is grounded."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from deskplan.domain.expression import Number, evaluate, inexact
from deskplan.domain.facts import Plan, Step
from deskplan.domain.formula import Formula, Literal
from deskplan.domain.pddl.names import decode
from deskplan.domain.task import Cost, Task
from deskplan.domain.timed import EPSILON, TimedPlan, TimedStep, untimed, with_times
from deskplan.errors import counted, did_you_mean
from deskplan.operators.explanation import explain, show_condition
from deskplan.operators.semantics import Situation

_FF_GOAL_STEP = Step("REACH-GOAL")  # FF ends a plan with it if the goal has alternatives


class Validation(NamedTuple):
    valid: bool
    step: int | None  # the first bad step, from 1; None if there is none
    unmet: tuple[str, ...]  # the conditions that fail, of that step or of the goal
    reason: str | None
    plan: Plan  # with the names as the task spells them
    cost: float | None = None  # of a valid plan; summed exactly, and an `int` if it is whole
    time: float | None = None  # at which a temporal plan fails
    makespan: float | None = None  # of a valid temporal plan
    schedule: TimedPlan | None = None  # `plan` with its times, if the task is temporal

    def as_json(self) -> dict[str, object]:
        hidden = ["plan", "schedule", *(["time", "makespan"] if self.schedule is None else [])]
        return {key: value for key, value in self._asdict().items() if key not in hidden}


def validate(
    task: Task, plan: Iterable[Step | TimedStep], tolerance: Number = EPSILON
) -> Validation:
    """A task without time takes the steps one after another, and has no use for `tolerance`."""
    names = _Names(task)
    if task.is_temporal:
        from deskplan.operators.temporal_validation import validate_timed

        timed = (each._replace(step=names.resolve(each.step)) for each in with_times(plan))
        return validate_timed(task, tuple(timed), tolerance)
    steps = tuple(map(names.resolve, untimed(plan)))
    if steps and steps[-1] == _FF_GOAL_STEP and _FF_GOAL_STEP.action not in task.domain.operators:
        steps = steps[:-1]
    state = Situation(task)

    def why(unmet: list[Formula], done: Plan) -> str:
        return explain(state, unmet, done, lambda at: f"step {at + 1}, {done[at]},")

    cost: Cost = 0
    for number, step in enumerate(steps, 1):
        if fault := misfit(task, step):
            return Validation(False, number, (), f"Step {number}, {step}: {fault}", steps)
        if not state.allows(step):
            unmet = state.blockers(step)
            reason = f"Step {number}, {step}, needs {why(unmet, steps[: number - 1])}."
            return Validation(False, number, tuple(map(show_condition, unmet)), reason, steps)
        cost += state.cost(step) or 0
        state.apply(step)
    if unmet := state.unmet(task.goal):
        reason = f"The goal needs {why(unmet, steps)}."
        return Validation(False, None, tuple(map(show_condition, unmet)), reason, steps)
    value = metric_value(state, len(steps)) if task.metric else inexact(cost)
    return Validation(True, None, (), None, steps, value)


def metric_value(final: Situation, total_time: Number) -> float | None:
    """None if the task has no metric, or it is undefined."""
    values = {**final.values, ("total-time",): total_time}
    value = evaluate(final.task.metric.expression, values, {}) if final.task.metric else None
    return None if value is None else inexact(value)


def misfit(task: Task, step: Step) -> str | None:
    """Why a step can be used in no state at all, if that is so."""
    operators = task.domain.operators
    if step.action not in operators:
        if not step.action or not set(step.action).isdisjoint('()" '):
            return "this cannot be read as a step. Write (action argument …)."
        return f"{step.action!r} is not an action.{did_you_mean(step.action, operators)}"
    parameters = operators[step.action].parameters
    if len(step.args) != len(parameters):
        usage = Literal(step.action, parameters)
        count = counted(len(parameters), "argument")
        return f"{step.action} takes {count}, not {len(step.args)}. Write {usage}."
    for name, parameter in zip(step.args, parameters, strict=True):
        if name not in (fitting := task.members[parameter.type]):
            hint = did_you_mean(name, fitting)
            if name not in task.objects:
                return f"{name!r} is not an object.{hint}"
            return (
                f"{name!r} has type {task.objects[name]}, "
                f"but {parameter.name} needs type {parameter.type}.{hint}"
            )
    return "this step is ruled out." if step in task.banned else None


class _Names:
    """Finds a name as it is written, or else in another case, or else as PDDL encodes it."""

    def __init__(self, task: Task) -> None:
        self._operators, self._objects = task.domain.operators, task.objects

    def resolve(self, step: Step) -> Step:
        action, args = step
        if action in self._operators and all(map(self._objects.__contains__, args)):
            return step
        if action not in self._operators:
            action = self._folded_operators.get(action.casefold()) or action
        return Step(action, tuple(map(self._object, args)))

    def _object(self, word: str) -> str:
        if word in self._objects:
            return word
        if (name := decode(word)) in self._objects:
            return name
        return self._folded_objects.get(word.casefold()) or word

    @cached_property
    def _folded_operators(self) -> dict[str, str | None]:
        return _fold(self._operators)

    @cached_property
    def _folded_objects(self) -> dict[str, str | None]:
        return _fold(self._objects)


def _fold(names: Collection[str]) -> dict[str, str | None]:
    """Of `Pen` and `pen`, `PEN` means the second, as in the PDDL that we write; else neither."""
    folded: dict[str, str | None] = {}
    for name in names:
        key = name.casefold()
        folded[key] = key if key in names else None if key in folded else name
    return folded
