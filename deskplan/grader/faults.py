"""Setting the faults that were injected beside the failures that were diagnosed."""

from collections.abc import Iterator, Sequence

from deskplan.executor.diagnosis import Cause
from deskplan.executor.events import Failure
from deskplan.worlds.world import Fault

TRUE_CAUSE = {
    **dict.fromkeys(["slip", "lie", "wedge", "hang"], Cause.SKILL_FAILED),
    **dict.fromkeys(
        ["drift", "nudge", "sweep", "disturb", "shut", "move"], Cause.WORLD_MODEL_WRONG
    ),
    **dict.fromkeys(["miss", "bias", "blind"], Cause.PLAN_WRONG),
}
NO_FAULT, UNNOTICED = "none", "unnoticed"


def pair_up(faults: Sequence[Fault], failures: Sequence[Failure]) -> Iterator[tuple[str, str]]:
    """Each fault's kind with the cause that the agent gave it. Nothing is tidied away.

    A fault of a skill or of the world pairs with the first later failure about the same thing, or
    with `UNNOTICED`. A bad reading that is outvoted does no harm and has no pair; one that raised
    a failure does. A failure with no fault behind it pairs with `NO_FAULT`.
    """
    by_cause = {c: [f for f in faults if TRUE_CAUSE[f.kind] is c] for c in set(TRUE_CAUSE.values())}
    unclaimed = list(failures)
    for fault in by_cause[Cause.SKILL_FAILED]:
        failure = next((f for f in unclaimed if _concerns(f, fault)), None)
        if failure:
            unclaimed.remove(failure)
        yield fault.kind, failure.cause if failure else UNNOTICED
    # One look can reveal several changes, so these may share a failure.
    candidates = list(unclaimed)
    for fault in by_cause[Cause.WORLD_MODEL_WRONG]:
        failure = next((f for f in candidates if _concerns(f, fault)), None)
        if failure in unclaimed:
            unclaimed.remove(failure)
        yield fault.kind, failure.cause if failure else UNNOTICED
    for failure in unclaimed:
        misreadings = (f.kind for f in by_cause[Cause.PLAN_WRONG] if _concerns(failure, f))
        yield next(misreadings, NO_FAULT), failure.cause


def _concerns(failure: Failure, fault: Fault) -> bool:
    same_thing = fault.subject in (*failure.subjects, failure.step) or not fault.subject
    return failure.call >= fault.call and same_thing


def true_cause(faults: Sequence[Fault], unmet: Sequence[str]) -> str | None:
    """For a failure that the agent did not own up to: the last fault to strike what is unmet."""
    relevant = [f for f in faults if any(part.startswith(f"{f.subject} ") for part in unmet)]
    return next((TRUE_CAUSE.get(fault.kind) for fault in reversed(relevant or faults)), None)
