"""Conditions, in negation normal form: `not` stands only before an atom."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from deskplan.domain.facts import Fact, show


class Variable(NamedTuple):
    """Not a string, so that an object which a user calls `?x` is never taken for one."""

    name: str  # with its question mark
    type: str = "object"


Term: TypeAlias = str | Variable


class Literal(NamedTuple):
    """An atom or its negation. Equality is the predicate `=`."""

    predicate: str
    terms: tuple[Term, ...] = ()
    positive: bool = True

    @classmethod
    def of(cls, fact: Fact, positive: bool = True) -> Literal:
        return cls(fact[0], fact[1:], positive)

    @property
    def fact(self) -> Fact:
        """The atom of a ground literal."""
        return (self.predicate, *self.terms)  # type: ignore[arg-type]

    def __str__(self) -> str:
        terms = (t.name if isinstance(t, Variable) else show([t])[1:-1] for t in self.terms)
        atom = f"({' '.join([self.predicate, *terms])})"
        return atom if self.positive else f"(not {atom})"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _block("and", *self.parts)


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _block("or", *self.parts)


@dataclass(frozen=True, slots=True)
class Forall:
    variables: tuple[Variable, ...]
    body: Formula

    def __str__(self) -> str:
        return _block("forall", _declare(self.variables), self.body)


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Variable, ...]
    body: Formula

    def __str__(self) -> str:
        return _block("exists", _declare(self.variables), self.body)


Formula: TypeAlias = Literal | And | Or | Forall | Exists

TRUE = And()
FALSE = Or()


def _block(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"


def _declare(variables: tuple[Variable, ...]) -> str:
    return _block(*(f"{variable.name} - {variable.type}" for variable in variables))
