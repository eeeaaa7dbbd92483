"""Orders as a house's goal. Nothing of the house is known yet, so things stay descriptions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError

from deskplan.errors import listing
from deskplan.language.dialogue import Dialogue, NoGoal
from deskplan.language.mention import Mention, has_words
from deskplan.language.orders import Order, Phrasebook, Verb, orders_primer
from deskplan.language.replies import PHRASE
from deskplan.language.translation import translate
from deskplan.perception.adapter import Understood
from deskplan.perception.belief import Belief
from deskplan.worlds.house.agent.adapter import HouseAdapter
from deskplan.worlds.house.goal import EVERY_ROOM, HouseGoal

HERE = "here"

PHRASEBOOK = Phrasebook(
    orders_primer(
        "go: drive to a room. fetch: carry an object to a room. find: look for an object.\n"
        "visit: look round a room. inventory: count all objects. dock: charge the battery.\n"
        "if seen, if charger free, else: a condition, given before the orders that depend on it.",
        {
            "Head over to the porch.": [{"go": ["porch"]}],
            "Bring the green hat to the attic.": [
                {"fetch": {"what": ["green hat"], "to": "attic", "from": ""}}
            ],
            "Charge up, provided nobody is using the charger.": [
                {"if charger free": True},
                {"dock": True},
            ],
            "Where is my wallet?": [{"find": ["wallet"]}],
            "Bake me a cake.": [{"cannot": "Bake me a cake"}],
            "Have a look round the whole place.": [{"visit": ["all rooms"]}],
            "I want a tally of all that we own.": [{"inventory": True}],
            "Get me a vase out of the attic, then recharge.": [
                {"fetch": {"what": ["any vase"], "to": HERE, "from": "attic"}},
                {"dock": True},
            ],
            "Should there be a cat about, wait in the nursery, and in the den otherwise.": [
                {"if seen": ["any cat"]},
                {"go": ["nursery"]},
                {"else": True},
                {"go": ["den"]},
            ],
        },
    ),
    [
        Verb("fetch", {"to": PHRASE, "from": PHRASE}),
        *map(Verb, ["go", "find", "visit", "if seen"]),
        *(Verb(n, has_subjects=False) for n in ["dock", "inventory", "if charger free", "else"]),
    ],
)


def translate_house(adapter: HouseAdapter, belief: Belief, dialogue: Dialogue) -> Understood:
    here = next((room for _, room in belief.value(("in",))), "")
    return translate(PHRASEBOOK, partial(_goal, adapter, here, dialogue.instruction), dialogue)


def _goal(
    adapter: HouseAdapter, here: str, instruction: str, orders: Sequence[Order]
) -> Understood:
    try:
        understood = adapter.with_saved_goal(_fields(orders, here, instruction))
    except ValidationError:
        reason = "I could not make one goal of that."
        raise NoGoal(reason, "Could you say it another way?") from None
    return Understood(understood, read_back(understood.goal))


def _fields(orders: Sequence[Order], here: str, instruction: str) -> dict[str, Any]:
    if orders[-1].verb.startswith("if"):  # as in "dock if it is free"
        orders = [orders[-1], *orders[:-1]]
    goal: dict[str, Any] = {}
    part = decider = goal
    for verb, subject, fields in orders:
        match verb:
            case "if seen" | "if charger free":
                part["if"] = {"seen": _thing(subject)} if verb == "if seen" else {"station": "free"}
                decider, part = part, part.setdefault("then", {})
            case "else":
                part = decider.setdefault("else", {})
            case "fetch":
                fetch = {"object": _thing(subject), "to": _room(fields["to"], here)}
                if has_words(instruction, fields["from"]):  # else the model guessed it
                    fetch["from"] = _room(fields["from"], here)
                part.setdefault("fetch", []).append(fetch)
            case "find":
                part.setdefault("find", []).append(_thing(subject))
            case "visit":
                room = EVERY_ROOM if Mention.read(subject).is_all else _room(subject, here)
                part.setdefault("visit", []).append(room)
            case "go" | "dock":
                if earlier := part.pop("go", None):  # a run has one end, so the rest are visits
                    part.setdefault("visit", []).append(earlier)
                part[verb] = verb == "dock" or _room(subject, here)
            case _:
                part[verb] = True
    return goal


def _thing(text: str) -> str:
    words, count, is_all = Mention.read(text)
    if not words or is_all or (count or 1) > 1:
        raise NoGoal(f"I need one object, and {text!r} is not.", "Which object do you mean?")
    return words


def _room(text: str, here: str) -> str:
    if not text.strip():
        raise NoGoal("No room is named.", "Which room do you mean?")
    return here if text == HERE else text


def read_back(goal: HouseGoal) -> str:
    """Written from the goal itself, so it shows what will be done, whatever the model meant."""
    sentence = _clauses(goal)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _clauses(goal: HouseGoal) -> str:
    parts = [
        *(
            f"fetch {f.object}{f' from {f.source}' if f.source else ''} to {f.to}"
            for f in goal.fetch
        ),
        *(f"find {thing}" for thing in goal.find),
        *(f"visit {'every room' if room == EVERY_ROOM else room}" for room in goal.visit),
        *["take an inventory"] * goal.inventory,
        *[f"end in {goal.go}"] * bool(goal.go),
        *["dock"] * goal.dock,
    ]
    if condition := goal.condition:
        test = (
            f"{condition.seen} is seen" if condition.seen else f"the station is {condition.station}"
        )
        then, otherwise = (_clauses(each or HouseGoal()) for each in (goal.then, goal.otherwise))
        parts.append(f"if {test}, {then}; if not, {otherwise}")
    return listing(parts) if parts else "do nothing more"
