"""A journal cut into frames, each with what changed in the belief and in the truth."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from pydantic_core import to_json

from deskplan.domain.facts import Step, show
from deskplan.domain.plan_file import as_plan
from deskplan.executor import events
from deskplan.executor.journal import Entry
from deskplan.report.drawing import Drawing, Thing, Things, title
from deskplan.report.frames import Call, Frame
from deskplan.report.lanes import Lanes
from deskplan.report.progress import Progress

MOST_LOOKS = 4  # that a frame lists, of the many that watch the steps in flight
NEARLY_DROPPED = 25_000  # bytes: before version 3, a journal's truth stopped once it was over 30 kB


class Replay:
    def __init__(self, journal: Iterable[Entry], drawing: Drawing) -> None:
        self.drawing = drawing
        self.frames = [Frame(0, "First look")]
        self.plans: list[Progress] = []
        self.resumptions = 0
        self.commands: set[str] = set()  # of its servers, to be kept off the page
        self.goal: str | None = None
        self.outcome: events.Outcome | None = None
        self.at_rest: events.Outcome | None = None  # on duty, with nothing to do since
        self.is_paused = False
        self.verdict: events.Graded | None = None
        self.began = ""  # the date and time, if the journal has them
        self.seconds = 0.0
        self.has_truth = False
        self.is_scheduled = False  # it has time, numbers or several arms
        self.numbers: dict[str, list[tuple[float, float]]] = {}  # by fluent: times and beliefs
        self._files: Mapping[str, str] = {}
        self._calls: dict[str, tuple[Frame, Call]] = {}  # by id
        self._judged = self.frames[0]  # the latest to be
        self._presumed: Frame | None = None  # to have worked, where the journal does not say
        self._is_reopened = False
        self._belief: dict[str, Thing] = {}
        self._truth: dict[str, Thing] = {}
        self._truth_is_current = self._truth_may_stop = False
        for event, time in journal:
            self._take(event, time)

    @cached_property
    def lanes(self) -> Lanes:
        return Lanes(self._files)

    def listed(self, frame: Frame) -> list[Call]:
        """The calls worth a line."""
        if not self.is_scheduled or len(frame.calls) <= 1 + MOST_LOOKS:
            return frame.calls
        first, *looks, last = frame.calls
        telling = sorted(looks, key=lambda call: call.status == "ok")[: MOST_LOOKS - 1]
        return [first, *sorted(telling, key=lambda call: call.began), last]

    @property
    def calls(self) -> list[Call]:
        return [call for frame in self.frames for call in frame.calls]

    @property
    def failures(self) -> list[tuple[Frame, events.Failure]]:
        return [(frame, failure) for frame in self.frames for failure in frame.failures]

    @property
    def has_belief(self) -> bool:
        return bool(self._belief)

    def as_json(self) -> dict[str, Any]:
        """What the page's scripts need. A frame has only what changed in it."""
        return {
            "hasTruth": self.has_truth,
            "isScheduled": self.is_scheduled,
            "absent": self.drawing.absent,
            "plans": [plan.as_json() for plan in self.plans],
            "frames": [
                {
                    "plan": frame.plan,
                    "position": frame.position,
                    **({"lacksTruth": True} if self.has_truth and not frame.has_truth else {}),
                    "subjects": [name for failure in frame.failures for name in failure.subjects],
                    "changed": [self._row(name, *sides) for name, sides in frame.changed.items()],
                }
                for frame in self.frames
            ],
        }

    def _take(self, event: events.Event, time: float | None) -> None:
        frame = self.frames[-1]
        match event:
            case events.Started():
                self._files, self.began = event.files, _date(time)
                self.commands.add(str(event.rig.get("mcp")))
            case events.Clocked():
                self.is_scheduled = True
            case events.Reopened():
                self._is_reopened, self._truth_is_current = True, False
                self.commands.add(str(event.rig.get("mcp")))
                for call in (call for call in self.calls if call.ended is None):
                    call.ended = self.seconds
            case events.Calling():
                self._call(event)
            case events.Cancelled() if event.id in self._calls:
                owner, _ = self._calls[event.id]
                owner.is_cancelled, self.seconds = True, max(self.seconds, event.at)
                owner.notes.append(f"Cancelled at {event.at:.1f} s. {event.reason}")
            case events.Replied() if event.id in self._calls:
                _, call = self._calls[event.id]
                ended = event.at if self.is_scheduled else self.seconds + event.seconds
                call.close(event, ended)
                self.seconds = max(self.seconds, ended)
                frame.until = self.seconds
                if call.request.step and event.status == "ok" and self._truth_may_stop:
                    frame.has_truth = self._truth_is_current = False
                self._revise(self._belief, self.drawing.replied(event.data))
            case events.Believed():
                self._revise(self._belief, self.drawing.believed(event.values))
                self._believe(event, may_be_version_1=time is None and not self.is_scheduled)
            case events.Truth():
                self.has_truth = frame.has_truth = self._truth_is_current = True
                self._truth_may_stop = time is None and len(to_json(event.state)) > NEARLY_DROPPED
                self._revise(self._truth, self.drawing.truth_changes(event.state))
            case events.Planned():
                read = self.lanes.add_plan if self.is_scheduled else as_plan
                self.plans.append(Progress(event, read(event.steps)))
                frame.notes.append(f"Made plan {len(self.plans)} (steps: {len(event.steps)}).")
                if frame.plan is None:
                    frame.plan = len(self.plans) - 1
            case events.Failure():
                owner = self._owner(event)
                if event.monitor == "postcondition" and owner is self._presumed:
                    self._judge(owner, False)
                self.at_rest = None
                owner.failures.append(event)
                owner.failed_at.append(self.seconds)
            case events.Asked():
                frame.notes.append(f"Asked: {event.question} Answer: {event.answer or 'none'}.")
            case events.Resumed():
                frame.notes += [f"The run was resumed here. {_date(time)}".strip(), *event.gap]
            case events.GoalSet():
                self.goal, self.at_rest = event.reading, None
            case events.Paused():
                self.is_paused = event.paused
                frame.notes.append("Paused." if event.paused else "Told to go on.")
            case events.Settled():
                self.at_rest = event.account
                frame.notes.append(f"Came to rest: {event.account.outcome}.")
            case events.Outcome():
                self.outcome = event
                if not self.is_scheduled:  # there may have been a wait since the last call
                    self.seconds = max(self.seconds, event.robot_seconds)
            case events.Graded():
                self.verdict = event

    def _call(self, request: events.Calling) -> None:
        frame = self.frames[-1]
        # Version 1 has no `Reopened`. But only a later process calls again after an outcome, or
        # before the last call's reply.
        was_cut = self.outcome is not None or (frame.calls and not frame.calls[-1].reply)
        resumed = self._is_reopened or (was_cut and not self.is_scheduled)
        self.seconds = request.at if self.is_scheduled else self.seconds + request.waited
        self.outcome = self.verdict = None
        self._is_reopened = False
        self.resumptions += bool(resumed)
        if request.step and not self._calls:
            frame.label = "Start"  # a first step that observes takes the place of a first look
        if request.step or resumed:
            frame = Frame(len(self.frames), show(request.step) if request.step else "Resumed")
            frame.has_truth = self._truth_is_current
            self.frames.append(frame)
        if request.step:
            self.at_rest = None
            frame.action, frame.arguments = step = Step(request.step[0], request.step[1:])
            if self.is_scheduled:
                frame.lane, frame.until = self.lanes.of(request.step), self.seconds
            if self.plans:
                frame.plan = len(self.plans) - 1
                self.plans[-1].start(frame, step)
        frame.calls.append(Call(request, self.seconds))
        self._calls[request.id] = frame, frame.calls[-1]

    def _believe(self, event: events.Believed, may_be_version_1: bool) -> None:
        for fluent, value in event.numbers:
            self.numbers.setdefault(show(fluent), []).append((self.seconds, value))
            # The journal has no truth about numbers, so that side has no opinion.
            self.frames[-1].changed[show(fluent)] = Thing({"": f"{value:g}"}), Thing({})
        if found := self._calls.get(event.concludes or event.doubts or ""):
            self._judged = frame = found[0]
            frame.is_in_doubt = bool(event.doubts)
            if may_be_version_1 and not event.took_effect:  # only a failure says that it did not
                self._presumed = frame
            self._judge(frame, None if event.doubts else event.took_effect or may_be_version_1)

    def _judge(self, frame: Frame, took_effect: bool | None) -> None:
        frame.took_effect = took_effect
        if frame.plan is not None and not took_effect:
            self.plans[frame.plan].put_back(frame)

    def _owner(self, failure: events.Failure) -> Frame:
        """After a crash, or where calls overlap, it need not concern the latest frame."""
        if failure.monitor == "postcondition":
            return self._judged
        cancelled = (f for f in reversed(self.frames) if f.is_cancelled and f.took_effect is None)
        return next((f for f in cancelled if f.label == failure.step), self.frames[-1])

    def _revise(self, side: dict[str, Thing], changes: Things) -> None:
        for name, thing in changes.items():
            if side.get(name) == thing:
                continue
            if thing is None:
                del side[name]
            else:
                side[name] = thing
            self.frames[-1].changed[name] = self._belief.get(name), self._truth.get(name)

    def _row(self, name: str, belief: Thing | None, truth: Thing | None) -> Mapping[str, Any]:
        return {
            "name": name,
            **({} if (both := title(name, belief, truth)) == name else {"title": both}),
            "belief": belief and {"text": belief.text, **belief.mark},
            "truth": truth and {"text": truth.text, **truth.mark},
            "differs": self.has_truth and self.drawing.differ(belief, truth),
        }


def _date(time: float | None) -> str:
    return "" if time is None else f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
