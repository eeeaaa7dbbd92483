"""The house's adapter. It starts with a goal, and knows no room, door or object."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, cast

from deskplan.domain.facts import Fact, State, Step
from deskplan.domain.formula import TRUE, And, Literal
from deskplan.domain.task import Task
from deskplan.operators.semantics import Situation
from deskplan.perception.adapter import DomainAdapter, Inquiry, Reformulation, Shortfall
from deskplan.perception.belief import Belief
from deskplan.perception.observation import Observation, StateVariable, checked
from deskplan.worlds.house.agent import readings, report
from deskplan.worlds.house.agent.knowledge import Knowledge
from deskplan.worlds.house.agent.reply import TELEMETRY
from deskplan.worlds.house.agent.search import Priors
from deskplan.worlds.house.agent.skills import house_domain, house_skills
from deskplan.worlds.house.agent.subgoals import Mission, Subgoal
from deskplan.worlds.house.agent.wording import say
from deskplan.worlds.house.goal import STATION, HouseGoal


@dataclass(frozen=True, eq=False)
class HouseTask(Task):
    """A task, with the subgoals that its goal was made from."""

    mission: Mission = field(kw_only=True)


class HouseAdapter(DomainAdapter):
    look_recaps = True

    def __init__(self, goal: HouseGoal, priors: Priors | None = None) -> None:
        self.goal, self._priors = goal, priors or {}
        self.looks_first = not goal.needs_a_scan  # a scan's reply holds all that a look's does
        self.domain = house_domain()
        self.skills = house_skills()

    def saved_goal(self) -> Any:
        return self.goal.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    def with_saved_goal(self, saved: Any) -> "HouseAdapter":
        return HouseAdapter(HouseGoal.model_validate(saved), self._priors)

    def told(self) -> Observation:
        return Observation({}, self.domain.constants)

    def read_look(self, data: Mapping[str, Any]) -> Observation:
        return readings.read_status(checked(TELEMETRY, data))

    def variable_of(self, fact: Fact) -> StateVariable | None:
        return readings.variable_of(fact)

    def kind_variable(self, name: str, type_: str) -> StateVariable | None:
        return ("kind", name) if type_ == "thing" else None

    def handled(self, steps: Iterable[Step], situation: Situation) -> Iterator[str]:
        """What is in the hand goes wherever the robot does. To look for a thing is not to touch.

        The robot chooses its own route, which may lead through any room that it can reach.
        """
        yield from (name for _, name in situation.index.having("holding"))
        for step in steps:
            yield from step.args if step.action in ("navigate", "pick") else ()
            if step.action in ("navigate", "explore", "dock"):
                yield from (room for _, room in situation.index.having("reachable"))

    def task(self, belief: Belief) -> Task:
        """What the goal names and no reply has yet shown is in the task under its description."""
        mission = self._mission(belief)
        sought = {e.goal[1]: "thing" for e in mission.subgoals if e.goal[0] in ("lies", "located")}
        objects = sought | dict.fromkeys(sorted(mission.rooms), "room") | belief.objects
        init = frozenset({*belief.facts, *_implied(mission)})
        goal = And(tuple(Literal.of(subgoal.goal) for subgoal in mission.subgoals))
        return HouseTask(self.domain, objects, init, goal, name="house", mission=mission)

    def reformulate(self, task: Task) -> Reformulation:
        """Plan for the first subgoal within reach, in the hope that the nearest place will do."""
        mission = cast(HouseTask, task).mission
        if not mission.known.map:
            return Reformulation(replace(task, goal=Literal.of(("oriented",))))
        shortfalls, reformulated = [], None
        stranded = _stranded(mission.known, task.banned)
        for subgoal in mission.subgoals:
            if subgoal.goal in task.init:
                continue
            given_up = _given_up(subgoal, task.banned)
            places = [place for place in subgoal.places if place not in given_up]
            if obstacle := subgoal.obstacle or stranded or _failed(subgoal, given_up):
                shortfalls.append(Shortfall(subgoal.goal[1:2], obstacle, subgoal.forbidden))
            elif reformulated is None:
                others = {f for f in task.init if f[0] == "may-show" and f[1] not in places[:1]}
                goal = Literal.of(subgoal.first or subgoal.goal)
                reformulated = replace(task, init=task.init - others, goal=goal)
        return Reformulation(reformulated or replace(task, goal=TRUE), tuple(shortfalls))

    def question(self, belief: Belief) -> Inquiry | None:
        for description, rivals in self._mission(belief).doubts.items():
            variable = ("meant", description)
            answers: dict[str, dict[StateVariable, State]] = {
                o.name: {variable: frozenset({(*variable, o.name)})} for o in rivals
            }
            places = " or ".join(f"{o.name} in {o.room or 'the hand'}" for o in rivals)
            return Inquiry(f"Which do you mean by {description!r}: {places}?", answers)
        return None

    def describe(self, variable: StateVariable, value: State) -> str:
        for predicate, *arguments in sorted(value):
            if predicate in readings.PHRASE_OF:
                return readings.PHRASE_OF[predicate].format(*arguments)
        if variable[0] in ("at", "in"):
            return "the robot is somewhere else"
        if variable[0] == "where":
            return f"{variable[1]} is not where it was seen"
        return super().describe(variable, value)

    def findings(self, belief: Belief) -> list[str]:
        return list(report.findings(self._mission(belief)))

    def caveats(self, belief: Belief) -> list[str]:
        return list(report.blind_spots(Knowledge(belief)))

    def _mission(self, belief: Belief) -> Mission:
        return Mission(self.goal, Knowledge(belief), self._priors)


def _implied(mission: Mission) -> Iterator[Fact]:
    known = mission.known
    yield from (("within", room, room) for room in mission.rooms)
    yield from (("located", thing.name) for thing in known.things if not thing.missing)
    yield from (("may-show", p, e.goal[1]) for e in mission.subgoals for p in e.places)
    if known.map:
        yield ("oriented",)
    if not known.holding:
        yield ("hand-empty",)


def _stranded(known: Knowledge, banned: Set[Step]) -> str | None:
    """The figures of the refusal, if there is no way left to lift it."""
    station = known.station
    tried = any(step.args[:1] == (STATION,) for step in banned)
    usable = station and station.reachable and not station.occupied
    findable = not (known.is_explored or (station and station.occupied))
    if ("needs-charge",) not in known.facts or ((usable or findable) and not tried):
        return None
    reasons = [fact[1] for fact in known.facts if fact[0] == "too-far"]
    if not station or station.occupied:
        reasons.append(say("occupied", room=station.room) if station else say("no_station"))
    return "; ".join(reasons) or readings.PHRASE_OF["needs-charge"]


def _given_up(subgoal: Subgoal, banned: Set[Step]) -> dict[str, Step]:
    """By what each step was about. A place that could not confirm a thing still serves the rest."""
    steps = [s for s in banned if s.action != "confirm" or subgoal.goal == ("confirmed", s.args[1])]
    given_up = {name: step for step in steps for name in step.args[:1]}
    return given_up | {step.args[-1]: step for step in steps if step.action == "navigate"}


def _failed(subgoal: Subgoal, given_up: Mapping[str, Step]) -> str | None:
    names = [*subgoal.goal[1:], *(subgoal.first or ())[1:]]
    if subgoal.places and given_up.keys() >= set(subgoal.places):
        names += subgoal.places
    return next((f"gave up on {given_up[name]}" for name in names if name in given_up), None)
