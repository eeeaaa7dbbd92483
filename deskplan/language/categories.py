"""Which things fall under the speaker's words.

A small model is poor at choosing: offered "none of these", it takes that far too often. So its
choice of a category only says which to ask about first.
"""

from collections.abc import Mapping, Sequence

from deskplan.errors import InputError
from deskplan.language.client import Model
from deskplan.language.judgements import counts_as
from deskplan.language.replies import Message, compact, list_of, one_of, primer, record

MAX_OPTIONS = 200
WORDS_AT_ONCE = 20
OTHER = "other "


def _sorting(groups: Sequence[str], kinds: Sequence[str]) -> str:
    return f"Categories: {compact(groups)}\nObjects: {compact(kinds)}"


def _matching(words: str, things: Sequence[str]) -> str:
    return f"Things: {compact(things)}\nDescription: {compact(words)}"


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


def sort_into(groups: Sequence[str], kinds: Sequence[str], model: Model) -> dict[str, str]:
    """The group of each kind that has one. "Other toys" takes what no other group does."""
    _check_size(kinds, groups)
    found = {}
    for kind, likeliest in _likeliest(groups, kinds, model).items():
        in_turn = sorted(groups, key=lambda group: (group.startswith(OTHER), group != likeliest))
        for group in in_turn:
            if counts_as(kind, group.removeprefix(OTHER), model=model):
                found[kind] = group
                break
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
