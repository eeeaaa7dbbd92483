"""Running a server on stdio or HTTP.

The protocol runs on a background thread and the rig on the caller's. So a cancel is heard during a
motion, and Ctrl-C passes through the rig's own code, which stops the arm.
"""

import asyncio
import ipaddress
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any

import anyio
import uvicorn
from mcp import stdio_server
from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from deskplan.errors import InputError, RigError
from deskplan.hardware.mcp.ledger import Ledger
from deskplan.hardware.mcp.server import HUNG_UP
from deskplan.hardware.mcp.transports import TOKEN_VARIABLE

LAST_WORDS_SECONDS = 0.3  # for a caller to be told why the server is leaving


def serve_stdio(server: Server[Any], ledger: Ledger) -> None:
    """Serve until the client closes stdin."""

    async def listen() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    _work_beside(listen, ledger)


def bind(host: str, port: int, token: str | None) -> socket.socket:
    """A listening socket. Any address but loopback needs a token."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not token and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"On {host}, anyone on the network could move the arm. "
                f"Set {TOKEN_VARIABLE} to a long secret, here and for the client."
            )
        return socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error}.") from None


def url_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}/mcp"


def serve_http(
    server: Server[Any], ledger: Ledger, listener: socket.socket, token: str | None
) -> None:
    """Serve until interrupted."""
    # Without a token, these checks are all that keeps a web page from reaching loopback.
    hosts = [f"{_host_of(listener)}:*", "localhost:*"]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"http://{host}" for host in hosts],
        validate_host=not token,
    )
    app = _guarded(server.streamable_http_app(transport_security=security), token)
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none")
    # asyncio sets this only on sockets that it made, and without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _work_beside(lambda: uvicorn.Server(config).serve([listener]), ledger)


def _host_of(listener: socket.socket) -> str:
    host: str = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host


def _guarded(app: ASGIApp, token: str | None) -> ASGIApp:
    """Check the token, and give each request an event that is set when its client has gone."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and token:
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            matches = secrets.compare_digest(given.encode("latin-1"), token.encode())
            if scheme.lower() != "bearer" or not matches:
                refusal = PlainTextResponse("Bad token.", 401, {"www-authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        hung_up = scope[HUNG_UP] = asyncio.Event()
        try:
            return await app(scope, receive, send)
        finally:
            hung_up.set()

    return guard


def _work_beside(listen: Callable[[], Awaitable[None]], ledger: Ledger) -> None:
    ended: Future[None] = Future()

    def run() -> None:
        try:
            anyio.run(listen)
        except BaseException as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)
        ledger.finish()

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    Thread(target=run, daemon=True).start()
    try:
        ledger.work()
    finally:
        wait([ended], LAST_WORDS_SECONDS)
        signal.signal(signal.SIGTERM, before)
    if failure := ended.exception():
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        raise RigError(f"The connection failed: {failure!r}")
