"""What a server's function returned, taken out of the `{"result": …}` that its framework adds."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pydantic_core import from_json

from deskplan.hardware.rig import LOOK, Reply, Status

RESULT = "result"
_FACT_OR_PREDICATE = re.compile(r"\(.*\)|[\w-]+", re.DOTALL)


def decoded(value: object) -> object:
    """What a string holds, if that is JSON."""
    if isinstance(value, str):
        with suppress(ValueError):
            return from_json(value)
    return value


class Results:
    """Reads a result as the same value would be read from a skill in Python.

    With no annotation to go by, a framework sends None and an empty list alike. So an empty look
    is judged by what the other looks were.
    """

    def __init__(self) -> None:
        self._sends_objects = self._sends_lists = self._was_empty = False

    def unwrap(self, tool: str, reply: Reply, *, false_fails: bool) -> Reply:
        if not reply.ok:
            return reply
        value = decoded(reply.data[RESULT]) if reply.data.keys() == {RESULT} else reply.data
        if isinstance(value, Mapping):
            self._sends_objects |= tool == LOOK
            return reply._replace(data=value)
        if tool == LOOK:
            return self._look(reply, value)
        if value is False and false_fails:
            return reply._replace(status=Status.FAILED, text="It returned false.")
        return reply

    def caveats(self) -> Iterator[str]:
        if self._was_empty and not self._sends_lists:
            yield f"{LOOK} only ever sent an empty reply, which was read as a list of no facts."

    def _look(self, reply: Reply, value: object) -> Reply:
        if value is None or (value == [] and self._sends_objects):
            return reply._replace(status=Status.FAILED, text=f"{LOOK} returned nothing.")
        if isinstance(value, str) and _FACT_OR_PREDICATE.fullmatch(value.strip()):
            value = [value]  # the SDK sends a list of one as its item
        if not isinstance(value, list):
            return reply
        self._sends_lists |= bool(value)
        self._was_empty |= not value
        return reply._replace(data={"facts": value})
