"""A small OpenAI-compatible server on loopback, which says what it is told to say."""

import json
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

from deskplan.language.client import Model


class Raw(NamedTuple):
    """An HTTP response to send as it is, with a pause before each of its bytes."""

    status: int
    body: str
    pause: float = 0.0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(Raw(200, json.dumps({"data": [{"id": name} for name in self.server.names]})))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        answer = self.server.answer(request)
        if not isinstance(answer, Raw):
            message = {"content": answer if isinstance(answer, str) else json.dumps(answer)}
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            answer = Raw(200, json.dumps({"choices": [{"message": message}], "usage": usage}))
        self.send(answer)

    def send(self, raw):
        body = raw.body.encode()
        with suppress(ConnectionError):
            self.send_response(raw.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            for piece in [bytes([byte]) for byte in body] if raw.pause else [body]:
                time.sleep(raw.pause)
                self.wfile.write(piece)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(*answers, names=("fake",)):
    """Gives the answers in turn, then the last one again. A function is called with the request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.names, server.requests, server.headers = names, [], []
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    server.model = Model(server.url, "fake")

    def answer(request):
        scripted = answers[min(len(server.requests), len(answers)) - 1]
        return scripted(request) if callable(scripted) else scripted

    server.answer = answer
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def orders(*given):
    return {"orders": [dict(zip(("do", "what", "where"), o, strict=False)) for o in given]}


def fields(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def knowing(groups):
    """Answers questions about categories, from a table of each group's members."""

    def answer(request):
        question = request["messages"][-1]["content"]
        ((field, shape),) = fields(request).items()
        if field == "true":
            kind, group = question[2:-1].split(" is a kind of ")
            return {field: kind in groups.get(group, ())}
        return {field: max(shape["enum"], key=lambda group: field in groups.get(group, ()))}

    return answer
