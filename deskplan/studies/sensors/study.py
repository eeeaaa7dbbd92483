"""The parts as one study."""

from collections.abc import Callable, Sequence
from pathlib import Path

from deskplan.errors import InputError
from deskplan.grader.pool import Pool
from deskplan.grader.table import Table
from deskplan.studies.parts import choose, joined
from deskplan.studies.sensors.catalogue import StudyTask
from deskplan.studies.sensors.flicker import flicker
from deskplan.studies.sensors.lag import LONG, lag
from deskplan.studies.sensors.views import views


def sensors(pool: Pool, parts: Sequence[str] = (), ipc: Path | None = None) -> Table:
    """By default, every part. `ipc` is a folder of competition tasks, to add to the flicker."""
    others = StudyTask.ipc(ipc) if ipc else []
    studies: dict[str, Callable[[Pool], Table]] = {
        "flicker": lambda pool: flicker(pool, others),
        "lag": lag,
        "long-lag": lambda pool: lag(pool, LONG),
        "views": views,
    }
    chosen = choose(parts, studies)
    if ipc and "flicker" not in chosen:
        raise InputError("--ipc adds tasks only to --part flicker.")
    return joined("Sensors", {name: studies[name](pool) for name in chosen})
