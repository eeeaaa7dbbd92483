"""Checking a model's orders against the instruction. A small model drops and invents words."""

import re
from collections.abc import Iterable, Sequence

from deskplan.language.orders import Order
from deskplan.language.words import (
    COUNTS,
    DETERMINERS,
    EVERYTHING,
    EXCEPTIONS,
    KEEPING,
    LINKS,
    NEGATIONS,
    PREPOSITIONS,
    TIDYING,
    UNIVERSAL,
    Words,
    find,
    without,
    words,
)

_CLAUSE_END = re.compile(r"[.,;:!?]\s|\b(?:but|then|so)\b", re.IGNORECASE)
_CONDITIONS = frozenset({"unless", "until", "either", "or", "instead", "if"})
_ARTICLES = frozenset({"the", "my", "a", "an", "any", "every"})
_SWEEPING = EVERYTHING | UNIVERSAL | TIDYING
_NOT_MOVING = NEGATIONS | EXCEPTIONS | KEEPING


def left_out(instruction: str, names: Iterable[str], copied: Sequence[str]) -> str | None:
    """A complaint, if the instruction has a name or a number that the model's phrases do not."""
    said, phrases = words(instruction), [words(phrase) for phrase in copied]
    numbers = (word for word in said if word.isdigit() or word in COUNTS)
    for name in [*names, *numbers]:
        wanted = words(name)
        plain = set(wanted) <= DETERMINERS | PREPOSITIONS | EVERYTHING  # a block may be called "a"
        if not plain and find(wanted, said) and not any(find(wanted, p) for p in phrases):
            return f"I did not follow the part about {name!r}."
    return None


def unfollowed(cues: frozenset[str], instruction: str, copied: Iterable[str]) -> str | None:
    """A complaint, if the instruction has a word such as "except" that has had no effect."""
    lost = cues.intersection(words(instruction)).difference(*map(words, copied))
    return f"I did not follow the part with {min(lost)!r}." if lost else None


def is_invented(phrase: str, instruction: str) -> bool:
    return not _has(words(instruction), phrase)


def doubt_about(orders: Sequence[Order], instruction: str, names: Iterable[str]) -> str | None:
    """Why the orders may not be what was said. `names` are those of objects, kinds and bins."""
    copied = [phrase for order in orders for phrase in (order.what, order.where)]
    keeps = [order.do == "leave" for order in orders]
    doubts = [
        left_out(instruction, names, copied),
        *(_misquotation(order, instruction) for order in orders),
        *(_negation(order, instruction) for order in orders if order.do != "leave"),
        None if any(keeps) else unfollowed(_NOT_MOVING, instruction, copied),
        None if all(keeps) else _condition(instruction, copied),
    ]
    return next(filter(None, doubts), None)


def _content(phrase: str) -> Words:
    return without(DETERMINERS | EVERYTHING | LINKS | PREPOSITIONS, words(phrase))


def _has(said: Words, phrase: str) -> bool:
    return all(find([word], said) for word in _content(phrase))


def _misquotation(order: Order, instruction: str) -> str | None:
    said, quoted = words(instruction), words(order.what)
    sweeping = EVERYTHING.intersection(quoted) and not _content(order.what)
    if not _has(said, order.what) or (sweeping and _SWEEPING.isdisjoint(said)):
        return f"I took you to mean {order.what!r}, which you did not say."
    for clause in _clauses(instruction):
        for at in find(_content(order.what), clause):  # "the red pens" may come back as "pens"
            between = at > 1 and clause[at - 2] in _ARTICLES and _content(clause[at - 1])
            if between and clause[at - 1] not in quoted:
                return f"I did not follow the part with {clause[at - 1]!r}."
    return None


def _negation(order: Order, instruction: str) -> str | None:
    """A complaint, if "not" or the like comes before the order's object in one clause."""
    cues = NEGATIONS if order.do == "put" else _NOT_MOVING
    for clause in _clauses(instruction):
        for at in find(_content(order.what)[:1], clause):
            if cues.intersection(clause[:at]) and _has(clause, order.where):
                return f"You may have told me not to move {order.what!r}."
    return None


def _condition(instruction: str, copied: Sequence[str]) -> str | None:
    """A goal holds no "if". One that only says when to leave something errs on the safe side."""
    for part in re.split(r"[.;!?]\s|\b(?:but|and)\b", instruction):
        keeping = _NOT_MOVING.intersection(words(part))
        if doubt := unfollowed(
            _CONDITIONS - {"or", "if"} if keeping else _CONDITIONS, part, copied
        ):
            return doubt
    return None


def _clauses(instruction: str) -> list[Words]:
    return [words(clause) for clause in _CLAUSE_END.split(instruction)]
