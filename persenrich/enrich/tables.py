"""The word tables in data/, which a linguist can extend without reading the code."""

from collections.abc import Iterable, Iterator
from math import fsum
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

from asr.io.files import read_lines

T = TypeVar("T")


class Choice(Generic[T]):
    """Alternatives to draw from, in proportion to their weights."""

    __slots__ = ("last", "options")

    def __init__(self, options: Iterable[tuple[T, float]]) -> None:
        options = [(option, weight) for option, weight in options if weight > 0]
        total = fsum(weight for _, weight in options)
        self.options = tuple((option, weight / total) for option, weight in options)
        self.last = options[-1][0]

    def scaled(self, factor: float) -> list[tuple[T, float]]:
        return [(option, share * factor) for option, share in self.options]

    def draw(self, random: Random) -> T:
        remaining = random.random()
        for option, share in self.options:
            remaining -= share
            if remaining < 0:
                return option
        return self.last


def read_choices(name: str) -> dict[str, Choice[str]]:
    """Entries of the form `key: this way 3, that way 1`."""
    choices = {}
    for key, cells in _entries(name):
        options = (option.strip().rpartition(" ") for option in ",".join(cells).split(","))
        choices[key] = Choice((text, float(weight)) for text, _, weight in options if text)
    return choices


def _entries(name: str) -> Iterator[tuple[str, list[str]]]:
    """Each `key: text`, with the indented lines that continue it. `_` stands for a half-space."""
    entries: dict[str, list[str]] = {}
    cells: list[str] = []
    for line in read_lines(Path(__file__).parent / "data" / name):
        line = line.partition("#")[0]
        if line.strip() and not line[0].isspace():
            key, _, line = line.partition(":")
            cells = entries[key if key.isascii() else key.replace("_", "\u200c")] = []
        cells.append(line.replace("_", "\u200c"))
    yield from entries.items()


WORD_LISTS = {
    name: frozenset(" ".join(cells).split()) for name, cells in _entries("word_lists.txt")
}
