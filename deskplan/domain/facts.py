"""Ground facts and steps. Names are the user's own text; only PDDL output ever encodes them."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Fact: TypeAlias = tuple[str, ...]
"""A predicate and its arguments: `("on", "pen_1", "book_1")`."""

State: TypeAlias = frozenset[Fact]
"""The facts that are true. Every other fact is false."""

_NEEDS_QUOTES = re.compile(r'[\s();,"]|^\?|^$')


def show(words: Iterable[str]) -> str:
    """A fact or step as PDDL would write it, with quotes round any name that needs them."""
    quoted = (json.dumps(w, ensure_ascii=False) if _NEEDS_QUOTES.search(w) else w for w in words)
    return f"({' '.join(quoted)})"


class Step(NamedTuple):
    """An operator applied to objects."""

    action: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return show((self.action, *self.args))


Plan: TypeAlias = tuple[Step, ...]
