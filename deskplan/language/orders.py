"""The first step of a translation: the model restates an instruction as orders.

A world supplies the verbs. The model is not shown the objects, and names things in the speaker's
words, so it cannot settle an ambiguity by a guess or put something else for what is absent.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.replies import PHRASE, Message, Schema, list_of, primer, record

MAX_ORDERS = 10
MAX_SUBJECTS = 32
_TRUE = {"type": "boolean", "enum": [True]}

_RULES = """\
Restate an instruction for a robot as orders, in JSON. Give the end result that is wanted, not \
the steps. Leave nothing out and add nothing. If the speaker corrects something, keep only the \
correction. Name things in the speaker's words, put into English, without articles. Write "all" \
before a plural or a category, and a number before a count.
{verbs}
ask: it is unclear what is wanted. Give your question.
cannot: no order can say it."""


class Verb(NamedTuple):
    """One form of order.

    It is written `{"go": [...]}`, `{"put": {"what": [...], "in": ...}}` or `{"dock": true}`.
    """

    name: str
    fields: Mapping[str, Schema] = {}
    has_subjects: bool = True

    @property
    def schema(self) -> Schema:
        """The name is the key, since strict servers need each form to start with its own."""
        subjects = list_of(PHRASE, MAX_SUBJECTS, least=1)
        if self.fields:
            return record({self.name: record({"what": subjects, **self.fields})})
        return record({self.name: subjects if self.has_subjects else _TRUE})

    def orders(self, given: Any) -> list["Order"]:
        """One for each subject."""
        fields = {name: given[name] for name in self.fields}
        subjects = [""] if not self.has_subjects else given["what"] if fields else given
        return [Order(self.name, subject, fields) for subject in subjects]


class Order(NamedTuple):
    verb: str
    subject: str = ""
    fields: Mapping[str, Any] = {}


class Phrasebook(NamedTuple):
    """A world's own few verbs, which a primer shows at work."""

    primer: Sequence[Message]
    verbs: Sequence[Verb]

    def read(self, dialogue: Dialogue) -> list[Order]:
        """If the model declines any part, none of it is done."""
        forms = [verb.schema for verb in self.verbs]
        forms += [record({"ask": PHRASE}), record({"cannot": PHRASE})]
        schema = record({"orders": list_of({"anyOf": forms}, MAX_ORDERS, least=1)})
        answer = dialogue.model.ask([*self.primer, Message("user", dialogue.one_line)], schema)
        verbs, orders = {verb.name: verb for verb in self.verbs}, []
        for entry in answer["orders"]:
            ((name, given),) = entry.items()
            if name == "ask":
                raise NoGoal("I am not sure what you want.", given[:200])
            if name == "cannot":
                raise NoGoal(f"{given[:200]!r} is not something that this robot can do.")
            orders += verbs[name].orders(given)
        return orders


def orders_primer(verbs: str, examples: Mapping[str, Sequence[object]]) -> list[Message]:
    """`verbs` explains each verb, and `examples` gives the orders for some instructions."""
    worked = ((said, {"orders": orders}) for said, orders in examples.items())
    return primer(_RULES.format(verbs=verbs), worked)
