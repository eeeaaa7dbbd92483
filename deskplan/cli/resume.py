"""`deskplan resume`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from deskplan.api.solving import resume
from deskplan.cli.options import Json, Mcp, RigName
from deskplan.cli.solve import finish
from deskplan.cli.terminal import Narrator, person_at_terminal


def command(
    run: Annotated[Path, Argument(help="The run's folder.")],
    rig: RigName = None,
    mcp: Mcp = None,
    as_json: Json = False,
) -> None:
    """Carry on with a run that was cut short. It looks before anything moves."""
    listener = None if as_json else Narrator()
    finish(resume(run, rig=rig, mcp=mcp, ask=person_at_terminal(), listener=listener), as_json)
