"""A layout file as a world. Each part is imported when it is used, to keep start-up short."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from deskplan.domain.document import Section, check_section
from deskplan.domain.safety import Safety
from deskplan.domain.task import Task
from deskplan.errors import InputError
from deskplan.extras import require
from deskplan.perception.adapter import Understood, Widen
from deskplan.perception.belief import Belief
from deskplan.worlds.desk.agent.adapter import DeskAdapter
from deskplan.worlds.desk.agent.facts import layout_task
from deskplan.worlds.desk.dials import DeskDials, PhysicsDials
from deskplan.worlds.desk.layout import Goal, Layout, read_layout
from deskplan.worlds.desk.naming import namer_for
from deskplan.worlds.desk.random_desk import random_desk
from deskplan.worlds.world import World, goal_fields

if TYPE_CHECKING:
    from deskplan.grader.verdict import Verdict
    from deskplan.hardware.arm.settings import ArmSettings
    from deskplan.hardware.rig import Rig
    from deskplan.language.client import Model
    from deskplan.language.dialogue import Dialogue
    from deskplan.report.drawing import Drawing
    from deskplan.worlds.simulator import Simulator

STARTER = Path(__file__).with_name("starter.yaml")


class DeskWorld(World):
    name = "desk"
    simulators: ClassVar = {"desk": DeskDials, "physics": PhysicsDials}

    def __init__(self, layout: Layout) -> None:
        self.layout, self.safety = layout, layout.safety

    @classmethod
    def recognises(cls, files: Sequence[Path]) -> bool:
        """A lone file that no other world can read is taken for a layout with a mistake in it."""
        return len(files) == 1 and files[0].suffix.lower() != ".pddl"

    @classmethod
    def read(cls, files: Sequence[Path]) -> Self:
        return cls(read_layout(files[0]))

    def texts(self) -> dict[str, str]:
        """A resumed run reads these from another folder, so any paths in them are made whole."""
        layout = self.layout
        has_paths = layout.sight or any(item.model for item in (layout.objects or {}).values())
        if self.files and not has_paths:
            return super().texts()
        return {"layout.yaml": layout.model_dump_json(exclude_defaults=True)}

    @classmethod
    def schemas(cls) -> Mapping[str, type[Section]]:
        return {"layout": Layout}

    @classmethod
    def random(cls, seed: int) -> Self:
        return cls(random_desk(seed))

    def adapter(self) -> DeskAdapter:
        return DeskAdapter(self.layout.rules)

    def translate(self, adapter: Any, belief: Belief, dialogue: Dialogue) -> Understood:
        from deskplan.worlds.desk.agent.translator import translate_desk

        return translate_desk(adapter, belief, dialogue)

    def recall(self, wishes: Any, model: Callable[[], Model]) -> Widen:
        from deskplan.worlds.desk.agent.wishes import Wishes

        return Wishes.recalled(wishes, self.adapter(), model).widen

    def read_goal(self, adapter: Any, goal: Any, objects: Mapping[str, str]) -> Understood:
        """It is checked as a layout's would be, with what has been seen among its objects."""
        listed = {name: item.kind for name, item in (self.layout.objects or {}).items()}
        kinds = {n: kind for n, kind in {**listed, **objects}.items() if n not in self.layout.bins}
        items = {name: {"kind": kind} for name, kind in kinds.items()} or None
        goal = goal_fields(goal, Goal)
        layout = check_section({"bins": self.layout.bins, "goal": goal, "objects": items}, Layout)
        return Understood(adapter.with_goal(layout.goal), str(layout.goal))

    def describe_goals(self, objects: Mapping[str, str]) -> dict[str, Any]:
        bins = self.layout.bins
        examples: list[dict[str, Any]] = [{}]
        for name in list(objects)[:1]:
            examples += [{"put": {name: bin_}, "others": "leave"} for bin_ in list(bins)[:1]]
            examples.append({"leave": [name]})
        form = "An object that fits `schema`. {} puts everything in the bin that takes its kind."
        schema = Goal.model_json_schema()
        return {"form": form, "schema": schema, "examples": examples, "bins": list(bins)}

    def notes(self) -> Sequence[str]:
        bins = self.layout.bins.items()
        return [f"Bin {name!r} takes: {', '.join(b.takes) or 'nothing'}." for name, b in bins]

    def open_arm(self, settings: ArmSettings, safety: Safety) -> Rig:
        require("arm", "A real arm")
        from deskplan.worlds.desk.arm.so101 import connect

        layout = self.layout.model_copy(update={"safety": safety})
        namer = namer_for(layout, [each.id for each in settings.markers.values()])
        return connect(settings, layout.rules, namer)

    def task(self) -> Task:
        return layout_task(self._with_objects())

    def simulate(self, name: str, seed: int, dials: Any) -> Simulator[Any]:
        layout = self._with_objects()
        if name == "physics":
            require("physics", "--rig physics")
            from deskplan.worlds.desk.simulator.physics.desk import PhysicsDesk

            marked = [name for name, item in (layout.objects or {}).items() if not item.model]
            return PhysicsDesk(layout, seed, dials, namer_for(layout, marked))
        from deskplan.worlds.desk.simulator.mock import MockDesk

        return MockDesk(layout, seed, dials)

    def judge(self, simulator: Simulator[Any], adapter: DeskAdapter) -> Verdict:
        from deskplan.worlds.desk.judge import grade_desk

        return grade_desk(simulator.truth(), adapter.rules)

    @classmethod
    def drawing(cls) -> Drawing:
        from deskplan.worlds.desk.drawing import DeskDrawing

        return DeskDrawing()

    def _with_objects(self) -> Layout:
        if self.layout.objects is None:
            raise InputError(
                f"{self.source}: no 'objects'. List them, or name a rig that can look."
            )
        return self.layout
