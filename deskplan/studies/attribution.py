"""How often the cause that the agent names is the true one, and what each monitor catches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from deskplan.executor.diagnosis import DETAILS
from deskplan.executor.monitors import Monitors
from deskplan.grader.episodes import Agent
from deskplan.grader.faults import NO_FAULT, UNNOTICED
from deskplan.grader.pool import Pool
from deskplan.grader.statistics import Summary, wilson
from deskplan.grader.table import Table
from deskplan.studies import ablations
from deskplan.studies.desks import RandomDesks
from deskplan.worlds.desk.dials import DeskDials
from deskplan.worlds.desk.simulator.faults import TRUE_CAUSE

SOUND = DeskDials(grasp_p=1)
SINGLE_FAULTS = {
    "slip": DeskDials(grasp_p=0.85),
    "lie": replace(SOUND, lie_p=0.15),
    "wedge": replace(SOUND, wedge_p=1),
    "hang": replace(SOUND, hang_p=0.1),
    "drift": replace(SOUND, drift_p=0.15),
    "nudge": replace(SOUND, nudge_p=0.25),
    "sweep": replace(SOUND, sweep_p=0.15),
    "blind": replace(SOUND, blind_p=1),
    "bias": replace(SOUND, bias_p=0.1),
    "miss": replace(SOUND, miss_p=0.1),
}
DIAGNOSES = (*map(str, DETAILS), UNNOTICED)
MONITORS = {
    "postcondition": ablations.PostconditionOnly,
    "scene": ablations.SceneOnly,
    "goal": ablations.GoalOnly,
    "all three": Monitors,
}


def attribution(pool: Pool) -> Table:
    """Injected fault against diagnosed cause; again with the fresh look taken away."""
    arms = {
        "richer rig": (Monitors, True, 0.0),
        "richer rig, miss 0.10": (Monitors, True, 0.1),
        "minimal rig": (Monitors, False, 0.0),
        "no fresh look": (ablations.WithoutFreshLooks, True, 0.0),
    }
    rows = []
    for arm, (kind, rich, miss_p) in arms.items():
        scores = []
        for fault, dials in SINGLE_FAULTS.items():
            noisy = replace(dials, miss_p=max(dials.miss_p, miss_p))
            summary = pool.run(RandomDesks(Agent(monitors=kind), noisy, rich), f"{arm}: {fault}")
            scores.append(
                {"arm": arm, "fault": fault, **summary.as_json(), **score(summary, fault)}
            )
        rows += [*scores, {"arm": arm, "fault": "average", **average(scores)}]
    columns = ("struck", "accuracy", "when_noticed", *DIAGNOSES, "false_alarms", "success")
    note = (
        "Each row scores its own fault, once in each episode that it struck. An unnoticed fault "
        "counts as wrong, even a misreading that did no harm. The average weighs the faults "
        "equally. False alarms counts the episodes with a failure that no fault explains."
    )
    return Table("Attribution", rows, ("arm", "fault", *columns), [note])


def monitors(pool: Pool) -> Table:
    """Each monitor's catch rate and false-abort rate, and the cost of checking the goal early."""
    harmless = {"no fault": SOUND, "miss 0.10": SINGLE_FAULTS["miss"]}
    settings = {fault: SINGLE_FAULTS[fault] for fault in ("lie", "drift", "nudge", "sweep")}
    cells = [
        (monitor, kind, setting, dials)
        for monitor, kind in MONITORS.items()
        for setting, dials in (settings | harmless).items()
    ]
    cells.append(("goal checked early", ablations.ChecksGoalEarly, "no fault", SOUND))
    rows = []
    for monitor, kind, setting, dials in cells:
        experiment = RandomDesks(Agent(monitors=kind), dials, rich=True)
        summary = pool.run(experiment, f"{monitor}: {setting}")
        row = {"monitor": monitor, "setting": setting, **summary.as_json()}
        row["false_alarms"] = _diagnosed(summary, NO_FAULT).total()
        rows.append(row | (_aborts(summary) if setting in harmless else _catches(summary, setting)))
    columns = ("catch_rate", "false_alarms", "false_abort_rate", "false_done", "robot_seconds")
    note = "A false abort: the agent did not claim done, though nothing in the world was amiss."
    return Table("Monitors", rows, ("monitor", "setting", "success", *columns), [note])


def score(summary: Summary, fault: str) -> dict[str, Any]:
    """What one fault was taken for. Others that struck in the same episodes are left out."""
    given = _diagnosed(summary, fault)
    right, struck = given[TRUE_CAUSE[fault]], given.total()
    return {
        "struck": struck,
        "accuracy": _share(right, struck),
        "accuracy_interval": list(wilson(right, struck)),
        "when_noticed": _share(right, struck - given[UNNOTICED]),
        **given,
        "false_alarms": _diagnosed(summary, NO_FAULT).total(),
    }


def average(scores: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Over the faults that struck at all, each with the same weight."""
    struck = {row["fault"]: row for row in scores if row["struck"]}
    return {
        "accuracy": _share(sum(row["accuracy"] for row in struck.values()), len(struck)),
        "confusion": {fault: {d: row[d] for d in DIAGNOSES} for fault, row in struck.items()},
        "true_causes": {fault: TRUE_CAUSE[fault] for fault in struck},
    }


def _diagnosed(summary: Summary, fault: str) -> Counter[str]:
    return Counter({name: summary.counts[f"{fault} as {name}"] for name in DIAGNOSES})


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _catches(summary: Summary, fault: str) -> dict[str, Any]:
    given = _diagnosed(summary, fault)
    caught, struck = given.total() - given[UNNOTICED], given.total()
    return {"catch_rate": _share(caught, struck), "catch_interval": list(wilson(caught, struck))}


def _aborts(summary: Summary) -> dict[str, Any]:
    aborts = summary.episodes - summary.claims
    return {"false_aborts": aborts, "false_abort_rate": round(aborts / summary.episodes, 4)}
