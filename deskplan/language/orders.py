"""The model's first job at a desk: split an instruction into orders, in the speaker's own words."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from deskplan.language.dialogue import Dialogue
from deskplan.language.replies import PHRASE, Message, compact, list_of, one_of, primer, record

MAX_ORDERS = 16


class Order(NamedTuple):
    do: Literal["put", "tidy", "leave", "ask", "cannot"]
    what: str
    where: str = ""


def _example(instruction: str, *orders: tuple[str, ...]) -> tuple[str, object]:
    return instruction, {"orders": [dict(zip(Order._fields, o, strict=False)) for o in orders]}


_PRIMER = primer(
    "Split an instruction for a tidying robot into orders, as JSON. Copy the speaker's words.\n"
    "put: move something to a named place.\n"
    "tidy: put something away, with no place named.\n"
    "leave: something must not be moved, or is an exception.\n"
    "ask: the words are too vague to act on.\n"
    "cannot: any other request. The robot can only move things.",
    [
        _example(
            "socks in the hamper, don't move my watch",
            ("put", "socks", "the hamper"),
            ("leave", "my watch"),
        ),
        _example("Clean up the desk.", ("tidy", "everything")),
        _example("Cut the card with a knife.", ("cannot", "Cut the card")),
        _example(
            "Put hats and scarves on the left hook, cube_2 in the box, and other toys in the bag.",
            ("put", "hats and scarves", "the left hook"),
            ("put", "cube_2", "the box"),
            ("put", "other toys", "the bag"),
        ),
        _example(
            "Tidy up but keep the lamp here, I need it.",
            ("tidy", "everything"),
            ("leave", "the lamp"),
        ),
        _example("Please put the forks away.", ("tidy", "the forks")),
        _example("Bake me a cake.", ("cannot", "Bake me a cake")),
        _example(
            "Everything goes in the crate except the ring.",
            ("put", "Everything", "the crate"),
            ("leave", "the ring"),
        ),
        _example(
            "All bolts in the tin apart from bolt_3, and everything else on the rack.",
            ("put", "All bolts", "the tin"),
            ("leave", "bolt_3"),
            ("put", "everything else", "the rack"),
        ),
        _example(
            "Any hats go on the hook, even ones that show up later.",
            ("put", "Any hats", "the hook"),
        ),
        _example("Move that thing.", ("ask", "that thing")),
        _example(
            "Take the coin that is on the map to the jar and tidy the rest.",
            ("put", "the coin that is on the map", "the jar"),
            ("tidy", "the rest"),
        ),
    ],
)
_ORDER = {
    "anyOf": [
        record({"do": one_of("put"), "what": PHRASE, "where": PHRASE}),
        record({"do": one_of("tidy", "leave", "ask", "cannot"), "what": PHRASE}),
    ]
}
_SCHEMA = record({"orders": list_of(_ORDER, MAX_ORDERS, least=1)})


def read_orders(
    dialogue: Dialogue, check: Callable[[list[Order]], str | None]
) -> tuple[list[Order], str | None]:
    """The orders, and what `check` still doubts in them after the model has had a second try."""
    messages = [*_PRIMER, Message("user", dialogue.instruction)]
    answer = dialogue.model.ask(messages, _SCHEMA)
    orders = _orders(answer, dialogue)
    if doubt := check(orders):
        complaint = f"The robot says: {doubt} Split it again, with care: {dialogue.instruction}"
        messages += [Message("assistant", compact(answer)), Message("user", complaint)]
        if not check(second := _orders(dialogue.model.ask(messages, _SCHEMA), dialogue)):
            return second, None
    return orders, doubt


def _orders(answer: Mapping[str, Any], dialogue: Dialogue) -> list[Order]:
    orders = [Order(**order) for order in answer["orders"]]
    for order in orders:
        dialogue.heed(order.do, order.what)
    return orders
