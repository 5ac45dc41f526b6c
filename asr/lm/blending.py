"""A mixture of models over words and over classes, in which each counts for what it knows.

A part's probability is p(class | classes before) p(word | class). Of that, the share which backs
off all the way to the unigrams says nothing about the context, so most of it is left out. The
rest is added up over the parts and normalised, for each context. So a part that has never met a
context yields to those that have.
"""

import math
from typing import NamedTuple

import numpy as np

from asr.lm.table import (
    BEGIN,
    LN_10,
    ROOT,
    Doubles,
    Floats,
    Ints,
    NgramModel,
    NgramTable,
    advance,
    look_up,
)
from asr.runtime.jit import kernel


class Part(NamedTuple):
    table: NgramTable  # Of classes.
    classes: Ints  # Per word.
    shares: Floats  # Per word: its probability within its class.
    left_out: Floats  # Per word: the unigram probability that the blend leaves out.
    left_out_mass: float
    weight: float


class Contexts(NamedTuple):
    """What one part makes of some contexts."""

    states: Ints
    backoffs: Doubles  # The share that reaches the unigrams.


def make_part(
    model: NgramModel, classes: Ints, shares: Doubles, weight: float, unigram_share: float
) -> Part:
    """`unigram_share` is how much is kept of what backs off to the unigrams."""
    unigrams = 10.0 ** model.table.log_prob[classes + 1].astype(float) * shares
    unigrams[BEGIN] = 0
    left_out = ((1 - unigram_share) * unigrams).astype(np.float32)
    mass = float(left_out.sum(dtype=float))
    return Part(model.table, classes, shares.astype(np.float32), left_out, mass, weight)


def word_part(model: NgramModel, unigram_share: float) -> Part:
    """The part in which each word is a class."""
    size = len(model.words)
    return make_part(model, np.arange(size, dtype=np.int32), np.ones(size), 1.0, unigram_share)


def read_contexts(part: Part, rows: Ints) -> Contexts:
    """`rows` has the words of a context in each row."""
    contexts = Contexts(np.empty(len(rows), np.int32), np.empty(len(rows)))
    _read_contexts(part, rows, contexts)
    return contexts


def total_mass(parts: list[Part], contexts: list[Contexts]) -> Doubles:
    masses = [
        part.weight * (1 - seen.backoffs * part.left_out_mass)
        for part, seen in zip(parts, contexts, strict=True)
    ]
    return np.asarray(sum(masses))


def blend(parts: list[Part], contexts: list[Contexts], places: Ints, words: Ints) -> Doubles:
    """The probability of each of `words`, after the context at its place."""
    sums = np.zeros(len(words))
    for part, seen in zip(parts, contexts, strict=True):
        _add(part, seen, places, words, sums)
    return sums / total_mass(parts, contexts)[places]


@kernel
def _read_contexts(part: Part, rows: Ints, contexts: Contexts) -> None:
    table = part.table
    for row in range(len(rows)):
        state = ROOT
        for column in range(rows.shape[1]):
            state = advance(table, state, part.classes[rows[row, column]])[1]
        contexts.states[row] = state
        log_backoff = 0.0
        while state != ROOT:
            log_backoff += table.backoff[state]
            state = table.suffix[state]
        contexts.backoffs[row] = math.exp(log_backoff * LN_10)


@kernel
def _add(part: Part, contexts: Contexts, places: Ints, words: Ints, sums: Doubles) -> None:
    table, classes, shares, left_out, _, weight = part
    states, backoffs = contexts
    for at in range(len(words)):
        place, word = places[at], words[at]
        log_prob = look_up(table, states[place], classes[word])[0]
        known = shares[word] * math.exp(log_prob * LN_10) - backoffs[place] * left_out[word]
        sums[at] += weight * max(known, 0.0)
