"""An open rig, and the gate that is put in front of it."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from deskplan.domain.safety import Safety, Zone
from deskplan.errors import InputError
from deskplan.executor.bindings import ToolBindings
from deskplan.executor.memory import Memory
from deskplan.executor.settings import Settings
from deskplan.hardware.confirmation import Confirm
from deskplan.hardware.forbidden import Forbidden
from deskplan.hardware.gate import Check, Gate
from deskplan.hardware.preconditions import Preconditions
from deskplan.hardware.rig import Rig
from deskplan.hardware.tools import contracts_of
from deskplan.hardware.tracker import Tracker
from deskplan.hardware.unidentified import Unidentified
from deskplan.perception.frames import Frames
from deskplan.worlds.scheduled_rig import ScheduledRig
from deskplan.worlds.simulator import Simulator
from deskplan.worlds.world import World

if TYPE_CHECKING:
    from deskplan.hardware.mcp.client import McpRig


class Connection(NamedTuple):
    rig: Rig
    safety: Safety  # the rules in force
    enforced_zones: Collection[Zone] = ()
    simulator: Simulator[Any] | None = None  # None: there is no ground truth
    server: McpRig | None = None
    is_foreign: bool = True  # our simulators, arm and server test preconditions by themselves

    @property
    def simulates_time(self) -> bool:
        """It is a simulator whose steps last as long as the task says, and so always end."""
        rig = self.simulator.rig if self.simulator else None
        return isinstance(rig, ScheduledRig) and rig.keeps_time

    def with_time_unit(self, seconds: float) -> Connection:
        """Tell a simulator how long a unit of the task's time is."""
        if self.simulator:
            self.simulator.time_unit = seconds
        return self


def guard(
    world: World,
    connection: Connection,
    ask: Confirm | None = None,
    *,
    risk: float = Settings.risk,
    any_caller: bool = False,
    memory: Memory | None = None,
) -> Gate:
    """Put the gate in front. If that cannot be done, the rig is closed.

    `ask` answers requests for confirmation; without it, whatever needs one is refused.
    `any_caller` says that the calls may not come from our executor, which looks before each step.
    """
    rig, safety, adapter = connection.rig, connection.safety, world.adapter()
    try:
        _check_zones_are_enforced(connection)
        adapter.amend(contracts_of(rig.tools()))
        has_checks = any_caller or safety.forbidden or safety.confirm
        views = ToolBindings(adapter, rig.tools()).views if has_checks else ()
        frames = Frames(adapter.look.lag, None, rig.clock.now())
        tracker = Tracker(adapter, views, risk, frames)
        if memory:
            tracker.remember(memory.objects, memory.values)
        checks: list[Check] = [Forbidden(safety.forbidden, tracker)] if safety.forbidden else []
        if connection.is_foreign and has_checks:
            checks.append(Preconditions(tracker))
        if any_caller and any(adapter.kind_variable("", type_) for type_ in adapter.domain.types):
            checks.append(Unidentified(tracker, ask))
        if any_caller and connection.simulator:
            checks += connection.simulator.checks()
        return Gate(rig, tracker, checks, confirm=safety.confirm, ask=ask)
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
