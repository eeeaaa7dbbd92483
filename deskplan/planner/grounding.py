"""Grounding with Fast Downward's translator, without its printing and within a budget."""

from collections.abc import Iterable
from math import prod
from typing import Any, NamedTuple

from fast_downward.translate import (
    build_model,
    instantiate,
    normalize,
    options,
    pddl,
    pddl_to_prolog,
    timers,
)

from deskplan.domain.facts import Step
from deskplan.domain.formula import (
    Literal,
    literals,
)
from deskplan.domain.task import Task, closure
from deskplan.planner.budget import Budget, TooHard
from deskplan.planner.translation import Translation

MAX_ATOMS = 1_000_000  # about 400 MB

_WORK_PER_ATOM = 5
_WORK_PER_LITERAL = 40  # of the domain, to compile it into rules

# Its default, disjunctive normal form, is exponential in the number of `or`s.
_OPTIONS = options.parse_args(
    ["", "", "--condition-normalization-strategy=axiomatize_disjunctions"]
)

for _module in (pddl_to_prolog, timers):
    _module.print = lambda *_, **__: None  # redirecting stdout would silence other threads too

Facts = frozenset[int]
"""Numbered facts; `~n` is the negation of `n`. Unlike strings, numbers hash alike in every run."""


class Rule(NamedTuple):
    condition: Facts
    result: int


class Action(NamedTuple):
    step: Step
    precondition: Facts
    effects: tuple[Rule, ...]
    cost: int


class Grounded(NamedTuple):
    names: list[str]  # of the facts, by number
    init: Facts
    goal: Facts | None  # None: out of reach even if nothing were ever deleted
    actions: list[Action]
    strata: list[list[Rule]]  # the axioms, in the order in which they can be evaluated


def ground(task: Task, budget: Budget) -> Grounded:
    options.options = _OPTIONS
    budget.spend(_WORK_PER_LITERAL * _size(task) + _WORK_PER_ATOM * len(task.init))
    translation = Translation(task)
    theirs = translation.task()
    normalize.normalize(theirs)
    model = _reachable_atoms(theirs, budget)
    instances = sum(_instances(task, atom.predicate) for atom in model)
    if instances > MAX_ATOMS * 10:
        raise TooHard
    budget.spend(_WORK_PER_ATOM * instances)
    reachable, atoms, actions, goal, axioms, _ = instantiate.instantiate(theirs, model)
    atoms = sorted(atoms)
    numbers = {atom: number for number, atom in enumerate(atoms)}

    def facts(parts: Iterable[Any]) -> Facts:
        return frozenset(sorted(~numbers[p.negate()] if p.negated else numbers[p] for p in parts))

    def action(old: Any) -> Action:
        name, *words = old.name[1:-1].split()
        effects = [Rule(facts(when), numbers[atom]) for when, atom in old.add_effects]
        effects += (Rule(facts(when), ~numbers[atom]) for when, atom in old.del_effects)
        step = Step(name, translation.objects(words))
        return Action(step, facts(old.precondition), tuple(effects), old.cost)

    usable = (each for each in map(action, actions) if each.step not in task.banned)
    levels = _levels(theirs.axioms)
    strata: dict[int, list[Rule]] = {}
    for axiom in axioms:
        rule = Rule(facts(axiom.condition), numbers[axiom.effect])
        strata.setdefault(levels[axiom.effect.predicate], []).append(rule)
    return Grounded(
        [str(Literal(atom.predicate, translation.objects(atom.args))) for atom in atoms],
        facts(atom for atom in theirs.init if isinstance(atom, pddl.Atom) and atom in numbers),
        facts(goal) if reachable and goal is not None else None,
        sorted(usable, key=lambda each: (each.step, sorted(each.precondition))),
        [strata[level] for level in sorted(strata)],
    )


def _reachable_atoms(theirs: Any, budget: Budget) -> list[Any]:
    """The translator's `compute_model`, with a meter on its queue."""
    program = pddl_to_prolog.translate(theirs)
    unifier = build_model.Unifier(build_model.convert_rules(program))
    queue = build_model.Queue(sorted(fact.atom for fact in program.facts))

    def push(predicate: object, args: list[str]) -> None:
        budget.spend(_WORK_PER_ATOM)
        if len(queue.queue) > MAX_ATOMS:
            raise TooHard
        queue.push(predicate, args)

    while queue:
        atom = queue.pop()
        for rule, position in unifier.unify(atom):
            rule.update_index(atom, position)
            rule.fire(atom, position, push)
    return list(queue.queue)


def _size(task: Task) -> int:
    operators = task.domain.operators.values()
    conditions = [task.goal, *(axiom.condition for axiom in task.domain.axioms)]
    conditions += (operator.precondition for operator in operators)
    conditions += (effect.condition for operator in operators for effect in operator.effects)
    declared = sum(len(operator.parameters) + len(operator.effects) for operator in operators)
    return declared + sum(len(list(literals(condition))) for condition in conditions)


def _instances(task: Task, owner: Any) -> int:
    """How many literals the translator will go through to instantiate one action."""
    if not isinstance(owner, pddl.Action):
        return 0
    sizes = ([len(task.members[p.type_name]) for p in each.parameters] for each in owner.effects)
    return len(owner.precondition.parts) + sum(map(prod, sizes))


def _levels(axioms: list[Any]) -> dict[str, int]:
    """Each derived predicate is above those that it rests on, and level with those in its cycle."""
    uses = [
        (a.name, p)
        for a in axioms
        for p in a.condition.parts or [a.condition]
        if isinstance(p, pddl.Literal)
    ]
    below = closure(
        [*((name, part.predicate) for name, part in uses), *((a.name, a.name) for a in axioms)]
    )
    if any(part.negated and name in below.get(part.predicate, ()) for name, part in uses):
        raise TooHard  # recursion through `forall`, which the translator turns into negation
    return {name: len(others) for name, others in below.items()}
