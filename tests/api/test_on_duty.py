"""A run that is steered while it goes, and one that stays on duty."""

import shutil
import time
from pathlib import Path
from queue import Queue
from random import Random
from threading import Event

import pytest

import deskplan
from deskplan.executor.events import Calling, Checkpoint, Failure, Settled
from deskplan.executor.journal import read_journal
from deskplan.hardware.clock import VirtualClock
from tests.labs import BlindLab, Lab, write_task

PATIENCE = 20
LAMPS = """
(define (domain lamps) (:requirements :negative-preconditions) (:predicates (lit ?l))
  (:action on :parameters (?l) :precondition (not (lit ?l)) :effect (lit ?l))
  (:action off :parameters (?l) :precondition (lit ?l) :effect (not (lit ?l))))
"""
NAMES = [f"l{n}" for n in range(30)]
ALL_LIT = deskplan.make_task(LAMPS, objects=NAMES, goal=[("lit", name) for name in NAMES])


class Lamps:
    def __init__(self, seconds=0.0):
        self.lit, self.stuck, self.log, self.seconds, self.looks = set(), set(), [], seconds, 0
        self.rig = deskplan.Functions()
        for skill in (self.look, self.on, self.off):
            self.rig(skill)

    def look(self):
        self.looks += 1
        return {"facts": [("lit", name) for name in self.lit.copy()], "age": 0}

    def on(self, l):  # noqa: E741
        self.log.append(l)
        time.sleep(self.seconds)
        self.lit |= {l} - self.stuck
        return l not in self.stuck

    def off(self, l):  # noqa: E741
        self.lit.discard(l)


class GatedLab(Lab):
    """Its first `take` lasts until it is let go, or cancelled."""

    def __init__(self):
        self.inside, self.go, self.was_cancelled = Event(), Event(), Event()
        super().__init__()

    def take(self, t, cancel):
        self.inside.set()
        while not self.go.wait(0.002):
            if cancel.is_set():
                self.was_cancelled.set()
                return False
        return super().take(t)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def settled(accounts):
    return lambda event: isinstance(event, Settled) and accounts.put(event.account)


def test_start_returns_at_once_and_wait_as_solve_does(tmp_path):
    lab, folder = GatedLab(), Path.cwd()
    run = deskplan.start(*write_task(tmp_path), rig=lab.rig)
    assert lab.inside.wait(PATIENCE)
    with pytest.raises(TimeoutError):
        run.wait(timeout=0.01)
    status = run.status()
    assert (status.state, len(status.remaining), status.running[0][:5]) == ("running", 6, "(take")
    lab.go.set()
    assert run.wait(PATIENCE).outcome == "done" and Path.cwd() == folder
    assert (run.status().state, run.status().steps_done) == ("ended", 6)
    with pytest.raises(deskplan.InputError, match="has ended"):
        run.set_goal("(held a)")


def test_stop_cancels_the_step_in_flight(tmp_path):
    lab = GatedLab()
    run = deskplan.start(*write_task(tmp_path), rig=lab.rig)
    assert lab.inside.wait(PATIENCE)
    run.stop()
    result = run.wait(PATIENCE)
    assert (result.outcome, lab.was_cancelled.is_set(), lab.log) == ("stopped", True, [])


def test_a_pause_lets_the_step_end_and_resuming_looks_first(tmp_path):
    lab = GatedLab()
    with deskplan.start(*write_task(tmp_path), rig=lab.rig) as run:
        assert lab.inside.wait(PATIENCE)
        run.pause()
        lab.go.set()
        until(lambda: run.status().steps_done == 1)
        assert run.status().state == "paused"
        lab.facts = {("free",), ("racked", "a"), ("racked", "b")}  # somebody puts it back
        run.resume()
        result = run.wait(PATIENCE)
    assert result.outcome == "done" and lab.log[1].startswith("take")
    assert {failure.cause for failure in result.failures} == {"world_model_wrong"}


