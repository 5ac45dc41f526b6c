"""Classes of words that behave alike, by the exchange algorithm (Kneser and Ney 1993).

Each word in turn leaves its class and joins the one that makes a class bigram model likeliest.
But for a constant, that likelihood is the sum of n log n over the counts of pairs of classes,
less twice that sum over the counts of classes.
"""

import math
from typing import NamedTuple

import numpy as np

from asr.lm.budget import Budget
from asr.lm.counting import Counted, Occurrences
from asr.lm.table import BEGIN, END, SPECIAL_WORDS, Doubles, Floats, Ints, Offsets
from asr.runtime.jit import bare_kernel, kernel

_PASSES = 4
_MAX_PAIRS = 2_000_000  # Past this the rarest are left out, which bounds time and memory.
_EMPTY = 0.02  # What an empty cell counts as, so that it has a logarithm.
_BEND, _BEND_WIDTH = np.float32(0.8), np.float32(11.3)  # See `_growth`.


class Neighbours(NamedTuple):
    """For each word, the words that follow it and then those that precede it, with counts."""

    starts: Offsets  # Two per word, and one more.
    words: Ints
    counts: Floats


class _Tallies(NamedTuple):
    """Row 2c is for the pairs in which class c comes second, and row 2c + 1 for the reverse."""

    pairs: Doubles
    slopes: Floats  # Of n log n, at each count in `pairs`.
    classes: Doubles
    class_slopes: Floats


def find_neighbours(bigrams: Counted, budget: Budget) -> Neighbours:
    """A word is no neighbour of itself here, as that pair would move with it."""
    table, size = bigrams.model.table, len(bigrams.model.words)
    counts = budget.zeros(len(table.word), np.float32)
    budget.scan(_add_weights, slice(0, len(bigrams.occurrences.nodes)), bigrams.occurrences, counts)
    floor = 0.0
    while np.count_nonzero(counts > floor) > _MAX_PAIRS:
        floor = 2 * floor + 0.25
    nodes = np.flatnonzero(counts > floor).astype(np.int32)
    firsts = np.searchsorted(table.first_child, nodes, side="right").astype(np.int32) - 2
    differ = firsts != table.word[nodes]
    firsts, seconds, counts = firsts[differ], table.word[nodes[differ]], counts[nodes[differ]]
    lists = np.concatenate([2 * firsts, 2 * seconds + 1])
    ranked = np.argsort(lists, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(lists, minlength=2 * size)))
    return Neighbours(starts, np.concatenate([seconds, firsts])[ranked], np.tile(counts, 2)[ranked])


def cluster(neighbours: Neighbours, count: int, seed: int = 0) -> Ints:
    """Each word's class, from 0. `<s>` and `</s>` have the two classes past `count`."""
    totals = np.append(0, np.cumsum(neighbours.counts, dtype=float))[neighbours.starts[::2]]
    turns = np.argsort(-np.diff(totals), kind="stable")
    turns = turns[turns >= len(SPECIAL_WORDS)]
    classes = np.zeros(len(totals) - 1, np.int32)
    classes[turns] = np.arange(len(turns)) % count
    classes[turns[count:]] = np.random.default_rng(seed).permutation(classes[turns[count:]])
    classes[[BEGIN, END]] = count, count + 1
    pairs = np.zeros((2 * (count + 2), count + 2))
    _count_pairs(neighbours, classes, pairs)
    sizes = pairs.sum(axis=0) / 2
    tallies = _Tallies(pairs, _slopes(pairs), sizes, _slopes(sizes))
    for _ in range(_PASSES):
        _exchange(neighbours, turns, classes, tallies)
    return classes


def _slopes(counts: Doubles) -> Floats:
    return np.asarray(1 + np.log(counts + _EMPTY), np.float32)


@kernel
def _add_weights(start: int, stop: int, occurrences: Occurrences, counts: Floats) -> None:
    for at in range(start, stop):
        counts[occurrences.nodes[at]] += occurrences.weights[at]


@kernel
def _count_pairs(neighbours: Neighbours, classes: Ints, pairs: Doubles) -> None:
    starts, words, counts = neighbours
    for side in range(len(starts) - 1):
        for at in range(starts[side], starts[side + 1]):
            pairs[2 * classes[words[at]] + side % 2, classes[side // 2]] += counts[at]


@kernel
def _exchange(neighbours: Neighbours, turns: Offsets, classes: Ints, tallies: _Tallies) -> None:
    starts, words, counts = neighbours
    own = np.zeros(len(tallies.pairs))  # The word's counts, by row of the tallies.
    rows = np.zeros(len(own), np.int32)
    gains = np.zeros(len(tallies.classes) - 2, np.float32)
    for word in turns:
        used = 0
        for side in range(2):
            for at in range(starts[2 * word + side], starts[2 * word + side + 1]):
                row = 2 * classes[words[at]] + side
                if own[row] == 0 and counts[at] > 0:
                    rows[used] = row
                    used += 1
                own[row] += counts[at]
        _move(tallies, own, rows[:used], classes[word], -1.0)
        _weigh_classes(tallies, own, rows[:used], gains)
        classes[word] = np.argmax(gains)
        _move(tallies, own, rows[:used], classes[word], 1.0)
        for row in rows[:used]:
            own[row] = 0


@bare_kernel
def _move(tallies: _Tallies, own: Doubles, rows: Ints, home: int, sign: float) -> None:
    pairs, slopes, classes, class_slopes = tallies
    for row in rows:
        mirror = 2 * home + 1 - row % 2, row // 2
        pairs[row, home] = pairs[mirror] = max(pairs[row, home] + sign * own[row], 0.0)
        slopes[row, home] = slopes[mirror] = 1 + math.log(pairs[row, home] + _EMPTY)
        classes[home] = max(classes[home] + sign * own[row] / 2, 0.0)
    class_slopes[home] = 1 + math.log(classes[home] + _EMPTY)


@bare_kernel
def _weigh_classes(tallies: _Tallies, own: Doubles, rows: Ints, gains: Floats) -> None:
    """What the likelihood would gain in each class, from a word that is in none."""
    slopes, total = tallies.slopes, 0.0
    gains[:] = 0
    for row in rows:
        total += own[row] / 2
        count, log_count = np.float32(own[row]), np.float32(math.log(own[row]))
        for home in range(len(gains)):
            gains[home] += count * _growth(slopes[row, home], log_count)
    count, log_count = np.float32(2 * total), np.float32(math.log(max(total, _EMPTY)))
    for home in range(len(gains)):
        gains[home] -= count * _growth(tallies.class_slopes[home], log_count)


@bare_kernel
def _growth(slope: np.float32, log_more: np.float32) -> np.float32:
    """The mean slope of n log n, from where it has `slope` over `more` counts, to within 0.04.

    It tends to the greater of its arguments as they part. This form needs no logarithm, so the
    processor takes many classes at a time.
    """
    bend = max(np.float32(1) - abs(slope - log_more) * (np.float32(1) / _BEND_WIDTH), np.float32(0))
    bend *= bend
    bend *= bend
    return np.float32(max(slope, log_more) + _BEND * bend * bend)
