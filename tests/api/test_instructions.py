"""`solve --say`, from the command line to the grader."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from deskplan import resume, solve
from deskplan.executor.events import GoalSet, Planned
from deskplan.worlds.desk.dials import DeskDials
from deskplan.worlds.desk.layout import read_layout
from deskplan.worlds.desk.simulator.state import TrueItem
from deskplan.worlds.desk.world import DeskWorld
from tests.language.server import Raw, orders, serving, translating

LAYOUT = Path(__file__).parents[2] / "examples" / "layout.yaml"
SAID = "pens in the tray, leave my mug"
HEARD = orders(("put", "all pens", "tray"), ("leave", "mug"))
KEY = "sk-made-up-for-this-test"


@pytest.fixture
def say(deskplan, tmp_path):
    def run(text, answer, *options):
        with serving(answer) as server:
            environment = os.environ | {"DESKPLAN_LLM_KEY": KEY, "DESKPLAN_LLM_MODEL": "fake"}
            arguments = ["--say", text, "--llm-url", server.url, "--json", "--out", "run", *options]
            done = deskplan("solve", LAYOUT, *arguments, env=environment)
        written = "".join(file.read_text() for file in tmp_path.glob("run/*"))
        assert KEY not in done.stdout + done.stderr + written
        return done.returncode, json.loads(done.stdout), written

    return run


def test_an_instruction_is_carried_out_and_graded(say):
    status, result, journal = say(SAID, HEARD)
    assert (status, result["outcome"], result["verdict"]["passed"]) == (0, "done", True)
    assert "Put pen_1 and pen_2 in tray." in journal
    assert result["verdict"]["goal"].startswith("Put pen_1 and pen_2 in tray.")


def test_a_category_covers_a_kind_that_turns_up_during_the_run():
    world = DeskWorld(read_layout(LAYOUT))
    desk = world.simulate("desk", 0, DeskDials(grasp_p=1))
    readings = []

    def listen(event):
        if isinstance(event, GoalSet):
            readings.append(event.reading)
            desk._state.items.setdefault("new_1", TrueItem("stapler", 0.3, 0.3))

    meanings = {"stationery": ["pen", "stapler"]}
    with serving(translating(orders(("put", "all stationery", "tray")), meanings)) as server:
        said = {"say": "stationery in the tray", "llm_url": server.url, "yes": True}
        result = solve(LAYOUT, rig=desk.rig, listener=listen, **said)
    assert (result.outcome, desk.truth().items["new_1"].bin) == ("done", "tray")
    assert len(readings) == 2 and "Put new_1 (stapler) in tray." in readings[1]


def test_a_category_outlives_a_resume_and_is_never_done_for_want_of_a_model(tmp_path, monkeypatch):
    desk = DeskWorld(read_layout(LAYOUT)).simulate("desk", 0, DeskDials(grasp_p=1))

    def interrupt(event):
        if isinstance(event, Planned):
            raise KeyboardInterrupt

    meanings = {"stationery": ["pen", "stapler"]}
    with serving(translating(orders(("put", "all stationery", "tray")), meanings)) as server:
        said = {"say": "stationery in the tray", "llm_url": server.url, "yes": True}
        solve(LAYOUT, rig=desk.rig, listener=interrupt, out=tmp_path, **said)
        desk._state.items["new_1"] = TrueItem("stapler", 0.3, 0.3)
        monkeypatch.delenv("DESKPLAN_LLM_URL", raising=False)
        without = resume(tmp_path, rig=desk.rig)
        assert without.outcome == "stopped" and "DESKPLAN_LLM_URL" in without.reason
        monkeypatch.setenv("DESKPLAN_LLM_URL", server.url)
        result = resume(tmp_path, rig=desk.rig, ask=lambda question: "yes")
    assert (result.outcome, desk.truth().items["new_1"].bin) == ("done", "tray")


def test_a_question_with_nobody_to_answer_it_moves_nothing(say):
    status, result, journal = say("the pen in the tray", orders(("put", "pen", "tray")))
    assert (status, result["outcome"]) == (1, "refused")
    assert "pen_1, pen_2" in result["reason"]
    assert (result["unmet"], result["verdict"]) == ([], None)  # the file's goal was not asked for
    assert '"pick"' not in journal


@pytest.mark.parametrize(
    ("answer", "why"), [(f"rubbish {KEY}", "no usable answer"), (Raw(429, KEY), "rate limit")]
)
def test_a_fault_of_the_model_moves_nothing_and_says_why(say, answer, why):
    status, result, journal = say(SAID, answer)
    assert status == 3
    assert why in result["reason"]
    assert '"pick"' not in journal


def test_a_real_rig_moves_only_once_the_goal_is_confirmed(say, tmp_path):
    rig = shlex.join([sys.executable, "-m", "deskplan", "serve", str(LAYOUT)])
    status, result, journal = say(SAID, HEARD, "--mcp", rig)
    assert (status, result["outcome"]) == (1, "refused")
    assert "--yes" in result["reason"] and '"pick"' not in journal
    (tmp_path / "run").rename(tmp_path / "unconfirmed")
    status, result, journal = say(SAID, HEARD, "--mcp", rig, "--yes")
    assert (status, result["outcome"]) == (0, "done") and '"pick"' in journal


@pytest.mark.parametrize("text", [" ", "pens " * 1000], ids=["blank", "huge"])
def test_a_blank_or_huge_instruction_is_bad_input(say, text):
    status, result, _ = say(text, HEARD)
    assert status == 2
    assert "--say" in result["error"]
