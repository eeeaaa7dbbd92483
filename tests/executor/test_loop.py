from hypothesis import given, settings
from hypothesis import strategies as st

from deskplan.errors import RigError
from deskplan.executor.events import Outcome, Planned
from deskplan.hardware.rig import Reply, Status
from deskplan.worlds.desk.random_desk import random_desk
from deskplan.worlds.desk.simulator.state import TrueItem
from tests.desks import BINS, FAILED, Desk, diagnoses, first


def test_a_desk_is_cleared_and_the_last_calls_are_home_and_a_look():
    desk = Desk()
    outcome = desk.solve()
    assert (outcome.outcome, outcome.cause, outcome.failures) == ("done", None, ())
    assert desk.verdict.passed
    assert [call.tool for call in desk.rig.calls[-2:]] == ["home", "look"]
    assert isinstance(desk.events[-1], Outcome)


def test_gadget_on_a_book_is_set_aside_and_stays_on_the_desk():
    desk = Desk(BINS + "objects: {book: {kind: book}, gizmo: {kind: gadget, on: book}}")
    assert desk.solve().outcome == "done"
    assert desk.motions == ["pick gizmo", "set_down", "pick book", "place shelf", "home"]
    assert desk.items["gizmo"].where == "desk"


def test_a_book_under_two_pens_waits_for_both():
    pens = "a: {kind: pen, on: book}, b: {kind: pen, on: book}"
    desk = Desk(BINS + f"objects: {{book: {{kind: book}}, {pens}}}")
    assert desk.solve().failures == ()
    assert desk.motions.index("pick book") == 4 and desk.verdict.passed


def test_a_full_mug_is_poured_before_it_is_filed_and_not_if_it_is_left():
    mugs = "objects: {a: {kind: mug, full: true}, b: {kind: mug, full: true}}\ngoal: {leave: b}"
    desk = Desk(BINS + mugs)
    desk.solve()
    assert desk.motions == ["pick a", "pour sink", "place sink", "home"]
    assert desk.items["b"].full and desk.verdict.passed


def test_the_part_that_fits_is_done_and_the_rest_is_named():
    pens = ", ".join(f"p{n}: {{kind: pen}}" for n in range(12))
    desk = Desk(f"bins: {{tray: {{takes: pen, capacity: 11}}}}\nobjects: {{{pens}}}")
    outcome = desk.solve()
    assert (outcome.outcome, outcome.cause) == ("incomplete", "plan_wrong")
    assert outcome.unmet == ("(filed p11): tray holds 11, and 12 pens need it",)
    assert len(desk.verdict.unmet) == 1


def test_an_object_that_turns_up_later_is_filed_too():
    desk = Desk()

    def drop_in_a_book(call, rig):
        desk.items["late"] = TrueItem("book", 0, 0)

    outcome = desk.solve(first(1, "home", drop_in_a_book))
    assert diagnoses(outcome) == [("world_model_wrong", "drift", "reperceive")]
    assert desk.items["late"].bin == "shelf" and desk.verdict.passed


def test_a_change_that_does_not_matter_leaves_the_plan_alone():
    desk = Desk()

    def drop_in_a_gadget(call, rig):
        desk.items["late"] = TrueItem("gadget", 0, 0)

    assert desk.solve(first(1, "place", drop_in_a_gadget)).outcome == "done"
    assert sum(isinstance(event, Planned) for event in desk.events) == 1


def test_an_object_that_vanishes_is_never_counted_as_filed():
    desk = Desk()

    def knock_off_the_pen(call, rig):
        desk.items["pen"].where = "floor"

    outcome = desk.solve(first(1, "place", knock_off_the_pen))
    assert (outcome.outcome, outcome.cause) == ("incomplete", "world_model_wrong")
    assert outcome.unmet == ("(filed pen): seen earlier, and now nowhere to be seen",)


def test_an_object_that_vanishes_as_it_is_picked_is_not_blamed_on_the_grasp():
    desk = Desk()

    def knock_off(call, rig):
        desk.items[call.arguments["item_id"]].where = "floor"

    outcome = desk.solve(first(1, "pick", knock_off))
    assert diagnoses(outcome) == [("world_model_wrong", "stale_memory", "reperceive")]
    assert outcome.outcome == "incomplete" and len(desk.verdict.unmet) == 1


