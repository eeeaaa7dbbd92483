"""The little English that code needs in order to check a model against an instruction."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Words: TypeAlias = tuple[str, ...]


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEFINITE = _set("the my our your his her their this that these those")
UNIVERSAL = _set("all every each any both")
DETERMINERS = DEFINITE | UNIVERSAL | _set("a an of other remaining")
PRONOUNS = _set("it them one ones thing this that these those there here somewhere something some")
EVERYTHING = _set("everything anything whatever rest else things stuff objects items others desk")
RELATIVES = _set("which that you lying sitting")
# What adds nothing to "the pen (that is) on (top of) the book" or "any book (that turns up later)".
LINKS = RELATIVES | _set("is are lies top see find appear appears turn turns show shows up later")
PREPOSITIONS = _set("in into inside on onto to at under over with from for near by next behind")
NEGATIONS = _set("not never no nor don dont avoid")
EXCEPTIONS = _set("except excluding apart besides but unless without")
COUNTS = _set("two three four five six seven eight nine ten half few couple")
TIDYING = _set("tidy clean clear sort organise organize declutter straighten neaten away")
KEEPING = _set("leave keep stay stays alone remain remains skip ignore")


def words(text: str) -> Words:
    """Folded, so that `Pen_1`, `pen 1` and `pen1` are the same two words."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def without(unwanted: frozenset[str], said: Iterable[str]) -> Words:
    return tuple(word for word in said if word not in unwanted)


def alike(said: Sequence[str], name: Sequence[str]) -> bool:
    """Whether these are the same words, but for plurals."""
    return len(said) == len(name) and all(map(_alike, said, name))


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    plurals = (short + "s", short + "es", re.sub("y$", "ies", short), re.sub("fe?$", "ves", short))
    return one == other or (len(short) > 1 and long in plurals)


def is_plural(word: str) -> bool:
    """Or a noun that has no plural, as "cutlery" has none."""
    return bool(re.search(r"([^su]s|ware|wear|ery|ment|clothing|food|fruit)$", word))


def find(part: Sequence[str], said: Sequence[str]) -> list[int]:
    """Each position at which `part` occurs."""
    starts = range(len(said) - len(part) + 1) if part else ()
    return [i for i in starts if alike(said[i : i + len(part)], part)]


def in_order(part: Iterable[str], whole: Iterable[str]) -> bool:
    """Whether `whole` has all the words of `part`, in order, whatever stands between them."""
    rest = iter(whole)
    return all(any(_alike(word, other) for other in rest) for word in part)


def as_said(phrase: str, instruction: str) -> Words:
    """A phrase with the determiners that it has in the instruction, which models tend to drop."""
    copied, said = words(phrase), words(instruction)
    if len(places := find(copied, said)) != 1:
        return copied
    start = places[0]
    while start and said[start - 1] in DETERMINERS:
        start -= 1
    return said[start : places[0] + len(copied)]
