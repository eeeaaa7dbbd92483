"""A bound on a number. The model may restate any as "at least", so the speaker's words rule."""

import re
from typing import Any

from deskplan.language.dialogue import Dialogue

RELATION, NUMBER = "relation", "number"
RELATIONS = {"less than": "<", "at most": "<=", "exactly": "=", "at least": ">=", "more than": ">"}
_WORDINGS = {
    "at most": r"(?:at most|no more than|not more than) #|# or (?:less|fewer|below|under)",
    "at least": r"(?:at least|no less than|no fewer than) #|# or (?:more|above|over)",
    "exactly": r"(?:exactly|precisely) #|# exactly",
    "less than": r"(?<!no )(?:less than|fewer than|below|under) #",
    "more than": r"(?<!no )(?<!not )(?:more than|greater than|above|over) #",
}


def as_worded(fields: dict[str, Any], dialogue: Dialogue) -> dict[str, Any]:
    """An order's fields. A bound that the model has turned round may be "never let it go above"."""
    if RELATION not in fields:
        return fields
    heard, number = fields[RELATION], f"{fields[NUMBER]:g}"
    figure = rf"(?<![\d.]){re.escape(number)}(?!\.?\d)"
    said = [
        relation
        for relation, wording in _WORDINGS.items()
        if re.search(rf"\b(?:{wording.replace('#', figure)})", dialogue.one_line, re.IGNORECASE)
    ]
    if not said or heard in said:
        return fields
    if len(said) == 1 and {RELATIONS[heard][0], RELATIONS[said[0]][0]} != {"<", ">"}:
        return fields | {RELATION: said[0]}
    options = {f"{relation} {number}": relation for relation in [*said, heard]}
    answer = dialogue.choose(f"I am not sure of the bound {number}.", "Which is it?", [*options])
    return fields | {RELATION: options[answer]}
