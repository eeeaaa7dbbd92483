"""`deskplan plan`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from deskplan.api.planning import plan
from deskplan.cli.heartbeat import HEARTBEAT
from deskplan.cli.options import Json, TaskFiles, print_json
from deskplan.planner.answer import PlanStatus
from deskplan.planner.planner import DEFAULT_TIMEOUT

_EXIT_STATUS = {PlanStatus.SOLVED: 0, PlanStatus.UNSOLVABLE: 1, PlanStatus.UNKNOWN: 3}


def command(
    task: TaskFiles,
    optimal: Annotated[bool, Option("--optimal", help="A plan proved to cost least.")] = False,
    effort: Annotated[
        float, Option(metavar="TIMES", help="Search this many times as long for a better plan.")
    ] = 1.0,
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.001, help="Then the answer is 'unknown'.")
    ] = DEFAULT_TIMEOUT,
    engine: Annotated[
        str | None, Option(metavar="NAME", help="Use this unified-planning engine.")
    ] = None,
    pddl: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the task for other planners.")
    ] = None,
    json: Json = False,
) -> None:
    """Print a validated plan, or why there is none."""
    with HEARTBEAT.during("planning"):
        answer = plan(
            *task, optimal=optimal, timeout=timeout, engine=engine, pddl=pddl, effort=effort
        )
    if json:
        print_json(answer.as_json())
    elif not answer.solved:
        print(f"{answer.status.capitalize()}. {answer.reason}")
    elif answer.plan:
        print("\n".join(answer.lines))
    else:
        print("The goal holds already, so the plan is empty.", file=sys.stderr)
    raise Exit(_EXIT_STATUS[answer.status])
