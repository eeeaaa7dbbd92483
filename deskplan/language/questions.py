"""The closed questions that the model is asked about the speaker's words.

A small model is good at one plain yes or no, and poor at choosing: offered "none of these", it
takes that far too often. So a choice only says what to ask first.
"""

import re
from collections.abc import Mapping, Sequence

from deskplan.errors import InputError
from deskplan.language.client import Model
from deskplan.language.replies import Message, compact, list_of, one_of, primer, record

MAX_OPTIONS = 200
WORDS_AT_ONCE = 20
OTHER = "other "


def _counting(thing: str, sort: str) -> str:
    """The model does best with a bare sentence. Only words get in, so they cannot end it."""
    thing, sort = (" ".join(re.findall(r"[^\W_]+(?:'s)?", text)) for text in (thing, sort))
    return f"Does a {thing} usually count as {sort}?"


def _numbering(words: str) -> str:
    return f"Is {compact(words)} a singular countable noun?"


def _comparing(one: str, other: str) -> str:
    return f"Does {compact(one)} mean roughly the same as {compact(other)}?"


def _sorting(groups: Sequence[str], kinds: Sequence[str]) -> str:
    return f"Categories: {compact(groups)}\nObjects: {compact(kinds)}"


def _matching(words: str, things: Sequence[str]) -> str:
    return f"Things: {compact(things)}\nDescription: {compact(words)}"


_COUNTING = primer(
    "Answer as JSON.",
    [
        (_counting(thing, sort), {"answer": answer})
        for thing, sort, answer in [
            ("Rolex", "accessories", "yes"),
            ("frying pan", "weapons", "no"),
            ("sponge", "things I clean with", "yes"),
            ("canvas bag", "painting gear", "no"),
            ("doormat", "household goods", "yes"),
            ("radio", "instruments", "no"),
            ("pillow", "furniture", "no"),
        ]
    ],
)
_NUMBERING = primer(
    "Answer as JSON.",
    [
        (_numbering(words), {"answer": answer})
        for words, answer in [
            ("gravel", "no"),
            ("ladder", "yes"),
            ("blue crate", "yes"),
            ("bolts", "no"),
            ("sewing gear", "no"),
            ("iron", "yes"),
        ]
    ],
)
_COMPARING = primer(
    "Answer as JSON.",
    [
        (_comparing(one, other), {"answer": answer})
        for one, other, answer in [
            ("tile in kiln", "tile is at kiln", "yes"),
            ("shed is dark", "shed is lit", "no"),
            ("plough is sharpened", "plough is towed", "no"),
            ("engine is off", "engine is not active", "yes"),
            ("tank is filled to 5 or less", "tank has level at least 5", "no"),
            ("sheet is dry", "sheet is not wet", "yes"),
            ("cart in barn", "robot is at barn", "no"),
            ("wall is being painted", "wall is painted", "yes"),
            ("salt on barge", "salt is at barge", "yes"),
        ]
    ],
)
_SORTING = primer(
    "Give each object the most specific category that it belongs to, as JSON.",
    [
        (_sorting(groups, list(answer)), answer)
        for groups, answer in [
            (
                ["other plants", "flowers", "garden gear"],
                {"fern": "other plants", "rake": "garden gear", "tulip 2": "flowers"},
            ),
            (
                ["instruments", "string instruments"],
                {"Stradivarius": "string instruments", "flute": "instruments"},
            ),
        ]
    ],
)
_TINS = ["a1 (tin, on map)", "a2 (tin, open)", "a3 (map, under tin)", "a4 (key, on map)"]
_MATCHING = primer(
    "List the things that fit the description, as JSON.",
    [
        (_matching("tin lying on map", _TINS), {"fit": _TINS[:1]}),
        (_matching("stuff on map", _TINS), {"fit": _TINS[::3]}),
        (_matching("open map", _TINS), {"fit": []}),
    ],
)


def counts_as(thing: str, sort: str, model: Model) -> bool:
    """As a mug counts as drinkware, a basin as a sink, and a "plat" as a plate."""
    return _is_yes(_COUNTING, _counting(thing, sort.removeprefix(OTHER)), model)


def is_countable(words: str, model: Model) -> bool:
    return _is_yes(_NUMBERING, _numbering(words), model)


def says_the_same(one: str, other: str, model: Model) -> bool:
    return _is_yes(_COMPARING, _comparing(one, other), model)


def _is_yes(examples: Sequence[Message], question: str, model: Model) -> bool:
    schema = record({"answer": one_of("yes", "no")})
    return bool(model.ask([*examples, Message("user", question)], schema)["answer"] == "yes")


def sort_into(groups: Sequence[str], kinds: Sequence[str], model: Model) -> dict[str, str]:
    """The group of each kind that has one. "Other toys" takes what no other group does."""
    _check_size(kinds, groups)
    found = {}
    for kind, likeliest in _likeliest(groups, kinds, model).items():
        in_turn = sorted(groups, key=lambda group: (group.startswith(OTHER), group != likeliest))
        if fitting := next((group for group in in_turn if counts_as(kind, group, model)), None):
            found[kind] = fitting
    return found


def _likeliest(groups: Sequence[str], kinds: Sequence[str], model: Model) -> dict[str, str]:
    """For each kind, the group that fits best, however badly."""
    if len(groups) <= 1:
        return {kind: group for kind in kinds for group in groups}
    found: dict[str, str] = {}
    for start in range(0, len(kinds), WORDS_AT_ONCE):
        some = kinds[start : start + WORDS_AT_ONCE]
        schema = record(dict.fromkeys(some, one_of(*groups)))
        found |= model.ask([*_SORTING, Message("user", _sorting(groups, some))], schema)
    return found


def described_by(words: str, descriptions: Mapping[str, str], model: Model) -> list[str]:
    """The names of the things whose descriptions fit the words."""
    options = list(descriptions.values())
    _check_size(options)
    schema = record({"fit": list_of(one_of(*options), len(options))})
    fit = model.ask([*_MATCHING, Message("user", _matching(words, options))], schema)["fit"]
    return [name for name, description in descriptions.items() if description in fit]


def _check_size(*lists: Sequence[str]) -> None:
    if max(map(len, lists)) > MAX_OPTIONS:
        raise InputError(f"The model can choose among at most {MAX_OPTIONS} things. Use names.")
