"""Orders in verbs that the model has never seen, such as a PDDL domain's predicates.

Asked to choose among those, a small model takes the first on the list. So it says what is wanted in
its own words, and is then asked of each verb in turn whether that means the same.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from deskplan.errors import listing
from deskplan.language.bounds import as_worded
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.judgements import says_the_same
from deskplan.language.mention import has_words, words_of
from deskplan.language.orders import Order
from deskplan.language.statements import Statement, statements_in

MAX_QUESTIONS = 24  # about one statement
EXCEPT, NOT, ROBOT = "except", "not ", "robot"


class Form(NamedTuple):
    """A verb, and the sentences that it makes: "gear is in kit", "ada has battery at least 70"."""

    verb: str
    objects: int = 0
    has_subject: bool = True  # if not, it is said of the robot
    is_number: bool = False

    def fields(self, statement: Statement) -> dict[str, Any] | None:
        """None if the statement has too few parts for it, or some that it would lose."""
        used, spare = statement.objects[: self.objects], statement.objects[self.objects :]
        is_absorbed = all(has_words(self.verb, words) for words in spare)  # as by "on-table"
        if len(used) < self.objects or not is_absorbed or self.is_number != bool(statement.bound):
            return None
        return {str(place): words for place, words in enumerate(used)} | (statement.bound or {})

    def subject(self, words: str) -> str:
        """Without the verb, which a number may have there: "ada's battery"."""
        owner = words.removesuffix(f"'s {self.verb}").removeprefix(f"{self.verb} of ")
        return owner if self.has_subject else ""

    def sentence(self, subject: str, fields: dict[str, Any]) -> str:
        verb, rest = words_of(self.verb), map(str, fields.values())
        if not (self.has_subject or self.objects):
            return " ".join([*verb, *rest])
        start = [self.subject(subject) or ROBOT, "has" if self.is_number else "is"]
        return " ".join([*start, *verb, *rest])


class Vocabulary(NamedTuple):
    """A phrasebook that is made from a task. Its orders are forms, their negations and `except`."""

    forms: Sequence[Form]
    names: Collection[str]  # of the task's objects

    def read(self, dialogue: Dialogue) -> list[Order]:
        with_bounds = any(form.is_number for form in self.forms)
        statements = statements_in(dialogue.one_line, dialogue.model, with_bounds)
        fitted = {each.text: self._orders(each, dialogue) for each in statements}
        if unfit := [repr(text[:200]) for text, orders in fitted.items() if not orders]:
            doubt = f"I found no way to make {listing(unfit)} a goal for this robot."
            if not any(fitted.values()):
                raise NoGoal(doubt)
            dialogue.confirm(doubt, f"Shall I leave out {listing(unfit)}, and do the rest?")
        return [order for orders in fitted.values() for order in orders]

    def _orders(self, statement: Statement, dialogue: Dialogue) -> list[Order]:
        """There are none if no form says what the statement does."""
        joined = " ".join(statement.objects)  # "table in kitchen" may be the kitchen-table
        spells = (has_words(joined, name) and has_words(name, joined) for name in self.names)
        if len(statement.objects) > 1 and any(spells):
            statement = statement._replace(objects=[joined])
        if statement.is_compound or any(map(statement.loses, self.names)):
            return []
        said, first = statement.first_alone, statement.subjects[0]
        readings = [
            (form, fields, form.sentence(first, fields))
            for form in self._forms_and_negations()
            if (fields := form.fields(statement)) is not None
        ]

        def unlikeness(reading: tuple[Form, object, str]) -> tuple[bool, float]:
            form, _, sentence = reading
            is_astray = form.has_subject == (first == ROBOT)
            return is_astray, -SequenceMatcher(None, said, sentence).ratio()

        for form, fields, sentence in sorted(readings, key=unlikeness)[:MAX_QUESTIONS]:
            if _is_verbatim(said, sentence) or says_the_same(said, sentence, model=dialogue.model):
                fields = as_worded(fields, dialogue)
                orders = [Order(form.verb, form.subject(s), fields) for s in statement.subjects]
                return [*orders, *(Order(EXCEPT, words) for words in statement.exceptions)]
        return []

    def _forms_and_negations(self) -> Iterator[Form]:
        for form in self.forms:
            yield form
            if not form.is_number:
                yield form._replace(verb=NOT + form.verb)


def _is_verbatim(one: str, other: str) -> bool:
    first, second = (
        [word for word in re.findall(r"[^\W_]+", text.casefold()) if word not in ("is", "are")]
        for text in (one, other)
    )
    return first == second
