"""Lanes: how steps are shared out, and how the terminal and the page show them."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from deskplan import resume, solve
from deskplan.api.reporting import write_report
from deskplan.cli.terminal import Narrator
from deskplan.executor.events import Calling, Cancelled, Replied
from deskplan.executor.journal import JOURNAL, read_journal
from deskplan.report.lanes import Lanes
from deskplan.studies.arms.catalogue import own
from tests import bakery

EXAMPLE = Path(__file__).parents[2] / "examples" / "bakery"
BAKERY = EXAMPLE / "bakery.pddl", EXAMPLE / "morning.pddl"
UNTYPED = """(define (domain d) (:predicates (did ?x))
  (:durative-action cut :parameters (?x ?y ?z) :duration (= ?duration 2) :effect (at end (did ?x))))
"""


def lanes_of(files, lines):
    lanes = Lanes(files)
    return [lanes.of((step.action, *step.args)) for step in lanes.add_plan(lines)]


def started(folder):
    return [e for e in read_journal(folder) if isinstance(e, Calling) and e.step]


def test_a_lane_is_a_robot_or_else_another_argument_or_else_the_action():
    files = {"domain.pddl": bakery.DOMAIN, "domain.skills.yaml": "{}"}
    found = lanes_of(files, bakery.PLAN.splitlines())
    assert found == ["left", "right", "heat", "bun", "rye", "bun", "rye"]


def test_what_a_step_uses_comes_first():
    skills = "skills: {bake: {uses: [oven]}, heat: {uses: [oven]}, mix: {uses: [l]}}"
    files = {"domain.pddl": bakery.DOMAIN, "domain.skills.yaml": skills}
    assert lanes_of(files, bakery.PLAN.splitlines())[:4] == ["rye", "bun", "oven", "oven"]


@pytest.mark.parametrize("files", [{}, {"domain.pddl": UNTYPED, "domain.skills.yaml": "{}"}])
def test_with_no_telling_names_it_is_the_object_that_keeps_steps_apart(files):
    plan = [f"{3 * (n // 2)}: (cut plank{n} shed saw{n % 2}) [2]" for n in range(6)]
    assert lanes_of(files, plan) == ["saw0", "saw1"] * 3


def test_the_terminal_shows_each_start_and_end_in_its_column_and_no_watching_look(tmp_path, capsys):
    result = solve(*BAKERY, slip_p=0.3, seed=1, listener=Narrator(), out=tmp_path)
    lines = capsys.readouterr().out.splitlines()
    heading = next(line for line in lines if line.split() == ["left", "right", "oven", "tank"])
    starts = [line for line in lines if "┌" in line]
    assert len(starts) == len(started(tmp_path)) == sum("✓" in s or "✗" in s for s in lines)
    for line in starts:
        lane = re.search("left|right", line) or ["tank" if "refill" in line else "oven"]
        assert line.index("┌") == heading.index(lane[0]) and re.match(r" *\d+\.\d\d s", line)
    assert sum("look:" in line for line in lines) == 1 < result.calls - len(starts)
    assert lines[2].strip().startswith("0.000: (")
    assert f"slip in {result.failures[0].step}" in "\n".join(lines)


def test_many_lanes_are_named_line_by_line(capsys):
    narrator = Narrator()
    for n in range(12):
        narrator(Calling(str(n), "go", {}, ("go", f"robot\x1b{n}"), overlaps=True))
    narrator(Cancelled("11", "Its road closed.", 2))
    narrator(Replied("11", "timeout", {}, "", 2, 2))
    *_, cancel, end = capsys.readouterr().out.splitlines()
    assert cancel.split()[:5] == ["2.00", "s", "robot", "11", "!"] and "road closed" in cancel
    assert end.endswith("cancelled") and "\x1b" not in end


def test_the_narrator_ignores_what_it_does_not_know(capsys):
    Narrator()(dataclass(type("Novelty", (), {}))())
    assert capsys.readouterr().out == ""


def test_the_page_puts_each_failure_on_its_own_step(tmp_path, visit):
    result = solve(*BAKERY, slip_p=0.3, jitter=0.3, seed=1, out=tmp_path)
    page = visit(tmp_path)
    names = page.locator("#chart .name").all_inner_texts()
    assert names[:5] == ["left", "right", "oven", "tank", "diagnoses"] and "(water)" in names[5]
    assert page.locator(".lane .bar").count() == len(started(tmp_path))
    bars = page.locator(".lane .failed").all()
    steps = sorted(bar.get_attribute("title").partition(",")[0] for bar in bars)
    assert steps == sorted(failure.step for failure in result.failures) != []
    bars[0].click()
    assert bars[0].get_attribute("class").endswith("current")
    assert "slip" in page.inner_text("#details article:not([hidden])")
    assert all(fate[:4] == "done" for fate in page.locator("#graph .fate").all_inner_texts()[:-1])


def test_the_page_shows_cancels_and_a_resumption(tmp_path, visit, capsys):
    def interrupt(event):
        if isinstance(event, Calling) and event.step and event.step[0] == "refill":
            interrupt.is_due = True
        elif isinstance(event, Replied) and vars(interrupt).pop("is_due", False):
            raise KeyboardInterrupt

    assert solve(*BAKERY, out=tmp_path, listener=interrupt).outcome == "stopped"
    cancels = sum(isinstance(event, Cancelled) for event in read_journal(tmp_path))
    assert resume(tmp_path, listener=Narrator(tmp_path)).outcome == "done"
    assert "oven" in capsys.readouterr().out.split()
    page = visit(tmp_path)
    assert page.locator(".lane .cancelled").count() == cancels > 0
    assert page.locator("#steps li", has_text="Resumed").count() == 1


def test_an_unfinished_page_names_every_step_in_flight(tmp_path):
    solve(own("assembly").world, out=tmp_path)
    first, second = started(tmp_path)[:2]
    text = (tmp_path / JOURNAL).read_text()
    (tmp_path / JOURNAL).write_text(text[: text.index("\n", text.index(f'"{second.id}"')) + 1])
    waiting = " and ".join(f"({' '.join(call.step)})" for call in (first, second))
    assert f"waiting for {waiting}" in write_report(tmp_path).read_text()


def test_thousands_of_looks_make_a_small_page(tmp_path):
    result = solve(own("booth").world, time_unit=100, out=tmp_path)
    assert result.calls > 500 and write_report(tmp_path).stat().st_size < 70_000


def test_a_name_stays_text_on_the_chart(tmp_path, visit):
    name = "<img src=x>"
    solve(*BAKERY, out=tmp_path)
    journal = tmp_path / JOURNAL
    journal.write_text(journal.read_text().replace('"left"', f'"{name}"'))
    assert name in visit(tmp_path).locator("#chart .name").all_inner_texts()


def test_a_step_that_a_crash_cut_short_is_drawn_only_as_far_as_the_crash(tmp_path):
    solve(*BAKERY, out=tmp_path)
    lines = (tmp_path / JOURNAL).read_text().splitlines(keepends=True)
    last = max(at for at, line in enumerate(lines[: len(lines) // 2]) if '"step":[' in line)
    (tmp_path / JOURNAL).write_text("".join(lines[: last + 1]))
    resume(tmp_path)
    page = write_report(tmp_path).read_text()
    assert set(re.findall(r"--rows: (\d+)", page)) == {"1"}
    assert re.findall(r'aria-label="Belief about (.*?)"', page) == ["(water)"]
