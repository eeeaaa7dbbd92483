import json
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path
from subprocess import CalledProcessError

import pytest

from deskplan import Functions, InputError, make_task, resume, solve
from deskplan.api.reporting import write_report
from deskplan.executor import journal
from deskplan.executor.events import Planned
from deskplan.redaction import redacted
from deskplan.worlds.desk.random_desk import random_desk
from deskplan.worlds.desk.world import DeskWorld

EXAMPLES = Path(__file__).parents[2] / "examples"
LAYOUT = EXAMPLES / "layout.yaml"
HOSTILE = ["<script>alert(1)</script>", "</script><img src=x>", "<!--", "=cmd()", "{{7*7}}"]
# It shares a name with the bundled domain, and must not get that domain's map.
SWITCHES = """(define (domain desk) (:predicates (on ?s) (off ?s))
  (:action flip :parameters (?s) :precondition (off ?s) :effect (and (on ?s) (not (off ?s)))))"""
BOTH_ON = """(define (problem p) (:domain desk) (:objects a b)
  (:init (off a) (off b)) (:goal (and (on a) (on b))))"""


def compared(page):
    """Each row of the table of belief and truth, by name."""
    rows = (text.split("\t") for text in page.locator("#compared tr").all_inner_texts())
    return {name: cells for name, *cells in rows}


def step(page):
    return page.locator("#steps .current .code").inner_text()


def cut_after(folder, words):
    """Leave the journal as a crash would: ending in the middle of the line after these words."""
    path = folder / journal.JOURNAL
    text = path.read_text()
    path.write_text(text[: text.index("\n", text.index(words)) + 10])


def keep_lines(folder, wanted):
    path = folder / journal.JOURNAL
    path.write_text("".join(filter(wanted, path.read_text().splitlines(keepends=True))))


def test_the_first_screen_says_why_a_run_failed(tmp_path, visit):
    result = solve(LAYOUT, grasp_p=0, substitutions=0, out=tmp_path)
    page = visit(tmp_path)
    given_up = [failure for failure in result.failures if failure.rung == "stop"][-1]
    card = page.locator("#outcome .failure")
    assert page.inner_text("h1") == "Incomplete: a skill failed"
    for words in (*given_up.predicted, *given_up.seen, "skill_failed: slip", "stop"):
        assert words in card.inner_text()
    assert card.bounding_box()["y"] + card.bounding_box()["height"] < 800
    assert step(page) == given_up.step
    assert page.locator("#failures tbody tr").count() == len(result.failures)
    assert page.locator("#timeline i").count() == result.calls


def test_a_false_done_shows_the_belief_that_was_wrong(tmp_path, visit):
    def is_false_done(seed):
        result = solve(DeskWorld(random_desk(seed)), seed=seed, bias_p=0.3)
        return result.outcome == "done" and not result.verdict.passed

    seed = next(filter(is_false_done, range(50)))
    result = solve(DeskWorld(random_desk(seed)), seed=seed, bias_p=0.3, out=tmp_path)
    page = visit(tmp_path)
    culprit = result.verdict.unmet[0].split()[0]
    assert page.inner_text("h1").startswith("False")
    assert f"{culprit}: believed" in page.inner_text("#outcome")
    assert compared(page)[culprit][-1] == "differs"


def test_keys_and_clicks_step_through_belief_and_truth(tmp_path, visit):
    solve(LAYOUT, grasp_p=1, out=tmp_path)
    page = visit(tmp_path)
    assert compared(page)["pen_1"] == ["pen, on book_1", "pen, on book_1", ""]
    assert page.locator("#belief-map .object").count() == 5
    page.click("#steps >> text=(unstack pen_1 book_1)")
    assert compared(page)["pen_1"] == ["pen, in the gripper", "pen, in the gripper", "changed"]
    assert "pen_1" in page.inner_text("#truth-map .places")
    assert "(unstack pen_1 book_1)" in page.inner_text("#graph li.current")
    page.keyboard.press("ArrowRight")
    assert compared(page)["pen_1"][:2] == ["pen, in tray", "pen, in tray"]
    page.keyboard.press("End")
    assert step(page) == "(home)"
    page.keyboard.press("Home")
    page.keyboard.press("ArrowLeft")
    assert compared(page)["pen_1"][0] == "pen, on book_1"


def test_the_graph_has_an_arrow_for_each_pair_of_linked_steps(tmp_path, visit):
    events = []
    solve(LAYOUT, seed=3, grasp_p=0.5, out=tmp_path, listener=events.append)
    (plan,) = (event for event in events if hasattr(event, "links"))
    page = visit(tmp_path)
    pairs = {(producer, consumer) for producer, _, consumer in plan.links if producer is not None}
    assert page.locator("#graph svg > path").count() == len(pairs)
    assert page.locator("#graph .fate.done").count() == len(plan.steps)
    page.keyboard.press("f")
    assert "done on try" in page.inner_text("#graph li.current")
    assert page.locator("#details .failure").first.is_visible()


