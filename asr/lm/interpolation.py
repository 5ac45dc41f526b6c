"""From adjusted counts to probabilities and backoffs: interpolated Kneser-Ney.

p(w | h) = (count(hw) - loss(hw)) / total(h) + gamma(h) p(w | h'), where gamma(h) is the share of
total(h) that the n-grams of h lose. An n-gram that is not kept loses its whole count.
"""

from collections.abc import Mapping

import numpy as np

from asr.lm.budget import Budget
from asr.lm.discounting import AdjustedCounts
from asr.lm.table import BEGIN, Flags, NgramModel, NgramTable
from asr.runtime.jit import kernel


def interpolate(
    model: NgramModel,
    adjusted: AdjustedCounts,
    keep: Flags,
    seen_words: int,
    extra_words: Mapping[str, float],
    budget: Budget,
) -> None:
    """Fill `model` with plain probabilities and backoffs, for `take_logs` to finish."""
    nodes = model.nodes(1)
    count = adjusted.counts[nodes].astype(float)
    own = (count - adjusted.losses[nodes]).clip(0) * keep[nodes] / count.sum()
    uniform = keep[nodes].copy()  # What is lost goes evenly to the text's words and <unk>.
    uniform[BEGIN] = uniform[seen_words:] = False
    unigrams = (own + uniform * (1 - own.sum()) / uniform.sum()) * (1 - sum(extra_words.values()))
    if extra_words:
        unigrams[[model.word_ids[word] for word in extra_words]] += list(extra_words.values())
    model.table.log_prob[nodes] = unigrams / unigrams[keep[nodes]].sum()
    for order in range(1, model.order):
        budget.run(_interpolate, model.nodes(order), model.table, adjusted, keep)


@kernel
def _interpolate(
    start: int, stop: int, table: NgramTable, adjusted: AdjustedCounts, keep: Flags
) -> None:
    _, prob, suffix, backoff, first_child = table
    count, loss = adjusted
    for context in range(start, stop):
        children = range(first_child[context], first_child[context + 1])
        total = lost = 0.0
        for child in children:
            total += count[child]
            lost += loss[child] if keep[child] else count[child]
        gamma = lost / total if total > 0 else 1.0
        backoff[context] = gamma
        for child in children:
            own = max(np.float64(count[child]) - loss[child], 0.0) * keep[child]
            prob[child] = own / total + gamma * prob[suffix[child]]
