"""How the model refers to things in an order: `pen`, `2 pens`, `all pens` or `everything`."""

import re
from difflib import get_close_matches
from typing import NamedTuple, Self

from deskplan.domain.spelling import stems

EVERYTHING = ("everything", "everything else", "all", "all things")
NEAR = 0.75  # difflib's likeness from which a word may be a slip of the pen
_DETERMINERS = {"a", "an", "the", "this", "that", "one", "my", "your", "his", "her", "our", "their"}


class Mention(NamedTuple):
    words: str
    number: int | None = None  # any so many will do
    is_all: bool = False

    @classmethod
    def read(cls, text: str) -> Self:
        match text.strip().split(maxsplit=1):
            case [first, words] if first.lower() in ("all", "every", "both"):
                return cls(words, is_all=True)
            case [first, words] if re.fullmatch(r"[1-9]\d{0,5}", first):
                return cls(words, number=int(first))
        return cls(text.strip())


def is_bare(words: str, instruction: str) -> bool:
    """Whether they are said with no article, as "flour" is in "flour goes on the shelf"."""
    before = re.findall(rf"(\w*)\W*\b{re.escape(words)}\b", instruction, re.IGNORECASE)
    return bool(before) and _DETERMINERS.isdisjoint(map(str.lower, before))


def same(one: str, other: str) -> bool:
    """Whether they differ only by case, separators or a plural ending."""
    return not stems(one).isdisjoint(stems(other))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text)


def has_words(text: str, wanted: str) -> bool:
    """Whether each wanted word is in the text, as "trash" is in "trash can"."""
    present = {stem for word in words_of(text) for stem in stems(word)}
    words = words_of(wanted)
    return bool(words) and all(not present.isdisjoint(stems(word)) for word in words)


def resembles(text: str, name: str) -> bool:
    """Whether they have a word in common, give or take a slip of the pen."""
    words = words_of(text.casefold())
    return any(get_close_matches(word, words, 1, NEAR) for word in words_of(name.casefold()))
