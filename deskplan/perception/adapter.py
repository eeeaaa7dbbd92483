"""The domain adapter: all that the agent is told, and all that sets one domain apart."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from deskplan.domain.facts import Fact, State, Step, show
from deskplan.domain.task import Domain, Task
from deskplan.domain.timed import TimedLiteral
from deskplan.operators.contract import Look, Skills, amended
from deskplan.operators.semantics import Change, Situation
from deskplan.operators.visibility import Visibility
from deskplan.perception.belief import Belief
from deskplan.perception.observation import NOTHING, Observation, StateVariable

UNKNOWN = "unknown"  # the kind of an object that a rig sees and cannot name


class Shortfall(NamedTuple):
    """A part of the goal that cannot be reached, in the user's words."""

    subjects: tuple[str, ...]
    reason: str
    forbidden: bool = False  # a rule stands in the way, so the agent refuses it

    def __str__(self) -> str:
        return f"{', '.join(self.subjects)}: {self.reason}"


class Reformulation(NamedTuple):
    task: Task
    shortfalls: tuple[Shortfall, ...] = ()


class Inquiry(NamedTuple):
    """A question about the world, and what each answer would establish."""

    text: str
    answers: Mapping[str, Mapping[StateVariable, State]]


class Understood(NamedTuple):
    """An instruction became a goal."""

    adapter: DomainAdapter
    reading: str  # the goal, read back in plain words
    # The same instruction applied to what has turned up since. None if nothing has.
    widen: Widen | None = None
    wishes: Any = None  # as JSON, what `World.recall` needs to make `widen` again


class Declined(NamedTuple):
    """An instruction did not become a goal."""

    reason: str
    question: str | None = None


Widen: TypeAlias = Callable[[Belief], Understood | Declined | None]


