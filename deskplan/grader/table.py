"""What a study returns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    title: str
    rows: Sequence[Mapping[str, Any]]  # labels, then eval's keys where they apply
    # The keys worth a person's attention. "success" stands for successes, episodes and interval.
    columns: Sequence[str]
    notes: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        lists = {"rows": self.rows, "columns": self.columns, "notes": self.notes}
        return {"title": self.title} | {name: list(items) for name, items in lists.items()}

    def cells(self) -> list[list[str]]:
        return [[_cell(row, column) for column in self.columns] for row in self.rows]


def _cell(row: Mapping[str, Any], column: str) -> str:
    if column == "success" and "successes" in row:
        low, high = row["interval"]
        return (
            f"{row['successes'] / max(1, row['episodes']):.1%} ({100 * low:.1f}–{100 * high:.1f})"
        )
    match row.get(column):
        case None:
            return ""
        case float(number):
            if 0.999 < number < 1:  # would round to a perfect score
                return str(number)
            return f"{number:.3g}" if number < 100 else f"{number:.0f}"
        case dict(counts):
            return ", ".join(f"{name} {count}" for name, count in counts.items())
        case value:
            return str(value)
