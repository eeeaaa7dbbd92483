"""`deskplan validate`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from deskplan.api.planning import DEFAULT_TOLERANCE, read, validate
from deskplan.cli.options import Json, print_json
from deskplan.domain.files import read_text
from deskplan.errors import InputError, counted
from deskplan.operators.validation import Validation


def command(
    files: Annotated[
        list[Path],
        Argument(metavar="TASK PLAN…", help="A layout, or a domain and a problem; then the plans."),
    ],
    tolerance: Annotated[
        float, Option(metavar="TIME", help="How far a duration may be off, as in VAL.")
    ] = DEFAULT_TOLERANCE,
    json: Json = False,
) -> None:
    """Judge plans from any source."""
    count = 2 if _is_pddl(files[0]) else 1
    if len(files) <= count:
        raise InputError("Give a layout, or a PDDL domain and a problem, and then the plan files.")
    task, paths = read(*files[:count]), files[count:]
    verdicts = [validate(task, plan=path, tolerance=tolerance) for path in paths]
    for path, verdict in zip(paths, verdicts, strict=True):
        if json:
            print_json({**verdict.as_json(), "file": str(path)})
        else:
            print(f"{path}: {_summary(verdict)}")
    raise Exit(0 if all(verdict.valid for verdict in verdicts) else 1)


def _is_pddl(path: Path) -> bool:
    return path.suffix.lower() == ".pddl" or bool(re.match(r"\s*[;(]", read_text(path)))


def _summary(verdict: Validation) -> str:
    if not verdict.valid:
        return f"invalid. {verdict.reason}"
    steps = len(verdict.plan)
    figures = [counted(steps, "step")]
    if verdict.makespan is not None:
        figures.append(f"makespan {verdict.makespan}")
    if verdict.cost not in (None, steps, verdict.makespan):
        figures.append(f"cost {verdict.cost}")
    return f"valid, {', '.join(figures)}."
