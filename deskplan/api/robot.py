"""A rig to drive by hand, in a REPL."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from typing import Any

from deskplan.api.choice import RigChoice
from deskplan.api.jobs import load
from deskplan.api.keywords import dials_and_settings
from deskplan.api.rigs import open_rig
from deskplan.errors import BadCall, did_you_mean
from deskplan.hardware.ask import ask_on_terminal
from deskplan.hardware.rig import Call, Reply
from deskplan.hardware.wrapper import Wrapper
from deskplan.worlds.world import World


class Robot(Wrapper):
    """Each of the rig's tools is a method: `robot.look()`, `robot.pick("pen_1")`."""

    world: World[Any] | None = None

    def __getattr__(self, name: str) -> Callable[..., Reply]:
        tools = {} if name.startswith("_") else self._by_method_name()
        if name not in tools:
            raise AttributeError(f"The rig has no tool {name!r}.{did_you_mean(name, tools)}")
        tool = self.tools()[tools[name]]

        def call(*values: Any, **named: Any) -> Reply:
            if len(values) > len(tool.parameters):
                raise BadCall(f"{tool.name} takes ({', '.join(tool.parameters)}).")
            return self.call(
                Call(tool.name, dict(zip(tool.parameters, values, strict=False)) | named)
            )

        call.__doc__ = tool.description
        return call

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._by_method_name()]

    def _by_method_name(self) -> Mapping[str, str]:
        return {name.replace("-", "_"): name for name in self.tools()}


def connect(
    *task: Any,
    rig: str | PathLike[str] | None = None,
    mcp: str | None = None,
    seed: int = 0,
    **dials: float,
) -> Robot:
    """Open a task's simulator, a rig file or an MCP server, behind the safety gate."""
    choice = RigChoice(fspath(rig) if rig else None, mcp, seed, dials_and_settings(dials)[0])
    bench = open_rig(load(task), choice, ask_on_terminal())
    robot = Robot(bench.rig)
    robot.world = bench.world
    return robot
