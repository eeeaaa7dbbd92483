"""The gate's check that a skill's precondition holds in the world as it is now."""

from collections import ChainMap, Counter
from collections.abc import Mapping
from itertools import product

from deskplan.domain.facts import Fact, State, Step
from deskplan.domain.formula import TRUE, Formula, Literal, Term
from deskplan.hardware.gate import Check, Objection
from deskplan.hardware.refusal import refusal, spoken
from deskplan.hardware.rig import Call, Reply, Status
from deskplan.operators.contract import Skill
from deskplan.operators.semantics import Situation
from deskplan.perception.belief import Belief
from deskplan.perception.brief import Brief
from deskplan.perception.observation import NOTHING, Aspect, Observation

UNSEEN = "some "  # with a type: what a gripper that no look shows may have held from the start


class Preconditions(Check):
    """Objects only to a condition known to be false. What cannot be seen is left to the rig.

    What never changes about an object, such as the bin that it belongs in, is a rule of the task
    and no matter of safety. The gate does not enforce it, and so gives nothing away.
    """

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        told = brief.told()
        fluents = brief.domain.fluents
        self._objects = {**brief.task(Belief(brief.can_change)).objects, **told.objects}
        # The last reading of each aspect, or the effect of the last skill that changed it.
        self._known: dict[Aspect, State] = {
            aspect: facts
            for aspect, facts in told.readings.items()
            if not any(fact[0] in fluents for fact in facts)
        }
        self._presumed: set[Aspect] = set()
        self._look = Observation({})
        self._has_moved = False
        self._admitted: list[Step] = []  # what the call that was last let through may mean

    def saw(self, observation: Observation) -> None:
        self._look = observation
        self._objects |= observation.objects
        self._known = {a: v for a, v in self._known.items() if not observation.would_show(a, v)}
        self._known |= observation.readings
        self._presumed -= observation.readings.keys()

    def objection(self, call: Call, fresh: bool) -> Objection | None:
        self._admitted = []
        skills = [skill for skill in self._brief.skills.values() if skill.tool == call.tool]
        if not skills:
            return None
        if not fresh:
            text = f"No look has shown whether {spoken(call)} is safe."
            return Objection(refusal("precondition", text, name=call.tool), True)
        unmet = dict(ChainMap(*(self._unmet_by_step(skill, call) for skill in reversed(skills))))
        self._admitted = [step for step, conditions in unmet.items() if not conditions]
        if self._admitted:
            return None
        # Explain by the step that was most likely meant: the nearest to being allowed.
        times = Counter(_predicate(conditions[0]) for conditions in unmet.values())
        condition = min(unmet.values(), key=lambda c: (len(c), times[_predicate(c[0])]))[0]
        text = f"{spoken(call)} needs {condition}, which is not so."
        return Objection(refusal("precondition", text, name=str(condition)), True)

    def moved(self, reply: Reply) -> None:
        self._has_moved |= reply.ok
        for step in self._admitted:
            for aspect, value in self._effects(step).items():
                if reply.ok and len(self._admitted) == 1:
                    self._known[aspect] = value
                    self._presumed.add(aspect)
                elif aspect in self._presumed or reply.status is not Status.FAILED:
                    self._known.pop(aspect, None)

    def _unmet_by_step(self, skill: Skill, call: Call) -> dict[Step, list[Formula]]:
        """A call need not name all of its operator's parameters, so it may mean several steps."""
        named = {at: self._name(call.arguments.get(key)) for key, at in skill.positions.items()}
        parameters = dict(enumerate(skill.operator.parameters))
        unseen = {named.get(at, UNSEEN + p.type): p.type for at, p in parameters.items()}
        belief = Belief(self._brief.can_change)
        belief.presume(self._known)
        belief.objects = self._objects | {n: t for n, t in unseen.items() if n not in self._objects}
        task = self._brief.task(belief)
        choices = [
            [named[at]]
            if at in named
            else [o for o, type_ in task.objects.items() if p.type in task.domain.types[type_]]
            for at, p in parameters.items()
        ]
        situation = Situation(task)
        steps = (Step(skill.operator.name, arguments) for arguments in product(*choices))
        return {step: list(filter(self._can_tell, situation.blockers(step))) for step in steps}

    def _name(self, argument: object) -> str:
        """PDDL ignores letter case."""
        name = str(argument)
        return name.lower() if name not in self._objects and name.lower() in self._objects else name

    def _can_tell(self, condition: Formula) -> bool:
        domain = self._brief.domain
        if not isinstance(condition, Literal) or condition.predicate in domain.derived:
            return all(self._look.would_show((name,), NOTHING) for name in domain.fluents)
        fact = condition.fact
        aspect = self._brief.aspect_of(fact)
        if aspect is not None and not self._brief.can_change(aspect):
            return False
        return (
            aspect is None
            or aspect in self._known
            or condition.predicate not in domain.fluents
            or self._look.would_show(aspect, frozenset({fact}))
            or (self._has_moved and any(name.startswith(UNSEEN) for name in fact))
        )

    def _effects(self, step: Step) -> Mapping[Aspect, State]:
        """The new value of each aspect that the step changes whatever the state."""
        operator = self._brief.domain.operators[step.action]
        binding: dict[Term, str] = dict(zip(operator.parameters, step.args, strict=True))
        values: dict[Aspect, set[Fact]] = {}
        for literal, variables, condition in operator.effects:
            if variables or condition != TRUE:
                continue
            fact = literal.bind(binding)
            if aspect := self._brief.aspect_of(fact):
                values.setdefault(aspect, set()).update([fact] if literal.positive else [])
        return {aspect: frozenset(facts) for aspect, facts in values.items()}


def _predicate(condition: Formula) -> object:
    return condition.predicate if isinstance(condition, Literal) else condition
