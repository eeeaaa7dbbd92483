"""Searching a classical task whole: with Kairos where it is installed, or else as best we can."""

from contextlib import suppress
from functools import cache
from math import inf

from deskplan import extras
from deskplan.domain.task import Task
from deskplan.errors import EngineError
from deskplan.operators.validation import validate
from deskplan.planner import kairos_engine
from deskplan.planner.answer import Answer
from deskplan.planner.budget import Budget, Deadline, LimitHit, OutOfTime, TooHard
from deskplan.planner.costs import in_integers
from deskplan.planner.size import check_size

SHORT_WORK = 40_000  # for a first try at a route that runs in Python
LONG_WORK = 800_000  # for a second, or for Kairos's first

_LAST_WORK = 60_000_000  # for pyperplan; a search that needs more seldom ends at all


@cache
def has_downward() -> bool:
    return extras.installed("downward")


def search_briefly(task: Task, deadline: Deadline, optimal: bool) -> Answer | None:
    if not kairos_engine.installed():
        return try_briefly(task, deadline, optimal)
    check_size(task, deadline)
    return _by_kairos(task, deadline, optimal, LONG_WORK / (4 if optimal else 1))


def search_fully(task: Task, deadline: Deadline, optimal: bool, engine: str | None) -> Answer:
    """Raises LimitHit if there is neither a plan nor a proof."""
    from deskplan.planner import external
    from deskplan.planner.search import search

    check_size(task, deadline)
    if engine:
        return external.engine(engine, task, deadline, optimal)
    # Kairos proves a plan best only by trying all cheaper ones. Fast Downward has a heuristic.
    use_kairos = kairos_engine.installed() and not (optimal and has_downward())
    try:
        if use_kairos and (answer := _by_kairos(task, deadline, optimal)):
            return answer
    except OutOfTime as error:
        if not optimal:
            raise
        advice = f"the 'downward' extra: {extras.install_command('downward')}"
        raise OutOfTime(f"{error} Such proofs are far quicker with {advice}") from None
    if has_downward():
        return external.fast_downward(task, deadline, optimal)
    try:
        return search(task, Budget(_LAST_WORK, deadline), optimal)
    except (TooHard, LimitHit) as error:
        what = str(error) or "This task is beyond the built-in search."
        advice = (
            f"It needs Fast Downward, the 'downward' extra: {extras.install_command('downward')}"
        )
        limit = OutOfTime if isinstance(error, OutOfTime) else LimitHit
        raise limit(f"{what} {advice}") from None


def try_briefly(
    task: Task, deadline: Deadline, optimal: bool = False, work: float = SHORT_WORK
) -> Answer | None:
    """With pyperplan, which gives a small task a shortest plan, or says which goals conflict."""
    from deskplan.planner.search import search

    with suppress(TooHard):
        return search(task, Budget(work, deadline), optimal)
    return None


def _by_kairos(task: Task, deadline: Deadline, optimal: bool, work: float = inf) -> Answer | None:
    """None if it has no valid plan and no proof, or fails. Raises OutOfTime."""
    whole = in_integers(task, optimal)
    with suppress(EngineError, LimitHit):
        for answer in kairos_engine.candidates(whole, deadline, optimal, work):
            if not answer.solved:  # pyperplan may confirm that, and say why
                return try_briefly(task, deadline, optimal) or answer
            if validate(task, answer.plan).valid:
                return answer
    deadline.remaining()
    return None
