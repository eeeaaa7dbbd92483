"""The second step of a translation: what each mention refers to.

Code matches the task's own names. The model is asked about any other words.
"""

import re
from collections.abc import Iterable, Sequence, Set
from difflib import get_close_matches
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

from deskplan.language.categories import described_by, sort_into
from deskplan.language.client import Model
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.judgements import counts_as, misspells
from deskplan.language.mention import (
    EVERYTHING,
    NEAR,
    Mention,
    has_words,
    resembles,
    same,
    words_of,
)
from deskplan.perception.adapter import UNKNOWN

ALL_OF_THEM = "all of them"


class Thing(NamedTuple):
    name: str
    kinds: tuple[str, ...]  # the most specific first
    state: tuple[str, ...] = ()  # what is believed of it: "full", "on book"

    @property
    def label(self) -> str:
        """What it is, whatever its state."""
        return " ".join([self.name, *self.kinds])

    def __str__(self) -> str:
        return f"{self.name} ({', '.join([*self.kinds[:1], *self.state])})"


class Scope(IntEnum):
    """Where two orders cover one object, the narrower holds."""

    EVERYTHING = 0
    CATEGORY = 1
    KIND = 2
    OBJECT = 3


class Referent(NamedTuple):
    scope: Scope
    names: tuple[str, ...] = ()  # of objects if that is the scope, else of kinds


