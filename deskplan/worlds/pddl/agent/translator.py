"""Orders as the goal of any PDDL domain."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

from deskplan.domain.expression import FunctionTerm, exact, show_expression
from deskplan.domain.formula import (
    And,
    Comparison,
    Forall,
    Formula,
    Literal,
    Or,
    Term,
    Variable,
    leaves,
    negate,
)
from deskplan.domain.task import Task
from deskplan.errors import listing
from deskplan.language.bounds import NUMBER, RELATION, RELATIONS
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.orders import Order
from deskplan.language.reference import Referent, Scene, Scope, Thing, absent
from deskplan.language.translation import translate
from deskplan.language.vocabulary import EXCEPT, NOT
from deskplan.perception.adapter import Understood
from deskplan.perception.belief import Belief
from deskplan.worlds.pddl.agent.adapter import PddlAdapter
from deskplan.worlds.pddl.agent.phrasebook import has_subject, vocabulary

MAX_FACTS = 10_000  # that one order may stand for


class _Filler(NamedTuple):
    """One way to fill an argument: an object, or a variable that ranges over a group."""

    term: Term
    exemptions: tuple[Literal, ...] = ()  # where any holds, nothing is asked of the variable


def translate_pddl(adapter: PddlAdapter, belief: Belief, dialogue: Dialogue) -> Understood:
    task = adapter.task(belief)
    things = _things(task)
    salient = [*(thing.kinds[0] for thing in things if thing.state), *task.domain.numeric_fluents]
    goal_of = partial(_goal, adapter, task, things, dialogue)
    return translate(vocabulary(task), goal_of, dialogue, salient)


def _goal(
    adapter: PddlAdapter,
    task: Task,
    things: Sequence[Thing],
    dialogue: Dialogue,
    orders: Sequence[Order],
) -> Understood:
    everything = Scene(things)
    exceptions = [order.subject for order in orders if order.verb == EXCEPT]
    spared = {
        name
        for text, referent in zip(exceptions, everything.resolve(exceptions, dialogue), strict=True)
        for name in _members(text, referent, everything)
    }
    wishes = [order for order in orders if order.verb != EXCEPT]
    by_slot: dict[Variable, list[tuple[int, str]]] = defaultdict(list)
    for index, order in enumerate(wishes):
        slots = _parameters(order, task)
        subject = [order.subject] if has_subject(order.verb.removeprefix(NOT), len(slots)) else []
        for slot, text in zip(slots, [*subject, *order.fields.values()], strict=False):
            by_slot[slot].append((index, text))
    fillers: dict[tuple[int, Variable], list[_Filler]] = {}
    for slot, mentions in by_slot.items():
        scene = Scene(thing for thing in things if thing.name in task.members[slot.type])
        referents = scene.resolve([text for _, text in mentions], dialogue)
        for (index, text), referent in zip(mentions, referents, strict=True):
            members = _members(text, referent, scene)
            fillers[index, slot] = _fillers(members, referent, slot, spared, task)
    parts = [
        part
        for index, order in enumerate(wishes)
        for part in _instances(order, [fillers[index, slot] for slot in _parameters(order, task)])
    ]
    if not parts:
        raise NoGoal("I heard nothing to achieve.", "What should be true at the end?")
    goal = And(tuple(dict.fromkeys(parts)))
    for part in goal.parts:
        if negate(part) in goal.parts:
            raise NoGoal(f"I heard both {_in_words(part)} and its opposite.", "Which is it?")
    return Understood(adapter.with_goal(goal), f"End with {listing(map(_in_words, goal.parts))}.")


def _things(task: Task) -> list[Thing]:
    """A kind is the word in a name (`cup2`), a fixed property such as `(ball b1)`, or a type."""
    properties: dict[str, list[str]] = defaultdict(list)
    states: dict[str, list[str]] = defaultdict(list)
    for predicate, *names in sorted(task.init):
        if names and not task.is_static(predicate):
            states[names[0]].append(" ".join([predicate, *names[1:]]))
        elif len(names) == 1:
            properties[names[0]].append(predicate)
    things = []
    for name, type_ in task.objects.items():
        stem = re.fullmatch(r"(\D{3,}?)[-_]?\d*", name)
        types = sorted(task.domain.types[type_] - {"object"})
        kinds = dict.fromkeys([*([stem[1]] if stem else []), *properties[name], *types])
        things.append(Thing(name, tuple(kinds) or (name,), tuple(states[name])))
    return things


def _members(text: str, referent: Referent, scene: Scene) -> list[str]:
    if not (members := scene.members(referent)):
        raise absent(text)
    return members


def _parameters(order: Order, task: Task) -> tuple[Variable, ...]:
    signatures = task.domain.functions if RELATION in order.fields else task.domain.predicates
    return signatures[order.verb.removeprefix(NOT)]


def _fillers(
    members: Sequence[str], referent: Referent, slot: Variable, spared: Set[str], task: Task
) -> list[_Filler]:
    """A group that the domain itself defines becomes a rule, which covers objects seen later."""
    if referent.scope is not Scope.OBJECT and (rule := _rule(referent, slot, task)):
        but = (Literal("=", (rule.term, name)) for name in members if name in spared)
        return [_Filler(rule.term, (*rule.exemptions, *but))]
    return [_Filler(name) for name in members if name not in spared or len(members) == 1]


def _rule(referent: Referent, slot: Variable, task: Task) -> _Filler | None:
    domain = task.domain
    match referent.names:
        case []:
            return _Filler(slot)
        case [kind] if slot.type in domain.types.get(kind, ()):
            return _Filler(Variable(slot.name, kind))
        case [kind] if len(domain.predicates.get(kind, ())) == 1 and domain.is_static(kind):
            return _Filler(slot, (Literal(kind, (slot,), positive=False),))
    return None


def _instances(order: Order, fillers: Sequence[Sequence[_Filler]]) -> Iterator[Formula]:
    if prod(map(len, fillers)) > MAX_FACTS:
        raise NoGoal(f"That stands for more than the limit of {MAX_FACTS:,} facts.")
    for chosen in product(*fillers):
        terms = tuple(filler.term for filler in chosen)
        variables = tuple(term for term in terms if isinstance(term, Variable))
        exemptions = [exemption for filler in chosen for exemption in filler.exemptions]
        wanted = _condition(order, terms)
        body = Or((*exemptions, wanted)) if exemptions else wanted
        yield Forall(variables, body) if variables else wanted


def _condition(order: Order, terms: tuple[Term, ...]) -> Literal | Comparison:
    if RELATION in order.fields:
        fluent = FunctionTerm(order.verb, terms)
        return Comparison(RELATIONS[order.fields[RELATION]], fluent, exact(order.fields[NUMBER]))
    return Literal(order.verb.removeprefix(NOT), terms, not order.verb.startswith(NOT))


def _in_words(part: Formula) -> str:
    """A part of the goal, as in "every ball (but not ball1) at roomb"."""
    *exemptions, wanted = leaves(part)

    def name(term: Term) -> str:
        if isinstance(term, str):
            return term
        mine = [e for e in exemptions if isinstance(e, Literal) and e.terms[0] == term]
        kind = next((e.predicate for e in mine if not e.positive), term.type)
        spared = [str(e.terms[1]) for e in mine if e.positive]
        return f"every {kind}" + (f" (but not {listing(spared, 'or')})" if spared else "")

    if isinstance(wanted, Comparison):
        (fluent,) = wanted.fluents
        owners = f" of {listing(map(name, fluent.terms))}" if fluent.terms else ""
        return f"{fluent.function}{owners} {wanted.relation} {show_expression(wanted.right)}"
    names = list(map(name, wanted.terms))
    relation = wanted.predicate if wanted.positive else f"not {wanted.predicate}"
    subject = names.pop(0) if has_subject(wanted.predicate, len(names)) else ""
    return f"{subject} {relation} {', '.join(names)}".strip()
