"""A minimal desk server such as somebody else would write: the SDK's defaults, text-only errors.

Usage: foreign_desk.py LOG [PORT]. It appends each thing that it files to LOG.
"""

import sys
import time
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("foreign desk")
desk = {"obj0": "mug", "obj1": "gadget", "obj2": "pen", "obj3": "book"}
hand, slips = [], ["obj2"]


@server.tool()
def look() -> dict[str, Any]:
    return {"objects": [{"id": i, "kind": kind, "x": 0.1, "y": 0.2} for i, kind in desk.items()]}


@server.tool()
def pick(item_id: str) -> dict[str, Any]:
    if item_id in slips:
        slips.remove(item_id)
        raise ToolError("oops")
    if hand or item_id not in desk:
        raise ToolError("no")
    hand.append((item_id, desk.pop(item_id)))
    return {"holding": item_id}


@server.tool()
def place(bin: str) -> dict[str, Any]:
    if not hand:
        raise ToolError("no")
    with Path(sys.argv[1]).open("a") as log:
        print(hand.pop()[1], bin, file=log)
    time.sleep(0.3)
    return {"bin": bin}


@server.tool()
def home() -> dict[str, Any]:
    return {}


if len(sys.argv) > 2:
    server.run("streamable-http", port=int(sys.argv[2]))
else:
    server.run()
