"""Linear interpolation of several models, stored as one backoff model.

Every n-gram of any model gets exactly the weighted mean of their probabilities, and backoffs are
then set so that each context sums to one. A model gives nothing to a word that it lacks.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from asr.errors import InputError
from asr.lm.backoffs import normalise_unigrams, set_backoffs
from asr.lm.budget import DEFAULT_MEMORY, Budget
from asr.lm.perplexity import comparable_probs, encode_text, score_tokens
from asr.lm.shards import TextShard, encode_sentences
from asr.lm.table import (
    LN_10,
    ROOT,
    UNKNOWN,
    Doubles,
    Ints,
    NgramModel,
    NgramTable,
    advance,
    spell_nodes,
    take_logs,
)
from asr.lm.trie import Run, build_trie, keep_run, make_run
from asr.lm.wordings import Reader, Trellis, build_trellis
from asr.runtime.jit import kernel

_MAX_EM_STEPS = 1000
_EM_TOLERANCE = 1e-6
_MIN_FITTED_WEIGHT = 1e-4  # A model that the dev text has no use for still gives its words.


def mix(
    models: Sequence[NgramModel],
    weights: Sequence[float] | None = None,
    *,
    memory: int | str = DEFAULT_MEMORY,
) -> NgramModel:
    """The mixture of `models`, of any orders and vocabularies.

    Weights are equal unless given, and are scaled to sum to one. Weight 0 leaves a model out.
    """
    shares = _shares(len(models), weights)
    parts = [(model, share) for model, share in zip(models, shares, strict=True) if share > 0]
    budget = Budget(memory)
    mixed = _union([model for model, _ in parts], budget)
    states = budget.zeros(len(mixed.table.backoff), np.int32)
    for model, share in parts:
        numbers = np.array([model.word_ids.get(word, -1) for word in mixed.words], np.int32)
        for order in range(mixed.order):
            budget.run(_add, mixed.nodes(order), mixed.table, model.table, numbers, share, states)
    budget.run(take_logs, slice(1, mixed.size + 1), mixed.table.log_prob)
    normalise_unigrams(mixed)
    set_backoffs(mixed, budget)
    return mixed


def fit_weights(models: Sequence[NgramModel], text: Iterable[str] | TextShard) -> list[float]:
    """The weights that give `text` its lowest comparable perplexity, by expectation maximisation.

    With the floor in every model's probability, no model wins weight just by listing rare words.
    A sentence with alternations counts with the probability of all its wordings together.
    """
    encoded = encode_text(text)
    probs = np.array([comparable_probs(score_tokens(model, encoded.plain)) for model in models])
    readers = list(map(Reader.of_model, models))
    return fit_shares(probs, build_trellis(encoded.worded, readers) if encoded.worded else None)


def token_probabilities(model: NgramModel, text: Iterable[str] | TextShard) -> Doubles:
    """The comparable probability of each word and sentence end."""
    shard = text if isinstance(text, TextShard) else encode_sentences(text)
    return comparable_probs(score_tokens(model, shard))


def fit_shares(probs: Doubles, trellis: Trellis | None = None) -> list[float]:
    """The likeliest weights of the rows, each of which is one model's token probabilities.

    An arc of `trellis` is a further token, as far as the mixture expects it to have been said.
    """
    weights, plain = np.array(_shares(len(probs), None)), probs.shape[1]
    if trellis:
        probs = np.hstack([probs, list(map(comparable_probs, trellis.scores))])
    counts = np.ones(probs.shape[1])
    for _ in range(_MAX_EM_STEPS):
        mixed = weights @ probs
        if trellis:
            counts[plain:] = trellis.shares(np.log10(mixed[plain:]))
        previous, weights = weights, weights * (probs @ (counts / mixed)) / counts.sum()
        if np.abs(weights - previous).max() < _EM_TOLERANCE:
            break
    return _shares(len(probs), weights.clip(_MIN_FITTED_WEIGHT).tolist())


def _shares(count: int, weights: Sequence[float] | None) -> list[float]:
    if count == 0:
        raise InputError("there are no models to mix; give at least one")
    given = [1.0] * count if weights is None else list(weights)
    if len(given) != count:
        raise InputError(f"{len(given)} weights for {count} models; give one for each")
    if not (min(given) >= 0 and 0 < sum(given) < math.inf):
        raise InputError(f"weights {given} cannot be used; give numbers of 0 or more, not all 0")
    return [weight / sum(given) for weight in given]


def _union(models: list[NgramModel], budget: Budget) -> NgramModel:
    """A blank model with the n-grams of all."""
    numbers: dict[str, int] = {}
    top_order = max(model.order for model in models)
    runs = []
    for model in models:
        cells = np.array(
            [numbers.setdefault(word, len(numbers)) + 1 for word in model.words], np.int32
        )
        for order in range(2, model.order + 1):
            spell = partial(
                _spell, table=model.table, order=order, cells=cells, width=top_order + 1
            )
            runs += [keep_run(run, budget) for run in budget.blocks(spell, model.nodes(order))]
    return build_trie(runs, list(numbers), top_order, budget).model


def _spell(start: int, stop: int, table: NgramTable, order: int, cells: Ints, width: int) -> Run:
    words = spell_nodes(start, stop, table, order)
    if start < len(table.backoff):  # A context comes with the n-grams that extend it.
        words = words[np.diff(table.first_child[start : stop + 1]) == 0]
    rows = np.zeros((len(words), width), np.int32)
    rows[:, :order] = cells.take(words)
    return make_run(rows)


@kernel
def _add(
    start: int,
    stop: int,
    mixed: NgramTable,
    part: NgramTable,
    numbers: Ints,
    share: float,
    states: Ints,
) -> None:
    """Add `part`'s share to the children's probabilities. `states` are `part`'s, per context."""
    for context in range(start, stop):
        state = ROOT if context == ROOT else states[context]
        for child in range(mixed.first_child[context], mixed.first_child[context + 1]):
            word = numbers[mixed.word[child]]
            log_prob, next_state = advance(part, state, max(word, UNKNOWN))
            if word >= 0:
                mixed.log_prob[child] += share * math.exp(log_prob * LN_10)
            if child < len(states):
                states[child] = next_state
