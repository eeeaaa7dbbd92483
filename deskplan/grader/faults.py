"""Setting the faults that were injected beside the failures that were diagnosed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskplan.executor.diagnosis import Cause
from deskplan.executor.events import Failure

NO_FAULT, UNNOTICED = "none", "unnoticed"


class Fault(NamedTuple):
    """A fault that a dial injected. Only the grader reads these."""

    kind: str  # the dial: "slip", "drift", …
    cause: Cause  # what the agent should put it down to
    subject: str  # the object or the step that it struck
    call: int  # during or just after which call, counted from 1


def diagnoses(faults: Sequence[Fault], failures: Sequence[Failure]) -> dict[str, str]:
    """For each kind of fault that struck in an episode, the cause that the agent first gave it.

    A kind counts once, however often it struck or was diagnosed. One that raised no failure is
    `UNNOTICED`. A failure with no fault behind it is filed under `NO_FAULT`.
    """
    first: dict[str, str] = {}
    for kind, cause in _pair_up(faults, failures):
        first.setdefault(kind, cause)
    return {fault.kind: UNNOTICED for fault in faults} | first


def _pair_up(faults: Sequence[Fault], failures: Sequence[Failure]) -> Iterator[tuple[str, str]]:
    """A fault of a skill or of the world pairs with the first later failure about the same thing.

    The failures that are left pair with each earlier bad reading of the things that they name.
    """
    by_cause = {cause: [f for f in faults if f.cause is cause] for cause in Cause}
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
        misreadings = [f.kind for f in by_cause[Cause.PLAN_WRONG] if _concerns(failure, f)]
        yield from ((kind, failure.cause) for kind in misreadings or [NO_FAULT])


def _concerns(failure: Failure, fault: Fault) -> bool:
    same_thing = fault.subject in (*failure.subjects, failure.step) or not fault.subject
    return failure.call >= fault.call and same_thing


def true_cause(faults: Sequence[Fault], unmet: Sequence[str]) -> str | None:
    """For a failure that the agent did not own up to: the last fault to strike what is unmet."""
    relevant = [f for f in faults if any(part.startswith(f"{f.subject} ") for part in unmet)]
    return next((fault.cause for fault in reversed(relevant or faults)), None)