def test_any_pddl_domain_is_replayed_as_facts(tmp_path, visit):
    (tmp_path / "d.pddl").write_text(SWITCHES)
    (tmp_path / "p.pddl").write_text(BOTH_ON)
    solve(tmp_path / "d.pddl", tmp_path / "p.pddl", out=tmp_path / "run")
    page = visit(tmp_path / "run")
    page.keyboard.press("ArrowRight")
    switch = step(page)[-2]
    assert compared(page)[f"(on {switch})"] == ["true", "true", "changed"]
    assert compared(page)[f"(off {switch})"] == ["false", "false", "changed"]
    assert page.locator(".maps").count() == 0


def test_a_run_over_mcp_has_no_truth_and_keeps_its_command_off_the_page(tmp_path, visit):
    server = [sys.executable, "-X", "secret=hunter2", "-m", "deskplan", "serve", str(LAYOUT)]
    solve(LAYOUT, mcp=shlex.join(server), out=tmp_path)
    page = visit(tmp_path)
    assert compared(page)["pen_2"] == ["pen, on the desk", ""]
    assert page.locator("#belief-map .object").count() == 5
    assert page.locator("#truth-map").count() == 0
    assert "hunter2" not in page.content()


def test_an_unfinished_run_says_so_until_it_is_resumed(tmp_path, visit):
    solve(LAYOUT, grasp_p=1, out=tmp_path)
    cut_after(tmp_path, '"step":["unstack"')
    page = visit(tmp_path)
    assert page.inner_text("h1") == "Unfinished"
    assert "waiting for (unstack pen_1 book_1)" in page.inner_text(".reason")
    resume(tmp_path)
    page = visit(tmp_path)
    assert page.inner_text("h1") == "Done"
    assert "Resumed" in page.inner_text("#steps")


def test_a_journal_cut_at_any_line_still_gives_a_page(tmp_path):
    solve(LAYOUT, seed=5, sweep_p=0.6, out=tmp_path)
    lines = (tmp_path / journal.JOURNAL).read_text().splitlines(keepends=True)
    for count in [*range(12), len(lines) - 2]:
        (tmp_path / journal.JOURNAL).write_text("".join(lines[:count]))
        assert "<h1>Unfinished</h1>" in write_report(tmp_path).read_text()


def test_a_refused_plan_gives_its_reason(tmp_path, visit):
    result = solve(LAYOUT, plan=["(pick book_1)"], out=tmp_path)
    page = visit(tmp_path)
    assert page.inner_text("h1") == "Refused"
    assert result.reason in page.inner_text(".reason")


def test_the_truth_of_a_large_run_is_whole_at_every_step(tmp_path, visit):
    names = [f"switch-{'x' * 150}-{number}" for number in range(200)]
    off, on = (" ".join(f"({state} {name})" for name in names) for state in ("off", "on"))
    problem = f"(define (problem p) (:domain desk) (:objects {' '.join(names)}) (:init {off})"
    solve(SWITCHES, f"{problem} (:goal (and {on})))", out=tmp_path)
    page = visit(tmp_path)
    for number in (1, 100, 200):
        page.evaluate(f"show({number})")
        switch = page.get_attribute("#steps .current", "title")[len("(flip ") : -1]
        assert compared(page)[f"(on {switch})"] == ["true", "true", "changed"]
        assert page.locator("#compared .differs").count() == 0
    assert len(set(page.locator("#steps .code").all_inner_texts())) == 201
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert "200 facts" in page.inner_text("#details article:not([hidden])")
    assert page.inner_text(".setting").endswith("UTC")


def test_a_truth_that_an_old_journal_dropped_is_not_shown_as_current(tmp_path, visit):
    solve(SWITCHES, BOTH_ON, out=tmp_path)
    path, padding = tmp_path / journal.JOURNAL, [["on", "x" * 29_000]]
    header, *records = map(json.loads, path.read_text().splitlines())
    first, *dropped = (record for record in records if record["event"] == "Truth")
    first["state"] += padding
    kept = [{key: r[key] for key in r if key != "time"} for r in records if r not in dropped]
    path.write_text("".join(f"{json.dumps(r)}\n" for r in [header | {"version": 1}, *kept]))
    page = visit(tmp_path)
    assert compared(page)["(off a)"] == ["true", "true", ""]
    page.keyboard.press("End")
    assert compared(page)["(on a)"][:2] == ["true", "not recorded"]
    assert page.locator("#compared .differs").count() == 0


