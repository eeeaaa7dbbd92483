"""`study translation`: how often an instruction becomes the goal that was meant."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, Literal

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from deskplan.domain.document import Name, Section, read_document
from deskplan.domain.files import read_text
from deskplan.domain.formula import Formula
from deskplan.domain.pddl.reader import read_task
from deskplan.domain.task import Task
from deskplan.errors import InputError
from deskplan.grader.statistics import wilson
from deskplan.grader.table import Table
from deskplan.hardware.rig import LOOK, Call
from deskplan.language.client import Model
from deskplan.language.dialogue import Dialogue
from deskplan.operators.semantics import Situation
from deskplan.perception.adapter import Declined, DomainAdapter
from deskplan.perception.belief import Belief
from deskplan.perception.observation import Observation
from deskplan.studies.llm.arms import hear
from deskplan.studies.llm.household import HALVES, HELD_OUT, Household, Request
from deskplan.studies.llm.study import Progress
from deskplan.studies.parts import choose
from deskplan.worlds.desk.agent.adapter import DeskAdapter
from deskplan.worlds.desk.dials import DeskDials
from deskplan.worlds.desk.layout import Bin, Item, Layout, Rules
from deskplan.worlds.desk.simulator.mock import MockDesk
from deskplan.worlds.desk.world import DeskWorld
from deskplan.worlds.pddl.agent.adapter import PddlAdapter
from deskplan.worlds.pddl.goals import read_goal
from deskplan.worlds.pddl.world import PddlWorld

STUDIES = Path(__file__).parents[1]
INSTRUCTIONS = Path(__file__).with_name("instructions.yaml")
COLUMNS = ("data", "half", "episodes", "success", "declined", "wrong", "median_seconds")
NOTES = (
    "tidybot counts unseen objects, and the other rows count instructions.",
    "desk, other languages and other domains are model-written and model-labelled.",
)
STAYS = "stays"

Mark = Literal["right", "declined", "wrong"]  # declined: a question or refusal that was not needed


class Case(Section):
    desk: Name
    say: str
    moves: dict[Name, Name] = {}  # noqa: RUF012 (pydantic copies defaults)
    later: dict[Name, Name] = {}  # noqa: RUF012
    declined: Literal["ambiguous", "impossible", "absent"] | None = None


class Errand(Section):
    task: str  # one of the other studies' tasks
    say: str
    goal: str | None = None


class Cases(Section):
    desks: dict[Name, Layout]
    cases: list[Case]
    other_languages: list[Case]
    other_domains: list[Errand]


class Scenario(Section):
    """One of TidyBot's rules. Its worked examples are not read: the rule has to do alone."""

    model_config = ConfigDict(extra="ignore")

    annotator_notes: str
    receptacles: list[Name]
    unseen_placements: list[tuple[Name, Name]]


Example = Case | Errand | Scenario | Request


def after_one_look(layout: Layout) -> tuple[DeskAdapter, Belief]:
    adapter = DeskAdapter(layout.rules)
    seen = adapter.read_look(MockDesk(layout, 0, DeskDials()).rig.call(Call(LOOK)).data)
    return adapter, _believing(adapter, seen)


def _believing(adapter: DomainAdapter, seen: Observation) -> Belief:
    belief = Belief(adapter.can_change)
    belief.meet(seen.objects)
    belief.presume(seen.readings)
    return belief


def goal_for(instruction: str, layout: Layout, model: Model) -> Rules | Declined:
    answer = hear(Dialogue(instruction, model), DeskWorld(layout), *after_one_look(layout))
    if isinstance(answer, Declined):
        return answer
    assert isinstance(answer.adapter, DeskAdapter)
    return answer.adapter.rules


def mark_case(case: Case, layout: Layout, model: Model) -> Mark:
    rules = goal_for(case.say, layout, model)
    if isinstance(rules, Declined):
        return "right" if case.declined else "declined"
    meant = {
        (name, item.kind): case.moves.get(name) or case.moves.get(item.kind, STAYS)
        for name, item in (layout.objects or {}).items()
    } | {("a newcomer", kind): place for kind, place in case.later.items()}
    agrees = all((rules.destinations(*it) or (STAYS,)) == (to,) for it, to in meant.items())
    return "right" if agrees and not case.declined else "wrong"


