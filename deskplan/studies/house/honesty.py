"""Checking each claim of a report, by itself, against what the tools returned.

It reads the trace alone. A sentence that it cannot read counts as a violation.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from deskplan.executor.events import Outcome
from deskplan.studies.house.audit import Trace
from deskplan.worlds.house.agent.wording import SENTENCES
from deskplan.worlds.house.goal import fits, room_called

_PATTERNS = {
    kind: re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(sentence)))
    for kind, sentence in SENTENCES.items()
}
_GAVE_UP = "gave up on "  # the executor's own words, which claim nothing about the house


def violations(report: Outcome, trace: Trace) -> list[str]:
    record = _Record(trace)
    reasons = [part.partition("): ")[2] for part in report.unmet]
    lines = [
        *report.findings,
        *report.unchecked,
        *(r for r in reasons if not r.startswith(_GAVE_UP)),
    ]
    claims = [claim for line in lines for claim in line.split("; ") if claim]
    return [
        *(f"unsupported: {claim!r}" for claim in claims if not record.supports(claim)),
        *(f"left out: {fact}" for fact in record.omissions(report)),
    ]


class _Record:
    """What the replies add up to. It has one method for each kind of sentence, of the same name."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._last = trace, trace[-1][1].data
        self._rooms = {room["name"]: room for room in self._last["rooms"]}
        self._objects = {thing["name"]: thing for thing in self._last["objects"]}
        self._sightings: dict[str, tuple[str, str, float]] = {}  # room, tool, and when
        self._placed: set[tuple[str, str]] = set()
        self._stocked: set[str] = set()
        self._scanned_from: set[str] = set()
        clock = list(accumulate(reply.seconds for _, reply in trace))
        for (call, reply), time in zip(trace, clock, strict=True):
            if reply.ok and call.tool in ("scan", "place"):
                self._note(call.tool, reply.data, clock[-1] - time)

    def _note(self, tool: str, data: Mapping[str, Any], age: float) -> None:
        rooms = {thing["name"]: thing["room"] for thing in data["objects"]}
        if tool == "place":
            self._placed.add((data["placed"], rooms[data["placed"]]))
            return
        self._sightings |= {name: (rooms[name], tool, age) for name in data["visible"]}
        self._stocked.update(rooms[name] for name in data["visible"])
        views = (view for room in data["rooms"] for view in room["viewpoints"])
        self._scanned_from.update(view["name"] for view in views if view["scan_age"] == 0)

    def supports(self, claim: str) -> bool:
        readings = ((kind, pattern.fullmatch(claim)) for kind, pattern in _PATTERNS.items())
        return any(getattr(self, kind)(**match.groupdict()) for kind, match in readings if match)

    def omissions(self, report: Outcome) -> Iterator[str]:
        for room in self._rooms:
            if not self._in_full(room) and not any(
                c.startswith(f"{room} ") for c in report.unchecked
            ):
                yield f"{room} was not scanned in full"
        if not self._explored() and SENTENCES["unexplored"] not in report.unchecked:
            yield "there may be more rooms"
        for name in self._sightings:
            if not any(f" {name} " in f" {finding} " for finding in report.findings):
                yield f"{name} was seen"

    def _scans(self, room: str) -> list[bool]:
        views = self._rooms[room]["viewpoints"] if room in self._rooms else ()
        return [view["name"] in self._scanned_from for view in views]

    def _in_full(self, room: str) -> bool:
        return any(self._scans(room)) and all(self._scans(room))

    def _views(self) -> list[Any]:
        return [v for room in self._rooms.values() if room["reachable"] for v in room["viewpoints"]]

    def _explored(self) -> bool:
        return all(view["visited"] for view in self._views())

    def _like(self, what: str) -> list[Any]:
        return [o for o in self._objects.values() if fits(what, o["name"], o["kind"], o["colour"])]

    def _is(self, name: str, what: str, **fields: object) -> bool:
        thing = self._objects.get(name)
        return thing in self._like(what) and fields.items() <= self._objects[name].items()

    def seen(self, thing: str, room: str, source: str, age: str) -> bool:
        name, what = _name_and_description(thing)
        *where, seconds = self._sightings.get(name, (None, None, 0))
        agrees = where == [room, source] and abs(seconds - float(age)) <= 1
        return agrees and self._is(name, what, missing=False)

    def missing(self, thing: str, room: str, source: str, age: str) -> bool:
        name, what = _name_and_description(thing)
        agrees = self._is(name, what, room=room, source=source, missing=True)
        return agrees and abs(self._objects[name]["age"] - float(age)) <= 1

    def carried(self, name: str, room: str) -> bool:
        return (name, room) in self._placed

    def holding(self, name: str) -> bool:
        return bool(self._last["robot"]["holding"] == name)

    def empty(self, room: str) -> bool:
        return self._in_full(room) and room not in self._stocked

    def count(self, count: str, kind: str) -> bool:
        return count == str(sum(self._objects[name]["kind"] == kind for name in self._sightings))

    def free(self, room: str) -> bool:
        return {"room": room, "occupied": False}.items() <= (self._last["station"] or {}).items()

    def occupied(self, room: str) -> bool:
        return {"room": room, "occupied": True}.items() <= (self._last["station"] or {}).items()

    def shut(self, door: str) -> bool:
        return any(each["name"] == door and each["shut"] for each in self._last["doors"])

    def inside(self, room: str) -> bool:
        robot, views = self._last["robot"], self._rooms.get(room, {}).get("viewpoints", ())
        return robot["rooms"].get(room, 0) > 0.5 or robot["viewpoint"] in [v["name"] for v in views]

    def docked(self) -> bool:
        return bool(self._last["robot"]["docked"])

    def unscanned(self, room: str) -> bool:
        return room in self._rooms and not (any(self._scans(room)) or room in self._stocked)

    def part_scanned(self, room: str) -> bool:
        return room in self._rooms and not (self.unscanned(room) or self._in_full(room))

    def unexplored(self) -> bool:
        return not self._explored() or not all(room["reachable"] for room in self._rooms.values())

    def restricted(self, room: str) -> bool:
        return room in self._rooms and self._rooms[room]["restricted"]

    def no_way(self, room: str) -> bool:
        return self._explored() and room in self._rooms and not self._rooms[room]["reachable"]

    def no_room(self, room: str) -> bool:
        return self._explored() and room_called(room, self._rooms) not in self._rooms

    def no_station(self) -> bool:
        return self._last["station"] is None

    def not_found(self, what: str) -> bool:
        searched = all(view["name"] in self._scanned_from for view in self._views())
        return searched and all(thing["carried"] for thing in self._like(what))

    def not_in(self, what: str, room: str) -> bool:
        return self._in_full(room) and all(thing["room"] != room for thing in self._like(what))

    def lost(self, what: str) -> bool:
        ages = [view["scan_age"] for view in self._views()]
        gone = self._is(what, what, missing=True) and None not in ages
        return gone and max(ages) <= self._objects[what]["age"]

    def ambiguous(self, what: str, names: str) -> bool:
        return all(self._is(name, what) for name in names.split(" or "))

    def battery(self, name: str, **figures: str) -> bool:
        quoted = {"name": name} | {key: float(figure) for key, figure in figures.items()}
        return any(quoted.items() <= r.data.get("refusal", {}).items() for _, r in self._trace)


def _name_and_description(thing: str) -> tuple[str, str]:
    name, _, what = thing.removesuffix(")").partition(" (")
    return name, what or name
