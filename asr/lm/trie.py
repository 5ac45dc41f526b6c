"""From n-grams in any order to a trie: an external sort, shared by counting, reading and mixing.

An n-gram is a row: a column per word, holding its number plus one and padded with zeros, and a
last column for the caller's own use. A run is rows sorted by first word. The rows of a range of
first words are gathered from all runs and sorted together, and make a subtree of their own.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.lm.budget import Budget, ram_zeros, release_pages
from asr.lm.table import MAX_NGRAMS, ROOT, Ints, NgramModel, NgramTable, Offsets, look_up
from asr.runtime.jit import kernel
from asr.runtime.progress import track

_ROWS_PER_PART = 1 << 18  # About what the processor's cache holds.
_MAX_PARTS = 256
_SEARCHES = 256


class Run(NamedTuple):
    rows: Ints
    first_words: Ints  # The distinct values of the first column.
    starts: Offsets  # The first row of each, and one more.


class Trie(NamedTuple):
    model: NgramModel  # Every row and its prefixes, linked; all numbers are still zero.
    row_nodes: Ints  # Per row, in sorted order; equal rows keep the order they came in.
    row_values: Ints  # The last column.


def make_run(rows: Ints) -> Run:
    run = ram_zeros(rows.size, np.int32).reshape(rows.shape)
    ends = _sort_by_column(rows, 0, run)
    first_words = np.flatnonzero(np.diff(ends, prepend=0))
    return Run(run, first_words.astype(np.int32), np.append(0, ends[first_words]))


def keep_run(run: Run, budget: Budget) -> Run:
    return Run(budget.keep(run.rows), budget.keep(run.first_words), budget.keep(run.starts))


def build_trie(runs: list[Run], words: Sequence[str], order: int, budget: Budget) -> Trie:
    """Merge `runs`, emptying that list to free their memory."""
    bounds = _part_bounds(runs, len(words))
    parts, sizes = [], []
    sorted_parts = budget.executor.map(_sort_part, _gather(runs, bounds, order))
    for rows, nodes in track(sorted_parts, "sorting n-grams", len(bounds) - 1):
        parts.append(budget.keep(rows))
        sizes.append(nodes)
    runs.clear()

    counts = (len(words), *np.sum(sizes, axis=0)[1:].tolist())
    if (size := max(sum(counts), sum(map(len, parts)))) > MAX_NGRAMS:
        raise InputError(
            f"{size:,} n-grams are over the limit of {MAX_NGRAMS:,}; "
            "lower the order, or build pruned models from parts of the text and mix them"
        )
    model = blank_model(words, counts, budget)
    table = model.table
    first_nodes = np.cumsum([[model.nodes(n + 1).start for n in range(order)], *sizes], axis=0)
    first_rows = np.cumsum([0, *map(len, parts)])
    row_nodes = budget.zeros(first_rows[-1], np.int32)
    row_values = budget.zeros(first_rows[-1], np.int32)

    def fill(part: int) -> None:
        span = slice(first_rows[part], first_rows[part + 1])
        low, high = bounds[part : part + 2]
        _fill(parts[part], low, high, first_nodes[part], table, row_nodes[span], row_values[span])

    for _ in budget.threads.map(fill, range(len(parts))):
        release_pages()
    parts.clear()
    for length in range(1, order):
        budget.run(_link_suffixes, model.nodes(length), table)
    return Trie(model, row_nodes, row_values)


def blank_model(words: Sequence[str], counts: tuple[int, ...], budget: Budget) -> NgramModel:
    """A model with room for so many n-grams, of which only the unigrams are in place."""
    nodes, contexts = 1 + sum(counts), 1 + sum(counts[:-1])
    table = NgramTable(
        word=budget.zeros(nodes, np.int32),
        log_prob=budget.zeros(nodes, np.float32),
        suffix=budget.zeros(nodes, np.int32),
        backoff=budget.zeros(contexts, np.float32),
        first_child=budget.zeros(contexts + 1, np.int32),
    )
    table.word[1 : len(words) + 1] = np.arange(len(words))
    table.first_child[[ROOT, contexts]] = 1, nodes
    return NgramModel(words, counts, table)


def _part_bounds(runs: list[Run], word_count: int) -> list[int]:
    """First-column values that cut the rows into parts of about equal size."""
    rows = np.zeros(word_count + 1, np.int64)
    for run in runs:
        rows[run.first_words] += np.diff(run.starts)
    size = max(_ROWS_PER_PART, rows.sum() // _MAX_PARTS)
    cuts = np.flatnonzero(np.diff(np.cumsum(rows) // size)) + 1
    return sorted({1, *cuts.tolist(), word_count + 1})


def _gather(runs: list[Run], bounds: list[int], order: int) -> Iterator[Ints]:
    cuts = [run.starts[np.searchsorted(run.first_words, bounds)].tolist() for run in runs]
    spans = [pairwise(cut) for cut in cuts]
    for _ in bounds[1:]:
        pieces = [run.rows[slice(*next(span))] for run, span in zip(runs, spans, strict=True)]
        yield np.concatenate([np.empty((0, order + 1), np.int32), *pieces])


def _sort_part(rows: Ints) -> tuple[Ints, Offsets]:
    """The rows in order, by a radix sort, and how many nodes of each length they make."""
    spare = np.empty_like(rows)
    for column in reversed(range(1, rows.shape[1] - 1)):
        _sort_by_column(rows, column, spare)
        rows, spare = spare, rows
    rows = make_run(rows).rows
    return rows, _count_nodes(rows)


def _sort_by_column(rows: Ints, column: int, result: Ints) -> Ints:
    """A stable counting sort. Returns where the rows of each value end."""
    keys = rows.view(np.uint32)[:, column]
    places = np.zeros(int(keys.max(initial=0)) + 2, np.int32)
    whole_row = np.dtype([("cells", np.int32, rows.shape[1])])  # Moves in one step.
    _distribute(keys, rows.view(whole_row).ravel(), places, result.view(whole_row).ravel())
    return places[:-1]


@kernel
def _distribute(keys: NDArray[np.uint32], items: Any, places: Ints, result: Any) -> None:
    tallies = places[1:]
    for at in range(len(keys)):
        tallies[keys[at]] += 1
    for key in range(1, len(places)):
        places[key] += places[key - 1]
    for at in range(len(keys)):
        key = keys[at]
        result[np.uint32(places[key])] = items[at]
        places[key] += 1


@kernel
def _count_nodes(rows: Ints) -> Offsets:
    sizes = np.zeros(rows.shape[1] - 1, np.int64)
    for row in range(len(rows)):
        is_new = row == 0
        for column in range(len(sizes)):
            is_new |= rows[row, column] != rows[row - 1, column]
            sizes[column] += is_new & (rows[row, column] != 0)
    return sizes


@kernel
def _fill(
    rows: Ints, low: int, high: int, first: Offsets, table: NgramTable, nodes: Ints, values: Ints
) -> None:
    """Write the subtree of unigram nodes `low` to `high`, whose orders begin at nodes `first`."""
    order = rows.shape[1] - 1
    free = first.copy()
    row = 0
    for unigram in range(low, high):
        if order > 1:
            table.first_child[unigram] = free[1]
        while row < len(rows) and rows[row, 0] == unigram:
            is_new = row == 0 or rows[row - 1, 0] != unigram
            node = unigram
            for column in range(1, order):
                if rows[row, column] == 0:
                    break
                is_new |= rows[row, column] != rows[row - 1, column]
                free[column] += is_new
                node = free[column] - 1
                table.word[node] = rows[row, column] - 1
                if is_new and column + 1 < order:
                    table.first_child[node] = free[column + 1]
            nodes[row] = node
            values[row] = rows[row, order]
            row += 1


@kernel
def _link_suffixes(start: int, stop: int, table: NgramTable) -> None:
    """Find each child's word among the children of its context's suffix.

    Every step of a binary search waits for memory, so a batch of searches take turns.
    """
    word, _, suffix, _, first_child = table
    contexts, sizes, waiting = np.empty((3, _SEARCHES), np.uint32)
    context = start
    for first in range(first_child[start], first_child[stop], _SEARCHES):
        batch = min(_SEARCHES, first_child[stop] - first)
        found, wanted = suffix[first : first + batch], word[first : first + batch]
        for at in range(batch):
            while first_child[context + 1] <= first + at:
                context += 1
            contexts[at], waiting[at] = suffix[context], at
        for at in range(batch):
            found[at] = first_child[contexts[at]]
            sizes[at] = first_child[contexts[at] + 1] - found[at]
            if contexts[at] == ROOT:
                found[at], sizes[at] = wanted[at] + 1, 1
        active = batch
        while active:
            turns, active = active, 0
            for turn in range(turns):
                at = waiting[turn]
                half = sizes[at] >> 1
                found[at] += half * (word[np.uint32(found[at] + half)] <= wanted[at])
                sizes[at] -= half
                waiting[active] = at
                active += sizes[at] > 1
        for at in range(batch):
            if sizes[at] == 0 or word[found[at]] != wanted[at]:  # Only in an unfinished table.
                found[at] = look_up(table, contexts[at], wanted[at])[1]