class Scene:
    """The things that can be spoken of. `unseen` kinds are known, though none is in sight."""

    def __init__(self, things: Iterable[Thing], unseen: Iterable[str] = ()) -> None:
        self.things = list(things)
        seen = (thing.kinds[0] for thing in self.things if thing.kinds[0] != UNKNOWN)
        self.kinds = list(dict.fromkeys([*seen, *unseen]))

    def members(self, referent: Referent) -> list[str]:
        if referent.scope is Scope.OBJECT:
            return list(referent.names)
        everything, kinds = referent.scope is Scope.EVERYTHING, set(referent.names)
        return [t.name for t in self.things if everything or not kinds.isdisjoint(t.kinds)]

    def resolve(self, texts: Sequence[str], dialogue: Dialogue) -> list[Referent]:
        """Raises `NoGoal` if a mention fits nothing, or several things where it should fit one."""
        groups = self._groups(texts, dialogue)
        found: list[Referent] = []
        taken: set[str] = set()
        candidates = cache(partial(self.candidates, dialogue=dialogue))
        for text in texts:
            if text.lower() in EVERYTHING:
                found.append(Referent(Scope.EVERYTHING))
            elif text in groups:
                found.append(groups[text])
            else:
                mention = Mention(text) if self._named(text) else Mention.read(text)
                names = self._pick(mention, candidates(mention.words), taken, dialogue)
                found.append(Referent(Scope.OBJECT, names))
                taken.update(names)
        return found

    def knows(self, words: str) -> bool:
        """Whether the words name a thing, or have one of the kinds in them."""
        return bool(self._named(words)) or any(has_words(words, kind) for kind in self.kinds)

    def candidates(self, words: str, dialogue: Dialogue) -> list[str]:
        """The things that the words could mean, by the strictest test that any passes."""
        things, model = self.things, dialogue.model
        fitting = (
            self._named(words)
            or [thing for thing in things if any(same(words, kind) for kind in thing.kinds)]
            or self._labelled(words)
        )
        if fitting or self._kinds_called(words):
            return [thing.name for thing in fitting]
        if self._speaks_of_state(words):
            stated = [t for t in things if any(has_words(words, state) for state in t.state)]
            if stated and words.startswith(("everything ", "things ")):
                return [thing.name for thing in stated]
            return described_by(words, {t.name: str(t) for t in stated or things}, model)
        if re.search(r"\d", words):  # "pen 7" is no other pen
            return []
        kinds = self._kinds_meant(words, model)
        if len(kinds) == 1:
            dialogue.notes.append(f"I take {words!r} to mean {kinds[0]}.")
        return self.members(Referent(Scope.KIND, tuple(kinds)))

    def _kinds_meant(self, words: str, model: Model) -> list[str]:
        """The words say more than a kind ("can of paint"), misspell it, or are wider ("tool")."""
        within = [kind for kind in self.kinds if has_words(words, kind)]
        if len(within) > 1 or has_words(words, "other"):
            return within
        if misspelt := self._misspelt(words, model):
            return [misspelt]
        alike = within or [kind for kind in self.kinds if resembles(words, kind)]
        narrower = [kind for kind in alike if counts_as(words, kind, model=model)]
        return narrower or list(sort_into([words], self.kinds, model))

    def _misspelt(self, words: str, model: Model, ending: str = "") -> str | None:
        kinds = {kind + ending: kind for kind in self.kinds}
        near = get_close_matches(words, kinds, 1, NEAR)
        return kinds[near[0]] if near and misspells(words, near[0], model=model) else None

    def _kinds_called(self, words: str) -> tuple[str, ...]:
        known = dict.fromkeys([*self.kinds, *(kind for t in self.things for kind in t.kinds)])
        return tuple(kind for kind in known if same(words, kind))

    def _named(self, words: str) -> list[Thing]:
        exact = [thing for thing in self.things if thing.name == words]
        return exact or [thing for thing in self.things if same(thing.name, words)]

    def _labelled(self, words: str) -> list[Thing]:
        return [thing for thing in self.things if has_words(thing.label, words)]

    def _is_plural(self, words: str) -> bool:
        """The model writes English, and at times forgets the "all"."""
        is_own = any(words in words_of(thing.label) for thing in self.things)  # "scissors"
        return words.endswith("s") and not words.endswith("ss") and not is_own

    def _speaks_of_state(self, words: str) -> bool:
        """As "full mugs" does. In a longer phrase "book" will do for "on book"."""
        states = {state for thing in self.things for state in thing.state}
        if len(words_of(words)) > 2:
            states = {state.split()[-1] for state in states}
        return any(has_words(words, state) for state in states)

    def _groups(self, texts: Sequence[str], dialogue: Dialogue) -> dict[str, Referent]:
        """The mentions of kinds and categories. Both may cover more: a parka is a "jacket"."""
        groups = {}
        for text in texts:
            words, count, is_all = Mention.read(text)
            named = self._kinds_called(words)
            if text.lower() in EVERYTHING:
                continue
            if self._named(text) or (not named and self._speaks_of_state(words)):
                continue
            if is_all or (not count and self._is_plural(words)):
                groups[text] = Referent(Scope.KIND if named else Scope.CATEGORY, named)
        if all(referent.names for referent in groups.values()):
            return groups
        settled = {kind for referent in groups.values() for kind in referent.names}
        unsorted = [kind for kind in self.kinds if kind not in settled]
        for kind, text in categorise(unsorted, list(groups), dialogue.model).items():
            groups[text] = groups[text]._replace(names=(*groups[text].names, kind))
        for text in [text for text, referent in groups.items() if not referent.names]:
            words = Mention.read(text).words
            if meant := self._misspelt(words, dialogue.model, "s" * words.endswith("s")):
                dialogue.notes.append(f"I take {words!r} to mean {meant}.")
                groups[text] = Referent(Scope.KIND, (meant,))
        return groups

    def _pick(
        self, mention: Mention, names: Sequence[str], taken: Set[str], dialogue: Dialogue
    ) -> tuple[str, ...]:
        """A count, or "the other pen", passes over what earlier mentions took."""
        words, count, is_all = mention
        if not names:
            return (self._instead(words, dialogue),)
        if is_all:
            return tuple(names)
        alike = len({thing.kinds[0] for thing in self.things if thing.name in names}) == 1
        if alike and (count or has_words(words, "other")):
            names = [name for name in names if name not in taken] or names
        if count and count > len(names):
            raise NoGoal(f"You ask for {count} of {words!r}, and I see only {len(names)}.")
        if len(names) == (count or 1) or (count and alike):
            return tuple(names[:count])
        doubt = f"I cannot tell which is meant by {words!r}."
        answer = dialogue.choose(doubt, "Which do you mean?", [*names, ALL_OF_THEM])
        return (answer,) if answer in names else tuple(names)

    def _instead(self, words: str, dialogue: Dialogue) -> str:
        """A word that is new to the task may be the speaker's own for something that is there."""
        if self._kinds_called(words) or not self.things:
            raise absent(words)
        names = [thing.name for thing in self.things]
        return dialogue.choose(absent(words).reason, "Do you mean one of these?", names)


def categorise(kinds: Sequence[str], groups: Sequence[str], model: Model) -> dict[str, str]:
    """For each kind that has one, the mention of a group that covers it."""
    by_words = {Mention.read(text).words: text for text in groups}
    found = sort_into(list(by_words), kinds, model)
    return {kind: by_words[words] for kind, words in found.items()}


def absent(text: str) -> NoGoal:
    return NoGoal(f"I see nothing that could be {Mention.read(text).words!r}.")
