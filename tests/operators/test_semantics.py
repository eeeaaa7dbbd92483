import random
from dataclasses import replace
from itertools import product

import pytest
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import SequentialSimulator, get_environment

from deskplan.domain.facts import Step
from deskplan.domain.formula import And, Exists, Literal, Or, substitute
from deskplan.domain.pddl.reader import parse_goal, parse_task
from deskplan.errors import InputError
from deskplan.operators import query
from deskplan.operators.semantics import Change, Situation
from deskplan.operators.statics import specialise
from tests.operators.random_tasks import random_task

LAMPS = """(define (domain lamps)
  (:predicates (on ?x) (wired ?x ?y) (spare ?x) (powered ?x) (dark))
  (:derived (powered ?x) (or (on ?x) (exists (?y) (and (wired ?y ?x) (powered ?y)))))
  (:derived (dark) (forall (?x) (not (powered ?x))))
  (:action switch-on :parameters (?x) :effect (on ?x))
  (:action pass :parameters (?x ?y) :precondition (on ?x) :effect (and (on ?y) (not (on ?x))))
  (:action toggle :parameters (?x)
    :effect (and (when (on ?x) (not (on ?x))) (when (not (on ?x)) (on ?x)))))"""


def lamps(init, objects="a b c"):
    problem = (
        f"(define (problem p) (:domain lamps) (:objects {objects}) (:init {init}) (:goal (dark)))"
    )
    return Situation(parse_task(LAMPS, problem))


def condition(state, text):
    return parse_goal(text, state.task.domain, state.task.objects)


def test_an_effect_that_is_already_true_changes_nothing():
    assert lamps("(on a)").apply(Step("switch-on", ("a",))) == Change(frozenset(), frozenset())


def test_a_fact_both_added_and_deleted_stays_true():
    state = lamps("(on a)")
    assert state.apply(Step("pass", ("a", "a"))) == Change(frozenset(), frozenset())
    assert state.facts == {("on", "a")}


def test_effect_conditions_are_read_before_any_effect_happens():
    state = lamps("(on a)")
    assert state.change(Step("toggle", ("a",))) == Change(frozenset(), frozenset({("on", "a")}))
    assert state.facts == {("on", "a")}


def test_a_cycle_of_derived_facts_does_not_hold_itself_up():
    state = lamps("(on a) (wired a b) (wired b c) (wired c b)")
    assert state.holds(Literal("powered", ("c",)))
    state.apply(Step("toggle", ("a",)))
    assert state.holds(Literal("dark"))


def test_a_long_chain_of_derived_facts_needs_no_deep_recursion():
    names = [f"n{n}" for n in range(3000)]
    wires = " ".join(f"(wired n{n} n{n + 1})" for n in range(2999))
    assert lamps(f"(on n0) {wires}", " ".join(names)).holds(Literal("powered", ("n2999",)))


def test_unmet_expands_forall_and_drops_static_guards():
    state = lamps("(spare a) (on b)")
    goal = condition(state, "(forall (?x) (or (spare ?x) (on ?x)))")
    assert state.unmet(goal) == [Literal("on", ("c",))]


def test_a_quantifier_over_too_many_combinations_is_refused(monkeypatch):
    monkeypatch.setattr(query, "MAX_TRIED", 1000)
    state = lamps("", " ".join(f"n{n}" for n in range(50)))
    goal = condition(state, "(exists (?a ?b ?c) (and (not (wired ?a ?b)) (not (= ?c ?c))))")
    with pytest.raises(InputError, match="more combinations of objects than the limit"):
        state.holds(goal)


def all_steps(task):
    for name, operator in task.domain.operators.items():
        for args in product(*(task.members[p.type] for p in operator.parameters)):
            yield Step(name, args)


def walk(task, seed, length=8):
    """The same situation, after each of some random steps."""
    rng, state = random.Random(seed), Situation(task)
    for _ in range(length):
        yield state
        if not (steps := list(state.applicable_steps())):
            return
        state.apply(rng.choice(steps))


