"""Cameras that show the past, and effects that take their time. The clock is virtual."""

from itertools import pairwise
from random import Random

import pytest

import deskplan
from deskplan.hardware.clock import VirtualClock
from tests.labs import BlindLab, Lab, write_task

DECLARED = "skills: {dose: {reversible: false}}\n"
BAKERY = """
(define (domain bakery) (:predicates (on) (baked) (served))
  (:action start :effect (and (on) (baked)))
  (:action serve :precondition (baked) :effect (served)))
"""
BREAD = "(define (problem bread) (:domain bakery) (:init) (:goal (served)))"


class LateLab(Lab):
    """Its camera is `lag` behind, and it may also hold each frame for up to `stall`."""

    def __init__(self, lag, stall=0.0, dated=False, seed=0):
        self.clock, self.history = VirtualClock(), []
        super().__init__()
        self.rig.clock = self.clock
        self.history = [(-99, self.facts)]
        self.lag, self.stall, self.dated, self.random = lag, stall, dated, Random(seed)
        self.shown, self.next_frame = -lag, 0.0

    def __setattr__(self, name, value):
        if name == "facts":
            self.clock.sleep(0.2)
            self.history.append((self.clock.now(), value))
        super().__setattr__(name, value)

    def look(self):
        self.clock.sleep(0.001)
        if (now := self.clock.now()) >= self.next_frame:
            self.shown, self.next_frame = now - self.lag, now + self.random.uniform(0, self.stall)
        facts = next(facts for when, facts in reversed(self.history) if when <= self.shown)
        return {"facts": sorted(facts), **({"age": now - self.shown} if self.dated else {})}

    @property
    def doses(self):
        return sorted(entry for entry in self.log if entry.startswith("dose"))


@pytest.mark.parametrize("told", ["nothing", "age", "lag"])
@pytest.mark.parametrize("lag, stall", [(0.033, 0), (1, 0), (3, 0), (0, 3), (1, 2), (0.1, 0.5)])
def test_a_late_camera_causes_no_second_dose_and_no_blame(tmp_path, lag, stall, told):
    task = write_task(tmp_path, f"look: {{lag: {lag + stall}}}" if told == "lag" else None)
    for seed in range(5 if stall else 1):
        lab = LateLab(lag, stall, told == "age", seed)
        result = deskplan.solve(*task, rig=lab.rig)
        assert (result.outcome, result.failures, lab.doses) == ("done", (), ["dose a", "dose b"])


@pytest.mark.parametrize("lag", [6, 14])
def test_nor_does_one_that_is_later_than_anyone_would_expect(tmp_path, lag):
    lab = LateLab(lag)
    result = deskplan.solve(*write_task(tmp_path), rig=lab.rig)
    assert (result.outcome, result.failures, lab.doses) == ("done", (), ["dose a", "dose b"])


@pytest.mark.parametrize("reply", [True, False])
def test_a_prompt_camera_that_stalls_after_a_dose_causes_no_second_one(tmp_path, reply):
    class Stalling(LateLab):
        def dose(self, t):
            super().dose(t)
            self.next_frame = self.clock.now() + 12
            return reply

    lab = Stalling(0)
    result = deskplan.solve(*write_task(tmp_path), rig=lab.rig)
    assert (result.outcome, lab.doses) == ("done", ["dose a", "dose b"])


@pytest.mark.parametrize("settle_seconds, watches", [(None, [15, 5]), (2, [2, 2])])
def test_only_the_first_watch_of_an_untimed_camera_is_long_unless_told(
    tmp_path, settle_seconds, watches
):
    times = []

    class Limp(LateLab):
        def take(self, t):
            times.append(self.clock.now())
            if len(times) > 2:
                super().take(t)

    deskplan.solve(*write_task(tmp_path), rig=Limp(0).rig, settle_seconds=settle_seconds)
    assert [round(later - earlier) for earlier, later in pairwise(times[:3])] == watches


@pytest.mark.parametrize("lag", [0.033, 2, 9])
def test_a_dose_that_reports_failure_and_shows_late_is_not_repeated(tmp_path, lag):
    class Modest(LateLab):
        def dose(self, t):
            super().dose(t)
            return False

    lab = Modest(lag)
    result = deskplan.solve(*write_task(tmp_path), rig=lab.rig)
    assert (result.outcome, lab.doses) == ("done", ["dose a", "dose b"])


def test_a_steady_lag_is_waited_for_and_no_more(tmp_path):
    lab = LateLab(0.5)
    deskplan.solve(*write_task(tmp_path), rig=lab.rig)
    assert lab.clock.now() < 6 * (0.2 + 0.5) * 1.5


