"""The model's second job: say which of the speaker's groups, if any, each kind of thing is in.

Offered "none of these", a small model takes it too seldom or too often. So it first has to choose a
group, and is then asked, true or false, whether its choice fits. If not, it chooses once more.
"""

import re
from collections.abc import Mapping, Sequence

from deskplan.errors import InputError
from deskplan.language.client import Model
from deskplan.language.replies import Message, compact, one_of, primer, record

MAX_KINDS = 200  # each costs a request or more
OTHER = "other "


def _which(kind: str, groups: Sequence[str]) -> str:
    return f"Categories: {compact(groups)}\nWhich one does {compact(kind)} belong to?"


def _inert(name: str) -> str:
    """Plain words read best bare. Anything else is quoted, so that it cannot pass for our text."""
    return name if re.fullmatch(r"[\w '-]{1,40}", name) else compact(name)


def _whether(kind: str, group: str) -> str:
    return f"A {_inert(kind)} is a kind of {group.removeprefix(OTHER)}."


_WHICH = primer(
    "Choose the category that fits the object best. Answer as JSON.",
    [
        (_which(kind, groups), {kind: answer})
        for kind, groups, answer in [
            ("sponge", ["jewellery", "cleaning supplies", "plants"], "cleaning supplies"),
            ("flute", ["string instruments", "other instruments"], "other instruments"),
            ("Rolex", ["watches", "footwear", "accessories"], "watches"),
            ("tulip", ["trees", "other plants", "flowers"], "flowers"),
        ]
    ],
)
_WHETHER = primer(
    "Is the statement true or false? Answer as JSON.",
    [
        (_whether(kind, group), {"true": answer})
        for kind, group, answer in [
            ("sandal", "footwear", True),
            ("spoon", "weapons", False),
            ("bottle", "jewellery", False),
            ("cell phone", "mobile", True),
            ("hook", "cupboard", False),
            ("towel", "furniture", False),
            ("violin", "instruments", True),
            ("vase", "things I clean with", False),
            ("sponge", "things I clean with", True),
            ("paper bag", "clothes", False),
        ]
    ],
)


def sort_into(groups: Sequence[str], kinds: Sequence[str], model: Model) -> dict[str, str]:
    """The group of each kind that has one."""
    if len(kinds) > MAX_KINDS:
        raise InputError(f"A category can be told among at most {MAX_KINDS} kinds. Use names.")
    # "Other toys" is for what no narrower group takes, so it is left for the second round.
    narrow = [group for group in groups if not group.startswith(OTHER)] or groups
    # One sort of question at a time, so that the server keeps its prefix.
    first = {kind: _choose(kind, narrow, model) for kind in kinds}
    found = _confirmed(first, model)
    second = {
        kind: _choose(kind, [group for group in groups if group != refused], model)
        for kind, refused in first.items()
        if kind not in found and len(groups) > 1
    }
    return found | _confirmed(second, model)


def _confirmed(choices: Mapping[str, str], model: Model) -> dict[str, str]:
    return {kind: group for kind, group in choices.items() if _fits(kind, group, model)}


def _choose(kind: str, groups: Sequence[str], model: Model) -> str:
    if len(groups) == 1:
        return groups[0]
    question = Message("user", _which(kind, groups))
    return str(model.ask([*_WHICH, question], record({kind: one_of(*groups)}))[kind])


def _fits(kind: str, group: str, model: Model) -> bool:
    question = Message("user", _whether(kind, group))
    return bool(model.ask([*_WHETHER, question], record({"true": {"type": "boolean"}}))["true"])
