"""From shards of text to a trie of their n-grams, with the weight of each occurrence."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asr.errors import InputError
from asr.lm.budget import Budget
from asr.lm.shards import TextShard
from asr.lm.table import BEGIN, END, SPECIAL_WORDS, Doubles, Floats, Ints, NgramModel, Offsets
from asr.lm.trie import Run, build_trie, keep_run, make_run
from asr.runtime.jit import bare_kernel, kernel
from asr.runtime.progress import track

_TOKENS_PER_TASK = 1 << 20
_WHOLE_TOLERANCE = 1e-6  # Weights that sum to one, but for rounding, make a certain occurrence.


class Occurrences(NamedTuple):
    """N-grams as met in the text: one entry per sentence, with the weight they have there."""

    nodes: Ints
    weights: Floats


class Counted(NamedTuple):
    model: NgramModel  # Still without numbers.
    occurrences: Occurrences
    openings: Occurrences  # Those that open with <s>.
    seen_words: int  # The words after these are extra ones, which the text lacks.


class _Sentences(NamedTuple):
    """Part of a shard, with the whole corpus's word numbers. Starts may have any origin."""

    tokens: Ints
    variant_starts: Offsets
    weights: Doubles
    sentence_starts: Offsets


def count_ngrams(
    shards: TextShard | Iterable[TextShard],
    order: int,
    budget: Budget,
    extra_words: Iterable[str] = (),
) -> Counted:
    numbers = {word: number for number, word in enumerate(SPECIAL_WORDS)}
    shards = [shards] if isinstance(shards, TextShard) else shards
    tasks = (task for shard in shards for task in _split(shard, numbers))
    made = budget.executor.map(partial(_count, order=order), tasks)
    runs = [keep_run(run, budget) for run in track(made, "counting shards")]
    seen = len(numbers)
    if seen == len(SPECIAL_WORDS):
        raise InputError("the corpus has no words; give text with at least one sentence")
    words = [*numbers, *(word for word in extra_words if word not in numbers)]
    opening = sum(int(run.starts[1]) for run in runs if len(run.rows))  # <s> sorts first.
    model, nodes, values = build_trie(runs, words, order, budget)
    text = Occurrences(nodes, values.view(np.float32))
    return Counted(model, text, Occurrences(nodes[:opening], text.weights[:opening]), seen)


def _split(shard: TextShard, numbers: dict[str, int]) -> Iterator[_Sentences]:
    """Tasks of whole sentences. New words are added to `numbers`."""
    renumber = np.array([numbers.setdefault(word, len(numbers)) for word in shard.words], np.int32)
    stretch = shard.variant_starts[shard.sentence_starts] // _TOKENS_PER_TASK
    cuts = sorted({0, *(np.flatnonzero(np.diff(stretch)) + 1).tolist(), shard.sentences})
    for low, high in pairwise(cuts):
        sentences = shard.sentence_starts[low : high + 1]
        variants = shard.variant_starts[sentences[0] : sentences[-1] + 1]
        tokens = renumber.take(shard.tokens[variants[0] : variants[-1]])
        weights = shard.weights[sentences[0] : sentences[-1]]
        yield _Sentences(tokens, variants - variants[0], weights, sentences - sentences[0])


def _count(text: _Sentences, order: int) -> Run:
    capacity = len(text.tokens) + order * len(text.weights)
    rows = np.empty((capacity + 1, order + 1), np.int32)
    weights = np.empty(capacity)
    size = _write_windows(text, rows, weights)
    rows[:size, order] = weights[:size].astype(np.float32).view(np.int32)
    return make_run(rows[:size])


@kernel
def _write_windows(text: _Sentences, rows: Ints, weights: Doubles) -> int:
    """A row for the n-gram that starts at each word, and for each shorter one that opens with <s>.

    The variants of a sentence are alternatives, so an n-gram that they share gets one row, with
    the sum of their weights.
    """
    order = rows.shape[1] - 1
    tokens, variant_starts, variant_weights, sentence_starts = text
    slots = np.full(1, -1, np.int64)
    padded = np.zeros(1, np.int32)
    size = 0
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        is_plain = last == first + 1 and variant_weights[first] == 1
        most = variant_starts[last] - variant_starts[first] + (order + 2) * (last - first)
        if len(padded) < most:
            padded = np.zeros(2 * most, np.int32)
        if not is_plain and len(slots) < 2 * most:
            slots = np.full(4 << int(np.log2(most)), -1, np.int64)
        first_row = size
        for variant in range(first, last):
            length = variant_starts[variant + 1] - variant_starts[variant]
            if length == 0:
                continue
            padded[0] = BEGIN + 1
            for at in range(length):
                padded[at + 1] = tokens[variant_starts[variant] + at] + 1
            padded[length + 1] = END + 1
            padded[length + 2 : length + 2 + order] = 0
            openings = min(order, length + 2) - 2
            for step in range(-openings, length + 1):
                start, width = (step, order) if step >= 0 else (0, 1 - step)
                for column in range(order):
                    rows[size, column] = padded[start + column] if column < width else 0
                row = size if is_plain else _find_row(rows, size, first_row, slots)
                if row == size:
                    weights[size] = 0
                    size += 1
                weights[row] += variant_weights[variant]
    for row in range(size):
        whole = np.rint(weights[row])
        if whole > 0 and abs(weights[row] - whole) < _WHOLE_TOLERANCE:
            weights[row] = whole
    return size


@bare_kernel
def _find_row(rows: Ints, row: int, first_row: int, slots: Offsets) -> int:
    """The earliest row from `first_row` on that equals `row`. Slots of older rows are free."""
    order = rows.shape[1] - 1
    code = 0
    for column in range(order):
        code = (code ^ rows[row, column]) * 0x2545F4914F6CDD1D
    mask = len(slots) - 1
    slot = (code >> 32) & mask
    while slots[slot] >= first_row:
        difference = 0
        for column in range(order):
            difference |= rows[row, column] ^ rows[slots[slot], column]
        if difference == 0:
            return int(slots[slot])
        slot = (slot + 1) & mask
    slots[slot] = row
    return row
