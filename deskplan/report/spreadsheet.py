"""A table as CSV: every figure in a column of its own, and no cell that a spreadsheet would run."""

import csv
import io
from collections.abc import Iterator, Mapping
from typing import Any

from deskplan.grader.table import Table

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_csv(table: Table) -> str:
    rows = [dict(_flatten(row)) for row in table.rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, names))
    writer.writerows([_inert(row.get(name)) for name in names] for row in rows)
    return text.getvalue()


def _flatten(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}.")
        elif not isinstance(value, list | tuple):
            yield name, value
        elif name.endswith("interval"):
            yield from zip((f"{name}_low", f"{name}_high"), value, strict=True)
        else:
            yield name, " ".join(map(str, value))


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if isinstance(cell, str) and (
        cell[:1] in FORMULA_STARTS or cell.lstrip()[:1] in FORMULA_STARTS
    ):
        return f"'{cell}"
    return cell
