"""Weighted modified Kneser-Ney, step by step: count, discount, interpolate, prune."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from asr.errors import InputError
from asr.lm.budget import DEFAULT_MEMORY, Budget
from asr.lm.counting import count_ngrams
from asr.lm.discounting import adjust_counts
from asr.lm.interpolation import interpolate
from asr.lm.selection import DROP, add_to_suffixes, compact, likeliest_words, select
from asr.lm.shards import TextShard
from asr.lm.table import (
    BEGIN,
    END,
    KENLM_ORDERS,
    SPECIAL_WORDS,
    Flags,
    Floats,
    NgramModel,
    NgramTable,
    take_logs,
)
from asr.parallel import Executor
from asr.runtime.jit import kernel

_COUNT_TOLERANCE = 1e-6


def estimate(
    shards: TextShard | Iterable[TextShard],
    order: int,
    *,
    memory: int | str = DEFAULT_MEMORY,
    executor: Executor | None = None,
    min_counts: Sequence[float] = (),
    max_ngrams: int | None = None,
    max_words: int | None = None,
    discount_scale: float | Sequence[float] = 1.0,
    extra_words: Mapping[str, float] | None = None,
    quiet: bool = False,
) -> NgramModel:
    """A model of `shards`. With whole weights and no options it is the one `lmplz` gives.

    memory: past this, arrays move to files in the temporary folder. The model is the same.
    executor: counts and sorts the shards. A local one, or none, means threads.
    min_counts: per order from unigrams up, the expected count that an n-gram needs to be kept.
    max_ngrams: keep this many at most, those with the highest discounted counts.
    max_words: keep only n-grams of this many words, the most frequent.
    discount_scale: multiplies the discounts, per order from unigrams up.
    extra_words: unigram probability to add to each word, whether the text has it or not.
    quiet: give no warning where the text is too small to estimate discounts.

    In a list per order, the last value stands for the higher orders too.
    """
    check_order(order)
    floors = per_order("min_counts", min_counts or 0, order, lowest=0)
    scales = per_order("discount_scale", discount_scale or 0, order, lowest=0.01)
    extra_words = _checked_extra_words(extra_words or {})
    budget = Budget(memory, executor)

    counted = count_ngrams(shards, order, budget, extra_words)
    model, seen_words = counted.model, counted.seen_words
    adjusted = adjust_counts(counted, scales, budget, quiet=quiet)
    del counted
    keep = budget.zeros(model.size + 1, np.bool_)
    keep[:] = True
    is_too_large = max_ngrams is not None and max_ngrams < model.size
    if is_too_large or any(floors) or max_words is not None:
        worth = _text_counts(model, adjusted.counts, budget)
        words = _kept_words(worth[model.nodes(1)], seen_words, floors[0], max_words)
        if is_too_large:  # Ranking needs the whole model's probabilities.
            interpolate(model, adjusted, keep, seen_words, extra_words, budget)
        for length in range(order, 1, -1):
            floor = floors[length - 1] * (1 - _COUNT_TOLERANCE)
            if is_too_large:
                budget.run(_counts_to_gains, model.nodes(length - 1), model.table, floor, worth)
            else:
                budget.run(_drop_rare, model.nodes(length), floor, worth)
        keep = select(model, worth, words, max_ngrams, budget)
        del worth
    interpolate(model, adjusted, keep, seen_words, extra_words, budget)
    del adjusted
    model = compact(model, keep, budget)
    for values in (model.table.log_prob, model.table.backoff):
        budget.run(take_logs, slice(1, len(values)), values)
    return model


def count_distinct(
    shards: TextShard | Iterable[TextShard],
    order: int,
    *,
    memory: int | str = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> int:
    """The size that the unpruned model of `shards` would have."""
    check_order(order)
    return count_ngrams(shards, order, Budget(memory, executor)).model.size


def check_order(order: int) -> None:
    if order not in KENLM_ORDERS:
        raise InputError(f"order={order} is not supported; use 2 to 6, which KenLM loads")


def per_order(name: str, given: float | Sequence[float], order: int, lowest: float) -> list[float]:
    values = [float(value) for value in (given if isinstance(given, Sequence) else [given])]
    if not all(lowest <= value < math.inf for value in values):
        raise InputError(f"{name}={given} is out of range; give numbers of {lowest} or more")
    return (values + values[-1:] * order)[:order]


def _checked_extra_words(words: Mapping[str, float]) -> Mapping[str, float]:
    for word, probability in words.items():
        if word in SPECIAL_WORDS or word.encode().split() != [word.encode()] or not probability > 0:
            raise InputError(
                f"extra word {word!r} with probability {probability} cannot be added; "
                "give single words with probabilities above 0"
            )
    if (total := sum(words.values())) >= 1:
        raise InputError(f"the extra words' probabilities sum to {total:g}; keep them under 1")
    return words


def _kept_words(counts: Floats, seen_words: int, floor: float, max_words: int | None) -> Flags:
    """Extra words, which have no count, are the first to go over a cap but pass any floor."""
    is_frequent = counts >= floor * (1 - _COUNT_TOLERANCE)
    is_frequent[: len(SPECIAL_WORDS)] = is_frequent[seen_words:] = True
    return likeliest_words(counts, max_words) & is_frequent


def _drop_rare(start: int, stop: int, floor: float, counts: Floats) -> None:
    np.putmask(counts[start:stop], counts[start:stop] < np.float32(floor), DROP)


def _text_counts(model: NgramModel, adjusted: Floats, budget: Budget) -> Floats:
    """Per node, its expected count in the text: the sum over the n-grams whose suffix it is."""
    counts = budget.zeros(len(adjusted), np.float32)
    openings = slice(BEGIN + 1, BEGIN + 2)
    for _ in range(1, model.order):  # These and the top order still have their plain counts.
        openings = slice(*model.table.first_child[[openings.start, openings.stop]])
        counts[openings] = adjusted[openings]
    counts[model.nodes(model.order)] = adjusted[model.nodes(model.order)]
    for order in range(model.order, 1, -1):
        budget.scan(add_to_suffixes, model.nodes(order), model.table, counts)
    counts[BEGIN + 1] = counts[END + 1]
    return counts


@kernel
def _counts_to_gains(start: int, stop: int, table: NgramTable, floor: float, worth: Floats) -> None:
    """Replace each child's count by the part of its context's count that it takes from backoff.

    On held-out text this ranks better than relative entropy, which favours rare surprises.
    """
    _, prob, suffix, backoff, first_child = table
    for context in range(start, stop):
        for child in range(first_child[context], first_child[context + 1]):
            backed_off = np.float64(backoff[context]) * prob[suffix[child]]
            gain = worth[context] * (prob[child] - backed_off)
            worth[child] = gain if worth[child] >= floor else DROP
