"""Which rig to use, and what comes of opening it."""

from pathlib import Path
from typing import Any, NamedTuple

from deskplan.hardware.rig import Rig
from deskplan.worlds.dials import Dials
from deskplan.worlds.world import World


class RigChoice(NamedTuple):
    rig: str | None = None  # a simulator's name or a rig file; by default the job's own simulator
    mcp: str | None = None
    seed: int = 0
    dials: Dials = Dials()
    video: Path | None = None


class Bench(NamedTuple):
    rig: Rig
    world: World[Any] | None = None  # None: there is no ground truth
