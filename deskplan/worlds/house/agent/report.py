"""The final report: what was found and done, and what was not scanned and so is not known."""

from collections import Counter
from collections.abc import Iterator

from deskplan.worlds.house.agent.knowledge import Knowledge, Sighting, Thing
from deskplan.worlds.house.agent.subgoals import Mission
from deskplan.worlds.house.agent.wording import say


def findings(mission: Mission) -> Iterator[str]:
    known, goal, station = mission.known, mission.goal, mission.known.station
    yield from (say("carried", name=o.name, room=o.room) for o in known.things if _carried(o))
    if known.docked:
        yield say("docked")
    elif here := known.here:
        yield say("inside", room=here)
    yield from mission.ruled_out
    if goal.inventory:
        kinds = Counter(thing.kind for thing in known.things)
        yield from (say("count", count=count, kind=kind) for kind, count in kinds.items())
    for thing in known.things:
        if thing.name == known.holding:
            yield say("holding", name=thing.name)
        elif thing.sighting and not _carried(thing):
            yield _sighted(thing, thing.sighting)
    if goal.visit or goal.inventory:
        empty = (room for room in known.map.values() if room.is_scanned and not room.stocked)
        yield from (say("empty", room=room.name) for room in empty)
    if station:
        yield say("occupied" if station.occupied else "free", room=station.room)
    yield from (say("shut", door=door) for door in known.shut)


def blind_spots(known: Knowledge) -> Iterator[str]:
    for room in known.map.values():
        if not room.is_scanned:
            yield say("part_scanned" if room.scans or room.stocked else "unscanned", room=room.name)
    if not known.is_explored or not all(room.reachable for room in known.map.values()):
        yield say("unexplored")


def _carried(thing: Thing) -> bool:
    return thing.carried and thing.room is not None and not thing.missing


def _sighted(thing: Thing, sighting: Sighting) -> str:
    what = " ".join(filter(None, [thing.colour, thing.kind]))
    label = thing.name if thing.name.replace("_", " ") == what else f"{thing.name} ({what})"
    dated = {"source": sighting.source, "age": round(sighting.age)}
    sentence = "missing" if thing.missing else "seen"
    return say(sentence, thing=label, room=sighting.room, **dated)
