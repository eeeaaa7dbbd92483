"""Making use of a plan that a disturbance has spoilt."""

from collections.abc import Sequence

from deskplan.domain.facts import Fact, Plan, Step
from deskplan.domain.formula import Formula, Literal, conjuncts, objects_in, substitute
from deskplan.operators.semantics import Change, Situation
from deskplan.operators.validation import misfit


def salvage(state: Situation, rest: Plan, goals: Sequence[Formula]) -> tuple[list[Step], bool]:
    """Take, on `state`, the steps of `rest` that still work. Says whether they reach the goals.

    If they do not, more must follow, so only those stay that serve a goal about some object: there
    is no point in going home, say, before the end.
    """
    done: list[tuple[Step, Change]] = []
    for step in rest:
        if not misfit(state.task, step) and state.allows(step):
            done.append((step, state.apply(step)))
    reached = [goal for goal in goals if state.holds(goal)]
    if len(reached) == len(goals):
        return [step for step, _ in done], True
    needed = {literal.fact for g in reached if objects_in(g) for literal in state.support(g)}
    useful = []
    for step, change in reversed(done):
        state.undo(change)
        if not (needed.isdisjoint(change.added) and needed.isdisjoint(change.deleted)):
            needed.difference_update(*change)
            needed.update(literal.fact for literal in state.needs(step))
            useful.append(step)
    kept = []
    for step in reversed(useful):
        if state.allows(step):  # one may have leant on a conditional effect that is now different
            state.apply(step)
            kept.append(step)
    return kept, False


def prerequisites(state: Situation, rest: Plan, goals: Sequence[Formula]) -> list[Formula]:
    """The literals that `rest` and the goals count on from the start. Uses up `state`."""
    needed: dict[Formula, None] = {}
    written: set[Fact] = set()

    def note(parts: Sequence[Formula]) -> None:
        for part in parts:
            basic = isinstance(part, Literal) and part.predicate in state.task.domain.fluents
            if basic and isinstance(part, Literal) and part.fact not in written:
                needed[part] = None

    for step in rest:
        operator = state.task.domain.operators[step.action]
        binding = dict(zip(operator.parameters, step.args, strict=True))
        note(conjuncts(substitute(operator.precondition, binding)))
        written.update(*state.apply(step))
        plain = (
            e.literal for e in operator.effects if not e.variables and not conjuncts(e.condition)
        )
        written.update(literal.bind(binding) for literal in plain)
    note(goals)
    return list(needed)
