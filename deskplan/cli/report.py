"""`deskplan report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from deskplan.cli.options import Json, print_json


def command(
    folder: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a study's.")],
    as_json: Json = False,
) -> None:
    """Write one self-contained page about a run or a study into its folder."""
    from deskplan.api.reporting import write_report

    page = write_report(folder)
    if as_json:
        print_json({"page": str(page)})
    else:
        echo(page)
