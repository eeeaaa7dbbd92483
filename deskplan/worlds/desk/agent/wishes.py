"""What an instruction asks of a desk, kept so that it covers kinds that turn up later."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

from deskplan.language.client import Model
from deskplan.language.dialogue import NoGoal
from deskplan.language.reference import Scene, Thing, categorise
from deskplan.perception.adapter import UNKNOWN, Declined, Understood
from deskplan.perception.belief import Belief
from deskplan.worlds.desk.agent.adapter import DeskAdapter
from deskplan.worlds.desk.agent.facts import group
from deskplan.worlds.desk.agent.fates import Fate, Fates, Usual, goal_of, read_back
from deskplan.worlds.desk.layout import Rules


class Wishes(NamedTuple):
    adapter: DeskAdapter  # with the layout's own goal
    model: Callable[[], Model]  # a resumed run needs none until a new kind turns up
    fates: Fates
    groups: Mapping[str, Fate]  # by the mention of a kind or a category
    considered: list[str]  # kinds, so that the model is asked about each only once

    def understood(self, things: Iterable[Thing]) -> Understood:
        scene = Scene(things, self.considered)
        adapter = self.adapter.with_goal(goal_of(self.fates, self.adapter.rules, scene))
        return Understood(adapter, read_back(adapter.rules, scene), self.widen, self._saved())

    def widen(self, belief: Belief) -> Understood | Declined | None:
        """The goal with the kinds that have turned up since. None if they are all to stay."""
        now = scene_of(self.adapter.rules, belief)
        if not (new := [kind for kind in now.kinds if kind not in self.considered]):
            return None
        found = categorise(new, list(self.groups), self.model()) if self.groups else {}
        self.considered.extend(new)
        if not (found or isinstance(self.fates.get(None), str)):
            return None
        fates = dict(self.fates) | {kind: self.groups[text] for kind, text in found.items()}
        try:
            return self._replace(fates=fates).understood(now.things)
        except NoGoal as no_goal:
            return Declined(no_goal.reason, no_goal.question)

    def _saved(self) -> dict[str, Any]:
        fates, groups = (
            [[name, {"bin": f} if isinstance(f, str) else {"usual": f.name}] for name, f in items]
            for items in (self.fates.items(), self.groups.items())
        )
        return {"fates": fates, "groups": groups, "considered": [*self.considered]}

    @classmethod
    def recalled(cls, saved: Any, adapter: DeskAdapter, model: Callable[[], Model]) -> Self:
        fates, groups = (
            {name: fate.get("bin") or Usual[fate["usual"]] for name, fate in saved[part]}
            for part in ("fates", "groups")
        )
        return cls(adapter, model, fates, groups, saved["considered"])


def scene_of(rules: Rules, belief: Belief) -> Scene:
    facts = group(belief.facts)
    kind_of = defaultdict(lambda: UNKNOWN, ((fact[0], fact[1]) for fact in facts["kind"]))
    states = defaultdict(list)
    for fill in ("full", "empty"):
        for (item,) in facts[fill]:
            states[item].append(fill)
    for upper, lower in sorted(facts["on"]):
        states[upper].append(f"on {kind_of[lower]}")
        states[lower].append(f"under {kind_of[upper]}")
    put_away = {item for item, _ in facts["in"]}
    things = [
        Thing(item, (kind_of[item],), tuple(states[item]))
        for item in belief.objects
        if item not in put_away and belief.value(("where", item))
    ]
    return Scene(things, (kind for bin_ in rules.bins.values() for kind in bin_.takes))
