"""A study's results as files."""

import json
from pathlib import Path

from deskplan.grader.table import Table
from deskplan.report.spreadsheet import as_csv


def save_results(table: Table, folder: Path) -> None:
    (folder / "results.json").write_text(json.dumps(table.as_json()))
    (folder / "results.csv").write_text(as_csv(table))