def test_random_walks_agree_with_unified_plannings_simulator():
    get_environment().credits_stream = None
    compared = already_true = added_and_deleted = 0
    for seed in range(120):
        texts = random_task(seed)
        task, rng = parse_task(*texts), random.Random(seed)
        try:
            problem = PDDLReader().parse_problem_string(*texts)
        except UPException:
            continue
        state = Situation(task)
        with SequentialSimulator(problem) as simulator:
            theirs = simulator.get_initial_state()
            for step in rng.choices(list(all_steps(task)), k=12):
                call = problem.action(step.action), [problem.object(name) for name in step.args]
                assert state.allows(step) == simulator.is_applicable(theirs, *call), (seed, step)
                if not state.allows(step):
                    continue
                adds, deletes = state.writes(step)
                already_true += not state.facts.isdisjoint(adds)
                added_and_deleted += not set(adds).isdisjoint(deletes)
                state.apply(step)
                theirs = simulator.apply(theirs, *call)
                true = (atom for atom in problem.initial_values if theirs.get_value(atom).is_true())
                assert state.facts == {(a.fluent().name, *map(str, a.args)) for a in true}, seed
                assert state.holds(task.goal) == simulator.is_goal(theirs), seed
                compared += 1
    assert min(compared, already_true, added_and_deleted) > 100


def by_definition(formula, facts, task):
    if isinstance(formula, Literal):
        _, *names = formula.fact
        true = names[0] == names[1] if formula.predicate == "=" else formula.fact in facts
        return true == formula.positive
    if isinstance(formula, And | Or):
        parts = formula.parts
    else:
        rows = product(*(task.members[variable.type] for variable in formula.variables))
        parts = [
            substitute(formula.body, dict(zip(formula.variables, r, strict=True))) for r in rows
        ]
    verdicts = (by_definition(part, facts, task) for part in parts)
    return any(verdicts) if isinstance(formula, Or | Exists) else all(verdicts)


def with_derived(facts, task):
    facts = set(facts)
    for name, parameters, body in task.domain.axioms:  # they are written in order of strata
        for _ in task.objects:
            for row in product(*(task.members[parameter.type] for parameter in parameters)):
                if by_definition(
                    substitute(body, dict(zip(parameters, row, strict=True))), facts, task
                ):
                    facts.add((name, *row))
    return facts


def test_joins_and_axioms_agree_with_the_textbook_definition():
    for seed in range(100):
        task = parse_task(*random_task(seed, axioms=True))
        for state in walk(task, seed):
            facts = with_derived(state.facts, task)
            allowed = [
                s for s in all_steps(task) if by_definition(state.precondition(s), facts, task)
            ]
            assert list(state.applicable_steps()) == sorted(allowed), seed
            assert [step for step in all_steps(task) if not state.blockers(step)] == allowed, seed
            assert (not state.unmet(task.goal)) == by_definition(task.goal, facts, task), seed


def test_a_step_stays_applicable_in_any_state_that_keeps_its_needs():
    for seed in range(100):
        task = parse_task(*random_task(seed, axioms=True))
        other = parse_task(*random_task(seed + 1000)).init
        for state in walk(task, seed, length=3):
            for step in state.applicable_steps():
                needs = state.needs(step)
                assert all(map(state.holds, needs))
                facts = other - {n.fact for n in needs} | {n.fact for n in needs if n.positive}
                assert Situation(task, facts).allows(step), (seed, step)


def test_a_specialised_task_behaves_as_the_original():
    for seed in range(100):
        task = parse_task(*random_task(seed, axioms=seed % 2))
        task = replace(task, init=frozenset(f for f in task.init if seed % 3 or f[0] != "heavy"))
        special = specialise(task)
        for state in walk(task, seed):
            twin = Situation(special, state.facts)
            assert list(twin.applicable_steps()) == list(state.applicable_steps()), seed
            assert twin.holds(special.goal) == state.holds(task.goal), seed
            assert all(twin.change(s) == state.change(s) for s in state.applicable_steps()), seed
