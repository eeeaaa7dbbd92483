"""The brief for any PDDL domain, whose `look` lists the facts that are true."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NotRequired

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from deskplan.domain.facts import Fact, Step, show
from deskplan.domain.formula import Formula
from deskplan.domain.pddl.reader import parse_goal
from deskplan.domain.task import Task
from deskplan.operators.contract import Skills
from deskplan.perception.belief import Belief
from deskplan.perception.brief import Brief
from deskplan.perception.observation import Observation, UnreadableReply, checked


@with_config(ConfigDict(coerce_numbers_to_str=True, defer_build=True))
class Facts(TypedDict):
    facts: list[tuple[str, ...]]
    covers: NotRequired[list[str] | None]


_FACTS = TypeAdapter(Facts)


class PddlBrief(Brief):
    """The problem file is what the agent is told. A look overrules it."""

    def __init__(self, problem: Task, skills: Skills) -> None:
        self.problem = problem
        self.domain = problem.domain
        self.skills = skills
        derived = {axiom.predicate for axiom in self.domain.axioms}
        self._basic = {p: terms for p, terms in self.domain.predicates.items() if p not in derived}
        # PDDL ignores letter case and a rig may not, so each name goes back as the rig spelt it.
        self._spelling: dict[str, str] = {}

    def with_goal(self, goal: Formula) -> "PddlBrief":
        return PddlBrief(replace(self.problem, goal=goal), self.skills)

    def saved_goal(self) -> Any:
        return str(self.problem.goal)

    def with_saved_goal(self, saved: Any) -> "PddlBrief":
        return self.with_goal(parse_goal(saved, self.domain, self.problem.objects))

    def told(self) -> Observation:
        readings = {fact: frozenset({fact}) for fact in sorted(self.problem.init)}
        return Observation(readings, self.problem.objects)

    def task(self, belief: Belief) -> Task:
        return replace(self.problem, objects=dict(belief.objects), init=frozenset(belief.facts))

    def read_look(self, data: Mapping[str, Any]) -> Observation:
        reply = checked(_FACTS, data)
        listed = reply.get("covers")
        covers = self.domain.fluents if listed is None else {name.lower() for name in listed}
        newcomers: dict[str, str] = {}
        facts = [
            self._fact(words, newcomers)
            for words in reply["facts"]
            if words and words[0].lower() in self._basic
        ]
        readings = {fact: frozenset({fact}) for fact in facts}
        return Observation(readings, newcomers, lambda aspect, _: aspect[0] in covers)

    def _fact(self, words: tuple[str, ...], newcomers: dict[str, str]) -> Fact:
        predicate, *spelt = words
        parameters = self._basic[predicate.lower()]
        if len(spelt) != len(parameters):
            raise UnreadableReply(f"{show(words)}: {predicate} takes {len(parameters)} arguments")
        names = [word if word in self.problem.objects else word.lower() for word in spelt]
        self._spelling.update(zip(names, spelt, strict=True))
        for name, parameter in zip(names, parameters, strict=True):
            # An object that the problem does not list gets the narrowest type that it is used as.
            supertypes = self.domain.types[parameter.type]
            if name not in self.problem.objects and newcomers.get(name, "object") in supertypes:
                newcomers[name] = parameter.type
        return (predicate.lower(), *names)

    def arguments(self, step: Step, belief: Belief) -> dict[str, Any]:
        spelt = tuple(self._spelling.get(name, name) for name in step.args)
        return super().arguments(Step(step.action, spelt), belief)
