"""What came of a step: its reply against what the looks then showed."""

from enum import Enum, auto
from typing import NamedTuple

from deskplan.executor.diagnosis import Detail
from deskplan.hardware.rig import Status
from deskplan.operators.contract import Skill


class Seen(Enum):
    DONE = auto()
    NOT_DONE = auto()
    IN_PART = auto()
    HIDDEN = auto()  # no look can show its effects
    TOO_EARLY = auto()  # the looks have not settled it


class Again(Enum):
    """When the step may be called again without a person's yes."""

    FREELY = auto()
    UNLESS_BARRED = auto()  # by a contract that says `reversible: false`
    IF_HARMLESS = auto()  # it is reversible or repeatable
    NEVER = auto()  # until its reason has been lifted

    def is_in_doubt_for(self, skill: Skill) -> bool:
        """Whether another call could do twice what cannot be undone."""
        if skill.reversible or skill.contract.repeatable:
            return False
        barred = self is Again.UNLESS_BARRED and skill.contract.reversible is False
        return barred or self is Again.IF_HARMLESS


class Ruling(NamedTuple):
    worked: bool
    detail: Detail | None  # what was amiss, even if it worked
    again: Again


# fmt: off
TABLE: dict[tuple[Status, Seen], Ruling] = {
    (Status.OK,      Seen.DONE):      Ruling(True,  None,                Again.UNLESS_BARRED),
    (Status.OK,      Seen.HIDDEN):    Ruling(True,  None,                Again.UNLESS_BARRED),
    (Status.OK,      Seen.NOT_DONE):  Ruling(False, Detail.FALSE_REPORT, Again.UNLESS_BARRED),
    (Status.OK,      Seen.IN_PART):   Ruling(False, Detail.FALSE_REPORT, Again.UNLESS_BARRED),
    (Status.OK,      Seen.TOO_EARLY): Ruling(False, Detail.FALSE_REPORT, Again.IF_HARMLESS),
    # A failure may come after the harm is done, as when a pump faults once it has dosed.
    (Status.FAILED,  Seen.DONE):      Ruling(True,  Detail.FALSE_REPORT, Again.UNLESS_BARRED),
    (Status.FAILED,  Seen.HIDDEN):    Ruling(False, Detail.SLIP,         Again.IF_HARMLESS),
    (Status.FAILED,  Seen.NOT_DONE):  Ruling(False, Detail.SLIP,         Again.FREELY),
    (Status.FAILED,  Seen.IN_PART):   Ruling(False, Detail.SLIP,         Again.UNLESS_BARRED),
    (Status.FAILED,  Seen.TOO_EARLY): Ruling(False, Detail.SLIP,         Again.IF_HARMLESS),
    (Status.TIMEOUT, Seen.DONE):      Ruling(True,  Detail.TIMEOUT,      Again.UNLESS_BARRED),
    (Status.TIMEOUT, Seen.HIDDEN):    Ruling(False, Detail.TIMEOUT,      Again.IF_HARMLESS),
    (Status.TIMEOUT, Seen.NOT_DONE):  Ruling(False, Detail.TIMEOUT,      Again.FREELY),
    (Status.TIMEOUT, Seen.IN_PART):   Ruling(False, Detail.TIMEOUT,      Again.UNLESS_BARRED),
    (Status.TIMEOUT, Seen.TOO_EARLY): Ruling(False, Detail.TIMEOUT,      Again.IF_HARMLESS),
}
# fmt: on
# Once it has been watched to a standstill, no reply is as a timeout. A refusal moved nothing.
TABLE |= {(Status.UNANSWERED, seen): TABLE[Status.TIMEOUT, seen] for seen in Seen}
TABLE |= {
    (Status.REFUSED, seen): Ruling(seen is Seen.DONE, Detail.REFUSED, Again.NEVER) for seen in Seen
}

# For a step that cannot be undone: what its facts and its numbers show, where they differ.
WITH_NUMBERS: dict[tuple[Seen, Seen | None], Seen] = {
    (Seen.HIDDEN, Seen.NOT_DONE): Seen.TOO_EARLY,  # the skill or the gauge is wrong
    (Seen.NOT_DONE, Seen.IN_PART): Seen.IN_PART,
    (Seen.NOT_DONE, Seen.DONE): Seen.IN_PART,
}


def rule(status: Status, seen: Seen, *, is_partly_hidden: bool, may_be_moving: bool) -> Ruling:
    """The table's ruling, with more caution where the looks cannot have shown all that came."""
    ruling = TABLE[status, seen]
    if ruling.again is Again.UNLESS_BARRED and seen is Seen.IN_PART and is_partly_hidden:
        return ruling._replace(again=Again.IF_HARMLESS)
    if ruling.again is Again.FREELY and may_be_moving:
        return ruling._replace(again=Again.UNLESS_BARRED)
    return ruling
