"""The one place where a command gets its rig, and where the gate is put in front of it."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from deskplan.api.choice import Bench, RigChoice
from deskplan.api.jobs import Job
from deskplan.api.simulators import SIMULATORS, simulate
from deskplan.domain.safety import Safety, Zone
from deskplan.errors import InputError, did_you_mean
from deskplan.executor.toolbox import Toolbox
from deskplan.hardware.ask import Ask
from deskplan.hardware.forbidden import Forbidden
from deskplan.hardware.gate import Check, Gate
from deskplan.hardware.rig import LOOK, Rig
from deskplan.worlds.world import World

if TYPE_CHECKING:
    from deskplan.hardware.mcp.client import McpRig
    from deskplan.hardware.rig_file import RigFile

OPTIONAL_ARGUMENTS = {LOOK: ("view",), "place": ("x", "y")}


class Connection(NamedTuple):
    """A rig with no gate yet."""

    rig: Rig
    safety: Safety  # the layout's rules and the rig file's
    enforced_zones: Collection[Zone] = ()
    world: World[Any] | None = None
    server: McpRig | None = None
    is_foreign: bool = True  # our simulators, arm and server test preconditions by themselves


def open_rig(job: Job, choice: RigChoice, ask: Ask | None = None) -> Bench:
    """`ask` answers requests for confirmation. Without it, whatever needs one is refused."""
    connection = connect(job, choice, ask)
    return Bench(guard(job, connection, ask), connection.world)


def connect(job: Job, choice: RigChoice, ask: Ask | None = None) -> Connection:
    safety = job.layout.safety if job.layout else Safety.model_construct()
    if choice.mcp is None and (choice.rig is None or choice.rig in SIMULATORS):
        world = simulate(job, choice)
        zones = safety.keep_out.values() if choice.rig == "physics" else ()
        return Connection(world.rig, safety, zones, world, is_foreign=False)

    if choice.rig in SIMULATORS:
        raise InputError(f"--rig {choice.rig} is a simulator and --mcp is a server. Choose one.")
    choice.dials.check_apply_to(None)
    if choice.video:
        raise InputError("--video needs --rig physics.")
    file = _read_rig_file(choice.rig)
    safety |= file.safety
    if file.arm is None:
        return _connect_to_server(job, choice, file, safety, ask)
    if choice.mcp is not None or job.layout is None:
        raise InputError(f"{choice.rig} describes an arm, which needs a layout and no --mcp.")
    from deskplan.hardware.arm.real import open_arm

    arm = open_arm(file.arm, job.layout.rules.model_copy(update={"safety": safety}))
    return Connection(arm, safety, safety.keep_out.values(), is_foreign=False)


def guard(job: Job, connection: Connection, ask: Ask | None, *, any_caller: bool = False) -> Gate:
    """Put the gate in front. If that cannot be done, the rig is closed.

    `any_caller` says that the calls may not come from our executor, which looks before each step.
    """
    rig, safety, brief = connection.rig, connection.safety, job.brief
    try:
        _check_zones_are_enforced(connection)
        checks: list[Check] = [Forbidden(safety.forbidden, brief)] if safety.forbidden else []
        if connection.is_foreign and (any_caller or safety.forbidden or safety.confirm):
            from deskplan.hardware.preconditions import Preconditions

            checks.append(Preconditions(brief))
        if any_caller and connection.world and job.layout:
            from deskplan.worlds.spill import Spill

            checks.append(Spill(connection.world))
        views = Toolbox(brief, rig.tools()).views if checks else ()
        return Gate(rig, brief, checks, views=views, confirm=safety.confirm, ask=ask)
    except BaseException:
        rig.close()
        raise


def _check_zones_are_enforced(connection: Connection) -> None:
    for name, zone in connection.safety.keep_out.items():
        if zone not in connection.enforced_zones:
            raise InputError(
                f"This rig cannot keep out of {name!r}: its paths are not known here. Use --rig "
                "physics, an arm, or a `deskplan serve` that has the same zone; or remove keep_out."
            )


def _read_rig_file(name: str | None) -> RigFile:
    from deskplan.hardware.rig_file import RigFile, read_rig_file

    if name is None:
        return RigFile.model_construct()
    if not Path(name).exists():
        hint = "" if Path(name).suffix else did_you_mean(name, SIMULATORS)
        raise InputError(f"--rig {name} is neither a simulator nor a file.{hint}")
    return read_rig_file(Path(name))


def _connect_to_server(
    job: Job, choice: RigChoice, file: RigFile, safety: Safety, ask: Ask | None
) -> Connection:
    from deskplan.hardware.mapped import MappedRig
    from deskplan.hardware.mcp.client import McpRig
    from deskplan.hardware.mcp.token import read_token

    if choice.mcp is not None:
        server = McpRig(choice.mcp, read_token(), ask)
    elif file.mcp is not None:
        server = McpRig(file.mcp, read_token(), ask, Path(choice.rig or "").parent)
    else:
        raise InputError(f"{choice.rig} names no robot. Add 'mcp' or 'arm' to it, or give --mcp.")
    try:
        rig = MappedRig(server, file.tools, _vocabulary(job), choice.rig or "")
    except BaseException:
        server.close()
        raise
    return Connection(
        rig, safety, server.keep_out, server=server, is_foreign=not server.is_deskplan
    )


def _vocabulary(job: Job) -> dict[str, tuple[str, ...]]:
    required = {skill.tool: tuple(skill.positions) for skill in job.brief.skills.values()}
    return {
        tool: (*arguments, *OPTIONAL_ARGUMENTS.get(tool, ()))
        for tool, arguments in {LOOK: (), **required}.items()
    }