@pytest.mark.parametrize("seed", range(12))
def test_no_motion_starts_after_pause_or_stop_has_returned(seed):
    random, lamps = Random(seed), Lamps(seconds=0.001)
    with deskplan.start(ALL_LIT, rig=lamps.rig) as run:
        for command in (run.pause, run.pause, run.pause, run.stop):
            time.sleep(random.uniform(0, 0.015))
            command()
            begun = len(lamps.log)
            time.sleep(0.02)
            assert len(lamps.log) == begun
            run.resume()
    assert len(lamps.log) == len(set(lamps.log)) == begun


def test_a_yes_that_comes_after_a_pause_moves_nothing(tmp_path):
    lab, asked, paused = Lab(), Event(), Event()

    def ask(question):
        asked.set()
        return "yes" if paused.wait(PATIENCE) else None

    task = write_task(tmp_path, "skills: {take: {confirm: true}}")
    with deskplan.start(*task, rig=lab.rig, ask=ask) as run:
        assert asked.wait(PATIENCE)
        run.pause()
        paused.set()
        until(lambda: not run.status().running)
        assert lab.log == []
        run.resume()
        result = run.wait(PATIENCE)
    assert (result.outcome, result.failures) == ("done", ())


def test_a_new_goal_keeps_what_the_arm_holds_and_a_bad_one_changes_nothing(tmp_path):
    lab = GatedLab()
    with deskplan.start(*write_task(tmp_path), rig=lab.rig) as run:
        assert lab.inside.wait(PATIENCE)
        tube = run.status().running[0][-2]
        for bad, hint in [("(hold a)", "held"), ("(held c)", "'c'"), ({"put": {}}, "PDDL")]:
            with pytest.raises(deskplan.InputError, match=hint):
                run.set_goal(bad)
        assert run.set_goal(f"(and (held {tube}) (dosed {tube}))") == run.status().goal
        lab.go.set()
        assert run.wait(PATIENCE).outcome == "done"
    assert lab.log == [f"take {tube}", f"dose {tube}"]


def test_a_dose_of_unknown_outcome_stays_barred_under_the_next_goal(tmp_path):
    class Faulty(BlindLab):
        def dose(self, t):
            super().dose(t)
            return False

    lab, accounts = Faulty(), Queue()
    options = {"rig": lab.rig, "keep": True, "listener": settled(accounts)}
    with deskplan.start(*write_task(tmp_path), **options) as run:
        assert accounts.get(timeout=PATIENCE).outcome == "incomplete"
        run.set_goal("(dosed a)")
        assert accounts.get(timeout=PATIENCE).outcome == "incomplete"
    assert lab.log.count("dose a") == 1


def test_a_layouts_goal_is_a_dict_and_the_grader_judges_the_latest():
    goals, run_box = [{"put": {"pen_2": "shelf"}, "others": "leave"}], Queue()

    def listener(event):
        if isinstance(event, Calling) and event.step and goals:
            run_box.get(timeout=PATIENCE).set_goal(goals.pop())

    run = deskplan.start("examples/layout.yaml", grasp_p=1, listener=listener)
    with pytest.raises(deskplan.InputError, match="Did you mean 'mug'"):
        run.read_goal({"leave": ["mugg"]})
    run_box.put(run)
    result = run.wait(PATIENCE)
    assert (result.outcome, result.verdict.passed, result.failures) == ("done", True, ())
    assert run.status().steps_done == 4  # open the lid, pick, place, park


def test_a_crash_resumes_with_the_latest_goal_and_paused(tmp_path):
    lab, folder, crashed = GatedLab(), tmp_path / "run", tmp_path / "crashed"
    with deskplan.start(*write_task(tmp_path), rig=lab.rig, out=folder) as run:
        assert lab.inside.wait(PATIENCE)
        run.set_goal("(held b)")
        run.pause()
        shutil.copytree(folder, crashed)
    lab = Lab()
    with pytest.raises(deskplan.InputError, match="is paused"):
        deskplan.resume(crashed, rig=lab.rig)
    with deskplan.start(resume=crashed, rig=lab.rig, settle_seconds=0.01) as run:
        assert run.status().state == "paused"
        run.resume()
        assert run.wait(PATIENCE).outcome == "done"
    assert lab.log == ["take b"]


