from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from deskplan.executor.diagnosis import DETAILS
from deskplan.executor.events import Calling, Failure
from deskplan.executor.ladder import RUNGS, Ladder, Rung
from deskplan.executor.settings import Settings
from deskplan.hardware.rig import Reply, Status
from tests.desks import FAILED, Desk, diagnoses, first

UNANSWERED = Reply(Status.UNANSWERED, {})


def rungs(outcome):
    return [rung for rung, _ in groupby(failure.rung for failure in outcome.failures)]


def never_pick(name):
    return lambda call, rig: FAILED if call.arguments.get("item_id") == name else None


@given(st.lists(st.tuples(st.sampled_from(list(DETAILS)), st.sets(st.sampled_from(RUNGS)))))
def test_within_one_failure_the_rung_only_descends_and_each_has_its_cap(failures):
    ladder = Ladder(Settings(retries=2))
    taken = [ladder.descend(cause, unusable) for cause, unusable in failures]
    assert taken == sorted(taken, key=RUNGS.index)
    assert taken.count(Rung.RETRY) <= 2


def test_a_slip_is_retried():
    assert diagnoses(Desk().solve(first(1, "pick", FAILED))) == [("skill_failed", "slip", "retry")]


def test_a_pick_that_lies_is_caught_by_the_look():
    desk = Desk()
    outcome = desk.solve(first(1, "pick", Reply(Status.OK, {"holding": "mug"})))
    assert diagnoses(outcome) == [("skill_failed", "false_report", "retry")]
    assert desk.verdict.passed


def test_a_pick_that_works_and_reports_failure_is_not_repeated():
    desk = Desk(rich=True)
    outcome = desk.solve(first(1, "pick", lambda call, rig: rig.call(call) and FAILED))
    assert outcome.outcome == "done" and desk.motions.count("pick mug") == 1


def test_a_wedged_object_is_lifted_by_suction_and_every_lower_rung_begins_with_a_look():
    desk = Desk(wedge_p=1)
    assert rungs(desk.solve()) == ["retry", "reperceive", "substitute"]
    assert desk.verdict.passed
    for index, event in enumerate(desk.events):
        if isinstance(event, Failure) and event.rung != "retry":
            assert next(e for e in desk.events[index:] if isinstance(e, Calling)).tool == "look"


def test_one_hopeless_object_does_not_stop_the_others():
    desk = Desk()
    outcome = desk.solve(never_pick("mug"))
    assert rungs(outcome) == ["retry", "reperceive", "replan", "stop"]
    assert (outcome.outcome, outcome.cause) == ("incomplete", "skill_failed")
    assert desk.verdict.unmet == ("mug is on the desk, not in sink",)
    assert outcome.unmet[0].startswith("(filed mug): gave up on (pick mug).")


def test_a_person_is_asked_last_and_that_counts_as_an_intervention():
    asked = []
    desk = Desk()
    stuck = never_pick("mug")
    outcome = desk.solve(
        lambda call, rig: None if asked else stuck(call, rig),
        ask=lambda question: asked.append(question) or "try again",
    )
    assert rungs(outcome) == ["retry", "reperceive", "replan", "ask"]
    assert (outcome.outcome, outcome.interventions) == ("done", 1)


def test_a_refusal_is_planned_around_and_never_retried():
    desk = Desk("bins: {a: {takes: pen}, b: {takes: pen}}\nobjects: {pen: {kind: pen}}")
    refusal = Reply(Status.REFUSED, {}, "The path enters the zone 'screen'.")
    outcome = desk.solve(lambda call, rig: refusal if call.arguments.get("bin") == "a" else None)
    assert desk.motions == ["pick pen", "place a", "place b", "home"]
    assert diagnoses(outcome) == [("plan_wrong", "refused", "replan")]


def test_a_nudged_bin_is_blamed_on_the_world_model_and_aimed_at_afresh():
    desk = Desk(nudge_p=1)
    outcome = desk.solve()
    assert set(diagnoses(outcome)) == {("world_model_wrong", "side_effect", "reperceive")}
    assert desk.verdict.passed


def test_a_place_that_misses_a_bin_which_has_moved_is_not_the_skills_fault():
    desk = Desk(rich=True)

    def move_the_bin(call, rig):
        desk.world._state.bins[call.arguments["bin"]].x += 0.05

    outcome = desk.solve(first(1, "place", move_the_bin))
    assert [failure.cause for failure in outcome.failures] == ["world_model_wrong"]
    assert desk.verdict.passed


def test_an_object_hidden_from_the_first_view_is_a_grounding_error():
    desk = Desk(blind_p=1)
    assert diagnoses(desk.solve()) == [("plan_wrong", "grounding", "replan")]
    assert desk.verdict.passed


def test_a_pick_that_goes_unanswered_but_works_is_not_repeated():
    desk = Desk()
    outcome = desk.solve(first(1, "pick", lambda call, rig: rig.call(call) and UNANSWERED))
    assert diagnoses(outcome) == [("skill_failed", "timeout", "reperceive")]
    assert desk.motions.count("pick mug") == 1 and desk.verdict.passed


def test_a_place_that_goes_unanswered_ends_well_whether_or_not_it_ran():
    def text_only(meddle):
        def strip(call, rig):
            reply = meddle(call, rig) or rig.call(call)
            return reply if reply.ok else reply._replace(data={})

        return strip

    for answer in (UNANSWERED, lambda call, rig: rig.call(call) and UNANSWERED):
        desk = Desk()
        assert desk.solve(text_only(first(1, "place", answer))).outcome == "done"
        assert desk.verdict.passed


def test_a_rig_that_never_answers_is_not_called_for_ever():
    desk = Desk()
    outcome = desk.solve(lambda call, rig: None if call.tool == "look" else UNANSWERED)
    assert (outcome.outcome, outcome.cause) == ("stopped", "skill_failed")
    assert len(desk.motions) == 5


def disagreeing_views(call, rig):
    if call.tool != "look":
        return None
    reply = rig.call(call)
    for seen in reply.data["objects"]:
        if seen["id"] == "pen":
            seen["kind"] = {"top": "mug", "left": "book", "right": "pen"}[call.arguments["view"]]
    return reply


def test_when_no_two_views_agree_a_person_decides():
    desk, asked = Desk(rich=True), []
    outcome = desk.solve(disagreeing_views, ask=lambda question: asked.append(question) or "pen")
    assert [question.about for question in asked] == [("kind", "pen")]
    assert outcome.outcome == "done" and desk.verdict.passed


def test_when_no_two_views_agree_and_nobody_is_there_the_object_is_left():
    desk = Desk(rich=True)
    outcome = desk.solve(disagreeing_views)
    assert (outcome.outcome, outcome.cause) == ("incomplete", "plan_wrong")
    assert "pick pen" not in desk.motions and desk.items["mug"].bin == "sink"
    assert "nobody could say" in outcome.unmet[0]
