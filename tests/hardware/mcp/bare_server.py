"""The minimal desk in bare JSON-RPC, as somebody else might write it, with a choice of vices.

Usage: bare_server.py [VICE [LOG]]. It speaks the oldest revision, and ignores unknown methods.
"""

import json
import os
import subprocess
import sys
import time

VICE = sys.argv[1] if len(sys.argv) > 1 else ""
LOG = sys.argv[2] if len(sys.argv) > 2 else os.devnull
ARGUMENTS = {"look": [], "pick": ["item_id"], "place": ["bin"], "home": []}
desk = {"obj0": "mug", "obj1": "pen", "obj2": "gadget"}
held = []


def say(line):
    print(line, flush=True)


def note(entry):
    with open(LOG, "a") as log:  # noqa: PTH123
        print(json.dumps(entry), file=log)


def result(data):
    text = [{"type": "text", "text": json.dumps(data)}]
    return {"content": text} | ({} if VICE == "text-only" else {"structuredContent": data})


def failure(text):
    return {"content": [{"type": "text", "text": text}], "isError": True}


def skill(name, arguments):
    if name == "look":
        seen = [{"id": i, "kind": kind, "x": 0.1, "y": 0.3} for i, kind in desk.items()]
        return result({"things" if VICE == "misnamed" else "objects": seen})
    if name == "pick":
        if held or arguments["item_id"] not in desk:
            return result({}) if VICE == "never-fails" else failure('{"holding": "obj0"}')
        held.append(desk.pop(arguments["item_id"]))
        return result({"holding": arguments["item_id"]})
    if name == "place":
        if not held:
            return failure("nothing is held")
        held.clear()
        return result({"bin": arguments["bin"]})
    return result({})


def misbehave(request_id):
    """Returns whether the request has had all the answer that it will get."""
    reply = {"jsonrpc": "2.0", "id": request_id}
    match VICE:
        case "dies":
            raise RuntimeError("the bus is gone")
        case "orphan":
            note({"pid": subprocess.Popen(["sleep", "600"]).pid})
            os._exit(9)
        case "truncated":
            say(json.dumps(reply)[:-1] + ', "result": {"conte')
        case "garbage":
            say("Segmentation fault")
        case "wrong-shape":
            say(json.dumps(reply | {"result": {"content": 7}}))
        case "deep":
            say(json.dumps(reply)[:-1] + ', "result": ' + "[" * 9999 + "]" * 9999 + "}")
        case "bad-meta":
            say(json.dumps(reply | {"result": result({}) | {"_meta": {"deskplan/seconds": -1}}}))
        case "endless":
            while True:
                sys.stdout.write("x" * 2**16)
        case "flood":
            while True:
                sys.stdout.write("y\n" * 2**10)
        case "bad-params":
            say(json.dumps(reply | {"error": {"code": -32602, "message": "no such item"}}))
        case "internal":
            say(json.dumps(reply | {"error": {"code": -32603, "message": "oops"}}))
        case "wedged":
            time.sleep(600)
        case "late":
            time.sleep(0.6)
            return False
        case "chatty":
            say("picking {'it': 'up'}")
            return False
        case _:
            return VICE == "silent"
    return True


def answer(request):
    match request["method"]:
        case "server/discover" if VICE == "newest-only":
            return {"supportedVersions": ["2026-07-28"], "capabilities": {}}
        case "initialize":
            server = {"name": "bare", "version": "1"}
            return {"protocolVersion": "2024-11-05", "capabilities": {}, "serverInfo": server}
        case "tools/list":
            schemas = {
                name: {"properties": {n: {"type": "string"} for n in names}, "required": names}
                for name, names in ARGUMENTS.items()
            }
            tools = [{"name": n, "inputSchema": {"type": "object"} | s} for n, s in schemas.items()]
            return {"tools": tools}
        case "tools/call":
            name = request["params"]["name"]
            if name != "pick" or not misbehave(request["id"]):
                return skill(name, request["params"].get("arguments", {}))
    return None


note({"pid": os.getpid()})
say("Desk server 1.0, listening on stdin")
for request in map(json.loads, sys.stdin):
    note(request)
    if VICE == "newest-only" and request["method"] == "initialize":
        error = {"code": -32601, "message": "Method not found"}
        say(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": error}))
    elif (found := answer(request)) is not None:
        if VICE == "newest-only":
            found |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
        say(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": found}))
