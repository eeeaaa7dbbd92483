import json
from dataclasses import replace

import pytest

from benchmarks.desks import DOMAINS, Desk
from deskplan.domain.facts import Step
from deskplan.domain.pddl.reader import parse_domain, parse_problem, parse_task, read_task
from deskplan.domain.plan_file import parse_plan
from deskplan.domain.task import rename
from deskplan.operators.validation import validate

DESK = Desk({"pen": "pen", "book": "book"}, below={"pen": "book"})
TASK = parse_task((DOMAINS / "office.pddl").read_text(), DESK.problem("office"))
PLAN = "(unlatch shelf) (lift-off pen book) (stow pen tray) (grab book) (stow book shelf) (dock)"


def judge(text, task=TASK):
    return validate(task, parse_plan(text))


def test_a_plan_in_capitals_is_valid_and_comes_back_in_the_tasks_spelling():
    verdict = judge(PLAN.upper())
    assert (verdict.valid, verdict.plan) == (True, parse_plan(PLAN))


def test_the_first_bad_step_is_named_with_the_step_that_spoilt_it():
    verdict = judge("(lift-off pen book) (grab book) (grab book)")
    assert (verdict.valid, verdict.step, verdict.unmet) == (False, 2, ("(idle)",))
    assert "(idle), which step 1, (lift-off pen book), made false" in verdict.reason


def test_a_plan_that_only_misses_the_goal_has_no_bad_step():
    verdict = judge(PLAN.removesuffix("(dock)"))
    assert (verdict.valid, verdict.step, verdict.unmet) == (False, None, ("(docked)",))
    assert "step 1, (unlatch shelf), made false" in verdict.reason


def test_a_derived_condition_is_traced_to_the_step_that_changed_what_it_rests_on():
    problem = Desk({"a": "pen", "b": "pen"}, below={}).problem("studio")
    task = parse_task((DOMAINS / "studio.pddl").read_text(), problem)
    reason = judge("(fetch a) (fetch b)", task).reason
    assert "(not (busy)), which step 1, (fetch a), made false" in reason


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("(grap pen)", "'grap' is not an action. Did you mean 'grab'?"),
        ("(grab bok)", "'bok' is not an object. Did you mean 'book'?"),
        ("(grab tray)", "'tray' has type box, but ?t needs type thing."),
        ("\n(grab pen", "this cannot be read as a step."),
        ("(stow pen)", "stow takes 2 arguments, not 1. Write (stow ?t ?b)."),
    ],
)
def test_a_step_that_fits_no_operator_makes_the_plan_invalid(step, reason):
    verdict = judge(f"(unlatch shelf) {step}")
    assert (verdict.valid, verdict.step) == (False, 2)
    assert reason in verdict.reason


def test_a_banned_step_makes_the_plan_invalid():
    assert judge(PLAN, replace(TASK, banned=frozenset({Step("grab", ("book",))}))).step == 4


def test_names_that_differ_only_in_case_are_kept_apart():
    task = rename(TASK, {"book": "Pen"})
    assert judge(PLAN.replace("book", "Pen"), task).valid
    assert not judge(PLAN.replace("book", "pen"), task).valid


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_verdict_and_first_bad_step_are_vals_on_every_ipc_plan(data):
    judged = 0
    for folder in sorted((data / "ipc").iterdir()):
        task = read_task(folder / "domain.pddl", folder / "problem.pddl")
        for row in rows(folder / "plans.jsonl"):
            verdict = judge("\n".join(row["plan"]), task)
            assert (verdict.valid, verdict.step) == (row["valid"], row["step"]), folder.name
            judged += 1
    assert judged == 318


@pytest.mark.parametrize("name", ["blocksworld", "mystery"])
def test_the_verdict_is_vals_on_every_recorded_planbench_plan(data, name):
    folder = data / "planbench" / name
    domain = parse_domain((folder / "domain.pddl").read_text())
    tasks = {r["id"]: parse_problem(r["pddl"], domain) for r in rows(folder / "problems.jsonl")}
    recorded = rows(folder / "recorded.jsonl")
    assert len(recorded) == 2400
    for row in recorded:
        assert judge("\n".join(row["plan"]), tasks[row["problem"]]).valid == row["valid"], row
