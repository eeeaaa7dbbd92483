import time

import pytest

import deskplan
from deskplan.errors import InputError
from deskplan.hardware.clock import VirtualClock
from deskplan.studies.sensors import flicker
from deskplan.studies.sensors.catalogue import StudyTask
from deskplan.worlds.pddl.dials import PddlDials
from tests.labs import BlindLab, Lab, write_task


@pytest.fixture
def task(tmp_path):
    return write_task(tmp_path)


def test_functions_bound_to_operators_are_all_that_a_domain_needs(task):
    lab = Lab()
    result = deskplan.solve(*task, rig=lab.rig)
    assert (result.outcome, result.verdict, len(lab.log)) == ("done", None, 6)


def test_a_step_that_the_world_has_already_done_is_skipped(task):
    class Helped(Lab):
        def dose(self, t):
            super().dose(t)
            self.facts |= {("dosed", "a"), ("dosed", "b")}

    lab = Helped()
    assert deskplan.solve(*task, rig=lab.rig).outcome == "done"
    assert sum(entry.startswith("dose") for entry in lab.log) == 1


def test_an_operator_that_keeps_missing_one_effect_is_pointed_at(task):
    class Inert(Lab):
        def dose(self, t):
            self.log.append(f"dose {t}")

    result = deskplan.solve(*task, rig=Inert().rig, settle_seconds=0.05)
    assert (result.outcome, result.cause) == ("incomplete", "plan_wrong")
    assert result.failures[-1].detail == "operator_effect"
    assert "(dosed ?t)" in result.failures[-1].evidence


def test_what_an_irreversible_step_rests_on_must_be_sure(task):
    class Flickering(Lab):
        looks = 0

        def look(self):
            self.looks += 1
            ghost = [("sterile", "b")] if self.looks == 1 else []
            covers = ["racked", "held", "free", "dosed", "sterile"]
            return {"facts": [*self.facts, ("sterile", "a"), *ghost], "covers": covers}

    lab = Flickering()
    result = deskplan.solve(*task, rig=lab.rig)
    assert "dose a" in lab.log and "dose b" not in lab.log
    assert result.outcome == "incomplete"


def test_a_fact_that_the_first_looks_all_miss_does_not_end_the_run(task):
    class Dazzled(Lab):
        looks = 0

        def look(self):
            self.looks += 1
            return (fact for fact in self.facts if fact != ("free",) or self.looks > 4)

    assert deskplan.solve(*task, rig=Dazzled().rig).outcome == "done"


def test_an_irreversible_step_that_may_have_run_unseen_is_not_repeated(task, tmp_path):
    class Slow(BlindLab):
        def dose(self, t):
            super().dose(t)
            time.sleep(0.6 if t == "a" else 0)

    lab = Slow()
    result = deskplan.solve(
        *task, rig=lab.rig, skill_timeout=0.5, settle_seconds=0.3, out=tmp_path / "run"
    )
    for _ in range(2):
        deskplan.resume(result.run, rig=lab.rig)
    assert lab.log.count("dose a") == 1 and "dose b" in lab.log
    assert (result.outcome, result.cause) == ("incomplete", "skill_failed")


def test_a_missing_tool_and_wrong_arguments_are_reported_before_anything_moves(task):
    lab, rig = Lab(), deskplan.Functions()
    rig(lab.look), rig(lab.take), rig("dose")(lambda tube: None)
    with pytest.raises(InputError) as raised:
        deskplan.solve(*task, rig=rig)
    assert "put-back needs a tool" in str(raised.value)
    assert "dose passes (t); dose takes (tube)" in str(raised.value)
    assert lab.log == []


def test_somebody_elses_plan_runs_only_if_it_is_valid(task):
    plan = ["(take b)", "(dose b)", "(put-back b)", "(take a)", "(dose a)", "(put-back a)"]
    lab = Lab()
    assert deskplan.solve(*task, rig=lab.rig, plan=plan).outcome == "done"
    assert [f"({entry})" for entry in lab.log] == plan
    lab = Lab()
    result = deskplan.solve(*task, rig=lab.rig, plan=plan[:2] + plan[3:])
    assert (result.outcome, result.exit_status, lab.log) == ("refused", 1, [])


