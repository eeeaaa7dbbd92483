"""The gate's check that no skill touches a forbidden object."""

from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize

from deskplan.hardware.gate import Check, Objection
from deskplan.hardware.refusal import refusal
from deskplan.hardware.rig import Call
from deskplan.perception.belief import Belief
from deskplan.perception.brief import Brief
from deskplan.perception.observation import Observation

SURE = 2  # the lead, in looks, that settles whether an object is of a forbidden kind
MEMORY = 4  # the greatest lead, so that old looks cannot outvote new ones for ever


class Forbidden(Check):
    """By id, by PDDL type, or by the kind that looks report. When in doubt, it refuses."""

    def __init__(self, words: Iterable[str], brief: Brief) -> None:
        self._words = {_fold(word) for word in words}
        self._skills = brief.skills
        self._supertypes = brief.domain.types
        self._given = {**brief.task(Belief(brief.can_change)).objects, **brief.told().objects}
        # A word that names an object or a type is not a kind, and needs no look.
        self._kinds = self._words - {_fold(name) for name in (*self._given, *self._supertypes)}
        self._lead: Counter[str] = Counter()  # looks that forbid the object, less those that do not
        self._seen_as: dict[str, str] = {}

    def saw(self, observation: Observation) -> None:
        ids = {_fold(name) for name in observation.objects}
        self._kinds -= ids - {_fold(kind) for kind in self._seen_as.values()}
        for facts in observation.readings.values():
            for _, name, kind in (fact for fact in facts if fact[0] == "kind" and len(fact) == 3):
                forbidden = _fold(kind) in self._words
                lead = self._lead[name] + (1 if forbidden else -1)
                self._lead[name] = max(-MEMORY, min(MEMORY, lead))
                if forbidden:
                    self._seen_as[name] = kind
                    self._kinds.add(_fold(kind))

    def objection(self, call: Call, fresh: bool) -> Objection | None:
        doubts = []
        for argument, name in call.arguments.items():
            if not isinstance(name, str):
                continue
            declared = self._type_of(call.tool, argument)
            type_ = self._given.get(name) or self._given.get(name.lower()) or declared
            if _fold(name) in self._words:
                return _object(name, f"{name} is forbidden.")
            if types := self._words & self._supertypes.get(type_ or "", set()):
                return _object(name, f"{name} is of type {min(types)}, which is forbidden.")
            if self._lead[name] >= SURE:
                return _object(
                    name, f"{name} is of kind {self._seen_as[name]}, which is forbidden."
                )
            has_a_kind = name in self._lead or (declared and type_ not in self._given.values())
            if self._kinds and has_a_kind and self._lead[name] > -SURE:
                doubts.append(name)
        if doubts:
            text = f"Looks have not shown that {doubts[0]} is not of a forbidden kind."
            return _object(doubts[0], text)._replace(another_look_may_help=True)
        return None

    def _type_of(self, tool: str, argument: str) -> str | None:
        for skill in self._skills.values():
            if skill.tool == tool and argument in skill.positions:
                return skill.operator.parameters[skill.positions[argument]].type
        return None


def _object(name: str, text: str) -> Objection:
    return Objection(refusal("forbidden", text, name=name))


def _fold(word: str) -> str:
    """A rule must not miss its object over letter case, or a no-break space pasted with it."""
    return normalize("NFKC", word).strip().casefold()
