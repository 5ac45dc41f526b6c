"""Tables on standard output."""

import re
import sys
from collections.abc import Sequence
from itertools import pairwise

from rich import box
from rich.console import Console
from rich.table import Table

# Columns under these are set to the left, even if their names or words are numbers.
TEXT_HEADINGS = (
    "test set",
    "system",
    "against",
    "stage",
    "speaker",
    "rule",
    "reference",
    "hypothesis",
)
_WORD = re.compile(r"[^\W\d]{3}|^[^\W\d]")


def text_columns(table: Sequence[Sequence[str]]) -> list[bool]:
    """For each column, whether it holds words and not figures."""
    return [
        heading in TEXT_HEADINGS or _mostly_words([row[at] for row in table[1:] if row[at:]])
        for at, heading in enumerate(table[0])
    ]


def _mostly_words(cells: list[str]) -> bool:
    return 2 * sum(bool(_WORD.search(cell)) for cell in cells) > sum(map(bool, cells))


def print_table(table: Sequence[Sequence[str]]) -> None:
    """Print headings and cells whole, however narrow the terminal."""
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading, is_text in zip(table[0], text_columns(table), strict=True):
        shown.add_column(heading, justify="left" if is_text else "right")
    for line, following in pairwise([*table[1:], table[-1]]):
        shown.add_row(*line, end_section=table[0][0] == "test set" and line[0] != following[0])
    console = Console(file=sys.stdout, width=100_000, markup=False, emoji=False, highlight=False)
    with console.capture() as drawn:
        console.print(shown)
    print(*map(str.rstrip, drawn.get().splitlines()), sep="\n")
