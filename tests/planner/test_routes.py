import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from benchmarks.desks import DOMAINS, Desk
from deskplan.domain.pddl.reader import parse_task, read_task
from deskplan.domain.plan_file import parse_plan
from deskplan.domain.task import rename
from deskplan.errors import InputError
from deskplan.operators.validation import validate
from deskplan.planner import external
from deskplan.planner.budget import Deadline, OutOfTime
from deskplan.planner.kairos_search import Outcome, Searcher
from deskplan.planner.planner import Answer, Planner, PlanStatus, Route

ROADS = """(define (domain roads) (:predicates (at ?x) (road ?x ?y) (fuel))
  (:functions (total-cost) (toll ?x ?y))
  (:action fill :effect (and (fuel) (increase (total-cost) 1)))
  (:action drive :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
    :effect (and (at ?y) (not (at ?x)) (increase (total-cost) (toll ?x ?y)))))"""
TRIP = """(define (problem trip) (:domain roads) (:objects a b c)
  (:init (at a) (road a b) (road b c) (road a c)
         (= (toll a b) 1) (= (toll b c) 1) (= (toll a c) 5))
  (:goal (at c)) (:metric minimize (total-cost)))"""


def pigeons(holes):
    """One pigeon too many: unsolvable, and hard to prove so."""
    birds, boxes = [f"p{n}" for n in range(holes + 1)], [f"h{n}" for n in range(holes)]
    return parse_task(
        """(define (domain loft) (:predicates (loose ?p) (vacant ?h) (housed ?p) (in ?p ?h))
             (:action house :parameters (?p ?h) :precondition (and (loose ?p) (vacant ?h))
               :effect (and (housed ?p) (not (loose ?p)) (not (vacant ?h)))))""",
        f"""(define (problem p) (:domain loft) (:objects {" ".join(birds + boxes)})
              (:init {"".join(map("(loose {})".format, birds))}
                     {"".join(map("(vacant {})".format, boxes))})
              (:goal (and {"".join(map("(housed {})".format, birds))})))""",
    )


def office(seed):
    return parse_task((DOMAINS / "office.pddl").read_text(), Desk.random(5, seed).problem("office"))


def test_optimal_means_cheapest_not_shortest(no_downward):
    plan = Planner(optimal=True).plan(parse_task(ROADS, TRIP)).plan
    assert plan == parse_plan("(drive a b) (drive b c)")


def test_with_only_pyperplan_a_task_beyond_it_says_what_to_install(no_kairos, no_downward):
    answer = Planner(optimal=True).plan(parse_task(ROADS, TRIP))
    assert answer.status is PlanStatus.UNKNOWN
    assert "pip install" in answer.reason
    assert "downward" in answer.reason


def test_goals_that_cannot_hold_together_are_named():
    answer = Planner().plan(parse_task(ROADS, TRIP.replace("(at c)", "(and (at b) (at c) (fuel))")))
    assert answer.status is PlanStatus.UNSOLVABLE
    assert answer.reason == "No sequence of steps makes (at b) and (at c) true together."


@pytest.mark.parametrize("route", [Route.KAIROS, Route.FAST_DOWNWARD])
def test_an_exhaustive_search_counts_as_proof(request, route):
    if route is not Route.KAIROS:
        request.getfixturevalue("no_kairos")
    answer = Planner().plan(pigeons(8))
    assert (answer.status, answer.route) == (PlanStatus.UNSOLVABLE, route)


@pytest.mark.parametrize("name", ["blocks", "depot", "sokoban-opt08-strips", "psr-small"])
def test_pyperplan_serves_where_nothing_else_is_installed(data, no_kairos, no_downward, name):
    task = read_task(data / "ipc" / name / "domain.pddl", data / "ipc" / name / "problem.pddl")
    answer = Planner().plan(task)
    assert answer.route in (Route.WHOLE_TASK, Route.GOAL_BY_GOAL)
    assert validate(task, answer.plan).valid


@pytest.mark.parametrize("fault", ["a wrong plan", "an error"])
def test_when_kairos_fails_another_route_takes_over(data, monkeypatch, no_downward, fault):
    def search(*_):
        if fault == "an error":
            return Outcome("INTERNAL_ERROR", [], 0)
        return Outcome("SOLVED", [Answer(PlanStatus.SOLVED, (), route=Route.KAIROS)], 0)

    monkeypatch.setattr(Searcher, "search", search)
    folder = data / "ipc" / "sokoban-opt08-strips"
    answer = Planner().plan(read_task(folder / "domain.pddl", folder / "problem.pddl"))
    assert (answer.status, answer.route) == (PlanStatus.SOLVED, Route.WHOLE_TASK)


@pytest.mark.parametrize("engine", [None, "fast-downward"])
def test_a_time_limit_gives_unknown_and_leaves_no_process_or_thread_behind(engine):
    threads = psutil.Process().num_threads()
    before = set(psutil.Process().children(recursive=True))
    answer = Planner(timeout=1, engine=engine).plan(pigeons(25))
    assert (answer.status, "time limit of 1 s" in answer.reason) == (PlanStatus.UNKNOWN, True)
    assert set(psutil.Process().children(recursive=True)) <= before
    assert psutil.Process().num_threads() <= threads


