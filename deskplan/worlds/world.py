"""What every simulator offers: a rig for the agent, and the truth for the grader."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

from deskplan.hardware.rig import Rig

Truth = TypeVar("Truth")


class Fault(NamedTuple):
    """A fault that a dial injected. Only the grader reads these."""

    kind: str  # the dial: "slip", "drift", …
    subject: str  # the object that it struck
    call: int  # during or just after which call, counted from 1


class World(ABC, Generic[Truth]):
    rig: Rig
    faults: list[Fault]

    @abstractmethod
    def truth(self) -> Truth:
        """A snapshot of how things really stand."""
