"""The attribution study's scoring must not flatter."""

from dataclasses import replace
from types import SimpleNamespace

from deskplan.executor.diagnosis import Cause
from deskplan.grader.episodes import Agent
from deskplan.grader.faults import NO_FAULT, UNNOTICED, Fault, diagnoses
from deskplan.grader.statistics import Summary
from deskplan.studies.attribution import SINGLE_FAULTS, average, score
from deskplan.studies.desks import RandomDesks

SKILL, PLAN = Cause.SKILL_FAILED, Cause.PLAN_WRONG
EPISODES = 10


def failure(cause, *subjects, call):
    return SimpleNamespace(cause=cause, subjects=subjects, step=None, call=call)


def scored(fault, rich=True, **dials):
    experiment = RandomDesks(Agent(), replace(SINGLE_FAULTS[fault], **dials), rich)
    return {"fault": fault, **score(Summary(map(experiment, range(EPISODES))), fault)}


def test_a_wrong_first_diagnosis_is_not_made_up_for_by_later_ones():
    slips = [Fault("slip", SKILL, "pen", call) for call in (2, 4, 6)]
    failures = [failure(cause, "pen", call=n) for cause, n in ((PLAN, 3), (SKILL, 5), (SKILL, 7))]
    assert diagnoses(slips, failures) == {"slip": PLAN}


def test_a_failure_about_something_else_is_a_false_alarm():
    given = diagnoses([Fault("miss", PLAN, "pen", 1)], [failure(PLAN, "mug", call=2)])
    assert given == {"miss": UNNOTICED, NO_FAULT: PLAN}


def test_one_failure_can_reveal_two_kinds_of_misreading():
    faults = [Fault("miss", PLAN, "pen", 1), Fault("blind", PLAN, "mug", 1)]
    assert diagnoses(faults, [failure(PLAN, "pen", "mug", call=2)]) == {"miss": PLAN, "blind": PLAN}


def test_a_fault_counts_once_an_episode_and_the_cameras_misses_do_not_count():
    assert scored("wedge", miss_p=0.1)["struck"] == EPISODES


def test_faults_weigh_the_same_and_one_that_is_never_noticed_scores_nothing():
    rare, unnoticed, absent = scored("slip"), scored("blind", rich=False), scored("lie", lie_p=0)
    assert 0 < rare["struck"] < unnoticed["struck"] == unnoticed[UNNOTICED] == EPISODES
    assert average([rare, unnoticed, absent])["accuracy"] == 0.5
