"""Which effects make which literals true."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from deskplan.domain.formula import Formula, Literal, Variable, conjuncts
from deskplan.domain.task import Domain, Effect, Operator

Kind: TypeAlias = tuple[str, bool]
"""A literal's predicate and sign."""


class Conditions(NamedTuple):
    """The literals of a conjunction that can narrow down its variables."""

    rigid: tuple[Literal, ...]  # nothing makes these true, so they must hold already
    soft: tuple[Literal, ...]  # the other atoms


class Achiever(NamedTuple):
    operator: Operator
    effect: Effect
    variables: tuple[Variable, ...]
    conditions: Conditions


@lru_cache(maxsize=64)
def achievers(domain: Domain) -> Mapping[Kind, list[Achiever]]:
    effects = [(each, effect) for each in domain.operators.values() for effect in each.effects]
    table: dict[Kind, list[Achiever]] = {kind(effect.literal): [] for _, effect in effects}
    for operator, effect in effects:
        parts = conjuncts(operator.precondition) + conjuncts(effect.condition)
        variables = operator.parameters + effect.variables
        achiever = Achiever(operator, effect, variables, sort_conditions(parts, domain, table))
        table[kind(effect.literal)].append(achiever)
    return table


def kind(literal: Literal) -> Kind:
    return literal.predicate, literal.positive


def sort_conditions(
    parts: list[Formula], domain: Domain, made: Mapping[Kind, object]
) -> Conditions:
    basic = [p for p in parts if isinstance(p, Literal) and p.predicate not in domain.derived]
    return Conditions(
        rigid=tuple(part for part in basic if kind(part) not in made),
        soft=tuple(part for part in basic if kind(part) in made and part.positive),
    )
