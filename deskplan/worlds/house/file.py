"""The house file: a simulator's ground truth, and beside it the goal and any priors."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from deskplan.domain.document import (
    Location,
    Mistake,
    Name,
    Names,
    Section,
    read_document,
    read_tree,
)
from deskplan.domain.safety import Safety
from deskplan.errors import InputError, did_you_mean
from deskplan.worlds.house.floor import Floor
from deskplan.worlds.house.goal import EVERY_ROOM, STATION, HouseGoal, room_called
from deskplan.worlds.house.parts import (
    Door,
    Furniture,
    Located,
    Mishap,
    Room,
    Start,
    Station,
    Thing,
)

VIEWPOINT_MARK = "#"  # as in hallway#2
MOST_ROOMS, MOST_PARTS = 100, 500


class House(Section):
    """With a real robot, only the goal is needed."""

    rooms: dict[Name, Room] = Field({}, max_length=MOST_ROOMS)
    doors: dict[Name, Door] = Field({}, max_length=MOST_PARTS)
    furniture: dict[Name, Furniture] = Field({}, max_length=MOST_PARTS)
    objects: dict[Name, Thing] = Field({}, max_length=MOST_PARTS)
    station: Station | None = None
    robot: Start | None = Field(None, description="Default: in the first room, fully charged.")
    mishaps: tuple[Mishap, ...] = Field((), max_length=MOST_PARTS)
    goal: HouseGoal = Field(
        default_factory=lambda: HouseGoal(visit=(EVERY_ROOM,)), description="Default: visit all."
    )
    priors: dict[Name, Names] = Field(
        {}, max_length=MOST_PARTS, description="A kind of thing, and the rooms to try first for it."
    )
    safety: Safety = Field(default_factory=Safety)

    @cached_property
    def floor(self) -> Floor:
        return Floor(self.rooms, self.doors, self.furniture)

    @cached_property
    def start(self) -> Start:
        return self.robot or Start.model_validate({"in": next(iter(self.rooms))})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._check_names_differ()
        for where, word, valid, what in self._references():
            if word not in valid:
                raise Mistake(where, f"{word!r} is not {what}.{did_you_mean(word, valid)}")
        if self.rooms:
            self._restrict_forbidden_rooms()
            self._check_places()
            self._check_rooms_named()
        return self

    def _restrict_forbidden_rooms(self) -> None:
        """Only the robot's own path planner can keep a route out of one."""
        for name in self.rooms.keys() & set(self.safety.forbidden) - {self.start.room}:
            self.rooms[name] = self.rooms[name].model_copy(update={"restricted": True})

    def _check_names_differ(self) -> None:
        taken = {STATION: "the charging station", EVERY_ROOM: "every room"}
        for section in ("rooms", "doors", "objects"):
            for name in getattr(self, section):
                if name in taken:
                    raise Mistake((section, name), f"{name!r} already names {taken[name]}.")
                if VIEWPOINT_MARK in name:
                    raise Mistake((section, name), f"{VIEWPOINT_MARK!r} is kept for viewpoints.")
                taken[name] = f"one of the {section}"

    def _references(self) -> Iterator[tuple[Location, str, Collection[str], str]]:
        for name, door in self.doors.items():
            yield from ((("doors", name), room, self.rooms, "a room") for room in door.between)
        for where, thing in self._located():
            yield (*where, "in"), thing.room, self.rooms, "a room"
        for number, mishap in enumerate(self.mishaps):
            where = ("mishaps", number)
            things = filter(None, [mishap.after_seeing, *mishap.move])
            yield from ((where, name, self.objects, "an object") for name in things)
            yield from ((where, name, self.doors, "a door") for name in mishap.shut)
            yield from ((where, name, self.rooms, "a room") for name in mishap.move.values())

    def _located(self) -> Iterator[tuple[Location, Located]]:
        yield from ((("objects", name), thing) for name, thing in self.objects.items())
        others = (("station", self.station), ("robot", self.robot))
        yield from (((key,), thing) for key, thing in others if thing)

    def _check_places(self) -> None:
        floor = self.floor
        for where, thing in self._located():
            room, name, cell = self.rooms[thing.room], where[-1], floor.cell_of(thing)
            x, y = thing.at or (room.x[0], room.y[0])
            if not (room.x[0] <= x <= room.x[1] and room.y[0] <= y <= room.y[1]):
                raise Mistake(where, f"{name} is at [{x:g}, {y:g}], outside {thing.room}.")
            if cell in floor.tall or not (cell in floor.free or isinstance(thing, Thing)):
                raise Mistake(where, f"{name} is at [{x:g}, {y:g}], inside a piece of furniture.")
        if self.rooms[self.start.room].restricted:
            raise Mistake(
                ("robot",), f"the robot starts in {self.start.room}, which is restricted."
            )

    def _check_rooms_named(self) -> None:
        """A room that the house lacks is for the robot to find out, unless it looks like a typo."""
        named = [(("goal", *where), said) for where, said in self.goal.rooms_named()]
        named += [(("priors", kind), said) for kind, rooms in self.priors.items() for said in rooms]
        for where, said in named:
            unknown = room_called(said, self.rooms) not in self.rooms
            if unknown and (near := get_close_matches(said, self.rooms, n=1, cutoff=0.8)):
                raise Mistake(where, f"{said!r} is not a room. Did you mean {near[0]!r}?")


def read_house(path: Path) -> House:
    return read_document(path, House)


def is_meant_as_house(path: Path) -> bool:
    """Judged by its keys alone, so that a house with a mistake in it is still a house."""
    try:
        given = read_tree(path)
    except InputError:
        return False
    if not isinstance(given, dict):
        return False
    keys = {*given, *(given["goal"] if isinstance(given.get("goal"), dict) else ())}
    goal_keys = {field.alias or name for name, field in HouseGoal.model_fields.items()}
    return "bins" not in keys and bool(keys & {"rooms", "doors", "robot", *goal_keys})
