"""Pruning a finished model by relative entropy (Stolcke 1998), and capping its vocabulary."""

import math
from collections.abc import Iterable

import numpy as np

from asr.lm.backoffs import normalise_unigrams, set_backoffs, unlisted_mass
from asr.lm.budget import DEFAULT_MEMORY, Budget
from asr.lm.selection import add_to_suffixes, compact, likeliest_words, select
from asr.lm.table import BEGIN, END, LN_10, ROOT, Flags, Floats, NgramModel, NgramTable
from asr.runtime.jit import kernel

_TINY = 1e-12


def prune(
    model: NgramModel,
    max_ngrams: int | None = None,
    *,
    max_words: int | None = None,
    keep_words: Iterable[str] = (),
    memory: int | str = DEFAULT_MEMORY,
) -> NgramModel:
    """A model of at most `max_ngrams` n-grams, without those whose loss changes `model` least.

    `max_words` keeps only the n-grams of that many words, those the model uses most, and of
    `keep_words`.
    """
    if (max_ngrams is None or max_ngrams >= model.size) and max_words is None:
        return model
    budget = Budget(memory)
    rates = _ngram_rates(model, budget)
    words = likeliest_words(rates[model.nodes(1)], max_words)
    words[[model.word_ids[word] for word in keep_words if word in model.word_ids]] = True
    return prune_by_rates(model, rates, words, max_ngrams, budget)


def prune_by_rates(
    model: NgramModel, worth: Floats, words: Flags, max_ngrams: int | None, budget: Budget
) -> NgramModel:
    """`worth` has, per node, how often text ends in that n-gram. It is used up."""
    for order in range(model.order - 1, 0, -1):
        budget.run(_rates_to_entropy, model.nodes(order), model.table, worth)
    smaller = compact(model, select(model, worth, words, max_ngrams, budget), budget)
    if smaller is not model:
        normalise_unigrams(smaller)
        set_backoffs(smaller, budget)
    return smaller


def _ngram_rates(model: NgramModel, budget: Budget) -> Floats:
    """Per node, how often text drawn from the model ends in that n-gram.

    Stolcke takes this from the lower orders' probabilities, but in a Kneser-Ney model those are
    no marginals (Chelba et al. 2010). So run the model as a Markov chain until it settles.
    """
    table = model.table
    probs, rates = (budget.zeros(model.size + 1, np.float32) for _ in range(2))
    np.exp(np.multiply(table.log_prob, LN_10, out=probs), out=probs)
    states = budget.zeros(len(table.backoff), np.float32)
    states[ROOT] = 1
    for _ in range(model.order + 1):
        rates[:] = 0
        for order in range(model.order - 1, -1, -1):
            budget.scan(_emit, model.nodes(order), table, probs, states, rates)
        states[:] = 0
        budget.scan(_arrive, slice(1, len(rates)), table, model.begin_state, rates, states)
    for order in range(model.order, 1, -1):
        budget.scan(add_to_suffixes, model.nodes(order), table, rates)
    rates[BEGIN + 1] = rates[END + 1]
    return rates


@kernel
def _emit(
    start: int, stop: int, table: NgramTable, probs: Floats, states: Floats, rates: Floats
) -> None:
    """Send the flow in each context along its n-grams, and what backs off on to its suffix."""
    _, _, suffix, backoff, first_child = table
    for context in range(start, stop):
        flow = states[context]
        backed_off = flow * math.exp(backoff[context] * LN_10) * (context != ROOT)
        states[suffix[context]] += backed_off
        for child in range(first_child[context], first_child[context + 1]):
            rates[child] = max(rates[child] + flow * probs[child], 0)
            rates[suffix[child]] -= backed_off * probs[suffix[child]]  # This word never backs off.


@kernel
def _arrive(
    start: int, stop: int, table: NgramTable, begin_state: int, rates: Floats, states: Floats
) -> None:
    for node in range(start, stop):
        state = node if node < len(states) else table.suffix[node]
        states[begin_state if table.word[node] == END else state] += rates[node]


@kernel
def _rates_to_entropy(start: int, stop: int, table: NgramTable, worth: Floats) -> None:
    """Replace each child's rate by the relative entropy of the model without it: equation 4."""
    for context in range(start, stop):
        here, below = unlisted_mass(table, context)
        here, below = max(here, _TINY), max(below, _TINY)
        for child in range(table.first_child[context], table.first_child[context + 1]):
            log_prob = table.log_prob[child] * LN_10
            log_lower = table.log_prob[table.suffix[child]] * LN_10
            prob = math.exp(log_prob)
            new_backoff = math.log((here + prob) / (below + math.exp(log_lower)))
            own = prob * (log_prob - log_lower - new_backoff)
            others = here * (table.backoff[context] * LN_10 - new_backoff)
            worth[child] = worth[context] * (own + others)
