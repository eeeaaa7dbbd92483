"""Verdicts from ground truth. Nothing here reads a transcript, a belief or the planner's goal."""

from collections import Counter
from typing import NamedTuple

from deskplan.domain.facts import State
from deskplan.domain.layout import Rules
from deskplan.domain.task import Task
from deskplan.operators.semantics import Situation
from deskplan.worlds.desk_state import DeskState, TrueItem


class Verdict(NamedTuple):
    unmet: tuple[str, ...]
    completion: float  # the share of subgoals met
    misfiled: int = 0  # mistakes that cannot be undone

    @property
    def passed(self) -> bool:
        return not self.unmet

    def as_json(self) -> dict[str, object]:
        return {"passed": self.passed, "unmet": list(self.unmet)}


def grade_desk(state: DeskState, rules: Rules) -> Verdict:
    """One subgoal for each object, one for the gripper and one for the arm."""
    unmet, misfiled = [], 0
    for name, item in state.items.items():
        if complaint := _complaint(item, rules.destinations(name, item.kind)):
            unmet.append(f"{name} {complaint}")
            misfiled += item.where == "bin"
    if any(item.where == "gripper" for item in state.items.values()):
        unmet.append("the gripper is not empty")
    if not state.home:
        unmet.append("the arm is not home")
    completion = 1 - len(unmet) / (len(state.items) + 2)
    inside = Counter(item.bin for item in state.items.values())
    for name, bin_ in rules.bins.items():
        if bin_.capacity is not None and inside[name] > bin_.capacity:
            unmet.append(f"{name} holds {inside[name]}, over its capacity of {bin_.capacity}")
    return Verdict(tuple(unmet), completion, misfiled)


def _complaint(item: TrueItem, bins: tuple[str, ...]) -> str | None:
    if item.where == "bin" and item.bin in bins:
        return f"went into {item.bin} full" if item.full else None
    if item.where == "desk" and not bins:
        return None
    places = {"bin": f"in {item.bin}", "gripper": "in the gripper"}
    actual = places.get(item.where, f"on the {item.where}")
    return f"is {actual}, not " + (f"in {' or '.join(bins)}" if bins else "on the desk")


def grade_facts(state: State, problem: Task) -> Verdict:
    """Subgoals are the problem's conjuncts that were unmet at the start or are unmet now."""
    unmet = Situation(problem, state).unmet(problem.goal)
    subgoals = {*unmet, *Situation(problem).unmet(problem.goal)}
    return Verdict(tuple(map(str, unmet)), 1 - len(unmet) / max(1, len(subgoals)))