class DomainAdapter(ABC):
    """Skills, a goal, and how replies become facts. It holds nothing of the world's true state."""

    domain: Domain
    skills: Skills
    optional_skills: Set[str] = frozenset()  # a rig need not offer these
    ignores_case = False  # in names
    looks_first = True  # if not, the first plan is made on `told`, and should start by observing
    look_recaps = False  # a look senses nothing, and only repeats what skills have replied
    look: Look = Look.model_construct()  # the contract of `look`
    timed_literals: tuple[TimedLiteral, ...] = ()
    visibility: Visibility | None = None  # if set, each fact that it limits is its own variable

    @abstractmethod
    def told(self) -> Observation:
        """What is taken to be so before the first look. What it would not show is unknown."""

    @abstractmethod
    def read_look(self, data: Mapping[str, Any]) -> Observation:
        """Raises `UnreadableReply`."""

    @abstractmethod
    def task(self, belief: Belief) -> Task:
        """The whole goal, starting from what is believed."""

    @property
    def is_classical(self) -> bool:
        """Its task has no time and no numbers."""
        return self.domain.is_classical

    def saved_goal(self) -> Any:
        """The goal as JSON data, for the journal. Needed only if a run can be given another."""
        raise NotImplementedError

    def with_saved_goal(self, saved: Any) -> DomainAdapter:
        raise NotImplementedError

    def recast(self, variable: StateVariable, value: State) -> State:
        """A value that was read under another goal, as it would be read under this one."""
        return value

    def forgettable(self, belief: Belief) -> set[str]:
        """The objects that no goal can have any more use for."""
        return set()

    def amend(self, fields: Mapping[str, Mapping[str, Any]]) -> None:
        """Take in the fields of contracts that a rig gives, by tool."""
        if fields:
            self.skills = amended(self.domain, self.skills, fields)
            self.look = self.look.model_copy(update=fields.get("look", {}))

    def in_view(self, observation: Observation, belief: Belief) -> Observation:
        """The observation, limited to what could be seen from where the robot is."""
        return observation

    def variable_of(self, fact: Fact) -> StateVariable | None:
        """Where the evidence for a fact is kept. None if `task` works it out from other facts."""
        return fact

    def can_change(self, variable: StateVariable) -> bool:
        """If not, a reading that differs from the last is a misreading, never news."""
        return True

    def predict(self, change: Change, belief: Belief) -> dict[StateVariable, State]:
        """The value of each variable that a change touches, once it has been made."""
        values: dict[StateVariable, State] = {}
        for fact in sorted(change.deleted | change.added):
            if variable := self.variable_of(fact):
                value = values.get(variable, belief.value(variable))
                values[variable] = value | {fact} if fact in change.added else value - {fact}
        return values

    def reformulate(self, task: Task) -> Reformulation:
        """An easier task whose plans also run in `task`, and the part of the goal it gives up."""
        return Reformulation(task)

    def arguments(self, step: Step, belief: Belief) -> dict[str, Any]:
        """The arguments of a step's tool. The executor drops any extra that a rig does not list."""
        return self.skills[step.action].arguments(step)

    def describe(self, variable: StateVariable, value: State) -> str:
        return show(variable) if value else f"(not {show(variable)})"

    def inquiry(self, variable: StateVariable, belief: Belief) -> Inquiry:
        answers = {"yes": {variable: frozenset({variable})}, "no": {variable: NOTHING}}
        return Inquiry(f"The looks do not agree. Is {show(variable)} true?", answers)

    def question(self, belief: Belief) -> Inquiry | None:
        """What to ask a person if, given what has been found, the goal could mean two things."""
        return None

    def findings(self, belief: Belief) -> list[str]:
        """What the run found out. By default, the facts that its skills can reveal."""
        revealed = {name for skill in self.skills.values() for name in skill.contract.reveals}
        return sorted(show(fact) for fact in belief.facts if fact[0] in revealed)

    def caveats(self, belief: Belief) -> list[str]:
        """What the final report cannot speak for, beyond effects that no look could test."""
        return []

    def flaws(self, facts: Set[Fact]) -> Iterator[tuple[bool, str]]:
        """For `check-rig`: what is odd about what looks showed, and whether it stops a run."""
        return iter(())

    def read_report(self, step: Step, data: Mapping[str, Any], belief: Belief) -> Observation:
        """What a skill's own reply claims, by the `reports` of its contract."""
        claims: dict[StateVariable, State] = {}
        for field, predicate in self.skills[step.action].contract.reports.items():
            if field not in data or not isinstance(named := data[field], str | None):
                continue
            for name in belief.objects:
                fact = (predicate, name)
                if (name == named or fact in belief.facts) and (variable := self.variable_of(fact)):
                    claims[variable] = frozenset({fact}) if name == named else NOTHING
        return Observation(claims)

    # What the safety gate asks.

    def vocabulary(self) -> Iterable[str]:
        """The ids and kinds that the task's files mention."""
        return ()

    def name_of(self, word: str) -> str:
        """The object that the rig spells so."""
        return word

    def kinds(self, facts: Iterable[Fact]) -> Iterator[tuple[str, str]]:
        """Each object that these facts give a kind, with that kind."""
        return ((fact[1], fact[2]) for fact in facts if fact[0] == "kind" and len(fact) == 3)

    def kind_variable(self, name: str, type_: str) -> StateVariable | None:
        """Where the evidence for an object's kind is kept, if it takes looks to tell its kind."""
        return None

    def handled(self, steps: Iterable[Step], situation: Situation) -> Iterator[str]:
        """The objects that these steps would touch: those that they name, or change."""
        for step in steps:
            yield from step.args
            yield from (name for facts in situation.change(step) for f in facts for name in f[1:])

    def planning_domain(self, available: Set[str]) -> Domain:
        """The available operators, less each stand-in for one that is itself available."""
        stand_ins = {s for name in available for s in self.skills[name].contract.substitutes}
        mutual = {s for s in stand_ins if self.skills[s].contract.substitutes}
        chosen = available - (stand_ins - mutual)
        operators = {name: op for name, op in self.domain.operators.items() if name in chosen}
        return replace(self.domain, operators=operators)
