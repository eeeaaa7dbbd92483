"""The slips that a small model makes in a desk's orders, put right or else noticed."""

import re
from collections.abc import Iterable, Sequence

from deskplan.language.dialogue import Dialogue
from deskplan.language.judgements import is_countable, is_negative
from deskplan.language.mention import EVERYTHING, Mention, has_words, is_bare, resembles, same
from deskplan.language.orders import Order
from deskplan.language.reference import Scene
from deskplan.worlds.desk.agent.phrasebook import PHRASEBOOK
from deskplan.worlds.desk.layout import Rules


def repaired(
    orders: Sequence[Order], rules: Rules, scene: Scene, dialogue: Dialogue
) -> Sequence[Order]:
    orders = [_as_rule(order, scene, dialogue) for order in _with_places(orders, rules, dialogue)]
    if any(order.verb == "not put" for order in orders) and _is_affirmative(dialogue):
        return [o._replace(verb="put") if o.verb == "not put" else o for o in orders]
    return orders


def _with_places(orders: Sequence[Order], rules: Rules, dialogue: Dialogue) -> Sequence[Order]:
    """The model may write `tidy` though a bin is named. It then gets a try without that verb."""
    is_tidying = any(order.verb == "tidy" for order in orders)
    if not (is_tidying and unused_bin(rules, dialogue.instruction, orders)):
        return orders
    verbs = [verb for verb in PHRASEBOOK.verbs if verb.name != "tidy"]
    again = PHRASEBOOK._replace(verbs=verbs).read(dialogue)
    before, after = ([Mention.read(o.subject).words for o in each] for each in (orders, again))
    return again if before == after else orders


def _is_affirmative(dialogue: Dialogue) -> bool:
    """The model may turn round an order that strikes it as odd, such as a book in the sink."""
    has_negation = re.search(
        r"\b(no|not|never)\b|n['\u2019]t\b|\bdont\b", dialogue.instruction, re.IGNORECASE
    )
    return not has_negation and not is_negative(dialogue.one_line, model=dialogue.model)


def unused_bin(rules: Rules, instruction: str, orders: Sequence[Order]) -> str | None:
    """One that is named, and in no order. A bin before the last may have been corrected."""
    ordered = " ".join([*places_in(orders), *(order.subject for order in orders)])
    named = [name for name in rules.bins if has_words(instruction, name) and not same(name, "desk")]
    named.sort(key=lambda name: instruction.casefold().rfind(name.casefold()))
    suspects = named if any(order.verb == "tidy" for order in orders) else named[-1:]
    return next((name for name in suspects if not resembles(ordered, name)), None)


def _as_rule(order: Order, scene: Scene, dialogue: Dialogue) -> Order:
    """People tidy by the sort, so "flour" and "the cutlery" are all of it. The model may forget."""
    text = order.subject.removesuffix(" on desk")  # as all things are
    is_plain = Mention.read(text) == Mention(text) and text.lower() not in EVERYTHING
    if not is_plain or scene.knows(text):
        return order._replace(subject=text)
    if is_bare(text, dialogue.instruction) or not is_countable(text, model=dialogue.model):
        text = f"all {text}"
    return order._replace(subject=text)


def places_in(orders: Iterable[Order]) -> Iterable[str]:
    return dict.fromkeys(order.fields["in"] for order in orders if order.fields)