@pytest.mark.parametrize("seed", range(20))
def test_the_simulator_with_slips_and_disturbances_is_brought_to_the_goal(task, seed):
    result = deskplan.solve(*task, seed=seed, slip_p=0.2, disturb_p=0.2)
    assert result.outcome == "done" and result.verdict.passed


def test_a_unified_planning_problem_can_be_solved(task):
    from unified_planning.io import PDDLReader

    assert deskplan.solve(PDDLReader().parse_problem(*map(str, task))).verdict.passed


def test_one_wrong_frame_in_a_skills_own_look_is_not_a_goal_met(tmp_path):
    class Fanciful(Lab):
        def take(self, t):
            super().take(t)
            return {"facts": [*self.facts, ("dosed", "b")] if t == "a" else [*self.facts]}

    lab = Fanciful()
    result = deskplan.solve(*write_task(tmp_path, "skills: {take: {observes: true}}"), rig=lab.rig)
    assert (result.outcome, lab.log.count("dose b")) == ("done", 1)


def test_a_substitute_does_what_its_skill_turns_down():
    domain = """(define (domain d) (:predicates (up))
      (:action grip :effect (up)) (:action suck :effect (up)))"""
    task = deskplan.make_task(domain, goal="(up)", skills={"grip": {"substitutes": ["suck"]}})
    rig, facts = deskplan.Functions(), []
    rig("look")(lambda: facts)
    rig("grip")(lambda: deskplan.Reply(deskplan.Status.REFUSED, {}, "too wide"))
    rig("suck")(lambda: facts.append(("up",)))
    result = deskplan.solve(task, rig=rig)
    assert (result.outcome, [failure.rung for failure in result.failures]) == (
        "done",
        ["substitute"],
    )


def test_a_fact_that_every_look_agrees_on_becomes_sure_however_lively_the_world():
    domain = """(define (domain packing)
      (:predicates (free) (out ?i) (held ?i) (boxed ?i) (sent ?i) (shipped))
      (:action pick :parameters (?i) :precondition (and (free) (out ?i))
        :effect (and (not (free)) (not (out ?i)) (held ?i)))
      (:action put :parameters (?i) :precondition (and (held ?i) (not (shipped)))
        :effect (and (free) (not (held ?i)) (boxed ?i)))
      (:action unbox :parameters (?i) :precondition (boxed ?i)
        :effect (and (out ?i) (not (boxed ?i))))
      (:action ship :precondition (not (shipped))
        :effect (and (shipped) (forall (?i) (when (boxed ?i) (sent ?i))))))"""
    facts, rig = {("free",), *(("out", i) for i in "abc")}, deskplan.Functions()
    task = deskplan.make_task(domain, objects=[*"abc"], facts=facts, goal="(forall (?i) (sent ?i))")
    rig.clock, replies = VirtualClock(), iter([False, False])  # two that work and deny it

    def toggle(*changed):
        facts.symmetric_difference_update(changed)
        return next(replies, True)

    rig("look")(lambda: rig.clock.sleep(0.01) or sorted(facts))
    rig("pick")(lambda i: toggle(("free",), ("out", i), ("held", i)))
    rig("put")(lambda i: toggle(("free",), ("held", i), ("boxed", i)))
    rig("unbox")(lambda i: False)
    rig("ship")(lambda: toggle(("shipped",), *(("sent", i) for i in "abc")))
    assert deskplan.solve(task, rig=rig).outcome == "done"


def test_a_goal_fact_that_later_looks_have_shaken_is_weighed_again():
    """Looks that were taken for one lamp came to show that another was out."""
    dials = PddlDials(flip_p=0.05, lie_p=0.2)
    assert flicker.Flicker(StudyTask.own("toggles"), dials)(191_000_016).passed
