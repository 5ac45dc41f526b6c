"""One table, from which the page, Markdown and LaTeX are all written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from persenrich.experiment.terminal import text_columns

_NUMBER = re.compile(r"\d[\d,]*(\.\d+)?")


@dataclass(frozen=True)
class Table:
    """Every string is plain text, which each writer escapes in its own way."""

    name: str  # of its files, and its LaTeX label
    title: str
    cells: Sequence[Sequence[str]]  # headings, then rows
    caption: str = ""
    lowest_wins: Sequence[str] = ()  # headings under which each test set's best is set in bold

    @property
    def headings(self) -> Sequence[str]:
        return self.cells[0]

    @cached_property
    def is_text(self) -> list[bool]:
        """For each column, whether it is set to the left."""
        return text_columns(self.cells)

    @property
    def is_grouped(self) -> bool:
        return self.headings[0] == "test set"

    def groups(self) -> list[list[list[tuple[str, bool]]]]:
        """The rows of each test set. A cell comes with whether it is the best of its column."""
        width = len(self.headings)
        rows = ([*row, *[""] * (width - len(row))] for row in self.cells[1:])
        found = groupby(rows, lambda row: self.is_grouped and row[0])
        return [self._marked(list(group)) for _, group in found]

    def _marked(self, rows: list[list[str]]) -> list[list[tuple[str, bool]]]:
        columns = []
        for heading, cells in zip(self.headings, zip(*rows, strict=True), strict=True):
            values = [_value(cell) if heading in self.lowest_wins else None for cell in cells]
            rivals = {value for value in values if value is not None}
            best = [len(rivals) > 1 and value == min(rivals) for value in values]
            columns.append(zip(cells, best, strict=True))
        return list(map(list, zip(*columns, strict=True)))


def _value(cell: str) -> float | None:
    return float(found[0].replace(",", "")) if (found := _NUMBER.match(cell)) else None