def test_a_desk_with_no_positions_and_too_many_links_is_listed(tmp_path, visit, monkeypatch):
    monkeypatch.setattr("deskplan.executor.plans.MOST_LINKED_STEPS", 0)
    objects = {f"o{number}": {"kind": "pen"} for number in range(30)}
    layout = tmp_path / "layout.yaml"
    layout.write_text(json.dumps({"bins": {"tray": {"takes": "pen"}}, "objects": objects}))
    solve(layout, out=tmp_path / "run")
    keep_lines(tmp_path / "run", lambda line: '"x":' not in line and '"patch":' not in line)
    page = visit(tmp_path / "run")
    assert "and 20 more" in page.inner_text("#belief-map")
    assert "Links are not recorded" in page.inner_text("#graph")
    page.fill("#filter", "o29")
    assert list(compared(page)) == ["o29"]


def test_hostile_names_stay_text(tmp_path, visit):
    layout = tmp_path / "<b>.yaml"
    bins = {f"{name} bin": {"takes": [name]} for name in HOSTILE}
    layout.write_text(json.dumps({"bins": bins, "objects": {n: {"kind": n} for n in HOSTILE}}))
    solve(layout, grasp_p=0.4, out=tmp_path / "<i>")
    page = visit(tmp_path / "<i>")
    page.keyboard.press("End")
    for name in HOSTILE:
        assert compared(page)[name][0] == f"{name}, in {name} bin"
        assert name in page.inner_text("#steps")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_the_page_follows_dark_mode_and_fits_a_phone(tmp_path, visit):
    solve(LAYOUT, seed=5, sweep_p=0.6, out=tmp_path)
    page = visit(tmp_path, viewport={"width": 390, "height": 800})
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_folder_that_holds_no_run_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="not the folder of a run or a study"):
        write_report(tmp_path)


def test_a_server_that_dies_is_not_named_in_the_account_or_on_the_page(tmp_path):
    server = [sys.executable, "-X", "secret=hunter2", "-m", "deskplan", "serve", str(LAYOUT)]
    noted = tmp_path / "pid"
    command = shlex.join(["sh", "-c", f"echo $$ > {noted}; exec {shlex.join(server)}"])

    def kill_it(event):
        if isinstance(event, Planned):
            os.kill(int(noted.read_text()), signal.SIGKILL)

    result = solve(LAYOUT, mcp=command, out=tmp_path / "run", listener=kill_it)
    assert result.reason.startswith("The MCP server exited")
    assert "hunter2" not in f"{result.as_json()}{write_report(tmp_path / 'run').read_text()}"


@pytest.mark.parametrize(
    "error",
    [
        OSError("401 for url: https://robot.example/flip?a=1&key=hunter2"),
        CalledProcessError(1, ["flip", "--key", "hunter2"]),
    ],
)
def test_a_skills_error_loses_its_url_or_command(tmp_path, error):
    rig = Functions()
    rig("look")(lambda: [["off", "a"], ["off", "b"]])

    @rig
    def flip(s):
        raise error

    result = solve(SWITCHES, BOTH_ON, rig=rig, out=tmp_path)
    assert type(error).__name__ in result.reason
    assert "hunter2" not in f"{result.as_json()}{write_report(tmp_path).read_text()}"


@pytest.mark.parametrize("name", [repr("serve --key 'hunter2'"), "at http://robot.example/hunter2"])
def test_a_server_that_an_old_journal_names_stays_off_the_page(tmp_path, name):
    result = solve(LAYOUT, plan=["(pick book_1)"], out=tmp_path)
    path, reason = tmp_path / journal.JOURNAL, json.dumps(f"The MCP server {name} was lost.")
    path.write_text(path.read_text().replace(json.dumps(result.reason), reason))
    page = write_report(tmp_path).read_text()
    assert "was lost" in page
    assert "hunter2" not in page


def test_a_misfiled_object_is_traced_to_its_belief_and_not_to_a_mended_misreading(tmp_path, visit):
    result = solve(LAYOUT, bias_p=0.15, seed=55, out=tmp_path)
    assert "pen_1 is in shelf, not in tray" in result.verdict.unmet
    page = visit(tmp_path)
    assert page.locator("#outcome .failure").count() == 0
    told = page.inner_text("#outcome li:has-text('pen_1: believed')")
    assert "believed book, in shelf; in truth pen, in shelf" in told
    assert told.endswith("(place pen_1 shelf).")


