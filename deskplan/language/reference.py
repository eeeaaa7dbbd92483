"""What a phrase refers to. Code settles names and descriptions; the model, meanings."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import dropwhile, takewhile
from typing import NamedTuple

from deskplan.language.categories import sort_into
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.words import (
    DEFINITE,
    DETERMINERS,
    EVERYTHING,
    LINKS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    UNIVERSAL,
    Words,
    alike,
    as_said,
    find,
    in_order,
    is_plural,
    without,
    words,
)

ALL_OF_THEM = "all of them"
_MANY = UNIVERSAL | EVERYTHING - {"desk"}


class Thing(NamedTuple):
    name: str
    kinds: tuple[str, ...]  # the most specific first
    description: Words = ()  # what a look showed, in the order of speech: "full mug on book"


class Scope(IntEnum):
    """Where two orders cover one object, the narrower holds."""

    EVERYTHING = 0
    CATEGORY = 1
    KIND = 2
    OBJECT = 3


class Referent(NamedTuple):
    scope: Scope
    names: tuple[str, ...] = ()  # of objects if that is the scope, else of kinds


class Phrase(NamedTuple):
    text: str
    said: Words  # with the determiners that it had in the instruction

    @property
    def core(self) -> Words:
        return tuple(dropwhile(DETERMINERS.__contains__, self.said)) or self.said

    @property
    def head(self) -> Words:
        return tuple(takewhile(lambda word: word not in PREPOSITIONS | RELATIVES, self.core))

    @property
    def is_general(self) -> bool:
        """Whether it means as many objects as there are, rather than one."""
        return any(map(is_plural, self.head[-1:])) or not _MANY.isdisjoint(self.said)

    @property
    def is_rule(self) -> bool:
        """With no book in sight, "any book" and "books" make sense and "the books" does not."""
        general = self.is_general or self.core == self.said
        return general and not DEFINITE.intersection(self.said[: -len(self.core)])


class Scene:
    """The things that can be spoken of. `unseen` kinds are known, though none is in sight."""

    def __init__(self, things: Iterable[Thing], unseen: Iterable[str] = ()) -> None:
        self.things = list(things)
        self.kinds = list(dict.fromkeys([*(k for t in self.things for k in t.kinds), *unseen]))

    def members(self, referent: Referent) -> list[str]:
        if referent.scope is Scope.OBJECT:
            return list(referent.names)
        everything = referent.scope is Scope.EVERYTHING
        return [t.name for t in (self.things if everything else self._of_kinds(referent.names))]

    def phrases(self, text: str, instruction: str) -> list[Phrase]:
        """The members of a list such as "pens and my mug". A name is never split."""
        whole = Phrase(text, as_said(text, instruction))
        if self._named(whole) or any(alike(whole.core, words(kind)) for kind in self.kinds):
            return [whole]
        parts = filter(words, re.split(r",|\s(?:and|&)\s", text))
        return [Phrase(part.strip(), as_said(part, instruction)) for part in parts] or [whole]

    def resolve(self, phrases: Sequence[Phrase], dialogue: Dialogue) -> dict[Phrase, Referent]:
        """Raises `NoGoal` if a phrase fits nothing, or several things where it should fit one."""
        found: dict[Phrase, Referent] = {}
        for phrase in sorted(phrases, key=lambda phrase: "other" in phrase.said):
            referent = self._without_noun(phrase, dialogue)
            if referent := referent or self._by_kind(phrase, found.values(), dialogue):
                found[phrase] = referent
        if vague := [phrase for phrase in phrases if phrase not in found]:
            found |= self._by_meaning(vague, found, dialogue)
        for phrase, referent in found.items():
            if not self.members(referent) and not phrase.is_rule:
                raise absent(phrase)
        return found

    def _without_noun(self, phrase: Phrase, dialogue: Dialogue) -> Referent | None:
        """A name, "it", "everything" or "whatever is on the book"."""
        if named := self._named(phrase):
            return self._pick(phrase, named, dialogue, one=True)
        said = set(phrase.said)
        sweeping = said & (EVERYTHING | {"all"}) and said.isdisjoint({"them", "these", "those"})
        content = without(DETERMINERS | LINKS | EVERYTHING | PRONOUNS, phrase.said)
        if set(content) <= PREPOSITIONS:
            if sweeping:
                return Referent(Scope.EVERYTHING)
            return self._pick(phrase, self.things, dialogue, one=True, doubtful=True)
        if content[0] in PREPOSITIONS:
            fitting = [thing for thing in self.things if in_order(content, thing.description)]
            return self._pick(phrase, fitting, dialogue, one=not phrase.is_general)
        return None

    def _by_kind(
        self, phrase: Phrase, others: Iterable[Referent], dialogue: Dialogue
    ) -> Referent | None:
        """A kind, as in "pens", "the other pen" or "the full mug"."""
        head = tuple(takewhile(lambda word: not word.isdigit(), phrase.head))
        if head != phrase.core and any(alike(phrase.core, words(kind)) for kind in self.kinds):
            head = phrase.core  # a kind such as "jack in the box"
        if not (kinds := self._kinds_called(head)):
            return None
        of_kind = self._of_kinds(kinds)
        if "other" in phrase.said:
            taken = {
                name for other in others if other.scope is Scope.OBJECT for name in other.names
            }
            of_kind = [thing for thing in of_kind if thing.name not in taken]
        rest = phrase.core[len(head) :]
        if set(rest) <= LINKS and any(find(head, words(kind)) for kind in kinds):
            if phrase.is_general or (phrase.is_rule and (kinds[1:] or not of_kind)):
                return Referent(Scope.KIND, tuple(kinds))
            return self._pick(phrase, of_kind, dialogue, one=True)
        if rest and rest[0].isdigit():  # no object has that number
            raise absent(phrase)
        wanted = without(DETERMINERS | LINKS, phrase.core)
        if fitting := [thing for thing in of_kind if in_order(wanted, thing.description)]:
            return self._pick(phrase, fitting, dialogue, one=not phrase.is_general)
        return self._pick(phrase, of_kind, dialogue, one=True, doubtful=True)

    def _by_meaning(
        self, vague: Sequence[Phrase], known: dict[Phrase, Referent], dialogue: Dialogue
    ) -> dict[Phrase, Referent]:
        """Kinds that the speaker named are offered too, since a parka is one of the "jackets"."""
        rivals = {p: referent for p, referent in known.items() if referent.scope is Scope.KIND}
        settled = {kind for referent in rivals.values() for kind in referent.names}
        labels = {p: " ".join(without(DETERMINERS - {"other"}, p.said)) for p in [*vague, *rivals]}
        unsorted = [kind for kind in self.kinds if kind not in settled]
        groups = sort_into(list(dict.fromkeys(labels.values())), unsorted, dialogue.model)
        found = {}
        for phrase, label in labels.items():
            kinds = tuple(kind for kind, group in groups.items() if group == label)
            things = self._of_kinds(kinds)
            if phrase in rivals:
                found[phrase] = Referent(Scope.KIND, rivals[phrase].names + kinds)
            elif phrase.is_general or phrase.is_rule or len({t.kinds for t in things}) > 1:
                found[phrase] = Referent(Scope.CATEGORY, kinds)
            else:  # "the cup" may be another word for one mug
                found[phrase] = self._pick(phrase, things, dialogue, one=True)
        return found

    def _named(self, phrase: Phrase) -> list[Thing]:
        """By its name, alone or after its kind, as in "block a"."""
        exact = [thing for thing in self.things if thing.name == phrase.text]
        spellings = {"".join(phrase.core), "".join(words(phrase.text))} - {""}
        return exact or [
            thing
            for thing in self.things
            for title in ("", *thing.kinds)
            if "".join(words(f"{title} {thing.name}")) in spellings
        ]

    def _of_kinds(self, kinds: Iterable[str]) -> list[Thing]:
        wanted = set(kinds)
        return [thing for thing in self.things if not wanted.isdisjoint(thing.kinds)]

    def _kinds_called(self, head: Words) -> list[str]:
        """Crew socks are "socks" too. Failing that, "red socks" are among the socks."""
        if not head:
            return []
        narrower = [kind for kind in self.kinds if alike(head, words(kind)[-len(head) :])]
        return narrower or [k for k in self.kinds if alike(words(k), head[-len(words(k)) :])]

    def _pick(
        self,
        phrase: Phrase,
        things: Sequence[Thing],
        dialogue: Dialogue,
        *,
        one: bool,
        doubtful: bool = False,
    ) -> Referent:
        names = tuple(thing.name for thing in things)
        if not names:
            raise absent(phrase)
        if doubtful or (one and len(names) > 1):
            doubt = f"I cannot tell which object {phrase.text!r} is."
            options = [*names, ALL_OF_THEM] if len(names) > 1 else names
            if (answer := dialogue.choose(doubt, "Which do you mean?", options)) in names:
                names = (answer,)
        return Referent(Scope.OBJECT, names)


def absent(phrase: Phrase) -> NoGoal:
    return NoGoal(f"I see nothing that could be {phrase.text!r}.")
