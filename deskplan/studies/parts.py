"""A study that comes in parts."""

from collections.abc import Collection, Mapping, Sequence

from deskplan.errors import InputError, did_you_mean
from deskplan.grader.table import Table


def choose(wanted: Sequence[str], parts: Collection[str], what: str = "part") -> list[str]:
    """All of them, if none is named."""
    for part in wanted:
        if part not in parts:
            raise InputError(f"The study has no {what} {part!r}.{did_you_mean(part, parts)}")
    return [name for name in parts if name in wanted or not wanted]


def joined(title: str, tables: Mapping[str, Table]) -> Table:
    return Table(
        f"{title}: {', '.join(tables)}",
        [{"part": name, **row} for name, table in tables.items() for row in table.rows],
        list(dict.fromkeys(column for table in tables.values() for column in table.columns)),
        list(dict.fromkeys(note for table in tables.values() for note in table.notes)),
    )
