"""A ROS 2 robot, as a rig. Its calls may come from several threads at once."""

import atexit
import sys
from collections.abc import Collection, Mapping
from concurrent.futures import Future, wait
from threading import Event, Lock
from time import monotonic
from typing import Any, NamedTuple

from deskplan.errors import BadCall, RigError
from deskplan.hardware.clock import POLL_SECONDS
from deskplan.hardware.expressions import search
from deskplan.hardware.rig import LOOK, STOP_SECONDS, Call, Reply, Rig, Status, Tool, check_call
from deskplan.hardware.rig_file import RosSettings
from deskplan.hardware.ros.binding import Binding, bind, poll
from deskplan.hardware.ros.endpoints import NOT_SENT, Action, Ending, Request, Topic
from deskplan.hardware.ros.messages import from_data, to_data
from deskplan.hardware.ros.node import NodeThread
from deskplan.hardware.ros.stamps import SimTime, WallTime

CANCEL_SECONDS = 0.75 * STOP_SECONDS  # for a goal to end, so that our caller hears if it does not
CLOSE_SECONDS = 5.0  # longer, since after this nobody is left to cancel a late acceptance
WATCH_SECONDS = 0.25
MOST_ABSENCES = 8  # discovery flickers, so a server is gone only after so many checks in a row
TEXT_FIELDS = ("message", "error_msg", "error_string", "status_message")  # by convention
MAX_TEXT = 1000


class _Open(NamedTuple):
    call: Call
    binding: Binding
    request: Request


