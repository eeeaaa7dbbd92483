"""The agent's line to the rig and to people. It keeps the clocks and enforces the budgets."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeAlias

from deskplan.domain.facts import Step
from deskplan.errors import INTERRUPTED
from deskplan.executor.album import Album
from deskplan.executor.budget import Budget
from deskplan.executor.calls import OpenCall, checked, started
from deskplan.executor.controls import Controls
from deskplan.executor.diagnosis import Cause
from deskplan.executor.events import Asked, Calling, Cancelled, Ending, Event, Listener, Replied
from deskplan.executor.settings import Settings
from deskplan.hardware.clock import REAL_TIME
from deskplan.hardware.rig import STOP_SECONDS, Call, Reply, Rig, Status

MOST_UNANSWERED = 5  # in a row, after which the rig is taken to be stuck
LONGEST_WAIT = 3600.0  # at a stretch
CALLED_OFF = "It was cancelled on request."
MOMENT = 0.02  # seconds


class Question(NamedTuple):
    text: str
    options: tuple[str, ...]
    about: tuple[str, ...] = ()  # the variable in doubt, such as ("kind", "obj3")


Ask: TypeAlias = Callable[[Question], str | None]
"""Returns one of the options, or None for no answer."""


class Halt(Exception):
    """Ends the run where it stands. With no cause, the recent failures supply one."""

    def __init__(
        self, ending: Ending, reason: str, cause: Cause | None = None, exit_status: int = 1
    ) -> None:
        super().__init__(reason)
        self.ending, self.cause, self.exit_status = ending, cause, exit_status


def stopped_on_request() -> Halt:
    return Halt("stopped", "Stopped on request.", Cause.UNANTICIPATED, INTERRUPTED)


class Channel:
    def __init__(
        self,
        rig: Rig,
        settings: Settings,
        listener: Listener | None,
        ask: Ask | None,
        controls: Controls,
    ) -> None:
        self._controls, self._on_record = controls, True
        self.rig, self.settings = rig, settings
        self.has_listener, self.has_person = listener is not None, ask is not None
        self.calls = self.interventions = 0
        self.robot_seconds = 0.0
        self.is_resumed = False
        self.budget = Budget(settings)
        self.task_size = 0  # the budgets grow with it
        self.unjudged: dict[str, OpenCall] = {}  # the calls of steps, by id
        self.skew = 0.0  # seconds by which the rig's idea of the first call may be later
        self.album: Album | None = None  # with none, no picture is ever made
        self._zero: float | None = None
        self._listener, self._ask = listener, ask
        self._prefix = os.urandom(6).hex()
        self._unanswered = 0
        self._waited = 0.0  # since the last call
        self._held_since: dict[Future[Any], float] = {}  # by straggler, in real time
        self._thought_began = time.perf_counter()

    @property
    def thinking_seconds(self) -> float:
        """All the time not spent waiting for the rig or a person."""
        return time.perf_counter() - self._thought_began

    @property
    def is_on_duty(self) -> bool:
        """The run goes on when its goal is settled."""
        return self.settings.keep or self._controls.takes_goals

    def carry_on_from(self, calls: int, robot_seconds: float, elapsed: float) -> None:
        """The counts go on from those of an earlier process. The budgets start afresh."""
        self.calls, self.robot_seconds, self.is_resumed = calls, robot_seconds, True
        self.renew_budgets()
        self._zero = self.now() - elapsed

    def renew_budgets(self) -> None:
        self.budget.renew(self.calls, self.robot_seconds)

    @contextmanager
    def off_the_record(self) -> Iterator[None]:
        """For looks at a world in which nothing is happening."""
        self._on_record = False
        try:
            yield
        finally:
            self._on_record = True

    def emit(self, event: Event) -> None:
        if self._listener and self._on_record:
            self._listener(event)

    def call(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        timeout: float,
        step: Step | None = None,
        duration: float | None = None,
        *,
        overlaps: bool = False,
    ) -> OpenCall:
        """It waits for the reply, unless the call `overlaps` others."""
        self._check_orders()
        if step or not (self.is_on_duty and self.unjudged):  # the next goal needs their outcomes
            self._check_budgets()
        self.calls += 1
        call_id, words = f"{self._prefix}-{self.calls}", (step.action, *step.args) if step else None
        waited, self._waited = self._waited, 0.0
        if self._zero is None:
            self._zero = self.now()
        self.emit(
            Calling(call_id, tool, arguments, words, waited, self.elapsed, overlaps, duration)
        )
        request = Call(tool, arguments, self.settings.skill_timeout or timeout, call_id, step=step)
        call = OpenCall(request, self.now())
        if step:
            self.unjudged[call_id] = call
        with self.waiting():
            if overlaps:
                call.future = started(self.rig, request)
                call.began = self.now()  # the gate may have looked, or asked
                call.future.add_done_callback(lambda _: setattr(call, "came", self.now()))
                return call
            reply = checked(tool, lambda: self.rig.call(request))
        self.robot_seconds += reply.seconds
        self.budget.excuse(seconds=min(reply.seconds, 2 * (duration or 0)))
        self.skew = self.elapsed if self.calls == 1 else self.skew
        self._close(call, reply)
        return call

    def collect(self, call: OpenCall) -> bool:
        """Hear the reply to a call that overlaps, if it has come."""
        if not (call.future and call.future.done()):
            return False
        future, call.future = call.future, None
        self._close(call, checked(call.request.tool, future.result))
        return True

    def cancel(self, call: OpenCall, reason: str) -> None:
        call.request.cancel.set()
        call.was_cancelled = True
        self.emit(Cancelled(call.id, reason, self.elapsed))

    def was_called_off(self, call: OpenCall) -> bool:
        """By the run's caller, and so through no fault of the skill."""
        return call.id in self._controls.called_off

    def cancel_all(self, reason: str) -> None:
        """The run is ending. Every arm is told first, and then each gets a moment to say so."""
        calls = [call for call in self.unjudged.values() if call.future]
        for call in calls:
            call.request.cancel.set()
        deadline = self.now() + STOP_SECONDS
        for call in calls:
            with suppress(Exception, KeyboardInterrupt):
                self.cancel(call, reason)
                self.wait_for_any([call], deadline - self.now(), heed=False)
                self.collect(call)

    def recall(self, call_id: str, step: Step) -> Reply | None:
        """The ending of a call that went unanswered, if the rig can say. It may take a while."""
        with self.waiting():
            reply = self.rig.recall(call_id)
        if reply and reply.status is Status.ABORTED:
            self._hear(call_id, reply, step)
        return reply

    def now(self) -> float:
        """On the rig's clock."""
        return self.rig.clock.now()

    @property
    def elapsed(self) -> float:
        """Seconds since the run's first call, from which PDDL time counts."""
        return 0.0 if self._zero is None else self.now() - self._zero

    def wait(self, seconds: float, *, excused: bool = False) -> None:
        if seconds > 0:
            with self.waiting():
                self.rig.clock.wait(self._alarms(), seconds)
            self._count_wait(seconds, excused)
            self._check_orders()

    def wait_for_orders(self, seconds: float = LONGEST_WAIT) -> None:
        """In real time, whatever the rig's clock."""
        with self.waiting():
            REAL_TIME.wait([self._controls.alarm], seconds)
        self._check_orders()

    def wait_for_any(self, calls: Iterable[OpenCall], seconds: float, heed: bool = True) -> None:
        """Until one has a reply, for so long at most."""
        began = self.now()
        with self.waiting():
            futures = [call.future for call in calls if call.future]
            self.rig.clock.wait(
                [*futures, *self._alarms() * heed], min(max(0.0, seconds), LONGEST_WAIT)
            )
        self._count_wait(self.now() - began, excused=True)
        if heed:
            self._check_orders()

    def wait_for_stragglers(self, patience: float) -> None:
        """For a moment, so that orders and other arms are not kept waiting meanwhile."""
        began, stragglers = time.monotonic(), self.rig.stragglers()
        self._held_since = {each: self._held_since.get(each, began) for each in stragglers}
        for straggler, tool in stragglers.items():
            if began - self._held_since[straggler] > patience:
                reason = f"{tool} is still running, so nothing else was started."
                raise Halt("stopped", reason, Cause.SKILL_FAILED, exit_status=3)
        with self.waiting():
            REAL_TIME.wait(stragglers, MOMENT)
        self._count_wait(time.monotonic() - began, excused=True)
        self._check_orders()

    def _alarms(self) -> list[Future[None]]:
        return [self._controls.stop_alarm] if self.rig.clock.is_real else []

    def _check_orders(self) -> None:
        if self._controls.is_stopped:
            raise stopped_on_request()

    def _count_wait(self, seconds: float, excused: bool) -> None:
        self.robot_seconds += seconds
        self._waited += seconds
        self.budget.excuse(seconds=seconds * excused)

    def ask(self, question: Question) -> str | None:
        if self._ask is None:
            return None
        self.interventions += 1
        with self.waiting():
            answer = self._ask(question)
        self.emit(Asked(question.text, answer))
        return answer if answer in question.options or not question.options else None

    @contextmanager
    def waiting(self) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self._thought_began += time.perf_counter() - began

    def _close(self, call: OpenCall, reply: Reply) -> None:
        if self.was_called_off(call) and not call.was_cancelled:
            self.cancel(call, CALLED_OFF)
        call.reply, call.ended = reply, self.now()
        if (step := call.request.step) and not call.was_cancelled:
            self._unanswered = self._unanswered + 1 if reply.status is Status.UNANSWERED else 0
        self._hear(
            call.id, reply, step or call.request.tool, call.ended - (call.came or call.ended)
        )

    def _hear(self, call_id: str, reply: Reply, source: Step | str, ago: float = 0.0) -> None:
        status, data, text, seconds, picture = reply
        album, at = self.album if self._on_record else None, self.elapsed - ago
        name = album.keep(picture) if album and picture is not None else None
        self.emit(Replied(call_id, status, data, text, seconds, at, name))
        if reply.status is Status.ABORTED:
            reason = f"{source} stopped the run: {reply.text or 'no reason given'}"
            raise Halt("stopped", reason, Cause.UNANTICIPATED, exit_status=3)

    def _check_budgets(self) -> None:
        if overrun := self.budget.overrun(self.calls, self.robot_seconds, self.task_size):
            raise Halt("incomplete", overrun)
        if self._unanswered >= MOST_UNANSWERED:
            reason = f"{MOST_UNANSWERED} skills in a row went unanswered. The arm may be moving."
            raise Halt("stopped", reason, Cause.SKILL_FAILED, exit_status=3)
