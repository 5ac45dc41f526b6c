"""Kneser-Ney's adjusted counts and discounts, for occurrences that are only likely.

After Zhang and Chiang (2014): each occurrence is an independent chance, so a count is a random
variable, and the usual formulas take its expectations. With whole weights they are unchanged.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asr.lm.budget import Budget
from asr.lm.counting import Counted, Occurrences
from asr.lm.table import Doubles, Floats, Ints
from asr.runtime.jit import bare_kernel, kernel

_log = logging.getLogger(__name__)

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # Those of lmplz --discount_fallback.


class AdjustedCounts(NamedTuple):
    counts: Floats  # Per node: the expected adjusted count.
    losses: Floats  # Per node: the part of it that discounting takes.


class _Chances(NamedTuple):
    """The weights of the occurrences of one order, grouped by node."""

    first_node: int
    starts: Ints
    weights: Floats


def adjust_counts(
    counted: Counted,
    scales: Sequence[float],
    budget: Budget,
    *,
    repeats: float = 0,
    quiet: bool = False,
) -> AdjustedCounts:
    """Top-order n-grams, and those that open with <s>, count their occurrences in the text.

    Any other counts the words seen before it: the longer n-grams whose suffix it is.
    Each of those counts once, and `repeats` more for each further time that it occurs.
    """
    model, table = counted.model, counted.model.table
    adjusted = AdjustedCounts(*(budget.zeros(len(table.word), np.float32) for _ in range(2)))
    sources, fell_back = [counted.occurrences], []
    for order in range(model.order, 0, -1):
        nodes = model.nodes(order)
        chances = _group(sources, nodes, budget)
        count_of_counts = sum(budget.blocks(_count_of_counts, nodes, chances), np.zeros(4))
        discounts = _estimate_discounts(count_of_counts)
        if discounts is None and model.counts[order - 1]:
            fell_back.append(order)
        scaled = np.multiply(discounts or FALLBACK_DISCOUNTS, scales[order - 1]).clip(0, [1, 2, 3])
        presence = budget.zeros(nodes.stop - nodes.start, np.float32)
        budget.run(_discount, nodes, chances, scaled, adjusted, presence)
        del chances
        if repeats:
            presence += repeats * (adjusted.counts[nodes] - presence)
        sources = [counted.openings, Occurrences(table.suffix[nodes], presence)]
    if fell_back and not quiet:
        _log.warning(
            "the text is too small or repetitive to estimate discounts at order %s; "
            "fallback discounts %s were used",
            ", ".join(map(str, sorted(fell_back))),
            FALLBACK_DISCOUNTS,
        )
    return adjusted


def _estimate_discounts(count_of_counts: Doubles) -> tuple[float, ...] | None:
    """Chen and Goodman's equation 26, from n1 to n4; None where it gives nothing usable."""
    n = count_of_counts.tolist()
    if min(n[:3]) <= 0:
        return None
    y = n[0] / (n[0] + 2 * n[1])
    discounts = tuple(k - (k + 1) * y * n[k] / n[k - 1] for k in (1, 2, 3))
    return discounts if min(discounts) > 0 else None


def _group(sources: list[Occurrences], nodes: slice, budget: Budget) -> _Chances:
    """A counting sort of the occurrences that fall on `nodes`."""
    places = budget.zeros(nodes.stop - nodes.start + 2, np.int32, scattered=True)
    for source in sources:
        budget.scan(_tally, slice(0, len(source.nodes)), source, nodes.start, places[2:])
    np.cumsum(places, out=places)
    weights = budget.zeros(int(places[-1]), np.float32, scattered=True)
    for source in sources:
        budget.scan(_place, slice(0, len(source.nodes)), source, nodes.start, places[1:-1], weights)
    return _Chances(nodes.start, places[:-1], weights)


@kernel
def _tally(start: int, stop: int, source: Occurrences, first_node: int, tallies: Ints) -> None:
    for at in range(start, stop):
        node = source.nodes[at] - first_node
        if 0 <= node < len(tallies):
            tallies[node] += 1


@kernel
def _place(
    start: int, stop: int, source: Occurrences, first_node: int, places: Ints, weights: Floats
) -> None:
    for at in range(start, stop):
        node = source.nodes[at] - first_node
        if 0 <= node < len(places):
            weights[places[node]] = source.weights[at]
            places[node] += 1


@bare_kernel
def _distribution(
    weights: Floats, start: int, stop: int
) -> tuple[float, float, float, float, float, float]:
    """E[c], then P(c >= 1) to P(c >= 5). A weight above one is whole ones and a remainder."""
    mean = one = two = three = four = five = 0.0
    for at in range(start, stop):
        weight = weights[at]
        mean += weight
        while weight > 0 and five < 1:
            chance = min(weight, 1.0)
            five += chance * (four - five)
            four += chance * (three - four)
            three += chance * (two - three)
            two += chance * (one - two)
            one += chance * (1 - one)
            weight -= 1.0
    return mean, one, two, three, four, five


@kernel
def _count_of_counts(start: int, stop: int, chances: _Chances) -> Doubles:
    """The expected numbers of n-grams seen once, twice, three times and four times."""
    first_node, starts, weights = chances
    n1 = n2 = n3 = n4 = 0.0
    for at in range(start - first_node, stop - first_node):
        _, one, two, three, four, five = _distribution(weights, starts[at], starts[at + 1])
        n1 += one - two
        n2 += two - three
        n3 += three - four
        n4 += four - five
    return np.array([n1, n2, n3, n4])


@kernel
def _discount(
    start: int,
    stop: int,
    chances: _Chances,
    discounts: Doubles,
    adjusted: AdjustedCounts,
    presence: Floats,
) -> None:
    first_node, starts, weights = chances
    d1, d2, d3 = discounts
    for at in range(start - first_node, stop - first_node):
        mean, one, two, three, _, _ = _distribution(weights, starts[at], starts[at + 1])
        adjusted.counts[first_node + at] = mean
        adjusted.losses[first_node + at] = d1 * (one - two) + d2 * (two - three) + d3 * three
        presence[at] = one
