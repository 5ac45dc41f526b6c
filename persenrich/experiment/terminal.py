"""Tables on standard output."""

import sys
from collections.abc import Sequence
from itertools import pairwise

from rich import box
from rich.console import Console
from rich.table import Table

# Columns under these are set to the left, and the others hold numbers.
TEXT_HEADINGS = ("test set", "system", "stage", "speaker", "rule", "reference", "hypothesis")


def print_table(table: Sequence[Sequence[str]]) -> None:
    """Print headings and cells whole, however narrow the terminal."""
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in table[0]:
        shown.add_column(heading, justify="left" if heading in TEXT_HEADINGS else "right")
    for line, following in pairwise([*table[1:], table[-1]]):
        shown.add_row(*line, end_section=table[0][0] == "test set" and line[0] != following[0])
    console = Console(file=sys.stdout, width=100_000, markup=False, emoji=False, highlight=False)
    with console.capture() as drawn:
        console.print(shown)
    print(*map(str.rstrip, drawn.get().splitlines()), sep="\n")
