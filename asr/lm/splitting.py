"""A model over the parts of words, derived from a finished model over the words.

A backoff model says p(w | h) = excess(h, w) + backoff(h) * p(w | h less its first word). Each
n-gram's excess, times the probability of its history, is a mass that runs through the n-grams of
parts that spell it. A context of parts hands on the mass that runs through it, and backs off with
the rest. So the parts of a text are about as likely as its words were, and a part that is also a
word gets the share of each.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from asr.lm.budget import Budget
from asr.lm.table import (
    BEGIN,
    KENLM_ORDERS,
    LOG_ZERO,
    SPECIAL_WORDS,
    Doubles,
    Ints,
    NgramModel,
    spell_nodes,
)
from asr.lm.trie import Run, build_trie, keep_run, make_run

_EXTRA_ORDERS = 2  # So that an n-gram keeps its history, though it has more parts than words.
_LEAST_BACKOFF = 1e-7
_MOST_TAKEN = 0.9  # Of what backing off gives a part.
_BOUND_PART = 1e-5
_NO_MASS = 1e-30
_TINY = 10**LOG_ZERO


def split_words(
    model: NgramModel, parts: Sequence[Sequence[str]], max_order: int | None = None
) -> NgramModel:
    """The model in which each of `model.words` is written as its one or more `parts`."""
    numbers = {word: number for number, word in enumerate(SPECIAL_WORDS)}
    cells = np.array([numbers.setdefault(x, len(numbers)) + 1 for word in parts for x in word])
    sizes = np.array([len(word) for word in parts])
    excesses = list(_excesses(model))
    longest = max(int(sizes[words].sum(axis=1).max()) for words, _ in excesses)
    max_order = min(max_order or model.order + _EXTRA_ORDERS, KENLM_ORDERS[-1])
    order = min(max(longest, model.order), max_order)
    budget = Budget()
    runs: list[Run] = []
    masses = [np.zeros(1)]  # Rows that only make the table complete point at this zero.
    count = 1
    for words, excess in excesses:
        rows, lengths = _spell(words, cells, sizes, order)
        histories = lengths - sizes[words[:, -1]]
        for length in range(1, order + 1):
            chosen = (histories < length) & (length <= lengths)
            steps = rows[chosen, :length]
            runs.append(_run(steps, count + np.arange(len(steps)), order, budget))
            masses.append(excess[chosen])
            count += len(steps)
            cut = steps[lengths[chosen] > words.shape[1]]  # The others' suffixes are listed.
            runs += [_run(cut[:, skip:], 0, order, budget) for skip in range(1, length - 1)]
    split, nodes, sources = build_trie(runs, list(numbers), order, budget)
    mass = np.bincount(nodes, np.concatenate(masses)[sources], split.size + 1)
    _set_numbers(split, np.asarray(mass, float))
    return split


def _parents(model: NgramModel) -> Ints:
    children = np.diff(model.table.first_child)
    return np.append(0, np.repeat(np.arange(len(children)), children)).astype(np.int32)


def _excesses(model: NgramModel) -> Iterator[tuple[Ints, Doubles]]:
    """For each order: its n-grams, and the mass that each adds to what backing off would give."""
    table, parents = model.table, _parents(model)
    chances = 10 ** table.log_prob.astype(float)
    reach = np.ones(len(chances))  # The probability of a whole n-gram.
    for order in range(1, model.order + 1):
        span = model.nodes(order)
        context = parents[span]
        lower = 10.0 ** table.backoff[context] * chances[table.suffix[span]] if order > 1 else 0
        excess = reach[context] * (chances[span] - lower)
        reach[span] = np.maximum(reach[context] * chances[span], _TINY)
        reach[BEGIN + 1] = 1
        if span.stop > span.start:
            yield spell_nodes(span.start, span.stop, table, order), excess


def _spell(words: Ints, cells: Ints, sizes: Ints, width: int) -> tuple[Ints, Ints]:
    """The first `width` parts of each n-gram, and how many parts it has."""
    firsts = np.cumsum(sizes) - sizes
    rows, lengths = np.zeros((len(words), width), np.int32), np.zeros(len(words), np.int32)
    for word in words.T:
        for part in range(width):
            at = np.flatnonzero((part < sizes[word]) & (lengths + part < width))
            rows[at, lengths[at] + part] = cells[firsts[word[at]] + part]
        lengths += sizes[word]
    return rows, lengths


def _run(cells: Ints, values: Ints | int, order: int, budget: Budget) -> Run:
    rows = np.zeros((len(cells), order + 1), np.int32)
    rows[:, : cells.shape[1]], rows[:, -1] = cells, values
    return keep_run(make_run(rows), budget)


def _set_numbers(model: NgramModel, mass: Doubles) -> None:
    table, parents = model.table, _parents(model)
    chances, words = np.ones(len(mass)), model.nodes(1)
    # A part that begins no word is far less likely than the rarest one that does.
    rarest = mass[words][mass[words] > _NO_MASS].min()
    chances[words] = np.where(mass[words] > 0, mass[words], _BOUND_PART * rarest)
    chances[BEGIN + 1] = 0
    reach = chances.copy()
    reach[BEGIN + 1] = 1
    for order in range(2, model.order + 1):
        span, contexts = model.nodes(order), model.nodes(order - 1)
        context = parents[span]
        shares = mass[span] / reach[context]
        listed = np.bincount(context, shares, contexts.stop)
        backoffs = np.maximum(1 - listed, _LEAST_BACKOFF)
        lower = backoffs[context] * chances[table.suffix[span]]
        # An excess can be negative, and more so than this model's lower order makes up for.
        shares = np.maximum(shares / np.maximum(listed, 1)[context], -_MOST_TAKEN * lower)
        totals = backoffs + np.bincount(context, shares, contexts.stop)
        table.backoff[contexts] = np.log10(backoffs[contexts] / totals[contexts])
        chances[span] = ((shares + lower) / totals[context]).clip(_TINY, 1)
        reach[span] = np.maximum(reach[context] * chances[span], _TINY)
    table.log_prob[1:] = np.log10(chances[1:].clip(_TINY, 1))
