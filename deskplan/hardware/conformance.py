"""Trying a rig against the contract. Each finding says what was seen and what to mend."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Any, Literal, NamedTuple

from deskplan.errors import BadCall, counted, some_of
from deskplan.hardware.rig import LOOK, Call, Reply, Rig, Status
from deskplan.hardware.wrapper import Wrapper
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.frames import Delay
from deskplan.perception.observation import Observation, UnreadableReply

LOOKS_A_VIEW = 3
NO_SUCH_OBJECT = "deskplan-no-such-object"


class Finding(NamedTuple):
    level: Literal["ok", "note", "fail"]  # a note does not stop `solve` from working
    subject: str
    text: str


def check_looks(
    rig: Rig, adapter: DomainAdapter, views: Sequence[str], forbidden: Sequence[str], timeout: float
) -> Iterator[Finding]:
    """Moves nothing."""
    seen: list[Observation] = []
    for arguments in [{"view": view} for view in views] or [{}]:
        subject = " ".join([LOOK, *arguments.values()])
        looks = []
        for _ in range(LOOKS_A_VIEW):
            reply = rig.call(Call(LOOK, arguments, timeout))
            if not reply.ok:
                yield Finding("fail", subject, f"It ended as {reply.status}: {reply.text!r:.200}")
                return
            try:
                looks.append(adapter.read_look(reply.data))
            except UnreadableReply as error:
                yield Finding("fail", subject, _unreadable(reply.data, error))
                return
        facts = sum(map(len, looks[-1].readings.values()))
        yield Finding(
            "ok", subject, f"Readable: {counted(facts, 'fact')} in {reply.seconds:.2g} s."
        )
        yield from _check_steadiness(subject, looks)
        seen += looks
    yield _check_age(seen, adapter.look.lag)
    yield from _check_words(adapter, seen, forbidden)


def _unreadable(data: Mapping[str, Any], error: UnreadableReply) -> str:
    if not data:
        return "The reply holds no data. Return it as structuredContent."
    fields = ", ".join(map(repr, list(data)[:8]))
    return f"{error}. The reply has {fields:.200}. Mend it, or reshape it in a rig file."


def _check_steadiness(subject: str, looks: Sequence[Observation]) -> Iterator[Finding]:
    names = [set(look.objects) for look in looks]
    if all(names) and not set.intersection(*names):
        yield Finding("fail", subject, "No id lasted through three looks. Keep each object's id.")
    elif any(look.readings != looks[0].readings for look in looks):
        yield Finding("note", subject, "Looks of a still scene differ, so solve will take more.")


def _check_age(looks: Sequence[Observation], declared: float | None) -> Finding:
    ages = [look.age for look in looks if look.age is not None]
    if len(ages) == len(looks):
        span = " to ".join(dict.fromkeys(f"{age:.3g}" for age in (min(ages), max(ages))))
        return Finding("ok", "age", f"Looks say that they are {span} s old. Declare no lag.")
    if ages:
        return Finding("note", "age", "Only some looks give their age. Give it in every one.")
    if declared is not None:
        return Finding("ok", "age", f"Looks give none, so look.lag applies: {declared:g} s.")
    return Finding("note", "age", "Looks give none, so solve learns the lag. --move measures it.")


def check_lag(slowest: Delay | None, declared: float | None) -> Finding:
    """For looks that give no age. `slowest` is the longest that an effect took to show."""
    if slowest is None:
        return Finding("note", "lag", "No effect was seen to come late, but none could be timed.")
    if not slowest.over:
        return Finding("ok", "lag", "Each effect showed in the first look after its reply.")
    enough = ceil(round(slowest.within * 100, 6)) / 100
    found = (
        f"The slowest effect showed between {slowest.over:.2f} and {enough:g} s after its reply."
    )
    if declared is not None and declared >= enough:
        return Finding("ok", "lag", f"{found} look.lag allows for that.")
    mend = f"Give each look its age, or declare look: {{lag: {enough:g}}} in the skills file."
    if declared is not None and declared <= slowest.over:
        return Finding("fail", "lag", f"{found} look.lag is only {declared:g}. {mend}")
    return Finding("note", "lag", f"{found} {mend} If one skill is slow, give it a settle instead.")


def _check_words(
    adapter: DomainAdapter, looks: Sequence[Observation], forbidden: Sequence[str]
) -> Iterator[Finding]:
    """A word that the rig spells one way and the files another is ignored without any error."""
    facts = {fact for look in looks for value in look.readings.values() for fact in value}
    for serious, text in adapter.flaws(facts):
        yield Finding("fail" if serious else "note", "kinds", text)
    if not facts:
        yield Finding("note", LOOK, "It showed nothing, which proves little. Set out an object.")
    words = {w.casefold() for fact in facts for w in fact[1:]} | {*adapter.domain.types}
    if unmatched := {word for word in forbidden if word.casefold() not in words}:
        yield Finding(
            "note", "forbidden", f"No look showed {some_of(unmatched)}. Is it spelt right?"
        )


def check_failure(rig: Rig, tool: str, arguments: Sequence[str], timeout: float) -> Finding:
    """Ask for the impossible. A rig that does not notice may move."""
    subject = f"{tool} of nothing"
    try:
        reply = rig.call(Call(tool, dict.fromkeys(arguments, NO_SUCH_OBJECT), timeout))
    except BadCall:
        return Finding("ok", subject, "Turned down as a bad call.")
    if reply.ok:
        mend = "Set isError when an action fails, or give 'ok' in a rig file."
        return Finding("fail", subject, f"It reported success. {mend}")
    if reply.status is Status.UNANSWERED:
        return Finding("fail", subject, "No reply came. End every skill, with isError if need be.")
    if reply.status is Status.REFUSED:
        return Finding("note", subject, "A gate refused it, so the skill itself was not tried.")
    return Finding("ok", subject, "Reported as a failure.")


class Tally(Wrapper):
    """Counts how each tool's calls end."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._endings: dict[str, Counter[Status]] = {}
        self._last_complaint: dict[str, str] = {}

    def _replied(self, call: Call, reply: Reply) -> Reply:
        self._endings.setdefault(call.tool, Counter())[reply.status] += 1
        if not reply.ok:
            self._last_complaint[call.tool] = reply.text
        return reply

    def findings(self, tools: Sequence[str]) -> Iterator[Finding]:
        for tool in tools:
            endings = self._endings.get(tool, Counter())
            score = f"Reported success in {endings[Status.OK]} of {endings.total()} calls."
            if not endings:
                yield Finding("note", tool, "Not tried: the task had no use for it.")
            elif endings[Status.UNANSWERED]:
                yield Finding("fail", tool, "A call went unanswered. Raise --skill-timeout?")
            elif endings[Status.OK]:
                yield Finding("ok", tool, score)
            else:
                yield Finding("fail", tool, f"{score} It said {self._last_complaint[tool]!r:.200}")
