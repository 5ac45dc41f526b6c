"""How likely a string of letters is as a word, learnt from the words that are known."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BOUNDARY = 0  # The code that stands before and after a word.

_MAX_ORDER = 4
_MAX_ENTRIES = 4_000_000


class SpellingModel(NamedTuple):
    """A letter n-gram model with every entry present, so that a look-up is one read.

    A context is the last letters as a number in base `size`, and 0 at the start of a word.
    """

    log_prob: NDArray[np.float32]  # log10, at context * size + letter.
    size: int
    contexts: int


def fit_spelling(text: NDArray[np.int64], size: int) -> SpellingModel:
    """Interpolated Witten-Bell estimates from coded words, each followed by BOUNDARY.

    Each word counts once, as unknown words resemble the rare ones more than the common ones.
    """
    probabilities = np.full((1, size), 1 / size, np.float32)
    ngrams, earlier = text, text
    for order in range(1, _MAX_ORDER + 1):
        if len(text) == 0 or size**order > _MAX_ENTRIES:
            break
        if order > 1:
            # A context stops at the start of its word.
            inside = (earlier != BOUNDARY) if order > 2 else True
            earlier = np.roll(text, order - 1) * inside
            ngrams = ngrams + earlier * size ** (order - 1)
            probabilities = np.tile(probabilities, (size, 1))
        counts = np.bincount(ngrams, minlength=size**order).reshape(-1, size)
        seen = np.flatnonzero(counts.any(axis=1))
        counts = counts[seen]
        kinds = np.count_nonzero(counts, axis=1, keepdims=True)
        smoothed = counts + kinds * probabilities[seen]
        probabilities[seen] = smoothed / smoothed.sum(axis=1, keepdims=True)
    return SpellingModel(np.log10(probabilities).ravel(), size, len(probabilities))
