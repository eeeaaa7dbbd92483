"""The rules in force are those of every source together, whatever the task and however it runs."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import deskplan
from tests.labs import Lab, write_task

EXAMPLES = Path(__file__).parents[2] / "examples"
BINS = "bins: {sink: {takes: [mug]}, tray: {takes: [pen, knife]}}\n"
DESK = BINS + "objects: {mug: {kind: mug}, blade: {kind: knife}, pen: {kind: pen}}\n"
RICH = DESK.replace("{takes: [mug]}", "{takes: [mug], lid: closed}")


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def where(robot, name):
    return robot.simulator.truth().items[name].where


def serve(layout, out):
    return shlex.join(["deskplan", "serve", str(layout), "--grasp-p", "1", "--out", str(out)])


def picked(out):
    calls = map(json.loads, (out / "calls.jsonl").read_text().splitlines())
    return {call["arguments"]["item_id"] for call in calls if call["tool"] == "pick"}


@pytest.mark.parametrize("file_is_kept", [True, False])
def test_a_run_resumed_on_another_server_keeps_its_rig_files_rules(write, tmp_path, file_is_kept):
    server = serve(write("desk.yaml", DESK), tmp_path / "log")
    rig = write("rig.yaml", json.dumps({"mcp": server, "safety": {"forbidden": "knife"}}))
    deskplan.solve(write("bins.yaml", BINS), rig=rig, out=tmp_path / "run", max_calls=1)
    if not file_is_kept:
        rig.unlink()
    result = deskplan.resume(tmp_path / "run", mcp=server, max_calls=100)
    assert picked(tmp_path / "log") == {"mug", "pen"} and "forbidden" in result.unmet[0]


def test_a_version_1_journal_gets_its_rules_from_its_rig_file(write, tmp_path):
    server, run = serve(write("desk.yaml", DESK), tmp_path / "log"), tmp_path / "run"
    rig = write("rig.yaml", json.dumps({"mcp": server, "safety": {"forbidden": "knife"}}))
    deskplan.solve(write("bins.yaml", BINS), rig=rig, out=run, max_calls=1)
    started = json.loads((run / "journal.jsonl").read_text().splitlines()[1])
    del started["safety"], started["plan"]
    write("run/journal.jsonl", f'{{"journal": "deskplan", "version": 1}}\n{json.dumps(started)}\n')
    moved = rig.rename(tmp_path / "elsewhere.yaml")
    with pytest.raises(deskplan.InputError, match="safety rules"):
        deskplan.resume(run, mcp=server)
    moved.rename(rig)
    deskplan.resume(run, mcp=server, max_calls=100)
    assert picked(tmp_path / "log") == {"mug", "pen"}


def test_a_server_at_a_new_address_is_still_seen_through_the_rig_file(tmp_path):
    folder = shutil.copytree(EXAMPLES / "rig", tmp_path / "rig")
    run = tmp_path / "run"
    deskplan.solve(folder / "layout.yaml", rig=folder / "rig.yaml", out=run, max_calls=1)
    server = shlex.join([sys.executable, str(folder / "workcell.py")])
    assert deskplan.resume(run, mcp=server, max_calls=100).outcome == "done"


def test_a_connected_robot_is_bound_by_the_rules_of_both_files(write):
    robot = deskplan.connect(write("a.yaml", DESK + "safety: {forbidden: mug}"), grasp_p=1)
    deskplan.solve(write("b.yaml", BINS + "safety: {forbidden: knife}"), rig=robot)
    assert [where(robot, name) for name in ("mug", "blade", "pen")] == ["desk", "desk", "bin"]
    assert robot.pick("mug").status == "refused" and robot.pick("blade").ok


@pytest.mark.parametrize("served", [False, True])
def test_a_connected_robots_confirmations_go_to_the_runs_ask(write, tmp_path, served):
    layout, asked = write("a.yaml", DESK + "safety: {confirm: place}"), []
    bins = write("bins.yaml", BINS)
    where = (bins,) if served else (layout,)
    with deskplan.connect(*where, mcp=serve(layout, tmp_path) if served else None) as robot:
        result = deskplan.solve(bins, rig=robot, ask=lambda q: asked.append(q.text) or "yes")
    assert result.outcome == "done" and len(asked) == 3


@pytest.mark.parametrize("rule", ["knives", "Knife", "KNIFES", "kni-fe"])
def test_a_rule_that_is_nearly_a_known_name_is_an_error(write, rule):
    robot = deskplan.connect(write("desk.yaml", DESK))
    with pytest.raises(deskplan.InputError, match=f"has '{rule}', but the name is 'knife'"):
        deskplan.solve(write("b.yaml", BINS + f"safety: {{forbidden: {rule}}}"), rig=robot)


def test_a_rule_that_is_nearly_a_seen_name_is_an_error_before_anything_moves(write):
    robot = deskplan.connect(write("desk.yaml", DESK))
    result = deskplan.solve(write("b.yaml", BINS + "safety: {forbidden: blades}"), rig=robot)
    assert result.exit_status == 2 and "the name is 'blade'" in result.reason
    assert where(robot, "mug") == "desk"


def test_two_declared_names_that_are_alike_are_two_things(write):
    text = "bins: {box: {takes: [glass, glasses]}}\nobjects: {a: {kind: glass}, b: {kind: glasses}}"
    robot = deskplan.connect(write("desk.yaml", text + "\nsafety: {forbidden: glass}"), grasp_p=1)
    assert (robot.pick("a").status, robot.pick("b").status) == ("refused", "ok")


def test_a_rule_that_matched_nothing_is_named_in_the_account(write):
    robot = deskplan.connect(write("desk.yaml", DESK))
    result = deskplan.solve(write("b.yaml", BINS + "safety: {forbidden: [vase]}"), rig=robot)
    assert result.outcome == "done"
    assert "the rule that forbids 'vase' matched no object" in result.unchecked


def test_confirming_a_skill_confirms_its_substitutes(write):
    asked = []
    result = deskplan.solve(
        write("desk.yaml", DESK + "safety: {confirm: [pick]}"),
        wedge_p=1,
        grasp_p=1,
        ask=lambda question: asked.append(question.text) or "yes",
    )
    assert result.outcome == "done" and any("suction_pick" in text for text in asked)
    assert result.interventions == len(asked)


@pytest.mark.parametrize("rule", ["blade", "knife"])
@pytest.mark.parametrize("desk", [DESK, RICH], ids=["gripper unseen", "gripper seen"])
def test_a_forbidden_object_that_is_already_in_the_gripper_is_not_moved(write, desk, rule):
    layout = write("desk.yaml", desk + f"safety: {{forbidden: {rule}}}")
    robot = deskplan.connect(layout, grasp_p=1)
    assert robot.simulator.rig.call(deskplan.hardware.rig.Call("pick", {"item_id": "blade"})).ok
    assert robot.place("tray").status == "refused"
    assert deskplan.solve(layout, rig=robot).outcome == "incomplete"
    assert where(robot, "blade") == "gripper"


def test_a_harmless_object_in_the_gripper_is_filed_after_a_crash(write, tmp_path):
    layout = write("desk.yaml", DESK.replace("pen, knife", "pen") + "safety: {forbidden: knife}")

    def crash_with_a_full_gripper(event):
        if getattr(event, "took_effect", False):
            raise KeyboardInterrupt

    deskplan.solve(layout, out=tmp_path / "run", listener=crash_with_a_full_gripper)
    assert deskplan.resume(tmp_path / "run").verdict.passed


@pytest.mark.parametrize("name", ["lab.skills.yaml", "lab.skills.yml"])
def test_a_skills_file_is_read_with_either_ending(write, tmp_path, name):
    write(name, "skills: {dose: {confirm: true}}")
    lab = Lab()
    assert deskplan.solve(*write_task(tmp_path), rig=lab.rig).outcome == "incomplete"
    assert not any("dose" in entry for entry in lab.log)


@pytest.mark.parametrize(
    "name", ["lab.skill.yaml", "lab_skills.yaml", "Lab.Skills.YAML", "lab.skills.yaml.txt"]
)
def test_a_misnamed_skills_file_is_not_passed_over(write, tmp_path, name):
    write(name, "skills: {dose: {confirm: true}}")
    with pytest.raises(deskplan.InputError, match=r"rename it to lab\.skills\.yaml"):
        deskplan.solve(*write_task(tmp_path))


def test_a_skills_file_forbids_an_object_even_to_a_function_that_is_not_told_it(tmp_path):
    lab = Lab()
    lab.facts = {("held", "a"), ("racked", "b")}
    lab.rig("dose")(lambda: lab.log.append("dose"))
    task = write_task(tmp_path, "safety: {forbidden: A}")
    assert deskplan.solve(*task, rig=lab.rig).outcome == "incomplete" and lab.log == []
