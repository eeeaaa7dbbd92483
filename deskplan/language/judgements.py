"""The questions that the model answers with yes or no, which is what a small one does best.

Its answers turn on the wording, so run `study translation` again after any change.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from deskplan.language.client import Model
from deskplan.language.replies import Message, compact, one_of, primer, record


class YesOrNo(NamedTuple):
    wording: Callable[..., str]
    examples: Sequence[tuple[str, ...]]  # each has the texts, and then the answer

    def __call__(self, *texts: str, model: Model) -> bool:
        worked = [(self.wording(*given), {"answer": answer}) for *given, answer in self.examples]
        messages = [*primer("Answer as JSON.", worked), Message("user", self.wording(*texts))]
        return bool(model.ask(messages, record({"answer": one_of("yes", "no")}))["answer"] == "yes")


def _bare(text: str) -> str:
    """Quotation marks cost accuracy here. Only words get in, so they cannot end the question."""
    return " ".join(re.findall(r"[^\W_]+(?:'s)?", text))


counts_as = YesOrNo(
    lambda thing, sort: f"Does a {_bare(thing)} usually count as {_bare(sort)}?",
    [
        ("Rolex", "accessories", "yes"),
        ("frying pan", "weapons", "no"),
        ("sponge", "things I clean with", "yes"),
        ("canvas bag", "painting gear", "no"),
        ("doormat", "household goods", "yes"),
        ("radio", "instruments", "no"),
        ("pillow", "furniture", "no"),
    ],
)
misspells = YesOrNo(
    lambda words, name: f"Is {compact(words)} a misspelling of {compact(_bare(name))}?",
    [
        ("hamer", "hammer", "yes"),
        ("stable", "staple", "no"),
        ("garden shde", "garden shed", "yes"),
        ("boat", "boot", "no"),
        ("crate", "crater", "no"),
    ],
)
is_countable = YesOrNo(
    lambda words: f"Is {compact(words)} a singular countable noun?",
    [
        ("gravel", "no"),
        ("ladder", "yes"),
        ("blue crate", "yes"),
        ("bolts", "no"),
        ("sewing gear", "no"),
        ("iron", "yes"),
    ],
)
says_the_same = YesOrNo(
    lambda one, other: f"Does {compact(one)} mean roughly the same as {compact(other)}?",
    [
        ("tile in kiln", "tile is at kiln", "yes"),
        ("shed is dark", "shed is lit", "no"),
        ("plough is sharpened", "plough is towed", "no"),
        ("engine is off", "engine is not active", "yes"),
        ("tank is filled to 5 or less", "tank has level at least 5", "no"),
        ("sheet is dry", "sheet is not wet", "yes"),
        ("cart in barn", "robot is at barn", "no"),
        ("wall is being painted", "wall is painted", "yes"),
        ("anvil moved to dock", "anvil is in dock", "yes"),
        ("salt on barge", "salt is at barge", "yes"),
    ],
)
is_negative = YesOrNo(
    lambda text: f"Does {compact(text)} forbid or warn against anything?",
    [
        ("Put hats in the oven and coins on the roof.", "no"),
        ("Avoid putting keys in the jar.", "yes"),
        ("The vase belongs in the bin.", "no"),
        ("The bag is no place for a watch.", "yes"),
        ("Hats in the chest, but keep bolts off the rack.", "yes"),
    ],
)
