"""A rig made of plain Python functions."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from inspect import getdoc, signature
from threading import Thread
from typing import Any, Literal, TypeVar, get_args, get_origin, overload

from deskplan.errors import RigError
from deskplan.hardware.rig import LOOK, Call, Reply, Rig, Status, Tool, check_call
from deskplan.hardware.tools import object_schema

Function = TypeVar("Function", bound=Callable[..., Any])
CANCEL = "cancel"  # a parameter of this name is handed the event that asks the skill to stop


class SkillFailed(Exception):
    """Raise this from a skill to say why the action failed. Returning False says only that."""


class Functions(Rig):
    """Decorate one function for each operator, and one named `look`.

    Python cannot stop a running function. So a skill that overruns is asked to stop, through its
    `cancel` parameter if it has one, and no other motion starts until it has returned.
    """

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}
        self._tools: dict[str, Tool] = {}
        self._motion: Future[Any] | None = None

    @overload
    def __call__(self, function: Function, /) -> Function: ...
    @overload
    def __call__(self, operator: str, /) -> Callable[[Function], Function]: ...
    def __call__(self, target: Any, /) -> Any:
        """`@rig` binds a function to the operator of its name, and `@rig("name")` to that one."""
        if isinstance(target, str):
            return lambda function: self._bind(target, function)
        return self._bind(target.__name__, target)

    def tools(self) -> Mapping[str, Tool]:
        return self._tools

    def call(self, call: Call) -> Reply:
        check_call(self._tools, call)
        began, moves = time.monotonic(), self._tools[call.tool].moves
        if moves and self._motion and not wait([self._motion], call.timeout).done:
            raise RigError(f"An earlier skill is still running, so {call.tool} was not started.")
        running = self._start(call)
        if moves:
            self._motion = running
        try:
            ended = wait([running], call.timeout).done
        finally:
            if not running.done():
                call.cancel.set()
        reply = _reply(call.tool, running) if ended else Reply(Status.UNANSWERED, {}, "Timed out.")
        return reply._replace(seconds=time.monotonic() - began)

    def _bind(self, name: str, function: Function) -> Function:
        required: dict[str, Any] = {}
        optional: dict[str, Any] = {}
        for parameter in signature(function).parameters.values():
            if parameter.name != CANCEL and parameter.kind is not parameter.VAR_KEYWORD:
                listed = required if parameter.default is parameter.empty else optional
                choices = get_origin(parameter.annotation) is Literal
                enum = {"enum": list(get_args(parameter.annotation))} if choices else {}
                listed[parameter.name] = enum
        schema = object_schema(required, optional)
        self._tools[name] = Tool(name, getdoc(function) or "", schema, moves=name != LOOK)
        self._functions[name] = function
        return function

    def _start(self, call: Call) -> Future[Any]:
        function, running = self._functions[call.tool], Future[Any]()
        extra = {CANCEL: call.cancel} if CANCEL in signature(function).parameters else {}

        def run() -> None:
            try:
                running.set_result(function(**call.arguments, **extra))
            except BaseException as error:
                running.set_exception(error)

        # A daemon, which an executor's pool cannot give: a stuck skill must not block the exit.
        Thread(target=run, daemon=True).start()
        return running


def _reply(tool: str, finished: Future[Any]) -> Reply:
    try:
        value = finished.result()
    except SkillFailed as failure:
        return Reply(Status.FAILED, {}, str(failure))
    except Exception as error:
        return Reply(Status.FAILED, {}, f"{type(error).__name__}: {error}")
    if isinstance(value, Reply):
        return value
    if isinstance(value, Mapping):
        return Reply(Status.OK, value)
    if tool == LOOK and isinstance(value, Iterable):
        return Reply(Status.OK, {"facts": list(value)})
    return Reply(Status.OK if value is None or value else Status.FAILED, {})