@pytest.mark.parametrize("dated", [False, True])
def test_done_rests_on_a_look_from_after_the_last_motion(tmp_path, dated):
    class Clumsy(LateLab):
        def put_back(self, t):
            spilt = {("dosed", "a")} if len(self.doses) == 2 else set()
            self.log.append(f"put-back {t}")
            self.facts = self.facts - {("held", t)} - spilt | {("free",), ("racked", t)}

    lab = Clumsy(1, dated=dated)
    result = deskplan.solve(*write_task(tmp_path, DECLARED), rig=lab.rig)
    assert ("dosed", "a") not in lab.facts and result.outcome == "incomplete"


class Inert(LateLab):
    def dose(self, t):
        self.log.append(f"dose {t}")


def test_what_is_declared_irreversible_and_reported_done_is_not_repeated(tmp_path):
    lab = Inert(0)
    result = deskplan.solve(*write_task(tmp_path, DECLARED), rig=lab.rig)
    assert (result.outcome, lab.doses) == ("incomplete", ["dose a", "dose b"])
    assert result.failures[0].detail == "false_report"


def test_nor_is_it_repeated_by_a_resumed_run(tmp_path):
    lab = Inert(0)
    deskplan.solve(*write_task(tmp_path, DECLARED), rig=lab.rig, out=tmp_path / "run")
    journal = tmp_path / "run" / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    assert deskplan.resume(tmp_path / "run", rig=lab.rig).outcome == "incomplete"
    assert lab.doses == ["dose a", "dose b"]


def test_a_person_may_allow_it(tmp_path):
    lab, answers = Inert(0), ["try again"]
    ask = lambda question: answers.pop() if answers else None  # noqa: E731
    deskplan.solve(*write_task(tmp_path, DECLARED), rig=lab.rig, ask=ask)
    assert len(lab.doses) == 3


def test_a_frozen_camera_stops_the_run(tmp_path):
    class Frozen(LateLab):
        def look(self):
            self.next_frame = 1e9 if self.doses else 0
            return super().look()

    lab = Frozen(0, dated=True)
    result = deskplan.solve(*write_task(tmp_path), rig=lab.rig)
    assert "frozen" in result.reason
    assert (result.outcome, lab.log) == ("stopped", ["take a", "dose a"])


@pytest.mark.parametrize("bakes_in, outcome", [(400, "done"), (1e9, "incomplete")])
def test_an_effect_that_settles_is_waited_for(tmp_path, bakes_in, outcome):
    rig, started, facts = deskplan.Functions(), [], set()
    rig.clock = clock = VirtualClock()

    @rig
    def look():
        baked = bool(started) and clock.now() > started[0] + bakes_in
        return [*facts, *[("baked",)] * baked]

    @rig
    def start():
        started.append(clock.now())
        facts.add(("on",))

    @rig
    def serve():
        assert clock.now() > started[0] + bakes_in
        facts.add(("served",))

    skills = "skills: {start: {settle: 600, reversible: false}}"
    result = deskplan.solve(*write_task(tmp_path, skills, BAKERY, BREAD), rig=rig)
    assert (result.outcome, len(started)) == (outcome, 1), result.reason
    assert clock.now() < 420 if outcome == "done" else 600 < clock.now() < 620


def test_a_look_that_raises_now_and_then_is_asked_again(tmp_path):
    class Shaky(LateLab):
        def look(self):
            if self.random.random() < 0.3:
                raise TimeoutError("no frame")
            return super().look()

    for seed in range(10):
        result = deskplan.solve(*write_task(tmp_path), rig=Shaky(0, seed=seed).rig)
        assert (result.outcome, result.failures) == ("done", ())


def test_one_misreading_in_a_skills_own_look_causes_no_second_dose(tmp_path):
    class SelfChecking(LateLab):
        def dose(self, t):
            super().dose(t)
            return {"facts": sorted(self.facts - {("dosed", t)})}

    lab = SelfChecking(0, dated=True)
    result = deskplan.solve(*write_task(tmp_path, "skills: {dose: {observes: true}}"), rig=lab.rig)
    assert (result.outcome, result.failures, lab.doses) == ("done", (), ["dose a", "dose b"])


@pytest.mark.parametrize("told", ["nothing", "age"])
@pytest.mark.parametrize("lag, stall", [(0.033, 0), (1, 0), (3, 0), (1, 2)])
def test_the_gate_holds_no_late_look_against_a_step(tmp_path, lag, stall, told):
    lab, task = LateLab(lag, stall, told == "age"), write_task(tmp_path, "safety: {confirm: dose}")
    result = deskplan.solve(*task, rig=lab.rig, ask=lambda question: "yes")
    assert (result.outcome, result.failures, lab.doses) == ("done", (), ["dose a", "dose b"])


def test_what_only_a_skills_own_look_shows_is_taken_at_its_word(tmp_path):
    class SelfChecking(BlindLab):
        def dose(self, t):
            super().dose(t)
            return {"facts": [("dosed", t)], "covers": [["dosed", t]]}

    task = write_task(tmp_path, "skills: {dose: {observes: true}}")
    result = deskplan.solve(*task, rig=SelfChecking().rig)
    assert (result.outcome, result.failures, result.unchecked) == ("done", (), ())