def test_a_journal_of_version_1_says_which_steps_were_done(tmp_path, visit):
    shutil.copy(Path(__file__).parents[1] / "stored" / "version-1" / journal.JOURNAL, tmp_path)
    page = visit(tmp_path)
    assert page.locator("#graph .fate.done").count() > 0
    assert page.locator("#graph .fate.failed").count() == 0


def test_stepping_updates_the_address(tmp_path, visit):
    solve(SWITCHES, BOTH_ON, out=tmp_path)
    page = visit(tmp_path)
    page.keyboard.press("End")
    page.wait_for_url("**#step-2")
    page.reload()
    assert page.inner_text("#counter") == "step 2 of 2"


def test_a_crowded_house_counts_its_heaps_and_shows_where_the_robot_is(tmp_path, visit):
    house = (EXAMPLES / "house" / "house.yaml").read_text()
    cups = "".join(f"  cup_{n}: {{kind: cup, in: lab, at: [6, 8]}}\n" for n in range(200))
    (tmp_path / "house.yaml").write_text(house.replace("objects:\n", f"objects:\n{cups}"))
    assert solve(tmp_path / "house.yaml", out=tmp_path / "run").verdict.passed
    page = visit(tmp_path / "run")
    page.keyboard.press("End")
    assert {"200", "201"} & {*page.locator("#truth-map .initial").all_text_contents()}
    for side in "belief", "truth":
        robot = page.locator(f"#{side}-map > svg .robot")
        robot.hover(timeout=2000)  # which fails if anything covers it
        room = page.locator(f"#{side}-map g:has(> title:text('lab: room')) > .room").bounding_box()
        at = robot.bounding_box()
        assert 0 < at["x"] + at["width"] / 2 - room["x"] < room["width"]
        assert 0 < at["y"] + at["height"] / 2 - room["y"] < room["height"]


def test_a_step_that_was_killed_is_green_only_once_looks_have_found_it_done(tmp_path, visit):
    rig, on = Functions(), set()
    rig("look")(lambda: [["on" if s in on else "off", s] for s in "ab"])
    rig("flip")(lambda s: on.add(s))
    solve(SWITCHES, BOTH_ON, rig=rig, out=tmp_path)
    cut_after(tmp_path, '"step":["flip"')
    fate = visit(tmp_path).locator("#graph .fate").first
    assert (fate.inner_text(), fate.get_attribute("class").split()) == ("no reply", ["fate"])
    resume(tmp_path, rig=rig)
    page = visit(tmp_path)
    assert page.locator("#graph .fate.done").first.inner_text() == "no reply, then found done"
    assert "resumed 1 time. 1 step had no reply." in page.inner_text(".reason")


def test_a_step_that_its_substitute_did_says_so(tmp_path, visit):
    solve(LAYOUT, grasp_p=1, wedge_p=1, out=tmp_path)
    fates = visit(tmp_path).locator("#graph .fate").all_inner_texts()
    assert [fate[:15] for fate in fates if fate not in ("done", "")] == ["done by suction"]


def test_robot_time_counts_the_waits_for_a_late_camera(tmp_path, visit):
    result = solve(SWITCHES, BOTH_ON, lag=3, out=tmp_path)
    page = visit(tmp_path)
    assert f"{result.robot_seconds:.1f} s" in page.inner_text("#outcome")
    assert page.locator("#timeline b").count()


def test_a_step_is_tagged_with_its_own_failure_before_any_other(tmp_path, visit):
    result = solve(LAYOUT, grasp_p=1, lie_p=0.2, drift_p=0.05, seed=11, out=tmp_path)
    own, other = result.failures[:2]
    assert (own.step, own.detail, other.detail) == (other.step, "false_report", "drift")
    assert visit(tmp_path).locator("#steps .tag").first.inner_text() == "false_report"


def test_a_run_that_opens_with_a_step_shows_no_first_look(tmp_path, visit):
    solve(EXAMPLES / "house" / "house.yaml", out=tmp_path)
    assert step(visit(tmp_path)) == "Start"


def test_a_barred_step_that_looks_contradict_is_in_doubt(tmp_path, visit):
    domain = "(define (domain d) (:predicates (dosed)) (:action dose :effect (dosed)))"
    task = make_task(domain, goal="(dosed)", skills={"dose": {"reversible": False}})
    solve(task, lie_p=1, out=tmp_path)
    assert visit(tmp_path).inner_text("#graph .fate.failed") == "in doubt"


def test_a_credential_in_a_servers_command_is_masked_in_what_a_skill_says():
    command = "env API_KEY='two words' python robot.py --token hunter22 --key up"
    said = redacted("401: two words and hunter22 are not set up", command)
    assert said == "401: [secret] and [secret] are not set up"