def test_on_duty_it_restores_the_goal_and_writes_nothing_while_all_is_well(tmp_path):
    lamps, accounts, journal = Lamps(), Queue(), tmp_path / "journal.jsonl"
    options = {"keep": True, "watch_seconds": 0.002, "listener": settled(accounts), "out": tmp_path}
    with deskplan.start(ALL_LIT, rig=lamps.rig, **options) as run:
        assert accounts.get(timeout=PATIENCE).outcome == "done"
        size, looks = journal.stat().st_size, lamps.looks
        until(lambda: lamps.looks > looks + 300)
        assert (journal.stat().st_size, run.status().state) == (size, "idle")

        lamps.stuck.add("l3")
        lamps.lit.remove("l3")
        assert accounts.get(timeout=PATIENCE).outcome == "incomplete"
        tries, looks = len(lamps.log), lamps.looks
        until(lambda: lamps.looks > looks + 20)
        assert len(lamps.log) == tries

        lamps.stuck.clear()
        lamps.lit.remove("l4")
        assert accounts.get(timeout=PATIENCE).outcome == "done" and lamps.lit == set(NAMES)
    assert run.wait().outcome == "stopped" and run.wait().unmet == ()


def test_a_long_duty_resumes_from_its_last_checkpoint(tmp_path):
    lamps, random, left = Lamps(), Random(0), [100]
    lamps.rig.clock = VirtualClock()

    def disturb(event):
        if isinstance(event, Settled):
            assert lamps.lit == set(NAMES)
            lamps.lit.remove(random.choice(NAMES))
            left[0] -= 1
            if not left[0]:
                raise KeyboardInterrupt

    result = deskplan.solve(ALL_LIT, rig=lamps.rig, keep=True, listener=disturb, out=tmp_path)
    whole, recent = read_journal(tmp_path), read_journal(tmp_path, recent=True)
    assert any(isinstance(e, Checkpoint) for e in recent) and len(recent) < len(whole) / 2
    assert len(result.failures) == 99
    resumed = deskplan.resume(tmp_path, rig=lamps.rig, keep=False)
    assert resumed.outcome == "done" and resumed.calls > result.calls - 20


class DeafLab(Lab):
    """Its first `take` outlives its timeout, and then works."""

    def __init__(self):
        self.go = Event()
        super().__init__()

    def take(self, t):
        self.go.wait(PATIENCE)
        super().take(t)


def test_no_step_is_queued_behind_one_that_overran_so_a_pause_holds(tmp_path):
    lab, failures = DeafLab(), Queue()
    task = write_task(tmp_path, "skills: {take: {timeout: 1}}")

    def listen(event):
        if isinstance(event, Failure):
            failures.put(event)

    with deskplan.start(*task, rig=lab.rig, settle_seconds=0, listener=listen) as run:
        failures.get(timeout=PATIENCE)
        time.sleep(0.1)
        assert run.status().running == ()
        run.pause()
        lab.go.set()
        time.sleep(0.2)
        assert lab.log == ["take a"]
        run.resume()
        assert run.wait(PATIENCE).outcome == "done"
    assert lab.log.count("take a") == 1


def test_a_skill_that_never_returns_stops_the_run_and_is_blamed(tmp_path):
    lab = DeafLab()
    result = deskplan.solve(*write_task(tmp_path), rig=lab.rig, settle_seconds=0, skill_timeout=0.3)
    lab.go.set()
    assert (result.outcome, result.cause, result.unchecked) == ("stopped", "skill_failed", ())
    assert result.reason == "take is still running, so nothing else was started."


def test_a_page_tells_a_cancel_a_pause_and_a_rest_from_a_failure_or_a_crash(tmp_path):
    lab, folder = GatedLab(), tmp_path / "run"

    def page():
        return deskplan.write_report(folder).read_text()

    with deskplan.start(*write_task(tmp_path), rig=lab.rig, out=folder, keep=True) as run:
        assert lab.inside.wait(PATIENCE)
        run.cancel()
        until(lambda: run.status().account)
        assert "<h1>Paused</h1>" in page() and "cancelled on request" in page()
        lab.go.set()
        run.resume()
        until(lambda: len(lab.log) == 6)
        run.wait_until_idle(PATIENCE)
        assert "<h1>On duty</h1>" in page() and "with its goal met" in page()
    assert "<h1>Stopped</h1>" in page()
