"""What `eval` and the studies share: their options, the progress bar and the table."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from deskplan.cli.options import print_json
from deskplan.grader.pool import MOST_EPISODES
from deskplan.grader.table import Table

Episodes = Annotated[
    int, Option("-n", "--episodes", min=1, max=MOST_EPISODES, help="Episodes in each cell.")
]
Workers = Annotated[int | None, Option(min=1, max=512, help="Processes. Default: one a core.")]


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("")
        yield lambda label, done, total: progress.update(
            bar, description=escape(label), completed=done, total=total
        )


def print_table(table: Table, as_json: bool) -> None:
    if as_json:
        print_json(table.as_json())
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    headings = (column.replace("_", " ") for column in table.columns)
    grid = Grid(*headings, title=Text(table.title), title_justify="left", box=box.SIMPLE_HEAD)
    for cells in table.cells():
        grid.add_row(*map(Text, cells))
    # A pipe has no width, and a figure cut short would be lost.
    console = Console(width=None if sys.stdout.isatty() else 250)
    console.print(grid, *map(Text, table.notes), sep="\n")