def mark_scenario(scenario: Scenario, model: Model) -> list[Mark]:
    """A mark for each object. One that is left on the desk counts as declined."""
    placements = {f"obj{i}": pair for i, pair in enumerate(scenario.unseen_placements)}
    layout = Layout(
        bins=dict.fromkeys(scenario.receptacles, Bin()),
        objects={name: Item(kind=kind) for name, (kind, _) in placements.items()},
    )
    rules = goal_for(scenario.annotator_notes, layout, model)
    marks: list[Mark] = []
    for name, (kind, place) in placements.items():
        bins = () if isinstance(rules, Declined) else rules.destinations(name, kind)
        marks.append("right" if bins == (place,) else "wrong" if bins else "declined")
    return marks


def read_scenarios(path: Path) -> list[Scenario]:
    file = path / "scenarios.yml" if path.is_dir() else path
    try:
        return TypeAdapter(list[Scenario]).validate_python(yaml.safe_load(read_text(file)))
    except (yaml.YAMLError, ValidationError):
        raise InputError(f"{file}: this is not TidyBot's scenarios.yml.") from None


def condition_for(instruction: str, task: Task, model: Model) -> Formula | Declined:
    world = PddlWorld(task)
    adapter = world.adapter()
    belief = _believing(adapter, adapter.told())
    answer = hear(Dialogue(instruction, model), world, adapter, belief)
    if isinstance(answer, Declined):
        return answer
    assert isinstance(answer.adapter, PddlAdapter)
    return answer.adapter.problem.goal


def _mark_goal(goal: Formula, meant: Formula, task: Task) -> Mark:
    """Right if a plan for the goal would bring about just the facts that were meant."""
    start = Situation(task)
    return "right" if set(start.unmet(goal)) == set(start.unmet(meant)) else "wrong"


def mark_request(request: Request, task: Task, model: Model) -> Mark:
    goal = condition_for(request.say, task, model)
    if isinstance(goal, Declined):
        return "right" if request.vague and goal.question else "declined"
    return _mark_goal(goal, request.task(task).goal, task)


def mark_errand(errand: Errand, model: Model) -> Mark:
    task = read_task(STUDIES / f"{errand.task}.pddl", STUDIES / f"{errand.task}.problem.pddl")
    goal = condition_for(errand.say, task, model)
    if isinstance(goal, Declined):
        return "declined" if errand.goal else "right"
    if errand.goal is None:
        return "wrong"
    return _mark_goal(goal, read_goal(errand.goal, task, task.objects), task)


def translation_study(
    model: Model,
    scenarios: Sequence[Scenario] = (),
    household: Household | None = None,
    halves: Sequence[str] = (),
    progress: Progress | None = None,
) -> Table:
    ours = read_document(INSTRUCTIONS, Cases)

    def marks_for(example: Example, model: Model) -> list[Mark]:
        if isinstance(example, Case):
            return [mark_case(example, ours.desks[example.desk], model)]
        if isinstance(example, Errand):
            return [mark_errand(example, model)]
        if isinstance(example, Scenario):
            return mark_scenario(example, model)
        assert household
        return [mark_request(example, household.task, model)]

    rows = []
    for half in choose(halves, HALVES, "half"):
        share = HALVES[half]
        requests = household.requests[share] if household else ()
        sets: dict[str, Sequence[Example]] = {
            "household": [request for request in requests if not request.vague],
            "household, vague": [request for request in requests if request.vague],
            "tidybot": scenarios[share],
            "other languages": ours.other_languages if half == HELD_OUT else (),
            "desk": ours.cases[share],
            "other domains": ours.other_domains[share],
        }
        for data, examples in sets.items():
            marks: Counter[Mark] = Counter()
            seconds = []
            for example in examples:
                marks.update(marks_for(example, metered := model.metered()))
                seconds.append(metered.usage.seconds)
                if progress:
                    progress(f"{data}, {half}", len(seconds), len(examples))
            if examples:
                rows.append({"data": data, "half": half, **_measures(marks, seconds)})
    return Table(f"Instruction to goal: {model.name}", rows, COLUMNS, NOTES)


def _measures(marks: Counter[Mark], seconds: Sequence[float]) -> dict[str, Any]:
    return {
        "episodes": marks.total(),
        "successes": marks["right"],
        "interval": list(wilson(marks["right"], marks.total())),
        "declined": marks["declined"],
        "wrong": marks["wrong"],
        "median_seconds": round(median(seconds), 1),
    }
