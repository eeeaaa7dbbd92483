"""The model's second job: say which of the speaker's groups, if any, each kind of thing is in.

Offered "none of these", a small model takes it too seldom or too often. So it first has to choose a
group, and is then asked, yes or no, whether its choice really fits.
"""

from collections.abc import Sequence

from deskplan.errors import InputError
from deskplan.language.client import Model
from deskplan.language.replies import Message, compact, one_of, primer, record

MAX_KINDS = 200  # each costs a request or more
CHOICES = 2  # for each kind, before it is taken to be in no group


def _which(kind: str, groups: Sequence[str]) -> str:
    return f"Categories: {compact(groups)}\nWhich one does {compact(kind)} belong to?"


def _whether(kind: str, group: str) -> str:
    return f"Does {compact(kind)} count as {compact(group.removeprefix('other '))}?"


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
    "Answer yes or no, as JSON.",
    [
        (_whether(kind, group), {"answer": answer})
        for kind, group, answer in [
            ("sandal", "footwear", "yes"),
            ("device", "vegetables", "no"),
            ("spoon", "wallet", "no"),
            ("cell phone", "mobile", "yes"),
            ("hook", "cupboard", "no"),
            ("violin", "instruments", "yes"),
            ("paper bag", "clothes", "no"),
            ("sponge", "things I clean with", "yes"),
        ]
    ],
)


def sort_into(groups: Sequence[str], kinds: Sequence[str], model: Model) -> dict[str, str]:
    """The group of each kind that has one."""
    if len(kinds) > MAX_KINDS:
        raise InputError(f"A category can be told among at most {MAX_KINDS} kinds. Use names.")
    untried = {kind: list(groups) for kind in kinds}
    found: dict[str, str] = {}
    for _ in range(min(CHOICES, len(groups))):
        # One sort of question at a time, so that the server keeps its prefix.
        chosen = {kind: _choose(kind, untried[kind], model) for kind in kinds if kind not in found}
        for kind, group in chosen.items():
            untried[kind].remove(group)
            if _fits(kind, group, model):
                found[kind] = group
    return found


def _choose(kind: str, groups: Sequence[str], model: Model) -> str:
    if len(groups) == 1:
        return groups[0]
    question = Message("user", _which(kind, groups))
    return str(model.ask([*_WHICH, question], record({kind: one_of(*groups)}))[kind])


def _fits(kind: str, group: str, model: Model) -> bool:
    question = Message("user", _whether(kind, group))
    answer = model.ask([*_WHETHER, question], record({"answer": one_of("yes", "no")}))
    return bool(answer["answer"] == "yes")
