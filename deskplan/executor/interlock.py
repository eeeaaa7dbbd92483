"""Keeps a step that cannot be undone from taking effect twice."""

from deskplan.domain.facts import Fact, Step
from deskplan.domain.formula import Literal
from deskplan.domain.timed import Snap
from deskplan.operators.contract import Skills
from deskplan.operators.semantics import Situation


class Interlock:
    """A step that may have run has a claim on its effects, until a later step of ours undoes them.

    No step may bring a claimed effect about again: not the same step, nor its substitute, nor
    another that makes the same lasting change.
    """

    def __init__(self, skills: Skills) -> None:
        self._skills = skills
        self.unresolved: dict[Step, int] = {}  # calls of unknown outcome, with the failures since
        self.claims: dict[Literal, Step] = {}
        effects = (e.literal for skill in skills.values() for e in skill.operator.effects)
        self._possible = {(effect.predicate, effect.positive) for effect in effects}

    def guards(self, step: Step) -> bool:
        skill = self._skills[step.action]
        return not (skill.reversible or skill.contract.repeatable)

    def claim(self, step: Step, situation: Situation, worked: bool = False) -> None:
        """A plan may add to a number time after time, so that is claimed only while in doubt."""
        for effect in effects_of(step, situation) if self.guards(step) else ():
            if not worked or effect.predicate in situation.task.domain.predicates:
                self.claims[effect] = step

    def release(self, step: Step) -> None:
        self.claims = {effect: owner for effect, owner in self.claims.items() if owner != step}

    def undo(self, step: Step, situation: Situation) -> None:
        """This step worked."""
        for predicate, terms, positive in effects_of(step, situation) if self.claims else ():
            self.claims.pop(Literal(predicate, terms, not positive), None)

    def rival(self, step: Step, situation: Situation, for_good: bool = False) -> Step | None:
        """The earlier step that this one would repeat. `for_good`: whatever is done before it."""
        for effect in effects_of(step, situation) if self.claims and self.guards(step) else ():
            owner = self.claims.get(effect)
            if owner and not situation.holds(effect):
                lasting = (effect.predicate, not effect.positive) not in self._possible
                if lasting or (not for_good and self._are_alike(step, owner)):
                    return owner
        return None

    def _are_alike(self, one: Step, other: Step) -> bool:
        families = ({name, *skill.contract.substitutes} for name, skill in self._skills.items())
        return one.args == other.args and any({one.action, other.action} <= f for f in families)


def effects_of(step: Step, situation: Situation) -> list[Literal]:
    """Those that outlast it. If there are none, each number that it changes stands for one."""
    found: dict[Fact, bool] = {}
    ends = (False, True) if situation.task.domain.operators[step.action].durative else (False,)
    for at_end in ends:
        adds, deletes = situation.writes(Snap(step, at_end))
        for fact, value in (dict.fromkeys(deletes, False) | dict.fromkeys(adds, True)).items():
            if found.setdefault(fact, value) != value:
                del found[fact]
    updates = (each for at_end in ends for each in situation.updates(Snap(step, at_end)))
    found = found or {update.target.bind(binding): True for update, binding in updates}
    return [Literal.of(fact, value) for fact, value in found.items()]
