"""What a world is. docs/worlds.md shows how to add one."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from deskplan.domain.document import Section, read_tree
from deskplan.domain.files import read_text
from deskplan.domain.safety import NO_RULES, Safety
from deskplan.errors import InputError, listing

if TYPE_CHECKING:
    from deskplan.domain.task import Task
    from deskplan.grader.verdict import Verdict
    from deskplan.hardware.arm.settings import ArmSettings
    from deskplan.hardware.rig import Rig
    from deskplan.language.client import Model
    from deskplan.language.dialogue import Dialogue
    from deskplan.perception.adapter import DomainAdapter, Understood, Widen
    from deskplan.perception.belief import Belief
    from deskplan.report.drawing import Drawing
    from deskplan.worlds.dials import Dials
    from deskplan.worlds.simulator import Simulator


class World(ABC):
    """A subclass describes a kind of world, and an instance is one task in it.

    Only `name`, `read` and `adapter` are needed. An instance may hold the ground truth, so the
    agent is given the adapter and never the world.
    """

    name: ClassVar[str]
    simulators: ClassVar[Mapping[str, type[Dials]]] = {}  # with their dials; the first by default

    files: Sequence[Path] = ()
    safety: Safety = NO_RULES  # the rules in the task's own files

    # Its files.

    @classmethod
    def recognises(cls, files: Sequence[Path]) -> bool:
        """Whether these are meant for it, flawed or not. By default, YAML with `world: NAME`."""
        return declared_world(files) == cls.name

    @classmethod
    @abstractmethod
    def read(cls, files: Sequence[Path]) -> Self:
        """Raises `InputError`. It must be done with the files when it returns."""

    def texts(self) -> dict[str, str]:
        """For the journal: the text of the task's files, and then of any that they refer to."""
        return {file.name: read_text(file) for file in self.files}

    @classmethod
    def schemas(cls) -> Mapping[str, type[Section]]:
        """The models of its YAML files, by the names that `deskplan schema` knows them by."""
        return {}

    @classmethod
    def random(cls, seed: int) -> Self:
        """For `eval` with no task."""
        raise InputError(f"There are no random {cls.name} tasks. Give a task's files.")

    # What the agent is given.

    @abstractmethod
    def adapter(self) -> DomainAdapter:
        """A new one for each call."""

    def translate(self, adapter: DomainAdapter, belief: Belief, dialogue: Dialogue) -> Understood:
        """An instruction as a goal, for `--say`. Raises `NoGoal`."""
        raise InputError(f"The {self.name} world takes no instructions.")

    def recall(self, wishes: Any, model: Callable[[], Model]) -> Widen:
        """An instruction's `widen`, for a resumed run. Needed only if it gave `wishes`."""
        raise InputError(f"The {self.name} world keeps no instructions.")

    def read_goal(self, adapter: Any, goal: Any, objects: Mapping[str, str]) -> Understood:
        """A goal as a caller writes it, for `set_goal`. Raises `InputError`.

        `objects` are those that the run knows of, each with its kind.
        """
        raise InputError(f"A {self.name} task's goal cannot be changed.")

    def describe_goals(self, objects: Mapping[str, str]) -> dict[str, Any]:
        """For whoever writes goals, as JSON data: their `form`, and `examples` of them."""
        raise InputError(f"A {self.name} task's goal cannot be changed.")

    def notes(self) -> Sequence[str]:
        """What a client of `serve` should know of the task."""
        return ()

    def open_arm(self, settings: ArmSettings, safety: Safety) -> Rig:
        """Its skills on a real SO-101."""
        raise InputError(f"An SO-101 has no skills for a {self.name} task. Give it a layout.")

    # What the agent is never given.

    def task(self) -> Task:
        """The start as the files give it, for `plan` and `validate`."""
        raise InputError(
            f"{self.source}: a {self.name} task gives no start to plan from, so there is no plan "
            "to make or judge beforehand. Use deskplan solve."
        )

    def simulate(self, name: str, seed: int, dials: Any) -> Simulator[Any]:
        """One of `simulators`, with its own kind of dials. The same seed gives the same run."""
        raise NotImplementedError

    def judge(self, simulator: Any, adapter: Any) -> Verdict:
        """Whether the simulator's state meets the goal. An instruction puts that in `adapter`."""
        raise NotImplementedError(f"The {self.name} world has a simulator, so it needs a judge.")

    @classmethod
    def drawing(cls) -> Drawing:
        """How a run's page shows belief and truth. By default, as tables of facts."""
        from deskplan.report.drawing import FactDrawing

        return FactDrawing()

    @property
    def source(self) -> str:
        """What to call the task in a message."""
        return str(self.files[0]) if self.files else "The task"


def goal_fields(goal: Any, model: type[Section]) -> Any:
    """A goal that is a section of a file. A language model often sends that as JSON text."""
    if isinstance(goal, str):
        with suppress(ValueError, RecursionError):
            goal = json.loads(goal)
    if not isinstance(goal, Mapping | model):
        keys = listing([field.alias or name for name, field in model.model_fields.items()])
        raise InputError(f"A goal here is an object, not a sentence or PDDL. Its keys are {keys}.")
    return goal


def declared_world(files: Sequence[Path]) -> str | None:
    """The NAME, if they are one YAML file with `world: NAME`."""
    try:
        tree = read_tree(files[0]) if len(files) == 1 else None
    except InputError:
        return None
    name = tree.get("world") if isinstance(tree, dict) else None
    return name if isinstance(name, str) else None
