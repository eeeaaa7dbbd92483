"""`deskplan study sensors`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from deskplan.cli.options import Json, Seed
from deskplan.cli.tables import Cluster, Episodes, Folder, Workers, print_table, run_study
from deskplan.grader.pool import Pool
from deskplan.grader.table import Table


def sensors(
    part: Annotated[
        list[str] | None,
        Option(
            metavar="flicker|lag|long-lag|views", help="Run only this part. It may be repeated."
        ),
    ] = None,
    ipc: Annotated[
        Path | None, Option(metavar="DIR", help="Add small competition tasks from this folder.")
    ] = None,
    episodes: Episodes = 100,
    seed: Seed = 1,
    workers: Workers = None,
    cluster: Cluster = None,
    out: Folder = None,
    as_json: Json = False,
) -> None:
    """Cameras that flicker, lag, or see only part of the world."""
    from deskplan.studies.sensors.study import sensors as study

    pool = Pool(episodes, seed, workers, cluster=cluster, folder=out)
    run_study("sensors", lambda pool: study(pool, part or (), ipc), pool, as_json, show=_show)


def _show(table: Table, as_json: bool) -> None:
    """Rows of one kind together, with only the columns that they fill."""
    if as_json:
        print_table(table, as_json)
        return
    kinds = [row["part"] if "episodes" in row else row["task"] for row in table.rows]
    for kind in dict.fromkeys(kinds):
        rows = [row for row, own in zip(table.rows, kinds, strict=True) if own == kind]
        columns = [
            c for c in table.columns if c in rows[0] or (c == "success" and "successes" in rows[0])
        ]
        notes = table.notes if kind == kinds[-1] else ()
        print_table(Table(kind.capitalize(), rows, columns, notes), as_json)
