"""Run with a model at DESKPLAN_LLM_URL: pytest -m model tests/language"""

from pathlib import Path

import pytest

from deskplan.api.solving import solve
from deskplan.language.client import model_from
from deskplan.language.dialogue import Dialogue
from deskplan.language.translation import understand
from deskplan.perception.adapter import Declined
from deskplan.studies.llm.translation import goal_for
from deskplan.worlds.desk.layout import read_layout
from deskplan.worlds.pddl.agent.translator import translate_pddl
from tests.worlds.pddl.test_translator import porter

pytestmark = pytest.mark.model

LAYOUT = Path(__file__).parents[2] / "examples" / "layout.yaml"


def test_an_instruction_is_carried_out():
    assert solve(LAYOUT, say="pens in the tray, leave my mug").outcome == "done"


def test_a_correction_replaces_what_it_corrects():
    said = "put the book in the tray, no wait, on the shelf"
    rules = goal_for(said, read_layout(LAYOUT), model_from())
    assert rules.destinations("book_1", "book") == ("shelf",)


def test_a_category_is_understood():
    rules = goal_for("The drinkware goes in the sink.", read_layout(LAYOUT), model_from())
    assert rules.destinations("mug_1", "mug") == ("sink",)
    assert rules.destinations("pen_1", "pen") == ()


@pytest.mark.parametrize(
    "said",
    [
        "Put the pen in the tray.",
        "don't put the pens in the tray",
        "Make me some tea.",
    ],
)
def test_what_is_ambiguous_or_impossible_is_declined(said):
    assert isinstance(goal_for(said, read_layout(LAYOUT), model_from()), Declined)


def test_what_is_absent_is_declined():
    said = "Put the stapler in the tray."
    assert isinstance(goal_for(said, read_layout(LAYOUT), model_from()), Declined)


def test_another_domain_is_understood():
    understood = understand(
        translate_pddl, *porter(), Dialogue("Take the hammer to the attic.", model_from())
    )
    assert understood.reading == "End with hammer at attic."


def test_an_exception_in_another_domain_is_understood():
    said = "Move every load except cup1 to the attic."
    understood = understand(translate_pddl, *porter(), Dialogue(said, model_from()))
    assert understood.reading == "End with every load (but not cup1) at attic."
