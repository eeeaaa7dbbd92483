"""The one stream from which the terminal, the JSON, the journal and the report are all made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from deskplan.domain.facts import Fact
from deskplan.executor.diagnosis import Cause, Detail
from deskplan.executor.ladder import Rung
from deskplan.hardware.rig import Status
from deskplan.perception.observation import StateVariable

Monitor: TypeAlias = Literal["postcondition", "scene", "goal"]
Ending: TypeAlias = Literal["done", "incomplete", "refused", "stopped"]


@dataclass(frozen=True)
class Started:
    """The first event: enough to open the same task and rig again."""

    domain: str
    files: Mapping[str, str]  # the task's files, name to text
    rig: Mapping[str, Any]
    settings: Mapping[str, Any]
    instruction: str | None = None
    safety: Mapping[str, Any] | None = None  # the rules in force; version 1 did not record them
    plan: tuple[str, ...] | None = None  # if one was given
    world: str | None = None  # its name; version 1 did not record it
    awaits_goal: bool = False  # the task's own goal is not to be pursued


@dataclass(frozen=True)
class Reopened:
    """The first event of each resumption: what now stands in place of those parts of `Started`."""

    rig: Mapping[str, Any]
    settings: Mapping[str, Any]
    safety: Mapping[str, Any]


@dataclass(frozen=True)
class GoalSet:
    reading: str
    goal: Any
    wishes: Any = None  # of an instruction, for kinds that turn up after a resume


@dataclass(frozen=True)
class Planned:
    steps: tuple[str, ...]
    left_out: tuple[str, ...]
    # Causal links: the step that makes a fact true (None: the start), the fact, and the step that
    # needs it (None: the goal). Steps count from 0.
    links: tuple[tuple[int | None, str, int | None], ...] = ()
    purpose: str | None = None  # of a detour, in order to look


@dataclass(frozen=True)
class Calling:
    """In the journal, on disk, before the call is made."""

    id: str
    tool: str
    arguments: Mapping[str, Any]
    step: tuple[str, ...] | None  # the action, then its arguments; None for a look
    waited: float = 0.0  # seconds on the rig's clock, since the call before
    at: float = 0.0  # seconds on the rig's clock, since the run's first call
    overlaps: bool = False  # other calls may be made before its reply
    duration: float | None = None  # of a durative step, in seconds, as planned


@dataclass(frozen=True)
class Replied:
    id: str
    status: Status
    data: Mapping[str, Any]
    text: str
    seconds: float
    at: float = 0.0
    picture: str | None = None  # its file in the run's album; empty if it could not be kept


@dataclass(frozen=True)
class Cancelled:
    """The rig was asked to cut a call short. Its reply is still to come."""

    id: str
    reason: str
    at: float


@dataclass(frozen=True)
class Clocked:
    """When PDDL time began, so that a resumed run knows how much of it has passed."""

    zero: float  # seconds since the epoch


@dataclass(frozen=True)
class Believed:
    """The belief changed: these variables now make these facts true."""

    values: tuple[tuple[StateVariable, tuple[Fact, ...]], ...]
    objects: Mapping[str, str]  # newly known
    concludes: str | None = None  # the id of the call whose outcome this settles
    took_effect: bool = False  # that call did
    doubts: str | None = None  # the id of a call that was judged, and whose outcome stays unknown
    numbers: tuple[tuple[Fact, float], ...] = ()
    literals_come: int = 0  # how many timed literals are in the belief


@dataclass(frozen=True)
class Failure:
    step: str | None  # the last step called
    cause: Cause
    detail: Detail
    rung: Rung
    evidence: str
    monitor: Monitor
    subjects: tuple[str, ...]
    predicted: tuple[str, ...]
    seen: tuple[str, ...]
    call: int  # how many calls had been made
    text: str = ""  # the skill's own words
    sure: bool = True  # False: the evidence fits another cause too, which it names


@dataclass(frozen=True)
class Asked:
    question: str
    answer: str | None


@dataclass(frozen=True)
class Resumed:
    gap: tuple[str, ...]  # where the remembered belief and the fresh looks differ


@dataclass(frozen=True)
class Support:
    """One belief that the goal rests on, and how well the looks bear it out."""

    claim: str
    confidence: float | None  # None: no look has been able to test it
    source: str
    age: int  # in looks


@dataclass(frozen=True)
class Outcome:
    """The agent's own account. It claims only what it observed."""

    outcome: Ending
    cause: Cause | None
    reason: str | None  # why it ended short
    unmet: tuple[str, ...]
    unchecked: tuple[str, ...]  # what no look could confirm
    failures: tuple[Failure, ...]
    calls: int
    robot_seconds: float
    thinking_seconds: float
    decisions: int  # calls of the planner
    interventions: int
    exit_status: int
    findings: tuple[str, ...] = ()  # what it was sent to find out
    support: tuple[Support, ...] = ()


@dataclass(frozen=True)
class Paused:
    paused: bool  # False: told to go on


@dataclass(frozen=True)
class Settled:
    """A run that stays on duty has done all that it can for now."""

    account: Outcome


@dataclass(frozen=True)
class Checkpoint:
    """All that a resumed run needs of the calls, beliefs and failures before this."""

    belief: Believed
    claims: tuple[tuple[Fact, bool, tuple[str, ...]], ...]  # effects that a step must not repeat
    unresolved: tuple[tuple[str, ...], ...]  # steps of unknown outcome
    calls: int
    robot_seconds: float
    at: float


@dataclass(frozen=True)
class Truth:
    """From the simulator, for the report. The agent never receives it."""

    state: Any
    rest: Any = None  # what else it would take to restore the simulator


@dataclass(frozen=True)
class Graded:
    passed: bool
    unmet: tuple[str, ...]
    goal: str | None = None  # as it was read back, if it is not the goal in the task's files


Event: TypeAlias = (
    Started
    | Reopened
    | GoalSet
    | Planned
    | Calling
    | Replied
    | Cancelled
    | Clocked
    | Believed
    | Failure
    | Asked
    | Resumed
    | Outcome
    | Paused
    | Settled
    | Checkpoint
    | Truth
    | Graded
)
Listener: TypeAlias = Callable[[Event], None]