def test_an_object_dropped_on_the_floor_does_not_stop_the_others():
    desk = Desk()

    def drop_it(call, rig):
        if call.tool == "place" and desk.world._held == "mug":
            desk.items["mug"].where, desk.world._held = "floor", None
        if call.tool == "place" and desk.world._held is None:
            return FAILED  # text alone, as from the minimal rig
        return None

    outcome = desk.solve(drop_it)
    assert (outcome.outcome, outcome.cause) == ("incomplete", "skill_failed")
    assert desk.verdict.unmet == ("mug is on the floor, not in sink",)


def test_the_account_says_what_no_look_could_confirm():
    assert "that pen is in tray: no look can show it" in Desk().solve().unchecked
    assert not any("tray" in claim for claim in Desk(rich=True).solve().unchecked)


def test_the_account_gives_the_evidence_for_each_part_of_the_goal():
    support = {each.claim: each for each in Desk(rich=True).solve().support}
    assert support["pen is in tray"].confidence > 0.99 and support["pen is in tray"].age == 0
    assert support["the arm is parked"].confidence is None


def test_a_bin_that_the_rig_does_not_know_is_reported_before_anything_moves():
    desk = Desk()
    desk.world.rig.tools()["place"].parameters["bin"]["enum"] = ["basin", "tray"]
    outcome = desk.solve()
    assert (outcome.outcome, outcome.exit_status, desk.motions) == ("stopped", 2, [])
    assert "knows no bin 'sink'" in outcome.reason


def test_a_spent_budget_is_an_outcome_with_one_cause():
    for budget in ({"max_calls": 12}, {"max_seconds": 20}, {"max_failures": 3}):
        outcome = Desk(grasp_p=0).solve(**budget)
        assert (outcome.outcome, outcome.cause) == ("incomplete", "skill_failed")
        assert "budget" in outcome.reason and outcome.unmet


def test_a_budget_that_is_merely_too_small_is_no_layers_fault():
    assert Desk(grasp_p=1).solve(max_calls=5).cause == "unanticipated"


def test_an_interruption_is_reported_as_stopped():
    def interrupt(call, rig):
        raise KeyboardInterrupt

    outcome = Desk().solve(first(1, "home", interrupt))
    assert (outcome.outcome, outcome.cause, outcome.exit_status) == (
        "stopped",
        "unanticipated",
        130,
    )


def test_a_rig_that_dies_is_reported_as_stopped():
    def die(call, rig):
        raise RigError("The server has gone.")

    outcome = Desk().solve(first(1, "place", die))
    assert (outcome.outcome, outcome.exit_status) == ("stopped", 3)
    assert outcome.reason == "The server has gone."


def test_a_look_that_fails_is_tried_again_and_one_that_is_rubbish_stops_the_run():
    assert Desk().solve(first(2, "look", FAILED)).outcome == "done"
    desk = Desk()
    outcome = desk.solve(first(1, "look", Reply(Status.OK, {"objects": [{"kind": "mug"}]})))
    assert (outcome.outcome, outcome.exit_status, desk.motions) == ("stopped", 3, [])
    assert "objects.0.id" in outcome.reason


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(1, 9),
    structured=st.booleans(),
    dials=st.dictionaries(
        st.sampled_from(["lie_p", "hang_p", "nudge_p", "sweep_p", "wedge_p", "blind_p"]),
        st.floats(0, 0.4),
    ),
)
def test_the_claim_agrees_with_the_grader_under_any_mix_of_faults(seed, size, structured, dials):
    layout = random_desk(seed, size, stacks=structured, lids=structured)
    desk = Desk(layout, seed, grasp_p=0.85, **dials)
    outcome = desk.solve()
    assert (outcome.outcome == "done") == desk.verdict.passed
    assert (outcome.cause is None) == (outcome.outcome == "done")
    assert desk.verdict.misfiled == 0
