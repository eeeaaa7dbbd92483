"""A stand-in for a robot whose MCP server was written with no thought of deskplan.

Its tools have other names, its replies another shape, and it reports a failed grasp
as data. rig.yaml adapts it.
"""

from typing import Any, Literal

from mcp.server.mcpserver import MCPServer

server = MCPServer("workcell", log_level="WARNING")
table = {"a17": "mug", "a18": "pen", "a19": "book", "a20": "gadget"}
gripper: list[str] = []


@server.tool()
def scan_table() -> dict[str, Any]:
    """List what the camera detects. Positions are in metres."""
    return {
        "detections": [
            {"tag": tag, "label": label, "position": [0.2, int(tag[1:]) / 10 - 1.8]}
            for tag, label in table.items()
        ]
    }


@server.tool()
def grasp(target: str, speed: float) -> dict[str, Any]:
    """Grasp a tagged object, at a fraction of full speed."""
    if gripper or target not in table:
        return {"success": False}
    del table[target]
    gripper.append(target)
    return {"success": True, "grasped": target}


@server.tool()
def drop_into(container: Literal["sink", "tray", "shelf"]) -> dict[str, Any]:
    """Release the object above a container."""
    success = bool(gripper)
    gripper.clear()
    return {"success": success}


@server.tool()
def go_to_pose(name: str) -> dict[str, Any]:
    """Move to a stored pose."""
    return {"success": name == "rest"}


if __name__ == "__main__":
    server.run()
