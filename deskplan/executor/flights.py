"""The steps that have been called, and not yet judged.

Their effects stay out of the belief until then. So a step that fails leaves nothing to take back.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from deskplan.domain.expression import Number
from deskplan.domain.facts import Fact, Step
from deskplan.domain.task import Task
from deskplan.domain.timed import Snap
from deskplan.executor.calls import OpenCall
from deskplan.hardware.rig import Reply
from deskplan.operators.footprint import Access, Footprint, footprint, mentioned
from deskplan.operators.semantics import Change, Situation


class Effects(NamedTuple):
    change: Change
    shifts: dict[Fact, Number]  # of numeric fluents

    @classmethod
    def of(cls, state: Situation, event: Step | Snap) -> "Effects":
        values = state.assignments(event).items()
        shifts = {f: new - state.values.get(f, 0) for f, new in values if new is not None}
        return cls(state.change(event), shifts)


@dataclass(eq=False)
class Flight:
    planned: Step
    step: Step  # the planned one, or its substitute
    duration: Number | None  # None: all its effects count as those of its start
    opening: Effects
    footprint: Footprint = field(default_factory=dict)  # from its start to its end
    writes: frozenset[Fact] = frozenset()  # facts and numeric fluents
    changed: frozenset[Fact] = frozenset()  # the facts that it did change, once it is judged
    call: OpenCall = field(init=False)
    # What the looks have shown of it.
    looks: int = 0
    unconfirmed: set[Fact] = field(default_factory=set)  # effects of its start
    contradicted: Counter[Fact] = field(default_factory=Counter)  # looks in a row
    polls: int = 0  # since its reply
    polled_at: float = 0.0  # seconds after its reply
    cancelled: str = ""  # why
    may_be_moving: bool = False  # it was given up on, and the rig cannot say that it has stopped

    @classmethod
    def of(cls, planned: Step, step: Step, duration: Number | None, state: Situation) -> "Flight":
        """A step that is about to start in that state."""
        start = step if duration is None else Snap(step, False, duration)
        return cls(planned, step, duration, Effects.of(state, start))

    @property
    def reply(self) -> Reply | None:
        return self.call.reply

    @property
    def heard(self) -> Reply:
        return self.call.heard

    @property
    def is_running(self) -> bool:
        """It is durative, and as far as anyone knows it is going well."""
        return self.duration is not None and not (self.reply or self.cancelled)

    @property
    def start(self) -> Step | Snap:
        return self.step if self.duration is None else Snap(self.step, False, self.duration)

    @property
    def end(self) -> Snap:
        return Snap(self.step, True, self.duration)

    def trace(self, state: Situation) -> None:
        """Work out what it touches, for a step that will have company."""
        self.footprint, self.writes = span_footprint(state, self.step, self.duration)
        self.unconfirmed = {*self.opening.change.added, *self.opening.change.deleted}

    def effects(self, state: Situation) -> Effects:
        """All that it does, if it ends in a state that has the effects of its start."""
        if self.duration is None:
            return self.opening
        (opening, early), (closing, late) = self.opening, Effects.of(state, self.end)
        shifts = {f: early.get(f, 0) + late.get(f, 0) for f in early | late}
        return Effects(opening.then(closing), shifts)

    def disown(self, facts: Iterable[Fact]) -> None:
        """Something else has changed these since it started."""
        facts = frozenset(facts)
        change = Change(*(each - facts for each in self.opening.change))
        self.opening = self.opening._replace(change=change)
        self.unconfirmed -= facts


def span_footprint(
    state: Situation, step: Step, duration: Number | None
) -> tuple[Footprint, frozenset[Fact]]:
    """How a step uses each fact and fluent at any time, and which of them it may change."""
    events = [step] if duration is None else [Snap(step, end, duration) for end in (False, True)]
    uses = [each for event in events for each in footprint(state, event).items()]
    uses += ((fact, Access.READ) for fact in mentioned(state, state.invariant(events[0])))
    found: Footprint = {}
    for fact, access in uses:
        found[fact] = access if found.get(fact, access) is access else Access.EXCLUSIVE
    return found, frozenset(fact for fact, access in uses if access is not Access.READ)


def under_way(task: Task, flights: Iterable[Flight]) -> Task:
    """The task with the effects of those steps' starts."""
    facts, values = set(task.init), dict(task.values)
    for (added, deleted), shifts in (flight.opening for flight in flights):
        facts = facts - deleted | added
        values |= {fluent: values.get(fluent, 0) + shift for fluent, shift in shifts.items()}
    return replace(task, init=frozenset(facts), values=values)


def others(flights: Iterable[Flight], flight: Flight) -> Iterator[Flight]:
    return (other for other in flights if other is not flight)
