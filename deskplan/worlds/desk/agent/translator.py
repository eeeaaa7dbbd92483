"""Orders as a desk's goal. They set `Goal` alone: never safety, bins or capacities."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from deskplan.errors import listing
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.english import in_english
from deskplan.language.mention import EVERYTHING, Mention, has_words, is_bare, resembles, same
from deskplan.language.orders import Order
from deskplan.language.questions import is_countable
from deskplan.language.reference import Referent, Scene, Scope, Thing, absent, categorise
from deskplan.language.translation import translate
from deskplan.perception.adapter import UNKNOWN, Declined, Understood
from deskplan.perception.belief import Belief
from deskplan.worlds.desk.agent.adapter import DeskAdapter
from deskplan.worlds.desk.agent.facts import group
from deskplan.worlds.desk.agent.fates import Fate, Fates, Usual, goal_of, read_back
from deskplan.worlds.desk.agent.phrasebook import PHRASEBOOK
from deskplan.worlds.desk.layout import Rules


class _Wishes(NamedTuple):
    """What an instruction asks, in a form that can be applied to kinds that turn up later."""

    adapter: DeskAdapter
    dialogue: Dialogue
    scene: Scene
    fates: Fates
    groups: Mapping[str, Fate]  # by the mention of a kind or a category
    considered: set[str]  # kinds, so that the model is asked about each only once

    def understood(self) -> Understood:
        adapter = self.adapter.with_goal(goal_of(self.fates, self.adapter.rules, self.scene))
        return Understood(adapter, read_back(adapter.rules, self.scene), self.widen)

    def widen(self, belief: Belief) -> Understood | Declined | None:
        """The goal with the kinds that have turned up since. None if they are all to stay."""
        now = _scene(self.adapter.rules, belief)
        if not (new := [kind for kind in now.kinds if kind not in self.considered]):
            return None
        self.considered.update(new)
        found = categorise(new, list(self.groups), self.dialogue) if self.groups else {}
        if not (found or isinstance(self.fates.get(None), str)):
            return None
        fates = dict(self.fates) | {kind: self.groups[text] for kind, text in found.items()}
        scene = Scene(now.things, [*self.scene.kinds, *new])
        try:
            return self._replace(scene=scene, fates=fates).understood()
        except NoGoal as no_goal:
            return Declined(no_goal.reason, no_goal.question)


def translate_desk(adapter: DeskAdapter, belief: Belief, dialogue: Dialogue) -> Understood:
    scene = _scene(adapter.rules, belief)
    dialogue = in_english(dialogue, [*adapter.rules.bins], scene.kinds)
    return translate(PHRASEBOOK, partial(_goal, adapter, scene, dialogue), dialogue, scene.kinds)


def _goal(
    adapter: DeskAdapter, scene: Scene, dialogue: Dialogue, orders: Sequence[Order]
) -> Understood:
    orders = [_as_rule(order, scene, dialogue) for order in orders]
    placed = {order.subject for order in orders if order.verb != "not put"}
    orders = [order for order in orders if order.verb != "not put" or order.subject not in placed]
    referents = scene.resolve([order.subject for order in orders], dialogue)
    places = {name: _bin(name, adapter.rules, dialogue) for name in _places(orders)}
    wishes = [
        (order.subject, referent, _fate(order, places, adapter.rules, dialogue))
        for order, referent in zip(orders, referents, strict=True)
    ]
    # A category may be empty today. But then an exception would protect nothing.
    empty = {text: fate for text, found, fate in wishes if found == Referent(Scope.CATEGORY)}
    for text, fate in empty.items():
        if fate is Usual.STAYS or not any(map(scene.members, referents)):
            raise absent(text)
    for text, referent, _ in wishes:
        if referent.scope is Scope.CATEGORY:
            _confirm_if_mixed(text, referent.names, adapter.rules, dialogue)
    fates = _settle(((referent, fate) for _, referent, fate in wishes), dialogue)
    groups = {text: f for text, found, f in wishes if found.scope in (Scope.KIND, Scope.CATEGORY)}
    understood = _Wishes(adapter, dialogue, scene, fates, groups, {*scene.kinds}).understood()
    dialogue.notes.extend(absent(text).reason for text in empty)
    return understood


def _as_rule(order: Order, scene: Scene, dialogue: Dialogue) -> Order:
    """People tidy by the sort, so "flour" and "the cutlery" are all of it. The model may forget."""
    text = order.subject.removesuffix(" on desk")  # as all things are
    is_plain = Mention.read(text) == Mention(text) and text.lower() not in EVERYTHING
    if not is_plain or scene.knows(text):
        return order._replace(subject=text)
    if is_bare(text, dialogue.instruction) or not is_countable(text, dialogue.model):
        text = f"all {text}"
    return order._replace(subject=text)


def _confirm_if_mixed(text: str, kinds: Sequence[str], rules: Rules, dialogue: Dialogue) -> None:
    """Kinds that the layout sends to different bins are seldom one category to its author."""
    bins = [{name for name, bin_ in rules.bins.items() if kind in bin_.takes} for kind in kinds]
    if any(one and other and one.isdisjoint(other) for one, other in combinations(bins, 2)):
        question = f"Do you mean every {listing(kinds)}?"
        dialogue.confirm(f"I am not sure what counts as {text!r}.", question)


def _scene(rules: Rules, belief: Belief) -> Scene:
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


def _places(orders: Iterable[Order]) -> Iterable[str]:
    return dict.fromkeys(order.fields["in"] for order in orders if order.fields)


def _bin(words: str, rules: Rules, dialogue: Dialogue) -> Fate:
    if not resembles(dialogue.instruction, words):  # the model made the place up
        usual = _by_label([*rules.bins, Usual.AWAY])
        return usual[dialogue.choose("I am not sure of the place.", "Where to?", list(usual))]
    if same(words, "desk") and not any(same(words, name) for name in rules.bins):
        return Usual.STAYS
    bins = Scene(Thing(name, (name,)) for name in rules.bins).candidates(words, dialogue)
    if len(bins) == 1:
        return bins[0]
    doubt = f"Several bins could be {words!r}." if bins else f"There is no bin called {words!r}."
    return dialogue.choose(doubt, "Which bin do you mean?", bins or [*rules.bins])


def _fate(order: Order, places: Mapping[str, Fate], rules: Rules, dialogue: Dialogue) -> Fate:
    if order.verb == "tidy" and any(has_words(order.subject, name) for name in rules.bins):
        raise NoGoal(f"I cannot tell what {order.subject!r} is.", "What should go where?")
    if not order.fields:
        return Usual.STAYS if order.verb == "leave" else Usual.AWAY
    place = places[order.fields["in"]]
    if order.verb == "put":
        return place
    possible: list[Fate] = [*rules.bins, Usual.STAYS]
    others = _by_label(fate for fate in possible if fate != place)
    doubt = f"You say only where not to put {order.subject}."
    return others[dialogue.choose(doubt, "Where instead?", list(others))]


def _settle(wishes: Iterable[tuple[Referent, Fate]], dialogue: Dialogue) -> Fates:
    wished: dict[str | None, dict[Scope, list[Fate]]] = defaultdict(lambda: defaultdict(list))
    for referent, fate in wishes:
        for name in [None] if referent.scope is Scope.EVERYTHING else referent.names:
            wished[name][referent.scope].append(fate)
    fates = {}
    for name, by_scope in wished.items():
        rivals = _by_label(by_scope[max(by_scope)])
        label = next(iter(rivals))
        if len(rivals) > 1:
            doubt = f"I heard {len(rivals)} places for {name or 'everything'}."
            label = dialogue.choose(doubt, "Which is it?", list(rivals))
        fates[name] = rivals[label]
    return fates


def _by_label(fates: Iterable[Fate]) -> dict[str, Fate]:
    return {fate if isinstance(fate, str) else fate.value: fate for fate in fates}
