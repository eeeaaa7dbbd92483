"""Acting in order to learn, in a domain that has nothing to do with houses."""

import pytest

import deskplan
from deskplan.hardware.rig import Reply, Rig, Status, Tool
from deskplan.hardware.tools import object_schema

DOMAIN = """
(define (domain drawers) (:requirements :adl) (:types drawer)
  (:predicates (has-key ?d - drawer) (got-key) (jammed) (oiled))
  (:action peek :parameters (?d - drawer) :effect (has-key ?d))
  (:action take :parameters (?d - drawer) :precondition (and (has-key ?d) (not (jammed)))
    :effect (got-key))
  (:action oil :effect (and (oiled) (not (jammed)))))
"""
PROBLEM = (
    "(define (problem p) (:domain drawers) (:objects a b c - drawer) (:init) (:goal (got-key)))"
)
SKILLS = """
skills:
  peek: {observes: true, reveals: [has-key], reversible: true}
  take: {observes: true, reversible: true}
  oil: {observes: true, reversible: true}
"""


class Chest(Rig):
    def __init__(self, key_in, jams=0, silent=False):
        self.key_in, self.jams, self.silent = key_in, jams, silent
        self.facts, self.log = set(), []

    def tools(self):
        arguments = {"look": {}, "oil": {}, "peek": {"d": {}}, "take": {"d": {}}}
        return {name: Tool(name, "", object_schema(a)) for name, a in arguments.items()}

    def call(self, call):
        self.log.append(" ".join([call.tool, *call.arguments.values()]))
        status = Status.OK
        if call.tool == "peek" and call.arguments["d"] == self.key_in:
            self.facts.add(("has-key", self.key_in))
        elif call.tool == "oil":
            self.facts.discard(("jammed",))
            self.facts.add(("oiled",))
            self.jams -= 1
        elif call.tool == "take":
            self.facts.add(("jammed",) if self.jams > 0 else ("got-key",))
            status = Status.REFUSED if self.jams > 0 else Status.OK
        mute = self.silent and call.tool != "look"
        return Reply(status, {} if mute else {"facts": sorted(self.facts)})


@pytest.fixture
def solve(tmp_path):
    for name, text in {"d.pddl": DOMAIN, "p.pddl": PROBLEM, "d.skills.yaml": SKILLS}.items():
        (tmp_path / name).write_text(text)
    return lambda rig: deskplan.solve(tmp_path / "d.pddl", tmp_path / "p.pddl", rig=rig)


@pytest.mark.parametrize("drawer", "abc")
def test_a_hope_that_is_dashed_is_no_failure_and_costs_no_look(solve, drawer):
    chest = Chest(drawer)
    result = solve(chest)
    assert (result.outcome, result.failures) == ("done", ())
    assert result.findings == (f"(has-key {drawer})",)
    assert (chest.log[0], chest.log[-2:]) == ("look", [f"peek {drawer}", f"take {drawer}"])
    assert len(chest.log) == len(set(chest.log))


def test_a_search_that_finds_nothing_ends_after_one_try_of_each_place(solve):
    chest = Chest(None)
    assert solve(chest).outcome == "incomplete"
    assert sorted(chest.log) == ["look", "peek a", "peek b", "peek c"]


def test_a_refusal_that_states_its_reason_is_lifted(solve):
    chest = Chest("a", jams=1)
    assert solve(chest).outcome == "done"
    assert chest.log[-3:] == ["take a", "oil", "take a"]


def test_a_refusal_that_keeps_coming_back_is_given_up(solve):
    chest = Chest("a", jams=1000)
    assert solve(chest).outcome == "incomplete"
    assert 1 < chest.log.count("take a") < 6


def test_a_reply_that_should_observe_and_does_not_is_followed_by_a_look(solve):
    chest = Chest("b", silent=True)
    assert solve(chest).outcome == "done"
    assert chest.log[chest.log.index("peek b") + 1] == "look"
