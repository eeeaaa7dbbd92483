"""A small OpenAI-compatible server on loopback, which says what it is told to say."""

import json
import re
import time
from contextlib import contextmanager, suppress
from functools import partial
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
    """A desk's orders, each a verb, a mention and perhaps a place."""

    def entry(verb, what, where=None):
        if where is not None:
            return {verb: {"what": [what], "in": where}}
        return {verb: what if verb in ("ask", "cannot") else [what]}

    return {"orders": [entry(*order) for order in given]}


def fields(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def knowing(meanings):
    """Answers closed questions, from a table of the kinds, objects or sentences that words mean."""

    def fit(one, other):
        return one in meanings.get(other, ()) or other in meanings.get(one, ())

    def answer(request):
        question, asked = request["messages"][-1]["content"], fields(request)
        quoted = re.findall(r'"([^"]*)"', question)
        if "english" in asked:
            text = question.partition("Text: ")[2]
            return {
                "language": "Other" if text in meanings else "English",
                "english": meanings.get(text, ""),
            }
        if "forbid" in question:
            return {"answer": "yes" if "avoid" in question else "no"}
        if "countable" in question:
            return {"answer": "no" if quoted[0].endswith(("s", "ery")) else "yes"}
        if "answer" in asked:
            counting = re.fullmatch(r"Does a (.*) usually count as (.*)\?", question)
            return {"answer": "yes" if fit(*(counting.groups() if counting else quoted)) else "no"}
        if "fit" in asked:
            return {"fit": [each for each in quoted[:-1] if fit(each.split()[0], quoted[-1])]}
        return {words: max(asked[words]["enum"], key=partial(fit, words)) for words in asked}

    return answer


def translating(given, meanings=()):
    """A model that gives these orders for any instruction."""
    return lambda request: (
        given if "orders" in fields(request) else knowing(dict(meanings))(request)
    )


def statement(subjects, rest, objects=(), spared=(), **bound):
    """Its text, and its parts."""
    but = "".join(f" except {name}" for name in spared)
    parts = {"subjects": subjects, "except": spared, "objects": objects, "bound": bound or None}
    return f"{' and '.join(subjects)}{but} {rest}", parts


def stating(*statements, meanings=()):
    """A model that makes these statements of any instruction."""
    parts = dict(statements)

    def answer(request):
        if "end" in fields(request):
            return {"end": list(parts)}
        if "subjects" in fields(request):
            return parts[request["messages"][-1]["content"]]
        return knowing(dict(meanings))(request)

    return answer
