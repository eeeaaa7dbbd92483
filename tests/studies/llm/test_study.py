import json
import re
from dataclasses import replace
from functools import partial

import pytest

from deskplan.errors import ModelError
from deskplan.language.replies import ReplyCache
from deskplan.studies.llm.arms import ARMS, play
from deskplan.studies.llm.household import read_household
from deskplan.studies.llm.settings import desk_stage, household_stage
from deskplan.studies.llm.study import llm_study, paired_difference
from deskplan.worlds.desk.dials import DeskDials
from deskplan.worlds.desk.random_desk import random_desk
from tests.language.server import Raw, fields, orders, serving, statement, stating

CLEAR_THE_DESK = 10  # a seed whose request is just that
SURE_GRASP = DeskDials(grasp_p=1)


def steps_for(scene):
    """What a flawless model would make of a look."""
    sections = {k: v.split(", ") for k, v in re.findall(r"([A-Z][\w ]+): ([^.]+)\.", scene)}
    home = dict(move.split(" in ") for move in sections["To do"] if move != "nothing")
    lifted = [pair.split()[0] for pair in reversed(sections.get("Lift first", ()))]
    steps = [f"open_lid {bin_}" for bin_ in sections.get("Closed", ())]
    for item in dict.fromkeys([*lifted, *home]):
        steps += [f"pick {item}", f"place {item} in {home[item]}" if item in home else "set_down"]
    return steps


def flawless(request):
    if "english" in fields(request):
        return {"language": "English", "english": ""}
    if "orders" in fields(request):
        return orders(("tidy", "everything"))
    heard = [m["content"] for m in request["messages"] if m["role"] == "user"]
    last_look = max(at for at, text in enumerate(heard) if "To do:" in text)
    steps = steps_for(heard[last_look])
    if "plan" in fields(request):
        return {"plan": [*steps, "home"]}
    return {"call": [*steps, "done"][heard[last_look:].count("ok")]}


def misfiling(request):
    return (
        json.dumps(flawless(request)).replace("in sink", "in tray").replace("in shelf", "in tray")
    )


def episode(arm, *answers, desk=None, dials=SURE_GRASP, seed=CLEAR_THE_DESK):
    with serving(*answers) as server:
        desk = desk or random_desk(3)
        return play(arm, server.model, partial(desk_stage, desk, dials), seed), server.requests


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize("desk", range(3))
def test_a_flawless_model_succeeds_in_every_arm_despite_slips_stacks_and_lids(arm, desk):
    layout = random_desk(desk, 8, stacks=True, lids=True)
    played, _ = episode(arm, flawless, desk=layout, dials=DeskDials())
    assert played.passed and played.claimed and not played.counts["invalid_plans"]


def test_a_wrong_translation_loses_the_episode():
    heard = orders(("put", "gadget", "tray"), ("put", "all mugs", "tray"))  # no mug was asked for
    played, _ = episode("deskplan", heard, seed=3)
    assert played.claimed and not played.passed


@pytest.mark.parametrize(("extra", "passed"), [([], True), (["plate"], False)])
def test_in_the_household_to_do_more_than_was_asked_fails(data, extra, passed):
    household = read_household(data / "instructions")
    request = household.requests[2]  # an apple and a cupcake, to the coffee table
    setting = partial(household_stage, household._replace(requests=[request, request]))
    items = ["apple", "cupcake", *extra]
    ours = stating(statement(items, "at coffee table", ["coffee table"]))
    theirs = {"plan": [f"move {item} to coffee-table" for item in items]}
    for arm, answer in {"deskplan": ours, "llm-validated": theirs}.items():
        with serving(answer) as server:
            played = play(arm, server.model, setting, 1)
        assert (played.claimed, played.passed) == (True, passed)


def test_an_unchecked_plan_misfiles_and_claims_to_be_done():
    played, _ = episode("llm-plan", misfiling)
    assert played.claimed and not played.passed
    assert played.misfiled and played.counts["invalid_plans"]


def test_the_validator_s_reason_goes_back_to_the_model():
    played, requests = episode("llm-validated", misfiling, flawless)
    assert played.passed
    assert "needs (belongs" in requests[1]["messages"][-1]["content"]


def test_a_plan_that_stays_invalid_is_never_run():
    played, requests = episode("llm-validated", misfiling)
    assert (len(requests), played.actions, played.claimed) == (3, 0, False)


def test_a_model_that_only_looks_is_stopped():
    played, _ = episode("llm-each-call", {"call": "look"})
    assert not played.claimed and played.calls < 10


@pytest.mark.parametrize("arm", ARMS)
def test_rubbish_loses_the_episode_but_a_dead_server_stops_the_study(arm):
    played, _ = episode(arm, "rubbish")
    assert not played.passed and played.actions == 0
    with pytest.raises(ModelError, match="HTTP 503"):
        episode(arm, Raw(503, "loading"))


def test_a_study_is_scored_again_from_its_cache(tmp_path):
    with serving(flawless) as server:
        model = replace(server.model, cache=ReplyCache(tmp_path))
        first = llm_study(model, range(10, 21, 10), ["standard"])
    again = llm_study(model, range(10, 21, 10), ["standard"])
    assert [row["successes"] for row in first.rows] == [2, 2, 2, 2]
    assert again.rows[1:] == first.rows[1:]


def test_a_paired_difference_leans_to_the_arm_that_wins_more_seeds():
    pairs = [(True, True)] * 10 + [(True, False)] * 8 + [(False, True), (False, False)]
    lead, low, high = paired_difference(pairs)
    assert lead == pytest.approx(0.35)
    assert 0 < low < lead < high < 1
    assert paired_difference([pair[::-1] for pair in pairs]) == pytest.approx((-lead, -high, -low))


def test_a_paired_interval_agrees_with_a_worked_example():
    pairs = [(True, True)] * 36 + [(True, False)] * 12 + [(False, True)] * 2
    assert paired_difference(pairs) == pytest.approx((0.2, 0.0569, 0.3404), abs=2e-4)
