import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import deskplan as api
from deskplan.executor.events import Calling, Replied
from tests.worlds.house.houses import EXAMPLE, written


def test_a_house_is_solved_with_or_without_naming_the_rig(deskplan):
    for rig in ((), ("--rig", "house")):
        done = deskplan("solve", EXAMPLE, *rig, "--json")
        result = json.loads(done.stdout)
        assert (done.returncode, result["outcome"], result["verdict"]["passed"]) == (
            0,
            "done",
            True,
        )
        assert result["findings"] and result["unchecked"]


def test_over_mcp_the_agent_needs_only_a_goal(deskplan, tmp_path):
    (tmp_path / "goal.yaml").write_text("goal: {fetch: {object: key, to: kitchen}}")
    server = shlex.join([sys.executable, "-m", "deskplan", "serve", str(EXAMPLE)])
    result = json.loads(deskplan("solve", "goal.yaml", "--mcp", server, "--json").stdout)
    assert (result["outcome"], result["verdict"]) == ("done", None)
    assert "carried key to kitchen" in result["findings"]


def test_eval_takes_a_house_and_its_dials(deskplan):
    dials = ("--shut-p", 0.2, "--move-p", 0.5, "--hang-p", 0.1)
    done = deskplan("eval", EXAMPLE, "-n", 5, "--workers", 1, *dials, "--json")
    assert json.loads(done.stdout)["successes"] == 5


def test_there_is_no_plan_to_print_beforehand(deskplan):
    done = deskplan("plan", EXAMPLE)
    assert (done.returncode, "Use deskplan solve" in done.stderr) == (2, True)


def test_the_study_reports_honesty_in_each_row(deskplan):
    done = deskplan("study", "house", "-n", 1, "--workers", 1, "--json")
    rows = json.loads(done.stdout)["rows"]
    assert [(row["successes"], row["honesty_violations"]) for row in rows] == [(1, 0)] * 14
    assert all(row["calls"] >= row["minimum"] for row in rows)


def test_a_journal_from_the_first_release_is_reported_and_resumed(deskplan, tmp_path):
    shutil.copytree(Path(__file__).with_name("cut-short-in-0.1.0"), tmp_path / "run")
    assert deskplan("report", "run").returncode == 0
    result = api.resume(tmp_path / "run")
    assert (result.outcome, result.verdict.passed) == ("done", True)
    assert [failure.detail for failure in result.failures] == ["slip"]  # which its seed holds
    assert "carried red_box to lab" in result.findings


def test_names_are_the_users_own_text(tmp_path):
    text = EXAMPLE.read_text().replace("hallway", "no").replace("red box", "Röd låda")
    text = text.replace("lab_door", "d1").replace("lab", "'Anna (1); ?x'").replace("red_box", "007")
    path = tmp_path / "house.yaml"
    path.write_text(text.replace("box, colour: red", "låda, color: röd"), encoding="utf-8")
    assert "carried 007 to Anna (1); ?x" in api.solve(path).findings


@pytest.mark.parametrize("moment", [Calling, Replied])
def test_a_run_that_dies_in_a_call_is_resumed_and_asks_no_question_twice(tmp_path, moment):
    house = written(
        {"fetch": {"object": "the box", "to": "lab"}},
        robot={"battery": 40, "drain": 0.8},
        station={"in": "hallway", "at": [7, 5]},
    )
    path = tmp_path / "house.yaml"
    path.write_text(yaml.safe_dump(house))
    options = {"seed": 3, "shut_p": 0.2, "move_p": 0.5, "hang_p": 0.1}
    whole = api.solve(path, ask=lambda _: "blue_box", **options)
    assert {"refused", "stale_memory"} <= {failure.detail for failure in whole.failures}
    for fatal in range(1 + (moment is Calling), whole.calls + 1, 2):
        questions, events = [], []

        def ask(question, questions=questions):
            questions.append(question)
            return "blue_box"

        def die(event, events=events, fatal=fatal):
            events += [event] * isinstance(event, moment)
            if len(events) == fatal:
                raise SystemExit

        with pytest.raises(SystemExit):
            api.solve(path, out=tmp_path / str(fatal), ask=ask, listener=die, **options)
        result = api.resume(tmp_path / str(fatal), ask=ask)
        assert (result.outcome, result.verdict.passed, len(questions)) == ("done", True, 1), fatal


@pytest.mark.parametrize("robot_knows", [True, False])
def test_no_route_crosses_a_forbidden_room(tmp_path, robot_knows):
    rooms = {name: {"x": [4 * n, 4 * n + 4], "y": [0, 4]} for n, name in enumerate("abc")}
    doors = {pair: {"between": list(pair)} for pair in ("ab", "bc")}
    house = {"rooms": rooms, "doors": doors, "goal": {"go": "c"}}
    (tmp_path / "open.yaml").write_text(yaml.safe_dump(house))
    (tmp_path / "rule.yaml").write_text(yaml.safe_dump(house | {"safety": {"forbidden": ["b"]}}))
    with api.connect(tmp_path / ("rule.yaml" if robot_knows else "open.yaml")) as robot:
        assert api.solve(tmp_path / "rule.yaml", rig=robot).outcome != "done"
        assert robot.look().data["robot"]["rooms"].get("a", 0) > 0.9
