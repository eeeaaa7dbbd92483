"""Steps that looks can check only in part, and calls that the rig cannot say have ended."""

import pytest

import deskplan
from deskplan import Reply, Status
from deskplan.hardware.clock import VirtualClock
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
