"""The safety gate. It stands below the planner, and trusts no caller."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from time import monotonic
from typing import NamedTuple

from deskplan.errors import InputError, did_you_mean
from deskplan.hardware.ask import Ask
from deskplan.hardware.refusal import spoken, unconfirmed
from deskplan.hardware.rig import LOOK, Call, Reply, Rig, Status, check_call
from deskplan.hardware.wrapper import Wrapper
from deskplan.operators.contract import Skills
from deskplan.perception.brief import Brief
from deskplan.perception.observation import Observation, UnreadableReply

FRESH_SECONDS = 5.0  # a look stays fresh this long, if nothing moves
MAX_LOOKS = 6  # for one call: three views, twice


class Objection(NamedTuple):
    refusal: Reply
    another_look_may_help: bool = False


class Check(ABC):
    """One of the gate's reasons to refuse a motion."""

    @abstractmethod
    def objection(self, call: Call, fresh: bool) -> Objection | None:
        """`fresh` says whether the last look shows the world as it is now."""

    def saw(self, observation: Observation) -> None:  # noqa: B027 (not every check needs eyes)
        """A look has passed through the gate."""

    def moved(self, reply: Reply) -> None:  # noqa: B027
        """The motion that was last let through has ended."""


class Gate(Wrapper):
    """A motion reaches the rig only if no check objects and, where one is needed, a person agrees.

    The gate learns from the looks that pass through it. It takes looks of its own only while a
    check is in doubt, and their time is charged to the call.
    """

    def __init__(
        self,
        rig: Rig,
        brief: Brief,
        checks: Sequence[Check] = (),
        *,
        views: Sequence[str] = (),
        confirm: Collection[str] = (),
        ask: Ask | None = None,
    ) -> None:
        super().__init__(rig)
        self._brief, self._checks, self._views, self._ask = brief, checks, views, ask
        self._skills = {plain(skill.tool): skill for skill in brief.skills.values()}
        self._confirm = _tools_to_confirm(confirm, brief.skills, rig.tools())
        self._fresh_until = 0.0
        self._own_seconds = 0.0

    def call(self, call: Call) -> Reply:
        self._own_seconds = 0.0
        if call.tool not in self.tools() or self.tools()[call.tool].parameters:
            check_call(self.tools(), call)
        reply = self._refusal(call) or self._pass(call)
        return reply._replace(seconds=reply.seconds + self._own_seconds)

    def _refusal(self, call: Call) -> Reply | None:
        # First, so that nobody is asked about a call that would be refused anyway.
        if refusal := self._objection(call):
            return refusal
        if plain(call.tool) not in self._confirm:
            return None
        if not (self._ask and self._ask(f"Run {spoken(call)}?")):
            return unconfirmed(call, asked=self._ask is not None)
        return self._objection(call)  # the person may have taken any time

    def _objection(self, call: Call) -> Reply | None:
        if not (self._checks and self.tools()[call.tool].moves):
            return None
        meant = self._as_in_contract(call)
        views = cycle([{"view": view} for view in self._views] or [{}])
        for looks_left in reversed(range(MAX_LOOKS + 1)):
            fresh = monotonic() < self._fresh_until
            objections = [o for check in self._checks if (o := check.objection(meant, fresh))]
            if not objections:
                break
            firmest = min(objections, key=lambda objection: objection.another_look_may_help)
            if not (firmest.another_look_may_help and looks_left):
                return firmest.refusal
            look = self._pass(Call(LOOK, next(views), call.timeout, cancel=call.cancel))
            self._own_seconds += look.seconds
            if call.cancel.is_set() or look.status in (Status.TIMEOUT, Status.UNANSWERED):
                return Reply(Status.TIMEOUT, {}, "Cut short while the gate looked. Nothing moved.")
        return None

    def _as_in_contract(self, call: Call) -> Call:
        """A rig may spell a skill's names its own way, and number its objects."""
        if (skill := self._skills.get(plain(call.tool))) is None:
            return call
        given = {plain(name): value for name, value in call.arguments.items()}
        named = {n: _text(given[plain(n)]) for n in skill.positions if plain(n) in given}
        return replace(call, tool=skill.tool, arguments=named)

    def _pass(self, call: Call) -> Reply:
        moves = self.tools()[call.tool].moves
        if moves:
            self._fresh_until = 0.0
        reply = self._rig.call(call)
        if moves and reply.status is not Status.REFUSED:
            for check in self._checks:
                check.moved(reply)
        elif call.tool == LOOK and reply.ok and self._checks:
            with suppress(UnreadableReply):  # then the gate has seen nothing, and lets nothing by
                observation = self._brief.read_look(reply.data)
                for check in self._checks:
                    check.saw(observation)
                self._fresh_until = monotonic() + FRESH_SECONDS
        return reply


def plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _tools_to_confirm(names: Collection[str], skills: Skills, tools: Iterable[str]) -> set[str]:
    """A misspelt name is an error, since it would leave a tool unguarded."""
    tool_of = {name: skill.tool for name, skill in skills.items()}
    tool_of |= {tool: tool for tool in (*tools, *tool_of.values())}
    for name in names:
        if name not in tool_of:
            hint = did_you_mean(name, tool_of)
            raise InputError(f"safety.confirm: {name!r} is not a tool.{hint}")
    marked = [skill.tool for skill in skills.values() if skill.contract.confirm]
    return {plain(tool) for tool in (*marked, *(tool_of[name] for name in names))}
