"""Reading classical PDDL. Fast Downward parses it; names come out in lower case."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fast_downward.translate import pddl
from fast_downward.translate.pddl_parser import parsing_functions as parser

from deskplan.domain.files import read_text
from deskplan.domain.formula import Formula, Literal, Term, all_of, literals, substitute
from deskplan.domain.pddl.blocks import (
    check_heading,
    groups,
    name_unions,
    sections,
    take_conjuncts,
    without,
)
from deskplan.domain.pddl.names import encode
from deskplan.domain.pddl.scope import Scope
from deskplan.domain.pddl.source import Block, Context, Flaw, excerpt, interpret
from deskplan.domain.task import Axiom, Domain, Effect, Operator, Task, closure
from deskplan.errors import did_you_mean

_ACTION_FIELDS = (":parameters", ":precondition", ":effect")
_ARGUMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=\s)(?<!\s-\s)[^\s()"]+')


def read_domain(path: Path) -> Domain:
    return parse_domain(read_text(path), str(path))


def read_task(domain_path: Path, problem_path: Path) -> Task:
    return parse_problem(read_text(problem_path), read_domain(domain_path), str(problem_path))


def parse_task(
    domain_text: str, problem_text: str, domain_name: str = "domain", problem_name: str = "problem"
) -> Task:
    """The two names stand for the files in error messages."""
    return parse_problem(problem_text, parse_domain(domain_text, domain_name), problem_name)


def parse_domain(text: str, source: str = "domain") -> Domain:
    return interpret(text, source, _domain)


def parse_problem(text: str, domain: Domain, source: str = "problem") -> Task:
    return interpret(text, source, lambda block: _problem(block, domain))


def parse_goal(text: str, domain: Domain, objects: Iterable[str]) -> Formula:
    """A condition on `objects`, whose names may be quoted as `show` quotes them."""
    names = {*objects, *domain.constants}
    words: dict[Term, str] = {name.lower(): name for name in sorted(names)}
    words |= {encode(name): name for name in names}

    def as_word(found: re.Match[str]) -> str:
        try:
            name = json.loads(found[0]) if found[0].startswith('"') else found[0]
        except ValueError:
            return found[0]
        return encode(name) if name in names and not found[0].startswith("?") else found[0]

    plain = {word for word in map(str, words) if not word.startswith("?")}
    scope = Scope.of(domain.types, domain.predicates, plain)
    return substitute(interpret(_ARGUMENT.sub(as_word, text), "goal", scope.condition), words)


def _domain(block: Block) -> Domain:
    check_heading(block, "domain")
    unions: dict[str, Block] = {}
    block = name_unions(block, unions)
    actions, axioms = sections(block, ":action"), sections(block, ":derived")
    header = without(block, ":requirements", ":action", ":derived")
    name, _, declared, _, constants, predicates, _, functions, _, _ = parser.parse_domain_pddl(
        Context(), header
    )
    types = _hierarchy(declared, unions)
    scope = Scope.of(types, {}, ())
    signatures = {p.name: scope.enter(p.arguments)[1] for p in predicates if p.name != "="}
    domain = Domain(name, types, _typed(scope, constants, {}), signatures, {})
    scope = Scope.of(types, signatures, domain.constants)
    domain = replace(domain, axioms=tuple(_axiom(scope, axiom) for axiom in axioms))
    _check_strata(domain)
    operators: dict[str, Operator] = {}
    for action in actions:
        operator = _operator(scope, action)
        _check_operator(operator, domain, {function.name for function in functions})
        if operators.setdefault(operator.name, operator) is not operator:
            raise Flaw(f"there are two actions called {operator.name!r}.", action)
    return replace(domain, operators=operators)


def _problem(block: Block, domain: Domain) -> Task:
    check_heading(block, "problem")
    scope = Scope.of(domain.types, domain.predicates, ())
    entries = (
        entry
        for section in sections(block, ":objects")
        for group in groups(section[1:])
        for entry in parser.parse_typed_list(scope, group)
    )
    objects = _typed(scope, entries, domain.constants)
    scope = replace(scope, objects=set(objects))
    goals: list[Block] = []
    rest = [take_conjuncts(item, goals) for item in without(block, ":requirements", ":objects")]
    name, domain_name, _, _, init, goal, has_metric = parser.parse_problem_pddl(
        scope, rest, {}, scope.predicates, scope.objects
    )
    if domain_name != domain.name:
        message = f"this problem is for domain {domain_name!r}, but the domain is {domain.name!r}."
        raise Flaw(message, domain_name)
    facts, costs = [], {}
    for entry in init:
        if isinstance(entry, pddl.Assign):
            costs[entry.fluent.symbol, *entry.fluent.args] = entry.expression.value
        else:
            _check_fact(entry.predicate, entry.args, domain, objects)
            facts.append((entry.predicate, *entry.args))
    goal = all_of([scope.convert(goal), *(scope.enter([])[0].condition(part) for part in goals)])
    return Task(domain, objects, frozenset(facts), goal, name, costs if has_metric else None)


def _check_fact(
    predicate: str, names: tuple[str, ...], domain: Domain, objects: Mapping[str, str]
) -> None:
    if predicate in domain.derived:
        raise Flaw(f"{predicate!r} is derived, so :init cannot set it.", predicate)
    for name, parameter in zip(names, domain.predicates[predicate], strict=True):
        if parameter.type not in domain.types[objects[name]]:
            message = f"{name!r} has type {objects[name]}, but {predicate} needs {parameter.type}."
            raise Flaw(message, name)


def _hierarchy(declared: list[Any], unions: Mapping[str, Block]) -> dict[str, frozenset[str]]:
    edges = [(entry.name, entry.basetype_name or "object") for entry in declared]
    names = dict.fromkeys(name for edge in edges for name in edge)
    for union, members in unions.items():
        for member in members:
            if member not in names:
                raise Flaw(
                    f"{member!r} is not a declared type.{did_you_mean(member, names)}", member
                )
            edges.append((member, union))
    above = closure([*edges, *((name, "object") for name in [*names, *unions])])
    return {name: frozenset({name, *above[name]}) for name in [*names, *unions]}


def _typed(scope: Scope, entries: Iterable[Any], known: Mapping[str, str]) -> dict[str, str]:
    objects = dict(known)
    for entry in entries:
        if entry.name.startswith("?"):
            raise Flaw(f"{entry.name} is a variable, where an object is expected.", entry.name)
        if objects.setdefault(entry.name, scope.type_of(entry)) != entry.type_name:
            raise Flaw(f"{entry.name!r} is declared twice, with different types.", entry.name)
    return objects


def _operator(scope: Scope, block: Block) -> Operator:
    if len(block) < 2 or not isinstance(block[1], str) or block[1].startswith(":"):
        raise Flaw(f"this action has no name. Write {parser.SYNTAX_ACTION}.", block)
    fields: dict[str, Block] = {}
    for at in range(2, len(block), 2):
        key = block[at]
        if key not in _ACTION_FIELDS:
            hint = did_you_mean(excerpt(key), _ACTION_FIELDS)
            raise Flaw(f"{excerpt(key)!r} is not a field of an action.{hint}", key)
        if key in fields or at + 1 == len(block) or isinstance(block[at + 1], str):
            raise Flaw(f"{key} should stand once, with one block after it.", key)
        fields[key] = block[at + 1]
    entries = parser.parse_typed_list(scope, fields.get(":parameters", []))
    scope, parameters = scope.enter(entries)
    if len(scope.variables) < len(parameters):
        raise Flaw(f"two parameters of {block[1]} have the same name.", fields[":parameters"])
    results = scope.effects(fields.get(":effect", []))
    effects = tuple(result for result in results if isinstance(result, Effect))
    costs = [result for result in results if not isinstance(result, Effect)]
    if len(costs) > 1:
        raise Flaw(f"{block[1]} increases total-cost twice. Do it once.", fields[":effect"])
    precondition = scope.condition(fields.get(":precondition", []))
    return Operator(block[1], parameters, precondition, effects, costs[0] if costs else 0)


def _check_operator(operator: Operator, domain: Domain, functions: set[str]) -> None:
    for effect in operator.effects:
        predicate = effect.literal.predicate
        if predicate == "=" or predicate in domain.derived:
            message = f"{operator.name} changes {predicate!r}, which no effect can set."
            raise Flaw(message, operator.name)
    if isinstance(operator.cost, Literal) and (name := operator.cost.predicate) not in functions:
        raise Flaw(f"{name!r} is not a declared function.{did_you_mean(name, functions)}", name)


def _axiom(scope: Scope, block: Block) -> Axiom:
    parsed = parser.parse_axiom(scope, block, {}, scope.predicates, scope.objects)
    head = [parsed.name, *(parameter.name for parameter in parsed.parameters)]
    parser.parse_literal(scope, head, {}, scope.predicates, set(head))
    scope, parameters = scope.enter(parsed.parameters)
    return Axiom(parsed.name, parameters, scope.convert(parsed.condition))


def _check_strata(domain: Domain) -> None:
    for axiom in domain.axioms:
        cycle = domain.recursive.get(axiom.predicate, ())
        if any(not part.positive and part.predicate in cycle for part in literals(axiom.condition)):
            message = f"{axiom.predicate!r} is derived from its own negation, so has no meaning."
            raise Flaw(message, axiom.predicate)
