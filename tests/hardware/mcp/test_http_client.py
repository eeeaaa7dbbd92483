import gzip
import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from deskplan.errors import RigError
from deskplan.hardware.mcp.client import McpRig
from deskplan.hardware.rig import Call, Status

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-03-26",
        "capabilities": {},
        "serverInfo": {"name": "rough", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "pick", "inputSchema": {"type": "object"}}]},
}


class Rough(BaseHTTPRequestHandler):
    """Greets properly. A call's `vice` argument says how to answer it."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.heard.append(request["method"])
        vice = request.get("params", {}).get("arguments", {}).get("vice")
        result = RESULTS.get(request["method"], {"content": []})
        body = json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "result": result}).encode()
        if vice == "late":
            self.server.ending.wait()
        if vice == "hangs-up":
            return
        with suppress(OSError):
            self.send_response(500 if vice == "error" else 200 if "id" in request else 202)
            kind = "text/event-stream" if vice == "endless-events" else "application/json"
            self.send_header("content-type", kind)
            if vice == "compressed":
                self.send_header("content-encoding", "gzip")
                body = gzip.compress(b" " * 2**24 + body)
            self.end_headers()
            while vice in ("endless", "endless-events"):
                self.wfile.write(b": " + b" " * 2**16 + b"\n\n")
            self.wfile.write(body[:20] if vice in ("truncated", "error") else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def rough():
    with ThreadingHTTPServer(("127.0.0.1", 0), Rough) as server:
        server.heard, server.ending = [], Event()
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with McpRig(f"http://127.0.0.1:{server.server_port}/mcp") as server.rig:
                yield server
        finally:
            server.ending.set()
            server.shutdown()


@pytest.mark.parametrize(
    ("vice", "message"),
    [
        ("truncated", "Failed to parse"),
        ("endless", "larger than the limit"),
        ("endless-events", "larger than the limit"),
        ("compressed", "compressed reply"),
        ("hangs-up", "was lost"),
        ("error", "answered with error"),
    ],
)
def test_a_broken_http_reply_is_reported_without_waiting_for_the_timeout(rough, vice, message):
    with pytest.raises(RigError, match=message):
        rough.rig.call(Call("pick", {"vice": vice}, timeout=3600))


def test_a_late_http_reply_is_unanswered_and_cancelled(rough):
    assert rough.rig.call(Call("pick", {"vice": "late"}, 0.2)).status is Status.UNANSWERED
    assert rough.rig.call(Call("pick")).ok
    assert "notifications/cancelled" in rough.heard
