"""Which call was for which step of a plan, and so what became of each step."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple

from deskplan.domain.facts import Step
from deskplan.executor.events import Planned
from deskplan.redaction import redacted
from deskplan.report.frames import Frame


class Fate(NamedTuple):
    tone: str  # "done", "failed", or empty for neither
    text: str
    frame: int | None = None  # of the last try


class Progress:
    """Of one plan."""

    def __init__(self, plan: Planned, steps: Sequence[Step]) -> None:
        self.links, self._plan, self._steps = plan.links, plan, steps
        self._tries: list[list[Frame]] = [[] for _ in steps]
        self._waiting: dict[Step, list[int]] = defaultdict(list)  # a heap of positions for each
        self._put_back: dict[tuple[str, ...], Step] = {}  # the latest with those arguments
        for position, step in enumerate(steps):
            self._waiting[step].append(position)

    def start(self, frame: Frame, step: Step) -> None:
        """A step that is not due is the substitute for one that failed with the same arguments."""
        due = self._waiting[step] or self._waiting[self._put_back.get(step.args, step)]
        if due:
            frame.position = heappop(due)
            self._tries[frame.position].append(frame)

    def put_back(self, frame: Frame) -> None:
        """It was not seen to work, so its step may be called again."""
        if frame.position is not None:
            step = self._steps[frame.position]
            if frame.position not in self._waiting[step]:
                heappush(self._waiting[step], frame.position)
            self._put_back[step.args] = step

    def as_json(self) -> dict[str, Any]:
        fates = map(_fate, self._steps, self._tries)
        return {
            "steps": self._plan.steps,
            "links": self.links,
            "leftOut": [redacted(part) for part in self._plan.left_out],
            "fates": [fate._asdict() for fate in fates],
        }


def _fate(step: Step, tries: Sequence[Frame]) -> Fate:
    if not tries:
        return Fate("", "not run")
    last = tries[-1]
    match last.fate:
        case "done" if last.action != step.action:
            tone, text = "done", f"done by {last.action}"
        case "done" if last.is_unanswered:
            tone, text = "done", "no reply, then found done"
        case "done":
            tone, text = "done", f"done on try {len(tries)}" if len(tries) > 1 else "done"
        case "failed" if last.is_unanswered:
            tone, text = "failed", "no reply, and not done"
        case "failed":
            tone, text = "failed", f"failed {sum(each.fate == 'failed' for each in tries)}×"
        case "cancelled":
            tone, text = "", "cancelled"
        case _ if last.is_in_doubt and not last.is_unanswered:
            tone, text = "failed", "in doubt"
        case _:
            tone, text = "", "no reply" if last.is_unanswered else "not judged"
    return Fate(tone, text, last.number)
