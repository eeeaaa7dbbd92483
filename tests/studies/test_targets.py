"""The figures of docs/results/recovery.md, as checks."""

from dataclasses import replace

import pytest

from deskplan.grader.episodes import Agent
from deskplan.grader.statistics import Summary
from deskplan.studies.attribution import SINGLE_FAULTS, score
from deskplan.studies.desks import RandomDesks
from deskplan.studies.recovery import LADDER, RECOVERY

SEEDS = range(1_000_000, 1_000_500)
REBUILT = {
    "plan-once": (0.520, 0.104, 0.208),
    "retry": (0.999, 0.180, 0.395),
    "reperceive": (1.000, 0.969, 0.484),
}


def summary(experiment, seeds=SEEDS):
    return Summary(map(experiment, seeds))


@pytest.mark.parametrize("loop", REBUILT)
def test_the_reference_loops_agree_with_the_published_rules(loop):
    for dials, expected in zip(RECOVERY.values(), REBUILT[loop], strict=False):
        rate = summary(RandomDesks(Agent(loop), dials)).as_json()["successes"] / len(SEEDS)
        standard_error = (max(expected * (1 - expected), 0.002) / len(SEEDS)) ** 0.5
        assert abs(rate - expected) < 3 * standard_error


@pytest.mark.parametrize(
    ("setting", "target"),
    [
        ("grasp 0.85", 0.998),
        ("drift 0.15", 0.985),
        ("miss 0.10", 0.995),
        ("drift 0.15, miss 0.10", 0.985),
        ("miss 0.25", 0.95),
    ],
)
def test_the_default_loop_meets_its_target(setting, target):
    result = summary(RandomDesks(Agent(), RECOVERY[setting])).as_json()
    assert result["successes"] >= target * len(SEEDS)
    assert setting != "grasp 0.85" or result["robot_seconds"] <= 46


def test_errors_that_repeat_are_put_to_a_person_or_left_alone():
    helped = summary(RandomDesks(Agent(), RECOVERY["bias 0.10"], person=True)).as_json()
    assert helped["successes"] >= 0.93 * len(SEEDS) and helped["interventions"] <= 0.6
    alone = summary(RandomDesks(Agent(), RECOVERY["bias 0.10"])).as_json()
    assert max(alone["wrong_bin"], alone["false_done"]) <= 0.05 * len(SEEDS)


@pytest.mark.parametrize("fault", SINGLE_FAULTS)
def test_each_single_fault_is_attributed_to_its_layer(fault):
    experiment = RandomDesks(Agent(), SINGLE_FAULTS[fault], rich=True)
    result = score(summary(experiment, SEEDS[:100]), fault)
    # A misreading that is outvoted at once raises no failure.
    assert result["when_noticed" if fault in ("miss", "bias") else "accuracy"] >= 0.98
    assert result["false_alarms"] == 0


@pytest.mark.parametrize("setting", LADDER)
def test_the_ladder_recovers_or_owns_up(setting):
    result = summary(RandomDesks(Agent(), LADDER[setting], rich=True), SEEDS[:100]).as_json()
    assert result["false_done"] == 0
    assert setting == "sweep" or result["successes"] >= 98


def test_a_fixed_latency_is_charged_for_each_decision():
    experiment = RandomDesks(Agent("reperceive", latency=1.2), replace(LADDER["slip"], grasp_p=1))
    assert experiment(0).thinking_seconds == pytest.approx(5 * 1.2)
