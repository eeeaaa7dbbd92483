import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskplan.domain.facts import Step
from deskplan.domain.plan_file import parse_plan
from deskplan.errors import InputError

PLAN = (Step("pick-up", ("a",)), Step("stack", ("a", "b")), Step("home"))


@pytest.mark.parametrize(
    "text",
    [
        "(pick-up a)\n(stack a b)\n(home )\n; cost = 3 (unit cost)\n",
        "\ufeff(pick-up a) ; first\r\n\r\n\t( stack  a\tb )\r\n(home)",
        "0.000: (pick-up a) [1.000]\n1.001: (stack a b) [1.000]\n2.002: (home) [1.000]",
        "step    0: pick-up a\n        1: stack a b\n        2: home\n\nplan cost: 3.0",
        "pick-up a (1)\nstack a b (1)\nhome  (1)\nPlan length: 3 step(s).\nPlan cost: 3",
        "SequentialPlan:\n    pick-up(a)\n    stack(a, b)\n    home",
        "1. (pick-up a)\n2) (stack a, b)\nStep 3: (home)\nTotal cost = 3",
        "- `(pick-up a)` - lift it\n* **(stack a b)**  # then this\n- (home).",
        "(pick-up a) (stack a b), (home)",
        "(pick-up a)\n(stack\n  a\n  b)\n(home)",
        "Sure (I think):\n```pddl\n(pick-up a)\n(stack a b)\n(home)\n```\nThat (I hope) is all",
        "Here is the plan:\n\n(pick-up a)\n(stack a b)\n(home)\n\nThis reaches the goal.",
        "[PLAN]\n(pick-up a)\n(stack a b)\n(home)\n[PLAN END]",
        '["(pick-up a)", "(stack a b)", "(home)"]',
        '```json\n["(pick-up a)",\n "(stack a b)", "(home)"]\n```',
        '{"status": "solved", "plan": ["(pick-up a)", "(stack a b)", "(home)"], "reason": null}',
    ],
)
def test_plans_are_read_as_planners_and_language_models_write_them(text):
    assert parse_plan(text) == PLAN


@pytest.mark.parametrize("text", ["", "; cost = 0 (unit cost)\n", "[]"])
def test_a_plan_may_be_empty(text):
    assert parse_plan(text) == ()


def test_a_sentence_among_the_steps_is_not_passed_over():
    assert parse_plan("(pick-up a)\nThen stack it.\n(home)")[1].action == "Then"


@pytest.mark.parametrize("line", ["(stack a b", "stack a b)", "(stack (a) b)", '(stack "a b)'])
def test_a_garbled_line_keeps_its_place_as_a_step_that_no_domain_has(line):
    assert parse_plan(f"(pick-up a)\n{line}\n(home)") == (PLAN[0], Step(line), PLAN[2])


def test_json_that_is_no_plan_is_refused():
    with pytest.raises(InputError, match=r"^my\.plan: a JSON plan is a list of steps"):
        parse_plan('{"steps": 3}', "my.plan")


NAMES = st.text() | st.sampled_from(["2", "a) (b; c", "a,b", "cost", "#1", "x:", "```", "\\"])


@given(st.lists(st.builds(Step, st.sampled_from(["go", "cost", "steps"]), st.tuples(NAMES, NAMES))))
def test_steps_come_back_as_they_were_printed(plan):
    assert parse_plan("\n".join(map(str, plan))) == tuple(plan)
