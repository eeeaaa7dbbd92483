"""Steps that looks can check only in part, and calls that the rig cannot say have ended."""

from itertools import count
from random import Random

import pytest

import deskplan
from deskplan import Reply, Status
from deskplan.executor.events import Calling, Replied
from deskplan.hardware.clock import VirtualClock
from tests.desks import BINS, FAILED, Desk
from tests.labs import Lab, write_task

PIPETTE = """
(define (domain pipette) (:predicates (full) (lowered) (dosed))
  (:action dispense :effect (and (not (full)) (lowered) (dosed))))
"""
ONCE = "(define (problem once) (:domain pipette) (:init (full)) (:goal (dosed)))"
PUMP = """
(define (domain pump) (:predicates (dosed)) (:functions (stock))
  (:action dispense :effect (and (dosed) (decrease (stock) 5))))
"""
PUMP_ONCE = "(define (problem once) (:domain pump) (:init (= (stock) 20)) (:goal (dosed)))"
ALL, SOME, NONE = {("lowered",)}, set(), {("full",)}


def dispense_with(tmp_path, tries, is_barred):
    """Each try has a reply, and the facts that looks then show. No look covers the dose."""
    rig, facts, left = deskplan.Functions(), [NONE], list(tries)
    rig.clock = VirtualClock()
    rig("look")(lambda: {"facts": facts[-1], "covers": ["full", "lowered"]})

    @rig
    def dispense():
        reply, shown = left.pop(0)
        facts.append(shown)
        return reply

    task = write_task(
        tmp_path, is_barred * "skills: {dispense: {reversible: false}}", PIPETTE, ONCE
    )
    return deskplan.solve(*task, rig=rig).outcome, len(tries) - len(left)


@pytest.mark.parametrize(
    ("first", "is_barred", "expected"),
    [
        ((True, NONE), False, ("done", 2)),
        ((True, NONE), True, ("incomplete", 1)),
        ((False, NONE), True, ("done", 2)),
        ((False, SOME), False, ("incomplete", 1)),
        ((True, SOME), False, ("done", 1)),
    ],
)
def test_the_effects_that_show_speak_for_the_hidden_one(tmp_path, first, is_barred, expected):
    assert dispense_with(tmp_path, [first, (True, ALL)], is_barred) == expected


@pytest.mark.parametrize(("drop", "outcome"), [(5, "done"), (0, "incomplete")])
def test_a_gauge_that_has_not_moved_puts_a_hidden_dose_in_doubt(tmp_path, drop, outcome):
    rig, doses = deskplan.Functions(), []
    rig("dispense")(lambda: doses.append(drop))
    rig("look")(lambda: {"facts": [], "covers": [], "values": [["stock", 20 - sum(doses)]]})
    task = write_task(tmp_path, "look: {lag: 0}", PUMP, PUMP_ONCE)
    assert (deskplan.solve(*task, rig=rig).outcome, len(doses)) == (outcome, 1)


@pytest.mark.parametrize(
    ("status", "outcome"), [(Status.UNANSWERED, "incomplete"), (Status.TIMEOUT, "done")]
)
def test_what_is_declared_irreversible_is_repeated_only_once_it_has_stopped(
    tmp_path, status, outcome
):
    lab, silences = Lab(), [Reply(status, {})]
    lab.rig.clock = VirtualClock()
    lab.rig("dose")(lambda t: silences.pop() if silences else lab.dose(t))
    task = write_task(tmp_path, "skills: {dose: {reversible: false}}")
    assert deskplan.solve(*task, rig=lab.rig).outcome == outcome


def test_no_other_robot_is_sent_to_repeat_a_barred_step_and_the_account_says_why():
    domain = """
    (define (domain hull) (:types robot seam) (:predicates (near ?r - robot) (sealed ?s - seam))
      (:action come :parameters (?r - robot) :effect (near ?r))
      (:action seal :parameters (?r - robot ?s - seam) :precondition (near ?r) :effect (sealed ?s)))
    """
    objects, near = {"ada": "robot", "bob": "robot", "keel": "seam"}, [("near", "ada")]
    skills = {"seal": {"reversible": False}}
    task = deskplan.make_task(
        domain, objects=objects, facts=near, goal="(sealed keel)", skills=skills
    )
    rig = deskplan.Functions()
    rig("look")(lambda: {"facts": near, "age": 0})
    rig("come")(lambda r: near.append(("near", r)))
    rig("seal")(lambda r, s: None)
    (why,) = deskplan.solve(task, rig=rig).unmet
    assert near == [("near", "ada")]
    assert why.startswith("(sealed keel): gave up on (seal ada keel).") and "person's yes" in why


