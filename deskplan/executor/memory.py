"""What a run that was cut short knew, recovered from its events."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from deskplan.domain.facts import Fact, Plan, State, Step
from deskplan.domain.formula import Literal
from deskplan.domain.plan_file import as_plan
from deskplan.executor.events import (
    Believed,
    Calling,
    Checkpoint,
    Clocked,
    Event,
    Failure,
    GoalSet,
    Paused,
    Planned,
    Replied,
    Started,
)
from deskplan.hardware.rig import Reply
from deskplan.perception.adapter import DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.observation import NOTHING, StateVariable


@dataclass
class Unjudged:
    """A skill was called, and what came of it never reached the belief."""

    step: Step
    calling: Calling
    reply: Reply | None = None


@dataclass
class Memory:
    values: dict[StateVariable, State] = field(default_factory=dict)
    numbers: dict[Fact, float] = field(default_factory=dict)
    objects: dict[str, str] = field(default_factory=dict)
    goal: GoalSet | None = None
    given: tuple[str, ...] | None = None  # the lines of a plan that the run was given
    plan: Plan | None = None  # what is left of that
    has_planned: bool = False
    unjudged: dict[str, Unjudged] = field(default_factory=dict)  # by id
    unsettled: set[Step] = field(default_factory=set)  # earlier calls whose outcome stayed unknown
    history: list[Step] = field(default_factory=list)  # the steps that took effect, in order
    failures: list[Failure] = field(default_factory=list)
    calls: int = 0
    robot_seconds: float = 0.0
    elapsed: float = 0.0  # by the last event
    zero: float | None = None  # when PDDL time began, since the epoch
    literals_come: int = 0
    claims: dict[Literal, Step] = field(default_factory=dict)  # as of a checkpoint
    is_paused: bool = False
    _overlapping: set[str] = field(default_factory=set)  # calls whose time is counted in the waits

    def note_checkpoint(self, event: Checkpoint) -> None:
        self.values, self.objects, self.history, self.unjudged = {}, {}, [], {}
        self.given = self.plan = None
        self.note_belief(event.belief)
        self.claims = {Literal.of(f, true): Step(s[0], s[1:]) for f, true, s in event.claims}
        self.unsettled = {Step(step[0], step[1:]) for step in event.unresolved}
        self.calls, self.robot_seconds, self.elapsed = event.calls, event.robot_seconds, event.at

    def note_call(self, event: Calling) -> None:
        self.calls, self.elapsed = self.calls + 1, event.at
        self.robot_seconds += event.waited
        if event.overlaps:
            self._overlapping.add(event.id)
        if event.step:
            for earlier in () if event.overlaps else list(self.unjudged):
                self.unsettled.add(self.unjudged.pop(earlier).step)
            self.unjudged[event.id] = Unjudged(Step(event.step[0], event.step[1:]), event)

    def note_reply(self, event: Replied) -> None:
        self.elapsed = max(self.elapsed, event.at)
        self.robot_seconds += event.seconds * (event.id not in self._overlapping)
        if call := self.unjudged.get(event.id):
            call.reply = Reply(event.status, event.data, event.text, event.seconds)

    def note_belief(self, event: Believed) -> None:
        self.objects |= event.objects
        self.values |= {variable: frozenset(facts) for variable, facts in event.values}
        self.numbers.update(event.numbers)
        self.literals_come = event.literals_come
        if event.doubts in self._overlapping and event.doubts in self.unjudged:
            self.unsettled.add(self.unjudged.pop(event.doubts).step)
        if call := self.unjudged.pop(event.concludes or "", None):
            self.unsettled.discard(call.step)
            self.history += [call.step] * event.took_effect
            if event.took_effect and self.plan:
                self.plan = after(call.step, self.plan)

    def gap(self, adapter: DomainAdapter, belief: Belief) -> Iterator[str]:
        """Where the belief now differs from what was remembered."""
        remembered = {**adapter.told().readings, **self.values}
        for variable in sorted(belief.variables):
            then, now = remembered.get(variable, NOTHING), belief.value(variable)
            if then != now and (then or belief.would_show(variable, NOTHING)):
                before, after = adapter.describe(variable, then), adapter.describe(variable, now)
                yield f"remembered: {before}; now: {after}"


def after(step: Step, plan: Plan) -> Plan:
    """The rest of a plan, once a step has worked. It may have been a substitute for the first."""
    return plan[1:] if plan and plan[0].args == step.args else plan


def remember(events: Iterable[Event]) -> Memory:
    memory = Memory()
    for event in events:
        match event:
            case Started(plan=given) if given is not None:
                memory.given, memory.plan = given, as_plan(given)
            case Planned() if memory.plan is not None:
                memory.plan, memory.has_planned = as_plan(event.steps), True
            case GoalSet():
                memory.goal = event
                memory.given = memory.plan = None  # it was for another goal
            case Paused():
                memory.is_paused = event.paused
            case Checkpoint():
                memory.note_checkpoint(event)
            case Failure():
                memory.failures.append(event)
            case Clocked():
                memory.zero = event.zero
            case Calling():
                memory.note_call(event)
            case Replied():
                memory.note_reply(event)
            case Believed():
                memory.note_belief(event)
    return memory
