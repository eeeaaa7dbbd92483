import pytest

from deskplan.domain.pddl.reader import parse_task
from deskplan.language.dialogue import Dialogue
from deskplan.language.translation import understand
from deskplan.operators.contract import make_skills
from deskplan.perception.belief import Belief
from deskplan.planner.planner import Planner
from deskplan.worlds.pddl.agent.adapter import PddlAdapter
from deskplan.worlds.pddl.agent.translator import translate_pddl
from tests.language.server import serving, statement, stating

DOMAIN = """
(define (domain porter) (:requirements :typing)
  (:types load room)
  (:predicates (at ?l - load ?r - room) (fragile ?l - load))
  (:action carry :parameters (?l - load ?from ?to - room)
    :precondition (at ?l ?from) :effect (and (not (at ?l ?from)) (at ?l ?to))))
"""
PROBLEM = """
(define (problem move) (:domain porter)
  (:objects cup1 cup2 hammer - load hall attic - room)
  (:init (at cup1 hall) (at cup2 hall) (at hammer hall) (fragile cup1) (fragile cup2))
  (:goal (at hammer hall)))
"""


def porter(domain=DOMAIN, problem=PROBLEM):
    task = parse_task(domain, problem)
    adapter = PddlAdapter(task, make_skills(task.domain, {}, "porter"))
    belief, told = Belief(adapter.can_change), adapter.told()
    belief.meet(told.objects)
    belief.presume(told.readings)
    return adapter, belief


MEANINGS = {
    "tools": ["hammer"],
    "hamer": ["hammer"],
    "hammer is out of hall": ["hammer is not at hall"],
    "all tanks hold 2.5 or more": ["all tanks has level at least 2.5"],
    "left's level is below 3": ["left has level less than 3"],
    "robot is busy": ["not idle"],
    "robot in hall": ["robot is robot at hall"],
}


def hear(instruction, *statements, task=(), ask=None):
    with serving(stating(*statements, meanings=MEANINGS)) as server:
        dialogue = Dialogue(instruction, server.model, ask)
        return understand(translate_pddl, *porter(*task), dialogue)


def at(room, *loads, verb="at", spared=()):
    return statement(loads, f"{verb} {room}", [room], spared)


OUT = statement(["hammer"], "is out of hall", ["hall"])
SUNG = statement(["song"], "is sung")
BUSY = statement(["robot"], "is busy")


@pytest.mark.parametrize(
    ("said", "carried", "reading"),
    [
        (at("attic", "hammer", "Cup 1"), "cup1 hammer", "hammer at attic and cup1 at attic"),
        (at("attic", "1 hammer", "1 cup"), "cup1 hammer", "hammer at attic and cup1 at attic"),
        (at("attic", "all cups"), "cup1 cup2", "cup1 at attic and cup2 at attic"),
        (at("attic", "both cups"), "cup1 cup2", "cup1 at attic and cup2 at attic"),
        (at("attic", "all tools"), "hammer", "hammer at attic"),
        (at("attic", "hamer"), "hammer", "hammer at attic. I take 'hamer' to mean hammer"),
        (at("attic", "all fragile"), "cup1 cup2", "every fragile at attic"),
        (at("hall", "hammer", verb="not at"), "hammer", "hammer not at hall"),
        (
            ("all except cup1 at attic", at("attic", "all", "cup1")[1]),
            "cup2 hammer",
            "every load (but not cup1) at attic",
        ),
        (OUT, "hammer", "hammer not at hall"),
        (
            at("attic", "all loads", spared=["cup1"]),
            "cup2 hammer",
            "every load (but not cup1) at attic",
        ),
    ],
)
def test_a_statement_becomes_a_goal_that_can_be_planned(said, carried, reading):
    understood = hear("as said", said)
    assert understood.reading == f"End with {reading}."
    plan = Planner().plan(understood.adapter.problem).plan
    assert sorted(step.args[0] for step in plan) == carried.split()