def test_the_time_limit_also_ends_pyperplans_search(no_kairos, no_downward):
    assert Planner(timeout=0.5).plan(pigeons(25)).status is PlanStatus.UNKNOWN


def test_with_no_time_at_all_every_goal_is_undecided_and_none_is_called_unreachable():
    answer, omitted = Planner(timeout=1e-9).plan_most(pigeons(3))
    assert (answer.plan, len(omitted)) == ((), 4)
    assert all(isinstance(why.limit, OutOfTime) for why in omitted.values())


def test_at_a_limit_the_easy_goals_are_planned_for_unless_that_cannot_be_undone():
    answer, omitted = Planner(timeout=1).plan_most(pigeons(25))
    assert (len(answer.plan), [bool(why.limit) for why in omitted.values()]) == (25, [True])
    answer, omitted = Planner(timeout=1).plan_most(pigeons(25), irreversible={"house"})
    assert (answer.plan, len(omitted)) == ((), 26)


def test_a_task_with_too_many_ground_actions_is_refused_without_grounding_it():
    task = parse_task(
        """(define (domain wide) (:predicates (p ?a) (q ?a ?b ?c ?d ?e ?f) (left) (right))
             (:action go :parameters (?a ?b ?c ?d ?e ?f)
               :precondition (and (p ?a) (p ?b) (p ?c) (left))
               :effect (and (q ?a ?b ?c ?d ?e ?f) (right) (not (left)))))""",
        f"""(define (problem p) (:domain wide) (:objects {" ".join(f"o{n}" for n in range(80))})
              (:init (left) {"".join(f"(p o{n})" for n in range(80))})
              (:goal (and (q o1 o1 o1 o1 o1 o1) (q o2 o2 o2 o2 o2 o2))))""",
    )
    answer = Planner().plan(task)
    assert answer.status is PlanStatus.UNKNOWN
    assert "The action go has more ground instances than the limit" in answer.reason


def test_solves_side_by_side_get_their_own_plans_and_leave_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = [rename(office(seed), {"book_0": "clé (USB)"}) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda t: external.fast_downward(t, Deadline(60), False), tasks))
    assert all(validate(task, a.plan).valid for task, a in zip(tasks, answers, strict=True))
    assert not list(tmp_path.iterdir())


def test_a_named_engine_plans_with_the_users_own_names():
    task = rename(office(1), {"book_0": "a) (b; c"})
    answer = Planner(engine="pyperplan").plan(task)
    assert answer.route is Route.ENGINE
    assert validate(task, answer.plan).valid


def test_an_unknown_engine_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'pyperplan'"):
        Planner(engine="piperplan").plan(office(1))


def test_planning_prints_nothing_and_adds_no_log_handler(capfd, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    assert Planner().plan(pigeons(3)).status is PlanStatus.UNSOLVABLE
    assert (capfd.readouterr(), logging.root.handlers) == (("", ""), [])


def test_a_plan_is_repaired_by_putting_back_what_it_counts_on():
    task = parse_task(
        """(define (domain oven) (:predicates (dough) (hot) (bread) (cake) (sugar))
             (:action heat :effect (hot))
             (:action sweeten :precondition (and (dough) (hot)) :effect (sugar))
             (:action bake :precondition (dough) :effect (and (bread) (not (dough))))
             (:action ice :precondition (and (bread) (sugar)) :effect (cake)))""",
        "(define (problem p) (:domain oven) (:init (dough) (hot)) (:goal (cake)))",
    )
    rest = parse_plan("(sweeten) (bake) (ice)")
    answer = Planner().replan(replace(task, init=frozenset({("dough",)})), rest)
    assert (answer.route, answer.plan) == (Route.REPAIRED, (*parse_plan("(heat)"), *rest))


def test_steps_that_would_now_change_nothing_or_serve_nothing_are_skipped():
    task = parse_task(
        """(define (domain tea) (:predicates (water) (hot) (tea))
             (:action fill :effect (water))
             (:action boil :precondition (water) :effect (hot))
             (:action brew :precondition (hot) :effect (tea)))""",
        "(define (problem p) (:domain tea) (:init (hot)) (:goal (tea)))",
    )
    answer = Planner().replan(task, parse_plan("(fill) (boil) (brew)"))
    assert (answer.route, answer.plan) == (Route.SKIPPED, parse_plan("(brew)"))


def test_every_ipc_problem_gets_a_valid_plan_from_a_plain_install(data, no_downward):
    folders = sorted((data / "ipc").iterdir())
    assert len(folders) == 41
    for folder in folders:
        task = read_task(folder / "domain.pddl", folder / "problem.pddl")
        answer = Planner().plan(task)
        assert answer.solved, (folder.name, answer.reason)
        assert validate(task, answer.plan).valid
