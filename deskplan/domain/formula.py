"""Conditions, in negation normal form: `not` stands only before an atom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from deskplan.domain.facts import Fact, show


class Variable(NamedTuple):
    """Not a string, so that an object which a user calls `?x` is never taken for one."""

    name: str  # with its question mark
    type: str = "object"


Term: TypeAlias = str | Variable

Binding: TypeAlias = Mapping[Term, str]
"""The object that each term stands for. A term that is not listed stands for itself."""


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

    @property
    def free(self) -> frozenset[Variable]:
        return frozenset([term for term in self.terms if type(term) is Variable])

    def bind(self, binding: Binding) -> Fact:
        """The atom, given a binding of all its variables."""
        return (self.predicate, *map(binding.get, self.terms, self.terms))  # type: ignore[arg-type]

    def __str__(self) -> str:
        terms = (t.name if isinstance(t, Variable) else show([t])[1:-1] for t in self.terms)
        atom = f"({' '.join([self.predicate, *terms])})"
        return atom if self.positive else f"(not {atom})"


@dataclass(frozen=True)
class _Junction:
    parts: tuple[Formula, ...] = ()

    @cached_property
    def free(self) -> frozenset[Variable]:
        return frozenset().union(*(part.free for part in self.parts))

    def __str__(self) -> str:
        return _block(type(self).__name__.lower(), *self.parts)


class And(_Junction):
    """Every part holds."""


class Or(_Junction):
    """Some part holds."""


@dataclass(frozen=True)
class _Quantified:
    variables: tuple[Variable, ...]  # none of them is bound further out
    body: Formula

    @cached_property
    def free(self) -> frozenset[Variable]:
        return self.body.free.difference(self.variables)

    def __str__(self) -> str:
        declared = _block(*(f"{variable.name} - {variable.type}" for variable in self.variables))
        return _block(type(self).__name__.lower(), declared, self.body)


class Forall(_Quantified):
    """The body holds of all objects."""

    @cached_property
    def counterexample(self) -> Formula:
        return negate(self.body)


class Exists(_Quantified):
    """The body holds of some objects."""


Formula: TypeAlias = Literal | And | Or | Forall | Exists

TRUE = And()
FALSE = Or()


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, And):
        return [conjunct for part in formula.parts for conjunct in conjuncts(part)]
    return [formula]


def literals(formula: Formula) -> Iterator[Literal]:
    if isinstance(formula, Literal):
        yield formula
    else:
        for part in formula.parts if isinstance(formula, And | Or) else (formula.body,):
            yield from literals(part)


def objects_in(formula: Formula) -> list[str]:
    """The objects that a formula names, in order, with repeats."""
    return [term for atom in literals(formula) for term in atom.terms if isinstance(term, str)]


def all_of(parts: Iterable[Formula]) -> Formula:
    """The conjunction, flattened, with TRUE and FALSE worked out."""
    return _join(And, FALSE, parts)


def any_of(parts: Iterable[Formula]) -> Formula:
    """The disjunction, flattened, with TRUE and FALSE worked out."""
    return _join(Or, TRUE, parts)


def negate(formula: Formula) -> Formula:
    match formula:
        case Literal():
            return Literal(formula.predicate, formula.terms, not formula.positive)
        case And():
            return Or(tuple(map(negate, formula.parts)))
        case Or():
            return And(tuple(map(negate, formula.parts)))
        case Forall():
            return Exists(formula.variables, formula.counterexample)
        case Exists():
            return Forall(formula.variables, negate(formula.body))


def substitute(formula: Formula, binding: Binding) -> Formula:
    if isinstance(formula, Literal):
        return Literal.of(formula.bind(binding), formula.positive)
    if isinstance(formula, And | Or):
        return type(formula)(tuple([substitute(part, binding) for part in formula.parts]))
    return type(formula)(formula.variables, substitute(formula.body, binding))


def _join(kind: type[And | Or], decisive: Formula, parts: Iterable[Formula]) -> Formula:
    kept: list[Formula] = []
    for part in parts:
        if isinstance(part, Literal):
            kept.append(part)
        elif isinstance(part, kind):
            kept += part.parts
        elif part == decisive:
            return decisive
        else:
            kept.append(part)
    return kept[0] if len(kept) == 1 else kind(tuple(kept))


def _block(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"