@pytest.mark.parametrize(
    ("instruction", "statements", "reply"),
    [
        ("the cup to the attic", [at("attic", "cup")], "cup1, cup2"),
        ("the hammer to a room", [at("room", "hammer")], "hall, attic"),
        ("the piano to the attic", [at("attic", "piano")], "nothing that could be 'piano'"),
        ("the hammer head", [at("attic", "hammer head")], "nothing that could be"),
        ("the attic to the hammer", [at("hammer", "attic")], "nothing that could be 'attic'"),
        ("cup1 and the hammer to the attic", [at("attic", "cup1")], "You mention hammer."),
        ("dither", [at("hall", "cup1"), at("hall", "cup1", verb="not at")], "its opposite"),
        ("x", [statement(["cup1"], "at hall by hammer", ["hall"])], "no way to make"),
        ("x", [statement(["cup1"], "at hall from attic", ["hall", "attic"])], "no way to make"),
        ("x", [("cup1 is at hall, cup2 is not", at("hall", "cup1", "cup2")[1])], "no way to make"),
        ("sing", [SUNG], "no way to make 'song is sung' a goal"),
        ("cup1 up, and sing", [at("attic", "cup1"), SUNG], "leave out 'song is sung'"),
    ],
)
def test_what_is_unclear_absent_or_misheard_is_declined(instruction, statements, reply):
    declined = hear(instruction, *statements)
    assert reply in f"{declined.reason} {declined.question}"


def test_a_person_can_say_what_a_strange_word_means():
    understood = hear("the mallet up", at("attic", "mallet"), ask=lambda *_: "hammer")
    assert understood.reading == "End with hammer at attic."


def test_a_person_can_let_go_of_what_the_robot_cannot_do():
    understood = hear("cup1 up, and sing", at("attic", "cup1"), SUNG, ask=lambda *_: "yes")
    assert understood.reading == "End with cup1 at attic."


def test_where_the_robot_is_has_the_robot_for_its_subject():
    task = (
        """(define (domain walk) (:types room) (:predicates (robot-at ?r - room))
          (:action go :parameters (?r - room) :effect (robot-at ?r)))""",
        "(define (problem p) (:domain walk) (:objects hall - room) (:init) (:goal (and)))",
    )
    went = statement(["robot"], "in hall", ["hall"])
    assert hear("go to the hall", went, task=task).reading == "End with robot-at hall."


TANKS = (
    """(define (domain tanks) (:requirements :typing :numeric-fluents) (:types tank)
      (:predicates (idle)) (:functions (level ?t - tank))
      (:action fill :parameters (?t - tank) :effect (and (not (idle)) (increase (level ?t) 1))))""",
    """(define (problem two) (:domain tanks) (:objects left right - tank)
      (:init (idle) (= (level left) 0) (= (level right) 0)) (:goal (and)))""",
)


def test_a_number_or_a_fact_with_no_arguments_can_be_asked_for():
    full = statement(["all tanks"], "hold 2.5 or more", relation="at least", number=2.5)
    understood = hear("fill them", full, BUSY, task=TANKS)
    assert understood.reading == "End with level of every tank >= 2.5 and not idle."
    assert understood.adapter.saved_goal() == (
        "(and (forall (?t - tank) (>= (level ?t) 2.5)) (not (idle)))"
    )


@pytest.mark.parametrize(
    ("instruction", "reading"),
    [
        ("Fill them to exactly 2.5.", "= 2.5"),
        ("fill them to above 2.5", "> 2.5"),
        ("fill them to no less than 2.5", ">= 2.5"),
        ("fill them to 2.5, which is over 2 and below 2.55", ">= 2.5"),
    ],
)
def test_a_bound_is_as_the_speaker_worded_it(instruction, reading):
    full = statement(["all tanks"], "hold 2.5 or more", relation="at least", number=2.5)
    assert hear(instruction, full, task=TANKS).reading == f"End with level of every tank {reading}."


def test_a_bound_that_the_model_has_turned_round_raises_a_question():
    full = statement(["all tanks"], "hold 2.5 or more", relation="at least", number=2.5)
    declined = hear("never let them get below 2.5", full, task=TANKS)
    assert declined.question == "Which is it? (less than 2.5 or at least 2.5)"


def test_a_number_that_is_spoken_of_and_not_asked_for_raises_a_question():
    assert hear("work, to level 3", BUSY, task=TANKS).reason == "You mention level."


def test_a_number_s_owner_is_its_subject():
    low = statement(["left's level"], "is below 3", relation="less than", number=3)
    assert hear("drain left", low, task=TANKS).reading == "End with level of left < 3."


def test_a_rule_covers_an_object_seen_later_and_survives_the_journal():
    understood = hear("every load to the attic", at("attic", "all loads"))
    adapter, belief = porter()
    adapter = adapter.with_saved_goal(understood.adapter.saved_goal())
    belief.meet({"vase": "load"})
    belief.presume({("at", "vase", "hall"): frozenset({("at", "vase", "hall")})})
    assert "vase" in {step.args[0] for step in Planner().plan(adapter.task(belief)).plan}
