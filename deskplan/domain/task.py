"""Domains and tasks, as plain immutable data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from deskplan.domain.facts import Fact, State, Step
from deskplan.domain.formula import TRUE, Formula, Literal, Variable


class Effect(NamedTuple):
    """For all `variables` for which `condition` held before the step, `literal` holds after."""

    literal: Literal
    variables: tuple[Variable, ...] = ()
    condition: Formula = TRUE


class Operator(NamedTuple):
    name: str
    parameters: tuple[Variable, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    cost: int | Literal = 0  # a number, or a term to look up in `Task.costs`


class Axiom(NamedTuple):
    """The derived predicate holds of `parameters` wherever `condition` does."""

    predicate: str
    parameters: tuple[Variable, ...]
    condition: Formula


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    types: Mapping[str, frozenset[str]]  # each type, with itself and all its supertypes
    constants: Mapping[str, str]  # name to type
    predicates: Mapping[str, tuple[Variable, ...]]
    operators: Mapping[str, Operator]
    axioms: tuple[Axiom, ...] = ()

    @cached_property
    def fluents(self) -> frozenset[str]:
        """The predicates that some operator changes."""
        return frozenset(
            effect.literal.predicate
            for operator in self.operators.values()
            for effect in operator.effects
        )


@dataclass(frozen=True, eq=False)
class Task:
    domain: Domain
    objects: Mapping[str, str]  # name to type, the domain's constants included
    init: State
    goal: Formula
    name: str = "task"
    costs: Mapping[Fact, int] | None = None  # None: there is no metric, and each step costs 1
    banned: frozenset[Step] = field(default=frozenset())  # steps that no plan may use
