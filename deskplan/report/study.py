"""A study's results as JSON, CSV and a page."""

import json
from base64 import b64encode
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from deskplan.errors import InputError
from deskplan.grader.store import read_settings, summaries
from deskplan.grader.table import Table
from deskplan.report import PAGE
from deskplan.report.figures import confusions, plots
from deskplan.report.page import render, write
from deskplan.report.spreadsheet import as_csv

RESULTS, SPREADSHEET = "results.json", "results.csv"


def save_results(table: Table, folder: Path) -> None:
    write(folder / RESULTS, json.dumps(table.as_json(), indent=2) + "\n")
    write_study_page(folder)


def write_study_page(folder: Path) -> Path:
    """Also the CSV, once the study has finished."""
    settings = read_settings(folder)
    finished = (folder / RESULTS).exists()
    table = _read_results(folder / RESULTS) if finished else _so_far(folder, settings.get("study"))
    spreadsheet = as_csv(table)
    if finished:
        write(folder / SPREADSHEET, spreadsheet)
    page = render(
        "study",
        name=folder.resolve().name,
        table=table,
        settings=settings,
        plots=plots(table),
        confusions=confusions(table),
        csv=b64encode(spreadsheet.encode(errors="replace")).decode(),
    )
    return write(folder / PAGE, page)


def _read_results(path: Path) -> Table:
    try:
        return TypeAdapter(Table).validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is damaged. Run the study again with the same --out.") from None


def _so_far(folder: Path, study: object) -> Table:
    rows = [{"cell": label, **summary.as_json()} for label, summary in summaries(folder)]
    note = "These are the episodes so far. Run the same command again to finish the study."
    columns = ("cell", "episodes", "success", "false_done", "causes")
    return Table(f"Unfinished: {study}", rows, columns, [note])
