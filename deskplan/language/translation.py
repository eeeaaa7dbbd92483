"""Instruction in, goal out. One translator serves every world."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from deskplan.errors import listing
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.mention import has_words, words_of
from deskplan.language.orders import Order, Phrasebook
from deskplan.language.vocabulary import Vocabulary
from deskplan.perception.adapter import Declined, DomainAdapter, Understood
from deskplan.perception.belief import Belief

Translator: TypeAlias = Callable[[Any, Belief, Dialogue], Understood]
"""Takes its own world's adapter. Raises `NoGoal`."""


def translate(
    phrasebook: Phrasebook | Vocabulary,
    goal_of: Callable[[Sequence[Order]], Understood],
    dialogue: Dialogue,
    salient: Iterable[str] = (),
) -> Understood:
    """A world says which orders it takes, and makes its own kind of goal from them.

    `salient` has the words that a speaker would hardly use without wanting something of them.
    """
    orders = phrasebook.read(dialogue)
    understood = goal_of(orders)
    reading = " ".join([understood.reading, *dict.fromkeys(dialogue.notes)])
    if unused := [*dialogue.unused, *_dropped(salient, dialogue.instruction, orders)]:
        dialogue.confirm(f"You mention {listing(unused)}.", f"{reading} Is that right?")
    return understood._replace(reading=reading)


def _dropped(salient: Iterable[str], instruction: str, orders: Sequence[Order]) -> list[str]:
    """Those that the instruction has, and of which the orders have no word."""
    ordered = " ".join(
        str(text) for o in orders for text in (o.verb, o.subject, *o.fields.values())
    )
    named = (kind for kind in dict.fromkeys(salient) if has_words(instruction, kind))
    return [kind for kind in named if not any(has_words(ordered, w) for w in words_of(kind))]


def understand(
    translator: Translator, adapter: DomainAdapter, belief: Belief, dialogue: Dialogue
) -> Understood | Declined:
    try:
        return translator(adapter, belief, dialogue)
    except NoGoal as no_goal:
        return Declined(no_goal.reason, no_goal.question)
