"""Whole-task success, by loop and by fault."""

from deskplan.grader.episodes import LOOPS, OURS, Agent
from deskplan.grader.pool import Pool
from deskplan.grader.table import Table
from deskplan.studies.desks import RandomDesks
from deskplan.worlds.desk.dials import DeskDials

RECOVERY = {
    "grasp 0.85": DeskDials(),
    "drift 0.15": DeskDials(drift_p=0.15),
    "miss 0.10": DeskDials(miss_p=0.10),
    "drift 0.15, miss 0.10": DeskDials(drift_p=0.15, miss_p=0.10),
    "miss 0.25": DeskDials(miss_p=0.25),
    "bias 0.10": DeskDials(bias_p=0.10),
}
LADDER = {
    "slip": DeskDials(),
    "blind": DeskDials(blind_p=1),
    "nudge": DeskDials(nudge_p=0.5),
    "wedge": DeskDials(wedge_p=1),
    "sweep": DeskDials(sweep_p=0.15),
}


def recovery(pool: Pool) -> Table:
    """The three reference loops and ours, by dial setting."""
    cells = {
        (setting, loop): RandomDesks(Agent(loop), dials)
        for setting, dials in RECOVERY.items()
        for loop in LOOPS
    }
    biased = RECOVERY["bias 0.10"]
    cells["bias 0.10, a person", OURS] = RandomDesks(Agent(), biased, person=True)
    cells["bias 0.10, one view", OURS] = RandomDesks(Agent(), biased, one_view=True)
    columns = ("step_completion", "false_done", "wrong_bin", "interventions", "robot_seconds")
    return _table("Recovery", pool, cells, columns)


def ladder(pool: Pool) -> Table:
    """Retrying alone, and looking again alone, against the whole ladder."""
    cells = {
        (setting, loop): RandomDesks(Agent(loop), dials, rich=True)
        for setting, dials in LADDER.items()
        for loop in ("retry", "reperceive", OURS)
    }
    columns = ("step_completion", "actions", "ended_on_budget", "false_done")
    return _table("The ladder", pool, cells, columns)


def _table(
    title: str, pool: Pool, cells: dict[tuple[str, str], RandomDesks], columns: tuple[str, ...]
) -> Table:
    rows = [
        {"setting": setting, "loop": loop, **pool.run(cell, f"{setting}: {loop}").as_json()}
        for (setting, loop), cell in cells.items()
    ]
    return Table(title, rows, ("setting", "loop", "success", *columns, "causes"))
