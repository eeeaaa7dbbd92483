"""Any MCP server, as a rig."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial
from operator import methodcaller
from pathlib import Path
from threading import Event, Lock
from time import monotonic
from typing import Any
from uuid import uuid4

from mcp import Client, types

from deskplan.domain.safety import Zone
from deskplan.errors import RigError
from deskplan.hardware.confirmation import Confirm
from deskplan.hardware.futures import on_thread
from deskplan.hardware.mcp import wire
from deskplan.hardware.mcp.asking_clock import AskingClock
from deskplan.hardware.mcp.blocking_client import START_SECONDS, BlockingClient, SessionLost
from deskplan.hardware.rig import STOP_SECONDS, Call, Reply, Rig, Status, Tool
from deskplan.redaction import redacted

MAX_PAGES = 100
RECALL_SECONDS = 120.0


class McpRig(Rig):
    """`target` is an HTTP URL, or a command that serves on stdio, which is run in `folder`.

    `ask` is given the server's requests for confirmation. Without it, the server is told that
    nobody can be asked. It runs on a thread that is in `call`, or is waiting on `clock`.
    """

    def __init__(
        self,
        target: str,
        token: str | None = None,
        ask: Confirm | None = None,
        folder: Path | None = None,
    ) -> None:
        self.clock = clock = AskingClock()
        self._connect = partial(BlockingClient, target.strip(), token, ask, folder, clock)
        self._target, self._blocking = target, self._connect()
        self._expired: list[BlockingClient] = []  # their calls may still be open
        self._renewing, self._is_closed = Lock(), False
        server = self._blocking.client.server_info
        self.is_deskplan = server is not None and server.name == wire.SERVER_NAME
        self.revision = self._blocking.client.protocol_version
        try:
            self._tools, self.keep_out = _list_tools(self._blocking)
        except BaseException:
            self.close()
            raise

    def tools(self) -> Mapping[str, Tool]:
        return self._tools

    def call(self, call: Call) -> Reply:
        return self._call(call, in_background=False)

    def start(self, call: Call) -> Future[Reply]:
        return on_thread(lambda: self._call(call, in_background=True))

    def _call(self, call: Call, *, in_background: bool) -> Reply:
        wire.check_arguments(self._tools, call)
        call_id = call.id or uuid4().hex
        meta = wire.CallMeta(id=call_id, timeout=call.timeout).spell()
        send = methodcaller("call_tool", call.tool, dict(call.arguments), meta=meta)
        patience = call.timeout + (STOP_SECONDS if self.is_deskplan else 0)
        if call.cancel.is_set():
            return Reply(Status.TIMEOUT, {}, "Cancelled before it was sent.")
        start = monotonic()
        result = self._request(send, patience, call.cancel, in_background)
        if result:
            return self._read(result, monotonic() - start)
        moves = self._tools[call.tool].moves
        ending = self._recall(call_id, STOP_SECONDS, in_background) if moves else None
        if ending and ending.status is Status.REFUSED:  # barred, so nothing has moved or will
            return ending._replace(status=Status.TIMEOUT)
        waited = monotonic() - start
        silence = f"No reply after {waited:.1f} s. A cancel was sent, but not confirmed."
        return ending or Reply(Status.UNANSWERED, {}, silence, waited)

    def recall(self, call_id: str) -> Reply | None:
        """Waits if the call is still running. `REFUSED` if it never ran; then it never will."""
        return self._recall(call_id, RECALL_SECONDS)

    def close(self) -> None:
        with self._renewing:
            self._is_closed = True
            for connection in (*self._expired, self._blocking):
                connection.close()

    def _request(
        self, send: Callable[[Client], Any], timeout: float, cancel: Event, in_background: bool
    ) -> Any:
        def on(connection: BlockingClient) -> Any:
            sending = partial(send, connection.client)
            return connection.request(sending, timeout, cancel, in_background=in_background)

        used = self._blocking
        try:
            return on(used)
        except SessionLost:
            self._renew(used)
        return None if cancel.is_set() else on(self._blocking)

    def _renew(self, expired: BlockingClient) -> None:
        """Begin a new session, unless another thread has."""
        with self._renewing:
            if self._is_closed or self._blocking is not expired:
                return
            for connection in [each for each in self._expired if each.is_idle]:
                self._expired.remove(connection)
                connection.close()
            with ExitStack() as unless_it_fits:
                fresh = unless_it_fits.enter_context(closing(self._connect()))
                tools, keep_out = _list_tools(fresh)
                if keep_out != self.keep_out or _schemas(tools) != _schemas(self._tools):
                    raise RigError("The MCP server came back with other tools or keep-out zones.")
                unless_it_fits.pop_all()
            self._expired.append(expired)
            self._blocking = fresh

    def _recall(self, call_id: str, timeout: float, in_background: bool = False) -> Reply | None:
        if not self.is_deskplan:
            return None
        send = methodcaller("request", wire.RECALL, wire.RecallParams(id=call_id))
        result = self._request(send, timeout, Event(), in_background)
        return self._read(result.reply, 0) if result and result.reply else None

    def _read(self, result: types.CallToolResult, wall_seconds: float) -> Reply:
        # Its last part repeats the data, for hosts that show only text.
        if self.is_deskplan and result.structured_content is not None:
            result.content = result.content[:-1]
        reply = wire.read_reply(result, wall_seconds)
        return reply if reply.ok else reply._replace(text=redacted(reply.text, self._target))


def _list_tools(connection: BlockingClient) -> tuple[dict[str, Tool], tuple[Zone, ...]]:
    """With the zones that the server says it enforces."""
    tools: dict[str, Tool] = {}
    keep_out: tuple[Zone, ...] = ()
    cursor = None
    for _ in range(MAX_PAGES):
        page = connection.request(
            partial(connection.client.list_tools, cursor=cursor), START_SECONDS
        )
        if page is None:
            raise RigError(f"The MCP server did not list its tools in {START_SECONDS:g} s.")
        keep_out += wire.ListMeta.read(page.meta).keep_out
        for listed in page.tools:
            if wire.NOT_A_SKILL not in (listed.meta or {}):
                tools[listed.name] = wire.read_tool(listed)
        if not (cursor := page.next_cursor):
            return tools, keep_out
    raise RigError(f"The MCP server's list of tools goes on for over {MAX_PAGES} pages.")


def _schemas(tools: Mapping[str, Tool]) -> dict[str, object]:
    return {name: tool.schema for name, tool in tools.items()}
