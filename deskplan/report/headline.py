"""The top of a run's page: how it ended, and the one failure that best explains why."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from deskplan.errors import INTERRUPTED, counted, listing
from deskplan.executor.diagnosis import Cause, Detail
from deskplan.executor.events import Failure, Outcome
from deskplan.executor.ladder import Rung
from deskplan.report.frames import Frame
from deskplan.report.replay import Replay

IN_WORDS = {
    Cause.SKILL_FAILED: "a skill failed",
    Cause.PLAN_WRONG: "the plan was wrong",
    Cause.WORLD_MODEL_WRONG: "the world was not as believed",
}


class Headline(NamedTuple):
    tone: Literal["good", "bad", "open"]
    title: str
    reason: str
    frame: Frame  # where the replay opens
    failure: Failure | None = None


def headline(replay: Replay) -> Headline:
    end, first, last = replay.outcome, replay.frames[0], replay.frames[-1]
    if end is None:
        waiting = [last.label] * any(call.reply is None for call in last.calls)
        if replay.is_scheduled:
            waiting = [frame.label for frame in replay.frames if frame.is_in_flight]
        if not waiting and (replay.is_paused or replay.at_rest):
            return _waiting(replay)
        where = f"while waiting for {listing(waiting)}" if waiting and last.number else "here"
        reason = f"The journal ends {where}. The run is still going, or its process was killed."
        return Headline("open", "Unfinished", reason, last)
    if end.outcome == "done" and replay.verdict and not replay.verdict.passed:
        reason = "The agent's looks agreed with its goal. The simulator's own state does not."
        return Headline("bad", "False “done”: the goal is not met", reason, last)
    if end.outcome == "done":
        mishaps = " ".join(_mishaps(replay))
        return Headline("good", "Done", mishaps or "Every step went as predicted.", first)
    title = end.outcome.capitalize()
    frame, failure = _decisive(replay, end) or (last, None)
    if failure and end.outcome != "refused":
        title += f": {IN_WORDS[failure.cause]}"
    is_met = end.exit_status == INTERRUPTED and replay.at_rest and not end.unmet
    return Headline("open" if is_met else "bad", title, end.reason or "", frame, failure)


def _waiting(replay: Replay) -> Headline:
    title, state = "Paused", "paused"
    if not replay.is_paused and (account := replay.at_rest):
        title = "On duty"
        state = "at rest, with its goal " + ("met" if account.outcome == "done" else "unmet")
    reason = f"The journal ends with the run {state}. It is still so, or its process was killed."
    return Headline("open", title, reason, replay.frames[-1])


def _mishaps(replay: Replay) -> Iterator[str]:
    steps = [frame for frame in replay.frames if frame.action]
    unanswered = sum(frame.is_unanswered for frame in steps)
    unexplained = sum(not (f.took_effect or f.failures or f.is_unanswered) for f in steps)
    for count, noun, sentence in (
        (len(replay.failures), "failure", "Recovered from {}."),
        (replay.resumptions, "time", "The run was resumed {}."),
        (unanswered, "step", "{} had no reply."),
        (unexplained, "step", "{} did not take effect, or could not be seen to."),
    ):
        if count:
            yield sentence.format(counted(count, noun))


def _decisive(replay: Replay, end: Outcome) -> tuple[Frame, Failure] | None:
    """The latest failure of the reported cause that was given up on, that concerns something
    unmet, or that came as the run ended. One that was recovered from explains nothing."""
    unmet, graded = _words(end.unmet), _words(replay.verdict.unmet if replay.verdict else ())
    last_done = {(f.action, f.arguments): f.number for f in replay.frames if f.took_effect}
    filled = {(f.plan, f.position) for f in replay.frames if f.took_effect}

    def was_recovered_from(frame: Frame, failure: Failure) -> bool:
        if failure.monitor == "postcondition":
            was_done = last_done.get((frame.action, frame.arguments), -1) >= frame.number
            if was_done or (frame.plan, frame.position) in filled:  # by a substitute
                return True
        # A misreading is found out by the look that mends it.
        return failure.detail is Detail.GROUNDING and failure.rung not in (Rung.STOP, Rung.ASK)

    def weight(found: tuple[Frame, Failure]) -> tuple[bool, ...]:
        frame, failure = found
        names = [name.split() for name in failure.subjects]
        concerns = (any(map(words.issuperset, names)) for words in (graded, unmet))
        return failure.rung is Rung.STOP, *concerns, frame is replay.frames[-1]

    suspects = (f for f in reversed(replay.failures) if f[1].cause is end.cause and any(weight(f)))
    return max((f for f in suspects if not was_recovered_from(*f)), key=weight, default=None)


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\s()\",.:]+", " ".join(lines)))
