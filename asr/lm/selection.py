"""Choosing the n-grams to keep, and copying them into a smaller model."""

import numpy as np

from asr.errors import InputError
from asr.lm.budget import Budget
from asr.lm.table import SPECIAL_WORDS, Flags, Floats, Ints, NgramModel, NgramTable, Offsets
from asr.lm.trie import blank_model
from asr.runtime.jit import bare_kernel, kernel

DROP = np.float32(-np.inf)


def likeliest_words(values: Floats, max_words: int | None) -> Flags:
    """The special words, and of the others the `max_words` with the highest values."""
    special = len(SPECIAL_WORDS)
    keep = np.ones(len(values), bool)
    if max_words is not None:
        if max_words < 1:
            raise InputError(f"max_words={max_words} leaves no words; give 1 or more")
        keep[special + np.argsort(-values[special:], kind="stable")[max_words:]] = False
    return keep


def select(
    model: NgramModel, worth: Floats, words: Flags, max_ngrams: int | None, budget: Budget
) -> Flags:
    """Per node, whether to keep it: `words`, and their worthiest n-grams not marked `DROP`.

    A kept n-gram keeps its prefix and its suffix, which take over its worth in `worth`.
    """
    table, word_count = model.table, int(words.sum())
    if max_ngrams is not None and max_ngrams < word_count:
        raise InputError(
            f"max_ngrams={max_ngrams} is less than the {word_count:,} unigrams; "
            "raise it, or cap the vocabulary with max_words="
        )
    keep = budget.zeros(len(worth), np.bool_)
    keep[0] = True
    keep[model.nodes(1)] = words
    if not words.all():
        for order in range(1, model.order):
            budget.run(_drop_without_words, model.nodes(order), table, worth, keep)
    for order in range(model.order - 1, 1, -1):
        budget.scan(_pass_down, model.nodes(order), table, worth)
    longer = slice(model.nodes(1).stop, len(worth))
    floor = ties = 0
    if max_ngrams is not None:
        floor, ties = _find_floor(worth, longer, max_ngrams - word_count, budget)
    budget.scan(_keep_above, longer, worth, floor, np.array([ties]), keep)
    return keep


def compact(model: NgramModel, keep: Flags, budget: Budget) -> NgramModel:
    """A copy with only the kept nodes, whose numbers are unchanged."""
    counts = tuple(np.count_nonzero(keep[model.nodes(n + 1)]) for n in range(model.order))
    if counts == model.counts:
        return model
    words = [word for word, kept in zip(model.words, keep[model.nodes(1)], strict=True) if kept]
    smaller = blank_model(words, counts, budget)
    place = budget.zeros(len(keep) + 1, np.int32)  # Per node: how many before it are kept.
    budget.scan(_count_kept, slice(0, len(keep)), keep, place)
    budget.run(_copy_kept, slice(1, len(keep)), model.table, keep, place, smaller.table)
    return smaller


@kernel
def add_to_suffixes(start: int, stop: int, table: NgramTable, counts: Floats) -> None:
    """Run from the top order down, this makes each count include the n-grams that end in it."""
    for node in range(start, stop):
        counts[table.suffix[node]] += counts[node]


def _find_floor(worth: Floats, nodes: slice, room: int, budget: Budget) -> tuple[int, int]:
    """The rank to beat for a place among `room`, and how many places are left for its equals.

    A radix selection, sixteen bits at a time, as a sorted copy might not fit in memory.
    """
    floor = 0
    for shift in (16, 0):
        tallies = np.zeros(1 << 16, np.int64)
        budget.scan(_tally_ranks, nodes, worth, floor, shift, tallies)
        digit = max(len(tallies) - 1 - int(np.searchsorted(np.cumsum(tallies[::-1]), room)), 0)
        room -= int(tallies[digit + 1 :].sum())
        floor = floor << 16 | digit
    return floor, room


@bare_kernel
def _rank(bits: int) -> int:
    """A float's bits as a number that sorts as the floats do."""
    return bits + (1 << 31) if bits >= 0 else -1 - bits


@kernel
def _tally_ranks(
    start: int, stop: int, worth: Floats, prefix: int, shift: int, tallies: Offsets
) -> None:
    for bits in worth[start:stop].view(np.int32):
        digits = _rank(bits) >> shift
        if digits >> 16 == prefix:
            tallies[digits & 0xFFFF] += 1


@kernel
def _keep_above(
    start: int, stop: int, worth: Floats, floor: int, ties: Offsets, keep: Flags
) -> None:
    """Ties go to the earliest nodes, so to a prefix or suffix before the n-gram that needs it."""
    bits = worth.view(np.int32)
    for node in range(start, stop):
        rank = _rank(bits[node])
        ties[0] -= rank == floor
        keep[node] = worth[node] > DROP and (rank > floor or (rank == floor and ties[0] >= 0))


@kernel
def _drop_without_words(
    start: int, stop: int, table: NgramTable, worth: Floats, keep: Flags
) -> None:
    for context in range(start, stop):
        for child in range(table.first_child[context], table.first_child[context + 1]):
            keep[child] = keep[context] and keep[table.word[child] + 1]
            if not keep[child]:
                worth[child] = DROP


@kernel
def _pass_down(start: int, stop: int, table: NgramTable, worth: Floats) -> None:
    for context in range(start, stop):
        for child in range(table.first_child[context], table.first_child[context + 1]):
            worth[context] = max(worth[context], worth[child])
            worth[table.suffix[child]] = max(worth[table.suffix[child]], worth[child])


@kernel
def _count_kept(start: int, stop: int, keep: Flags, place: Ints) -> None:
    for node in range(start, stop):
        place[node + 1] = place[node] + keep[node]


@kernel
def _copy_kept(
    start: int, stop: int, old: NgramTable, keep: Flags, place: Ints, new: NgramTable
) -> None:
    for node in range(start, stop):
        if keep[node]:
            at = place[node]
            new.word[at] = place[old.word[node] + 1] - 1
            new.log_prob[at] = old.log_prob[node]
            new.suffix[at] = place[old.suffix[node]]
            if node < len(old.backoff):
                new.backoff[at] = old.backoff[node]
                new.first_child[at] = place[old.first_child[node]]
