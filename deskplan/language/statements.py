"""An instruction restated in plain English, as statements of how things must end.

People describe steps, and a small model that is asked for a goal makes one of each step. Asked
only how things end, it leaves the steps out.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from deskplan.language.bounds import NUMBER, RELATION, RELATIONS
from deskplan.language.client import Model
from deskplan.language.mention import has_words
from deskplan.language.orders import MAX_SUBJECTS
from deskplan.language.replies import PHRASE, Message, list_of, one_of, primer, record

MAX_STATEMENTS = 12
MAX_OBJECTS = 6


class Statement(NamedTuple):
    """A sentence, and its grammatical parts."""

    text: str
    subjects: Sequence[str]
    exceptions: Sequence[str] = ()
    objects: Sequence[str] = ()
    bound: dict[str, Any] | None = None  # a relation and a number

    def loses(self, name: str) -> bool:
        """Whether the name is in the sentence and in none of its parts."""
        parts = " ".join([*self.subjects, *self.exceptions, *self.objects])
        return has_words(self.text, name) and not has_words(parts, name)

    @property
    def is_compound(self) -> bool:
        """As "x is dosed, y is not" is, which says different things of its subjects."""
        return len(self.subjects) > 1 and len(re.findall(r"\b(?:is|are)\b", self.text)) > 1

    @property
    def first_alone(self) -> str:
        """What it says of its first subject. The model judges short sentences far better."""
        rest = self.text
        if self.exceptions:
            rest = re.sub(rf",? except .*{re.escape(self.exceptions[-1])},?", "", rest)
        for words in self.subjects:
            if not words or words not in rest:
                return self.text
            rest = rest.partition(words)[2]
        if not self.text.startswith(self.subjects[0]):  # as with "no pen is..."
            return self.text
        return self.subjects[0] + rest.replace(" are ", " is ", 1)


# The task's own predicates are not shown: the model would state them all.
_STATING = primer(
    "Say how things must be once a robot has followed the instruction, as JSON, in English. Give "
    "one short statement for each final place or state. Name every thing. Skip the steps on the "
    "way: walking, finding, handing over, opening and closing doors, and where things are taken "
    "from. But if something is to be switched on or off, always say so.",
    [
        (said, {"end": statements})
        for said, statements in {
            "Hi! Walk to the garage, where there's a hay wagon, the plough & 1 tractor. Bring them "
            "to me, out of the garage and into the barn.": [
                "hay wagon, plough and 1 tractor in barn"
            ],
            "Load the kiln with the vase and two tiles before firing it up.": [
                "vase and 2 tiles in kiln",
                "kiln is on",
            ],
            "Polish every trailer but trailer2. Pump each tug up to 80 or more.": [
                "all trailers except trailer2 are polished",
                "all tugs are pumped to at least 80",
            ],
            "get the mower; open the hangar door; put the mower in the hangar; get a drum of "
            "diesel; put it next to the mower; close the hangar door": [
                "mower and diesel in hangar"
            ],
            "a) locate the anvil and the barrel, and note where; b) unlock the ferry; c) hoist "
            "what you can onto it; d) if any is left, repeat; e) lock it; f) press the start "
            "button on the ferry": ["anvil and barrel on ferry", "ferry is on"],
            "Stack crate x on crate y and y on z. Actually, y on w. And kill the floodlight.": [
                "x on y",
                "y on w",
                "floodlight is off",
            ],
            "lift the lid of the mixer; take some sand; tip it in; shut the lid; run the mixer": [
                "sand in mixer",
                "mixer is on",
            ],
            "No shed should be wet except the dairy. Then head for the yard.": [
                "all sheds except dairy are not wet",
                "robot at yard",
            ],
            "Take the cart to the dairy.": ["cart at dairy"],
            "I'm after the piano and some salt. The barge is where I need them.": [
                "piano and salt on barge"
            ],
        }.items()
    ],
)
_PARTS = ("subjects", "except", "objects", "bound")
_PARSED = [
    Statement(
        "hay wagon, 1 can of oil and 2 tiles in old barn",
        ["hay wagon", "1 can of oil", "2 tiles"],
        objects=["old barn"],
    ),
    Statement("kiln is on", ["kiln"]),
    Statement("all carts except cart2 not in shed", ["all carts"], ["cart2"], ["shed"]),
    Statement("tug's ballast is over 80", ["tug"], bound={RELATION: "more than", NUMBER: 80}),
    Statement("crane is holding crate x", ["crane"], objects=["crate x"]),
    Statement(
        "both tanks filled to 5 or more", ["both tanks"], bound={RELATION: "at least", NUMBER: 5}
    ),
]
_PARSING = primer(
    "Take the statement apart, as JSON. Copy its words.",
    [(text, dict(zip(_PARTS, parts, strict=True))) for text, *parts in _PARSED],
)
_BOUND = record({RELATION: one_of(*RELATIONS), NUMBER: {"type": "number"}})


def statements_in(instruction: str, model: Model, with_bounds: bool) -> list[Statement]:
    schema = record({"end": list_of(PHRASE, MAX_STATEMENTS, least=1)})
    texts = model.ask([*_STATING, Message("user", instruction)], schema)["end"]
    return [_parse(text, model, with_bounds) for text in dict.fromkeys(texts)]


def _parse(text: str, model: Model, with_bounds: bool) -> Statement:
    nothing, has_number = {"type": "null"}, re.search(r"\b\d", text)
    shapes = (
        list_of(PHRASE, MAX_SUBJECTS, least=1),
        list_of(PHRASE, MAX_SUBJECTS),
        list_of(PHRASE, MAX_OBJECTS),
        {"anyOf": [nothing, _BOUND]} if with_bounds and has_number else nothing,
    )
    parts = model.ask(
        [*_PARSING, Message("user", text)], record(dict(zip(_PARTS, shapes, strict=True)))
    )
    whole = Statement(text, *(parts[name] for name in _PARTS))
    # The model may list an exception among the subjects, which would ask for its opposite.
    spared = [words for words in whole.subjects[1:] if words in text.partition(" except ")[2]]
    subjects = [words for words in whole.subjects if words not in spared] or whole.subjects[:1]
    return whole._replace(subjects=subjects, exceptions=[*whole.exceptions, *spared])
