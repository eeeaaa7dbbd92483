"""`deskplan study`."""

from collections.abc import Callable

from typer import Typer

from deskplan.cli.options import Json, Seed
from deskplan.cli.tables import Episodes, Workers, print_table, progress_bar
from deskplan.grader.pool import Pool
from deskplan.grader.studies.attribution import attribution, monitors
from deskplan.grader.studies.recovery import ladder, recovery
from deskplan.grader.table import Table

command = Typer(help="A table of evals, with the same seeds in every cell.", no_args_is_help=True)


def _register(study: Callable[[Pool], Table]) -> None:
    @command.command(study.__name__, help=study.__doc__)
    def run(
        episodes: Episodes = 500, seed: Seed = 1, workers: Workers = None, as_json: Json = False
    ) -> None:
        with progress_bar() as progress:
            table = study(Pool(episodes, seed, workers, progress))
        print_table(table, as_json)


for _study in (recovery, attribution, ladder, monitors):
    _register(_study)
