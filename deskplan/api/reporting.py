"""`report`."""

from os import PathLike
from pathlib import Path

from deskplan.errors import InputError
from deskplan.executor.journal import JOURNAL, read_journal
from deskplan.grader.store import SETTINGS
from deskplan.report.run import write_run_page
from deskplan.report.study import write_study_page


def write_report(folder: str | PathLike[str]) -> Path:
    """Write the page of the run or study in `folder`, and return its path."""
    path = Path(folder)
    if path.name == JOURNAL and path.is_file():
        path = path.parent
    if (path / JOURNAL).exists():
        return write_run_page(read_journal(path), path)
    if (path / SETTINGS).exists():
        return write_study_page(path)
    raise InputError(
        f"{path} is not the folder of a run or a study: it has no {JOURNAL} and no {SETTINGS}."
    )
