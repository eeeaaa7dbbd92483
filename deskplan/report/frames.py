"""A frame of a replay: one skill call and the looks that checked it.

Where calls overlap, a frame lasts until the next skill is called.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from deskplan.executor import events
from deskplan.hardware.rig import Status
from deskplan.report.drawing import Thing, listed

MOST_GLIMPSED = 12


@dataclass
class Call:
    request: events.Calling
    began: float  # on the robot's clock
    reply: events.Replied | None = None  # None: the journal ends before it came
    ended: float | None = None  # with no reply: when the run was cut short

    def close(self, reply: events.Replied, ended: float) -> None:
        """A reply may list a whole scene. All that is kept of that is a line of text."""
        self.reply = replace(reply, data={}, text=reply.text or _glimpse(reply.data))
        self.ended = ended

    @property
    def status(self) -> str:
        return self.reply.status if self.reply else "open"

    @property
    def picture(self) -> str | None:
        return self.reply.picture if self.reply else None

    @property
    def seconds(self) -> float:
        return self.reply.seconds if self.reply else 0.0


@dataclass
class Frame:
    number: int
    label: str
    plan: int | None = None  # which plan it follows, and
    position: int | None = None  # which step of that plan it is
    calls: list[Call] = field(default_factory=list)
    failures: list[events.Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changed: dict[str, tuple[Thing | None, Thing | None]] = field(default_factory=dict)
    has_truth: bool = False  # the journal says how things really stood
    action: str | None = None  # None: it is no step, but the looks at a start or a resumption
    arguments: tuple[str, ...] = ()
    took_effect: bool | None = None  # None: it was never judged, or the looks could not tell
    is_cancelled: bool = False
    is_in_doubt: bool = False  # it was judged, and may have done what cannot be undone
    # Of a scheduled run.
    lane: str | None = None
    until: float = 0.0
    failed_at: list[float] = field(default_factory=list)  # for each failure

    @property
    def is_in_flight(self) -> bool:
        return self.lane is not None and self.took_effect is None and not self.calls[0].reply

    @property
    def is_unanswered(self) -> bool:
        return self.calls[0].status in ("open", Status.UNANSWERED)

    @property
    def seconds(self) -> float:
        """Its calls, and the waits before them."""
        return sum(call.request.waited + call.seconds for call in self.calls)

    @property
    def chief_failure(self) -> events.Failure:
        """The one to tag it with: its own, rather than what else came to light."""
        return next(filter(self.is_blamed_for, reversed(self.failures)), self.failures[-1])

    def is_blamed_for(self, failure: events.Failure) -> bool:
        """Otherwise the failure only came to light after this step."""
        return failure.monitor == "postcondition" and not self.took_effect

    @property
    def fate(self) -> str:
        if self.took_effect:
            return "done"
        if self.is_cancelled:
            return "cancelled"
        return "unjudged" if self.took_effect is None else "failed"


def _glimpse(data: Mapping[str, Any]) -> str:
    """A reply in a line: the objects that it lists, or else its fields."""
    if objects := [seen for seen in listed(data, "objects") if "id" in seen]:
        named = [f"{seen['id']} ({seen.get('kind')})" for seen in objects[:MOST_GLIMPSED]]
        more = len(objects) - len(named)
        return ", ".join(named) + (f" and {more} more" if more else "")
    fields = ((key, value) for key, value in data.items() if not isinstance(value, dict))
    return ", ".join(_field(key, value) for key, value in fields)


def _field(key: str, value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)} {key.removesuffix('s') if len(value) == 1 else key}"
    shown = round(value, 6) if isinstance(value, float) else value
    return f"{key}: {json.dumps(shown, ensure_ascii=False):.80}"
