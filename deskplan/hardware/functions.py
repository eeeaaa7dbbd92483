"""A rig made of plain Python functions."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from inspect import Parameter, getdoc, isawaitable, signature
from typing import Any, Literal, TypeVar, get_args, get_origin, overload

from deskplan.domain.document import check_section
from deskplan.errors import RigError
from deskplan.hardware.futures import on_thread
from deskplan.hardware.replies import reply_of_error, reply_of_value
from deskplan.hardware.rig import LOOK, STOP_SECONDS, Call, Reply, Rig, Status, Tool, check_call
from deskplan.hardware.tools import object_schema
from deskplan.operators.contract import Contract, Look

Function = TypeVar("Function", bound=Callable[..., Any])
CANCEL = "cancel"  # a parameter of this name is handed the event that asks the skill to stop
CUT_SHORT = Reply(Status.TIMEOUT, {}, "It was cut short.")


@dataclass(frozen=True, eq=False)
class _Running:
    call: Call
    reply: Future[Reply]


class Functions(Rig):
    """Decorate one function for each operator, and one named `look`.

    Several may run at once, each on its own thread. Python cannot stop a running function. So a
    skill that overruns is asked to stop, through its `cancel` parameter if it has one, and no other
    motion starts until it has returned.
    """

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}
        self._tools: dict[str, Tool] = {}
        self._unanswered: dict[str, _Running] = {}  # by id: motions whose `call` gave no ending
        self._overrun: set[_Running] = set()  # those given up on, which may still be moving

    @overload
    def __call__(self, function: Function, /) -> Function: ...
    @overload
    def __call__(
        self, operator: str = "", /, **contract: Any
    ) -> Callable[[Function], Function]: ...
    def __call__(self, target: Any = "", /, **contract: Any) -> Any:
        """`@rig` binds a function to the operator of its name, and `@rig("name")` to that one.

        Keywords are the fields of its contract: `@rig(timeout=60, observes=True)`.
        """
        if callable(target):
            return self._bind(target.__name__, target, contract)
        return lambda function: self._bind(target or function.__name__, function, contract)

    def tools(self) -> Mapping[str, Tool]:
        return self._tools

    def call(self, call: Call) -> Reply:
        check_call(self._tools, call)
        began, moves = time.monotonic(), self._tools[call.tool].moves
        for earlier in list(self._overrun):
            if moves or earlier.reply.done():
                ending = self._wait_for(earlier, call.timeout)
                if ending.status is Status.ABORTED:
                    return ending
        if call.cancel.is_set():
            return Reply(Status.TIMEOUT, {}, "It was cancelled before it began.")
        running = self._start(call)
        if moves and call.id:
            self._unanswered[call.id] = running
        try:
            ended = wait([running.reply], call.timeout).done
        except BaseException:
            self._give_up(running)
            wait([running.reply], STOP_SECONDS)
            raise
        if not ended:
            self._give_up(running)
            return Reply(Status.UNANSWERED, {}, "Timed out.", time.monotonic() - began)
        self._unanswered.pop(call.id or "", None)
        return running.reply.result()._replace(seconds=time.monotonic() - began)

    def recall(self, call_id: str) -> Reply | None:
        motion = self._unanswered.get(call_id)
        return self._wait_for(motion, motion.call.timeout) if motion else None

    def stragglers(self) -> Mapping[Future[Any], str]:
        return {m.reply: m.call.tool for m in list(self._overrun) if not m.reply.done()}

    def _give_up(self, running: _Running) -> None:
        if self._tools[running.call.tool].moves:
            self._overrun.add(running)
        running.call.cancel.set()

    def _wait_for(self, motion: _Running, seconds: float) -> Reply:
        if not wait([motion.reply], seconds).done:
            raise RigError(f"{motion.call.tool} is still running, so nothing else was started.")
        self._overrun.discard(motion)
        return CUT_SHORT if motion.reply.exception() else motion.reply.result()

    def _bind(self, name: str, function: Function, contract: Mapping[str, Any]) -> Function:
        required: dict[str, Any] = {}
        optional: dict[str, Any] = {}
        for parameter in _parameters(function).values():
            if parameter.name != CANCEL and parameter.kind is not Parameter.VAR_KEYWORD:
                listed = required if parameter.default is parameter.empty else optional
                choices = get_origin(parameter.annotation) is Literal
                enum = {"enum": list(get_args(parameter.annotation))} if choices else {}
                listed[parameter.name] = enum
        # Any other argument is taken too, and passed on only if the function has `**arguments`.
        schema = object_schema(required, optional) | {"additionalProperties": True}
        checked = check_section(contract, Look if name == LOOK else Contract)
        fields = {field: getattr(checked, field) for field in checked.model_fields_set}
        self._tools[name] = Tool(name, getdoc(function) or "", schema, name != LOOK, fields)
        self._functions[name] = function
        return function

    def _start(self, call: Call) -> _Running:
        function = self._functions[call.tool]
        parameters = signature(function).parameters
        takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters.values())
        arguments = {n: v for n, v in call.arguments.items() if takes_any or n in parameters}
        if CANCEL in parameters:
            arguments[CANCEL] = call.cancel

        def run() -> Reply:
            try:
                reply = reply_of_value(call.tool, _finished(function(**arguments), call))
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                reply = reply_of_error(call.tool, error)
            # If it was asked to stop, its return says nothing of how far it got.
            stands = reply.status in (Status.ABORTED, Status.REFUSED) or not call.cancel.is_set()
            return reply if stands else CUT_SHORT

        return _Running(call, on_thread(run))


def _parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    with suppress(NameError):  # an annotation may name what only a type checker imports
        return signature(function, eval_str=True).parameters
    return signature(function).parameters


def _finished(returned: object, call: Call) -> object:
    """A coroutine or a future is only the promise of a result."""
    if isawaitable(returned):
        from deskplan.hardware.coroutines import run_until

        return run_until(returned, call.cancel)
    return returned.result() if isinstance(returned, Future) else returned