@pytest.mark.parametrize(
    ("objects", "is_jammed", "outcome"),
    [("mug: {kind: mug}", True, "incomplete"), ("a: {kind: mug}, b: {kind: pen}", False, "done")],
)
def test_a_place_that_hung_is_done_only_if_a_later_pick_bears_it_out(objects, is_jammed, outcome):
    silences = [Reply(Status.UNANSWERED, {})]

    def meddle(call, rig):
        if call.tool != "place":
            return None
        reply = FAILED if is_jammed else rig.call(call)._replace(data={})
        return silences.pop() if silences else reply

    desk = Desk(BINS + f"objects: {{{objects}}}")
    ended = desk.solve(meddle)
    assert (ended.outcome, desk.verdict.passed) == (outcome, not is_jammed)
    assert not any("effects are there" in failure.evidence for failure in ended.failures)


def test_an_incomplete_account_lists_what_was_filed_unseen_and_what_may_be_held():
    picks = count()

    def meddle(call, rig):
        return rig.call(call) and FAILED if call.tool == "pick" and next(picks) == 1 else None

    unchecked = Desk(BINS + "objects: {a: {kind: mug}, b: {kind: mug}}").solve(meddle).unchecked
    assert "that a is in sink: no look can show it" in unchecked
    assert any(line.startswith("whether b is in the gripper") for line in unchecked)


def test_a_dose_that_has_drawn_its_stock_is_not_repeated_for_the_sake_of_its_tag(tmp_path):
    rig, doses = deskplan.Functions(), []
    rig("dispense")(lambda: doses.append(5) or False)
    rig("look")(lambda: {"facts": [], "covers": ["tagged"], "values": [["stock", 20 - sum(doses)]]})
    domain = PUMP.replace("(dosed)", "(dosed) (tagged)")
    result = deskplan.solve(*write_task(tmp_path, "look: {lag: 0}", domain, PUMP_ONCE), rig=rig)
    assert (result.outcome, len(doses)) == ("incomplete", 1)


class SlowPump:
    """A dose shows 40 s after its reply. Looks may invent it."""

    def __init__(self, flicker=0.0, seed=0):
        self.rig, self.calls, self.random = deskplan.Functions(), [], Random(seed)
        self.rig.clock = clock = VirtualClock()
        clock.sleep(1000)
        self.rig("dispense")(lambda: self.calls.append(clock.now()))

        @self.rig
        def look():
            clock.sleep(0.01)
            doses = sum(clock.now() > when + 40 for when in self.calls)
            shown = bool(doses) != (self.random.random() < flicker)
            return {"facts": [("dosed",)] * shown, "values": [["stock", 20 - 5 * doses]], "age": 0}


def test_one_false_sighting_does_not_end_the_wait_for_an_effect(tmp_path):
    task = write_task(tmp_path, "skills: {dispense: {settle: 60}}", PUMP, PUMP_ONCE)
    for seed in range(40):
        pump = SlowPump(0.1, seed)
        deskplan.solve(*task, rig=pump.rig)
        assert len(pump.calls) == 1


@pytest.mark.parametrize("cut_after", [Calling, Replied])
def test_nor_does_a_crash(tmp_path, cut_after):
    task = write_task(tmp_path, "skills: {dispense: {settle: 60}}", PUMP, PUMP_ONCE)
    pump, journal = SlowPump(), tmp_path / "run" / "journal.jsonl"
    deskplan.solve(*task, rig=pump.rig, out=journal.parent)
    lines = journal.read_text().splitlines(keepends=True)
    called = next(at for at, line in enumerate(lines) if '"step":["dispense"]' in line)
    journal.write_text("".join(lines[: called + 1 + (cut_after is Replied)]))
    pump.calls[0] = pump.rig.clock.now()
    assert (deskplan.resume(journal.parent, rig=pump.rig).outcome, len(pump.calls)) == ("done", 1)
