"""Watching for a step's effects: what to look for, when, and at what odds."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from deskplan.domain.facts import State
from deskplan.perception.observation import StateVariable

UNREPORTED = 1 / 19  # the odds that a step which did not report success worked all the same


class Watch(NamedTuple):
    """What to look for after a call."""

    effects: Mapping[StateVariable, State]
    odds: float  # beforehand, that they are not as is now believed
    seconds: float = 0.0  # for how long it is too early to say that they are not there
    at_stake: bool = False  # a mistake could not be undone, so looks must make sure
    began: float | None = None  # when the call was made, if its delay is the rig's lag alone
    polls: int = 0  # how many looks have been searched for them already
    reveals: Collection[str] = ()  # the predicates that the step is there to find out


def odds_after(polls: int, odds: float, believed: bool) -> float:
    """Against the belief, once so many looks have not shown the effects.

    Each is one more chance of a fluke, so the next sighting needs more to back it.
    """
    if polls < 1:
        return odds
    return max(odds, (polls + 1) ** 2) if believed else min(odds, UNREPORTED)


def next_poll(waited: float, patience: float) -> float:
    """When to look again, in seconds from the start of a wait. The intervals grow."""
    return waited + min(max(0.5, patience / 60), patience / 250 + waited / 3)