class RosRig(Rig):
    """`vocabulary` is each tool that the agent could call, with the arguments that it could give.

    The tools take and give the messages' own fields. Put a `MappedRig` of `maps` in front.
    """

    def __init__(
        self, settings: RosSettings, vocabulary: Mapping[str, Collection[str]], source: str
    ) -> None:
        self._lock = Lock()
        self._closing = Event()
        self._open: dict[Request, _Open] = {}  # those that have not ended
        self._unanswered: dict[Request, _Open] = {}  # motions whose ending no caller has heard
        self._thread = thread = NodeThread(settings, source)
        atexit.register(self.close)
        try:
            until = monotonic() + settings.wait
            self._time = thread.ask(
                lambda: SimTime(thread.node) if settings.use_sim_time else WallTime()
            )
            self._bindings = {
                name: bind(thread, name, spec, vocabulary[name], f"{source}.tools.{name}", until)
                for name, spec in settings.tools.items()
            }
            if not poll(thread, self._time.is_ready, until + 1):
                advice = "Start the simulator, or remove it."
                raise RigError(f"{source}.use_sim_time: Nothing is published on /clock. {advice}")
            self._tools = {name: binding.tool for name, binding in self._bindings.items()}
            self.maps = {name: binding.fields for name, binding in self._bindings.items()}
            thread.ask(lambda: thread.node.create_timer(WATCH_SECONDS, self._watch))
            self._check_topic(settings.wait)
        except BaseException:
            self.close()
            raise

    def tools(self) -> Mapping[str, Tool]:
        return self._tools

    def call(self, call: Call) -> Reply:
        check_call(self._tools, call)
        binding = self._bindings[call.tool]
        for path, expression in binding.fields.arguments.items():
            if path not in call.arguments:  # a message has no null, and zero could be anywhere
                raise BadCall(f"{binding.where}: {expression!r:.80} gave no value for {path}.")
        try:
            message = binding.request_type and from_data(binding.request_type, call.arguments)
        except ValueError as error:
            raise BadCall(f"{binding.where}: {error}") from None
        this = _Open(call, binding, Request(message))
        if binding.tool.moves:
            self._wait_for_stray_goals(call)
        began = monotonic()
        try:
            self._send(this)
            if not self._wait(this, call.timeout, call.cancel):
                self._stop(this)
        except BaseException:
            self._stop(this)
            raise
        if this.request.ending.done():
            return self._reply(this)._replace(seconds=monotonic() - began)
        if binding.tool.moves:
            with self._lock:
                self._unanswered[this.request] = this
        waited = monotonic() - began
        text = f"No reply from {binding.endpoint.name} after {waited:.1f} s."
        return Reply(Status.UNANSWERED, {}, f"{text} {binding.endpoint.silence}", waited)

    def recall(self, call_id: str) -> Reply | None:
        with self._lock:
            found = next((e for e in self._unanswered.values() if e.call.id == call_id), None)
        if not (found and self._wait(found, found.call.timeout, self._closing)):
            return None
        with self._lock:
            self._unanswered.pop(found.request, None)
        return self._reply(found)

    def stragglers(self) -> Mapping[Future[Any], str]:
        return {goal.request.ending: goal.call.tool for goal in self._stray_goals()}

    def close(self) -> None:
        with self._lock:
            if self._closing.is_set():
                return
            self._closing.set()
            goals = [
                e for e in self._open.copy().values() if isinstance(e.binding.endpoint, Action)
            ]
        atexit.unregister(self.close)
        try:
            for goal in goals:
                self._cancel(goal)
            wait([goal.request.ending for goal in goals], CLOSE_SECONDS)
        finally:
            self._thread.close()
            for name in {g.binding.endpoint.name for g in goals if not g.request.ending.done()}:
                print(f"{name} did not confirm a cancel. The robot may be moving.", file=sys.stderr)

    def _check_topic(self, seconds: float) -> None:
        look = self._bindings.get(LOOK)
        if look and isinstance(look.endpoint, Topic) and not self.call(Call(LOOK, {}, seconds)).ok:
            raise RigError(
                f"{look.where}: Nothing came on {look.endpoint.name} in {seconds:g} s. If it is "
                "published only when it changes, add 'latched: true'. If it is slow, raise 'wait'."
            )

    def _send(self, this: _Open) -> None:
        def send() -> None:
            if this.call.cancel.is_set() or self._closing.is_set():
                this.request.ending.set_result(NOT_SENT)
            else:
                this.binding.endpoint.send(this.request)

        self._check(this)
        with self._lock:
            self._open[this.request] = this
        this.request.ending.add_done_callback(lambda _: self._open.pop(this.request))
        self._thread.post(send)

    def _wait(self, this: _Open, seconds: float, cancel: Event) -> bool:
        """Whether it has ended."""
        deadline = monotonic() + seconds
        while not wait([this.request.ending], POLL_SECONDS).done:
            if cancel.is_set() or self._closing.is_set() or monotonic() > deadline:
                return False
            self._check(this)
        return True

    def _cancel(self, this: _Open) -> None:
        self._thread.post(lambda: this.binding.endpoint.cancel(this.request))

    def _stop(self, this: _Open) -> None:
        self._cancel(this)
        if this.binding.endpoint.can_cancel and this.request in self._open:
            wait([this.request.ending], CANCEL_SECONDS)

    def _stray_goals(self) -> list[_Open]:
        with self._lock:
            goals = (e for e in self._unanswered.values() if isinstance(e.binding.endpoint, Action))
            return [goal for goal in goals if not goal.request.ending.done()]

    def _wait_for_stray_goals(self, call: Call) -> None:
        """A goal that outlives its cancel may be moving, so no other motion starts beside it."""
        for stray in self._stray_goals():
            if not (self._wait(stray, call.timeout, call.cancel) or call.cancel.is_set()):
                name = stray.binding.endpoint.name
                raise RigError(f"A goal of {name} has not stopped, so nothing else was started.")

    def _watch(self) -> None:
        for endpoint in (binding.endpoint for binding in self._bindings.values()):
            endpoint.absences = 0 if endpoint.is_ready() else endpoint.absences + 1

    def _check(self, this: _Open) -> None:
        self._thread.check()
        if (endpoint := this.binding.endpoint).absences >= MOST_ABSENCES:
            raise RigError(f"The ROS 2 node behind {endpoint.name} has gone.")

    def _reply(self, this: _Open) -> Reply:
        ending: Ending = this.request.ending.result()
        data = {} if ending.message is None else to_data(ending.message)
        said = (data[name] for name in TEXT_FIELDS if isinstance(data.get(name), str))
        text = next(filter(None, said), ending.text)[:MAX_TEXT]
        if (stamp := this.binding.stamp) and ending.status is Status.OK:
            where = this.binding.where
            if (age := self._time.age(search(stamp, data, where), where)) is not None:
                data["age"] = age
        return Reply(ending.status, data, text)
