"""The final account: what is unmet and why, and what could not be checked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from deskplan.domain.formula import And, Formula, Literal, Or
from deskplan.executor.agenda import Agenda
from deskplan.executor.diagnosis import Cause
from deskplan.executor.events import Failure
from deskplan.perception.belief import Belief
from deskplan.perception.brief import Brief
from deskplan.perception.observation import Aspect


def goal_evidence(brief: Brief, agenda: Agenda) -> list[Aspect]:
    """The aspects on which the met part of the goal rests."""
    situation, goal = agenda.situation, agenda.task.goal
    met = goal if situation.holds(goal) else agenda.aim
    if not situation.holds(met):
        return []
    aspects = {brief.aspect_of(literal.fact) for literal in situation.support(met)}
    return sorted(aspect for aspect in aspects if aspect)


def unchecked(brief: Brief, belief: Belief, agenda: Agenda) -> Iterator[str]:
    for aspect in goal_evidence(brief, agenda):
        if belief.value(aspect) and not belief.is_tested(aspect):
            yield f"no look could confirm that {brief.describe(aspect, belief.value(aspect))}"
    yield from brief.caveats(belief)


def explain(unmet: Sequence[Formula], agenda: Agenda) -> Iterator[str]:
    """Each unmet part of the goal, with the best reason on record."""
    reasons = {name: s.reason for s in agenda.shortfalls for name in s.subjects}
    for step, diagnosis in agenda.given_up.items():
        reasons |= dict.fromkeys(step.args[:1], f"gave up on {step}. {diagnosis.evidence}")
    for part in unmet:
        reason = next((reasons[name] for name in _names_in(part) if name in reasons), None)
        reason = reason or agenda.dropped.get(part)
        yield f"{part}: {reason}" if reason else str(part)


def cause_of_shortfall(
    unmet: Sequence[Formula], agenda: Agenda, failures: Sequence[Failure]
) -> Cause:
    """The one cause to report when the agent has done all that it can."""
    if agenda.given_up:
        return _commonest([diagnosis.cause for diagnosis in agenda.given_up.values()])
    concerned = {name for part in unmet for name in _names_in(part)}
    changes = (f for f in failures if f.cause is Cause.WORLD_MODEL_WRONG)
    if any(concerned.intersection(f.subjects) or agenda.dropped for f in changes):
        return Cause.WORLD_MODEL_WRONG
    return Cause.PLAN_WRONG


def cause_of_overrun(failures: Sequence[Failure]) -> Cause:
    """What used up a budget. With no failure to blame, the plan was too long for it."""
    return _commonest([failure.cause for failure in failures]) if failures else Cause.PLAN_WRONG


def _commonest(causes: Sequence[Cause]) -> Cause:
    return Counter(causes).most_common(1)[0][0]


def _names_in(formula: Formula) -> list[str]:
    if isinstance(formula, Literal):
        return [term for term in formula.terms if isinstance(term, str)]
    parts = formula.parts if isinstance(formula, And | Or) else (formula.body,)
    return [name for part in parts for name in _names_in(part)]
