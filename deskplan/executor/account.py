"""The final account: what is unmet and why, and what could not be checked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from deskplan.domain.formula import Formula, objects_in
from deskplan.errors import listing
from deskplan.executor.attribution import MOST_QUOTED
from deskplan.executor.channel import Halt
from deskplan.executor.diagnosis import Cause
from deskplan.executor.events import Failure, Support
from deskplan.executor.interlock import effects_of
from deskplan.executor.losses import Loss
from deskplan.executor.numeric_effects import reading
from deskplan.executor.plans import PlanManager
from deskplan.operators.footprint import mentioned
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.observation import NOTHING, StateVariable
from deskplan.planner.budget import OutOfTime

MOST_LISTED = 20
LATE = " The run has fallen behind its plan, and a timed literal cannot wait."


def goal_evidence(adapter: DomainAdapter, plans: PlanManager) -> list[StateVariable]:
    """The variables on which the met part of the goal rests."""
    situation, goal = plans.situation, plans.task.goal
    met = goal if situation.holds(goal) else plans.aim
    if not situation.holds(met):
        return []
    variables = {adapter.variable_of(literal.fact) for literal in situation.support(met)}
    return sorted(variable for variable in variables if variable)


def support(adapter: DomainAdapter, belief: Belief, plans: PlanManager) -> Iterator[Support]:
    """An absence counts, unless it is of a fact that nothing changes and no look reports."""
    variables, goal = goal_evidence(adapter, plans), plans.task.goal
    if not plans.situation.holds(goal):  # the last plan's aim leaves out what was done before it
        named = filter(None, map(adapter.variable_of, mentioned(plans.situation, goal)))
        variables = sorted({*variables, *filter(belief.set_by, named)})
    for variable in variables:
        if (value := belief.value(variable)) or variable in plans.stakes:
            yield Support(adapter.describe(variable, value), *belief.standing(variable))


def corrections(adapter: DomainAdapter, belief: Belief) -> Iterator[str]:
    """Where the first sight of something was not as the task's files have it."""
    told = adapter.told()
    wrong = [
        adapter.describe(sight.variable, sight.seen)
        for sight in belief.discoveries
        if sight.variable in told.readings or told.would_show(sight.variable, NOTHING)
    ]
    wrong += (reading(each.fluent, each.seen) for each in belief.gauges.corrections)
    if wrong:
        more = f", and {len(wrong) - MOST_LISTED} more" if len(wrong) > MOST_LISTED else ""
        listed = ", ".join(wrong[:MOST_LISTED])
        yield f"At first sight, and contrary to the task's file: {listed}{more}"


def unmeasured(belief: Belief, plans: PlanManager) -> Iterator[str]:
    """The numbers in the goal that are only predicted."""
    gauges = belief.gauges
    for fluent in sorted(mentioned(plans.situation, plans.aim) if gauges.values else ()):
        if fluent in gauges.values and not gauges.is_read(fluent):
            yield f"that {reading(fluent, gauges.values[fluent])}: no look gives its value"


def unchecked(claims: Iterable[Support], may_have_been_seen: bool) -> Iterator[str]:
    """A resumed run has its beliefs, but not the looks that bore them out."""
    why = (
        "no look has shown it since the resumption" if may_have_been_seen else "no look can show it"
    )
    return (f"that {claim.claim}: {why}" for claim in claims if claim.confidence is None)


def explain(
    unmet: Sequence[Formula], plans: PlanManager, failures: Sequence[Failure]
) -> Iterator[str]:
    """Each unmet part of the goal, with the best reason on record."""
    reasons = {name: s.reason for s in plans.shortfalls for name in s.subjects}
    for_effect: dict[Formula, str] = {}  # the first step to be given up tells most
    for step, diagnosis in plans.given_up.items():
        why = f"gave up on {step}. {diagnosis.evidence}"
        reasons |= dict.fromkeys(step.args[:1], why)
        for effect in effects_of(step, plans.situation):
            for_effect.setdefault(effect, why)
    for part in unmet:
        omission = plans.dropped.get(part)
        named = (reasons[name] for name in objects_in(part) if name in reasons)
        if omission and omission.limit:
            yield omission.reason
        elif reason := next(named, None) or for_effect.get(part):
            yield f"{part}: {reason}"
        elif omission:
            yield " ".join(
                [omission.reason, *_history(plans.losses.get(part), failures)]
            ) + LATE * (_is_late(plans, failures))
        else:
            yield str(part)


def _history(loss: Loss | None, failures: Sequence[Failure]) -> Iterator[str]:
    if loss and loss.missing:
        yield f"The plan counted on {listing(map(str, loss.missing[:MOST_QUOTED]))}, now missing."
    if loss and (failure := loss.origin(failures)):
        if failure.step:
            when = "at" if failure.monitor == "postcondition" else "after"
            yield f"That came to light {when} {failure.step}."
        yield failure.evidence


def fell_short(unmet: Sequence[Formula], plans: PlanManager, failures: Sequence[Failure]) -> Halt:
    """How a run ends when the agent has done all that it can, and that is not enough."""
    cause = _cause_of_shortfall(unmet, plans, failures)
    if limit := next((each.limit for each in plans.dropped.values() if each.limit), None):
        remedy = " --plan-timeout raises it." if isinstance(limit, OutOfTime) else ""
        reason = f"The planner hit a limit, so there may yet be a plan. {limit}{remedy}"
        return Halt("stopped", reason, cause, exit_status=3)
    if not unmet:
        return Halt("incomplete", "The looks could not confirm the goal.", cause)
    if len(unmet) == sum(shortfall.forbidden for shortfall in plans.shortfalls):
        return Halt("refused", "The rest of the goal is against a rule.", cause)
    if plans.given_up:
        return Halt("incomplete", "The rest of the goal is undone, after giving up a step.", cause)
    return Halt("incomplete", "The rest of the goal is out of reach.", cause)


def _cause_of_shortfall(
    unmet: Sequence[Formula], plans: PlanManager, failures: Sequence[Failure]
) -> Cause:
    if plans.given_up:
        return _commonest([diagnosis.cause for diagnosis in plans.given_up.values()])
    if origins := [f for loss in plans.losses.values() if (f := loss.origin(failures))]:
        return min(origins, key=lambda failure: failure.call).cause
    if _is_late(plans, failures):
        return Cause.SKILL_FAILED
    if any(loss.missing for loss in plans.losses.values()):
        return Cause.WORLD_MODEL_WRONG  # the first look did not bear out what was told
    concerned = {name for part in unmet if part not in plans.dropped for name in objects_in(part)}
    changes = (f for f in failures if f.cause is Cause.WORLD_MODEL_WRONG)
    if any(concerned.intersection(failure.subjects) for failure in changes):
        return Cause.WORLD_MODEL_WRONG
    return Cause.PLAN_WRONG


def _is_late(plans: PlanManager, failures: Sequence[Failure]) -> bool:
    """Goals that were planned for have been lost, and nothing went wrong but the time."""
    losses = plans.losses.values()
    unexplained = any(loss.was_planned and not loss.origin(failures) for loss in losses)
    return bool(plans.task.timed) and unexplained


def cause_of_overrun(failures: Sequence[Failure]) -> Cause:
    """What used up a budget. With no failure to blame, no layer broke."""
    return _commonest([failure.cause for failure in failures]) if failures else Cause.UNANTICIPATED


def _commonest(causes: Sequence[Cause]) -> Cause:
    return Counter(causes).most_common(1)[0][0]
