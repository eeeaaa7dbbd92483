"""The one interface between the agent and a world: list the tools, call one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum
from threading import Event
from typing import Any, NamedTuple, Self

from deskplan.domain.facts import Step
from deskplan.errors import BadCall, did_you_mean
from deskplan.hardware.clock import REAL_TIME, Clock
from deskplan.hardware.futures import on_thread
from deskplan.hardware.pictures import Picture

LOOK = "look"
DURATION = "duration"  # the argument, in seconds, for a step that may choose how long it lasts
STOP_SECONDS = 2.0  # for a motion that has been cancelled to stop, and say so


class Tool(NamedTuple):
    name: str
    description: str
    schema: Mapping[str, Any]  # JSON Schema of the arguments
    moves: bool = True  # False if it only senses
    contract: Mapping[str, Any] = {}  # fields that replace those of its skills' contracts

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.schema.get("properties", {})  # type: ignore[no-any-return]

    @property
    def required(self) -> Sequence[str]:
        return self.schema.get("required", ())  # type: ignore[no-any-return]

    @property
    def takes_any(self) -> bool:
        """Whether it takes arguments that it does not list."""
        return self.schema.get("additionalProperties") is True


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    timeout: float = 30.0  # seconds
    id: str | None = None  # a rig that remembers ids never runs the same one twice
    cancel: Event = field(default_factory=Event, compare=False, repr=False)  # set: stop and hold
    step: Step | None = field(default=None, compare=False)  # what it is for, if the caller knows


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"  # the call was sound and the action failed
    REFUSED = "refused"  # turned down before any motion
    TIMEOUT = "timeout"  # cut short by its timeout or a cancel, and known to have stopped
    UNANSWERED = "unanswered"  # no reply in time: it may have worked, or may still be moving
    ABORTED = "aborted"  # the rig has stopped, and wants no further motion


class Reply(NamedTuple):
    status: Status
    data: Mapping[str, Any]  # for code; may be empty
    text: str = ""  # for people; never parsed
    seconds: float = 0.0  # on the robot's clock
    picture: Picture | None = None  # for people: what the camera saw

    @property
    def ok(self) -> bool:
        return self.status is Status.OK


class Rig(ABC):
    """A robot, real or simulated."""

    clock: Clock = REAL_TIME

    @abstractmethod
    def tools(self) -> Mapping[str, Tool]:
        """The skills on offer, by name."""

    @abstractmethod
    def call(self, call: Call) -> Reply:
        """Run one skill until it ends, times out or is cancelled.

        Raises `BadCall` for the caller's mistakes and `RigError` if the rig itself is lost. If any
        exception passes through, Ctrl-C included, the motion is stopped and the arm holds.
        """

    def start(self, call: Call) -> Future[Reply]:
        """As `call`, but it returns at once, so that several calls can be open.

        Wait for the reply with `clock.wait`. An error is raised at once, or is the future's.
        By default `call` runs on a thread of its own.
        """
        return on_thread(lambda: self.call(call))

    def recall(self, call_id: str) -> Reply | None:
        """How an earlier call ended, if this rig remembers. Moves nothing."""
        return None

    def stragglers(self) -> Mapping[Future[Any], str]:
        """The endings of motions that were given up on and still run, each with its tool.

        A motion that is called meanwhile would wait for them.
        """
        return {}

    def caveats(self) -> Iterable[str]:
        """What the account of a run should say about the rig."""
        return ()

    def close(self) -> None:  # noqa: B027 (most rigs hold nothing that needs closing)
        """Let go of the connection. The arm keeps holding."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def check_call(tools: Mapping[str, Tool], call: Call) -> None:
    """Raise `BadCall` unless the tool exists and the arguments have the right names."""
    if call.tool not in tools:
        raise BadCall(f"There is no tool {call.tool!r}.{did_you_mean(call.tool, tools)}")
    tool = tools[call.tool]
    for name in call.arguments:
        if name not in tool.parameters and not tool.takes_any:
            hint = did_you_mean(name, tool.parameters)
            raise BadCall(f"{tool.name} takes no argument {name!r}.{hint}")
    for name in tool.required:
        if name not in call.arguments:
            raise BadCall(f"{tool.name} needs the argument {name!r}.")
