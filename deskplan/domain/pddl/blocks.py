"""Cutting a file's blocks into pieces that Fast Downward's parser takes, and takes quickly."""

from collections.abc import Iterator
from typing import Any

from deskplan.domain.pddl.source import Block, Flaw, excerpt
from deskplan.errors import did_you_mean

# What a file uses counts, not what it declares, so these are only checked for their spelling.
_REQUIREMENTS = """
    :strips :typing :adl :equality :negation :negative-preconditions :disjunctive-preconditions
    :existential-preconditions :universal-preconditions :quantified-preconditions
    :conditional-effects :derived-predicates :domain-axioms :action-costs :fluents :numeric-fluents
    :object-fluents :durative-actions :duration-inequalities :continuous-effects :time
    :timed-initial-literals :preferences :constraints :goal-utilities :hierarchy
    :method-preconditions :non-deterministic :probabilistic-effects :rewards
""".split()  # noqa: SIM905


def check_heading(block: Block, kind: str) -> None:
    match block:
        case ["define", ["domain" | "problem" as found, *_], *_] if found != kind:
            raise Flaw(
                f"this is a {found}, not a {kind}. Give the domain, then the problem.", found
            )
    for word in (word for section in sections(block, ":requirements") for word in section[1:]):
        if word not in _REQUIREMENTS:
            hint = did_you_mean(excerpt(word), _REQUIREMENTS)
            raise Flaw(f"{excerpt(word)!r} is not a requirement.{hint}", word)


def sections(block: Block, keyword: str) -> list[Block]:
    return [item for item in block if item[:1] == [keyword]]


def without(block: Block, *keywords: str) -> Block:
    return [item for item in block if not (item and item[0] in keywords)]


def take_conjuncts(section: Any, goals: list[Block]) -> Any:
    """Move a goal's conjuncts to `goals`: the parser takes quadratic time over many quantifiers."""
    match section:
        case [":goal", ["and", *parts]]:
            goals += parts
            return [":goal", ["and"]]
    return section


def groups(words: Block) -> Iterator[Block]:
    """A typed list, one type at a time: the parser takes quadratic time over a whole one."""
    start = 0
    for end in (at + 2 for at, word in enumerate(words) if word == "-"):
        yield words[start:end]
        start = end
    yield words[start:]


def name_unions(block: Block, unions: dict[str, Block]) -> Block:
    """Make each variable's `(either …)` one word: a type that is a supertype of those listed."""
    named = list(block)
    for at, item in enumerate(block):
        if not isinstance(item, list):
            continue
        if item[:1] == ["either"] and at > 1 and block[at - 1] == "-" and block[at - 2][0] == "?":
            named[at] = f"(either {' '.join(item[1:])})"
            unions[named[at]] = item[1:]
        else:
            named[at] = name_unions(item, unions)
    return named
