"""Looks that come late, while every skill works."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random

from deskplan.grader.pool import Pool
from deskplan.grader.statistics import Episode
from deskplan.grader.table import Table
from deskplan.studies.sensors.catalogue import IN_FULL_VIEW, StudyTask
from deskplan.studies.sensors.rehearsal import figures, rehearse
from deskplan.worlds.pddl.dials import PddlDials

BANDS = tuple(pairwise((0, 0, 0.033, 0.3, 1, 3)))  # seconds
LONG = ((3, 15), (15, 30))  # the second outlasts the watch for a step's effects
DECLARATIONS = UNDECLARED, BY_AGE, BY_LAG = "undeclared", "age", "look.lag"
STALL_P = 0.3
COLUMNS = ("task", "setting", "success", "false_done", "twice", "blamed", "logged", "robot_seconds")
NOTES = (
    "Lag: the seeds take the flicker tasks in turn, and each draws its worst lag from the band. A "
    f"stalling camera has part of that as steady lag, and freezes for the rest at {STALL_P:.0%} of "
    "calls. look.lag declares the worst.",
    "Twice, blamed and logged count the runs in which an irreversible step took effect twice, a "
    "working skill was blamed, and any failure was logged.",
)


@dataclass(frozen=True)
class Lag:
    tasks: tuple[StudyTask, ...]
    band: tuple[float, float]
    stalling: bool
    declaration: str

    def __call__(self, seed: int) -> Episode:
        random = Random(f"lag {seed}")
        worst = random.uniform(*self.band)
        stall = random.uniform(0, worst) if self.stalling else 0
        dials = PddlDials(
            lag=worst - stall,
            stall_p=STALL_P if self.stalling else 0,
            stall_seconds=stall,
            age=self.declaration == BY_AGE,
        )
        world = self.tasks[seed % len(self.tasks)].world
        return rehearse(world, dials, seed, worst if self.declaration == BY_LAG else None)


def lag(pool: Pool, bands: Sequence[tuple[float, float]] = BANDS) -> Table:
    tasks, rows = tuple(map(StudyTask.own, IN_FULL_VIEW)), []
    for (low, high), stalling, declaration in product(bands, (False, True), DECLARATIONS):
        if stalling and not high:
            continue
        name = f"lag {low:g} to {high:g} s" if high else "no lag"
        setting = f"{'stalling' if stalling else 'steady'}, {declaration}"
        summary = pool.run(Lag(tasks, (low, high), stalling, declaration), f"{name}: {setting}")
        rows.append({"task": name, "setting": setting, **figures(summary, COLUMNS)})
    return Table("Lag", rows, COLUMNS, NOTES)
