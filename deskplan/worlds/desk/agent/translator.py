"""Orders as a desk's goal. They set `Goal` alone: never safety, bins or capacities."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations

from deskplan.errors import listing
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.english import in_english
from deskplan.language.mention import has_words, resembles, same
from deskplan.language.orders import Order
from deskplan.language.reference import Referent, Scene, Scope, Thing, absent
from deskplan.language.translation import translate
from deskplan.perception.adapter import Understood
from deskplan.perception.belief import Belief
from deskplan.worlds.desk.agent.adapter import DeskAdapter
from deskplan.worlds.desk.agent.fates import Fate, Fates, Usual
from deskplan.worlds.desk.agent.phrasebook import PHRASEBOOK
from deskplan.worlds.desk.agent.repairs import places_in, repaired, unused_bin
from deskplan.worlds.desk.agent.wishes import Wishes, scene_of
from deskplan.worlds.desk.layout import Rules


def translate_desk(adapter: DeskAdapter, belief: Belief, dialogue: Dialogue) -> Understood:
    scene = scene_of(adapter.rules, belief)
    dialogue = in_english(dialogue, [*adapter.rules.bins], scene.kinds)
    return translate(PHRASEBOOK, partial(_goal, adapter, scene, dialogue), dialogue, scene.kinds)


def _goal(
    adapter: DeskAdapter, scene: Scene, dialogue: Dialogue, orders: Sequence[Order]
) -> Understood:
    orders = repaired(orders, adapter.rules, scene, dialogue)
    if unused := unused_bin(adapter.rules, dialogue.instruction, orders):
        dialogue.unused.append(unused)
    placed = {order.subject for order in orders if order.verb != "not put"}
    orders = [order for order in orders if order.verb != "not put" or order.subject not in placed]
    referents = scene.resolve([order.subject for order in orders], dialogue)
    places = {name: _bin(name, adapter.rules, dialogue) for name in places_in(orders)}
    wishes = [
        (order.subject, referent, _fate(order, places, adapter.rules, dialogue))
        for order, referent in zip(orders, referents, strict=True)
    ]
    # A category may be empty today. But then an exception would protect nothing. And if
    # it is all that was to move, the exceptions that are left would mean "clear the rest".
    empty = {text: fate for text, found, fate in wishes if found == Referent(Scope.CATEGORY)}
    moved = [found for _, found, fate in wishes if fate is not Usual.STAYS]
    for text, fate in empty.items():
        if fate is Usual.STAYS or not any(map(scene.members, moved)):
            raise absent(text)
    for text, referent, _ in wishes:
        if referent.scope is Scope.CATEGORY:
            _confirm_if_mixed(text, referent.names, adapter.rules, dialogue)
    fates = _settle(((referent, fate) for _, referent, fate in wishes), dialogue)
    groups = {text: f for text, found, f in wishes if found.scope in (Scope.KIND, Scope.CATEGORY)}
    standing = Wishes(adapter, lambda: dialogue.model, fates, groups, [*scene.kinds])
    dialogue.notes.extend(absent(text).reason for text in empty)
    return standing.understood(scene.things)


def _confirm_if_mixed(text: str, kinds: Sequence[str], rules: Rules, dialogue: Dialogue) -> None:
    """Kinds that the layout sends to different bins are seldom one category to its author."""
    bins = [{name for name, bin_ in rules.bins.items() if kind in bin_.takes} for kind in kinds]
    if any(one and other and one.isdisjoint(other) for one, other in combinations(bins, 2)):
        question = f"Do you mean every {listing(kinds)}?"
        dialogue.confirm(f"I am not sure what counts as {text!r}.", question)


def _bin(words: str, rules: Rules, dialogue: Dialogue) -> Fate:
    is_made_up = not resembles(dialogue.instruction, words)
    if has_words(words, "belong") or (is_made_up and has_words(dialogue.instruction, "away")):
        return Usual.AWAY
    if is_made_up:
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
