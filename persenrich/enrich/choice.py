"""Weighted alternatives, which are what most rules and tables give."""

from collections.abc import Iterable
from math import fsum
from random import Random
from typing import Generic, TypeVar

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

    def share(self, wanted: T) -> float:
        return fsum(share for option, share in self.options if option == wanted)
