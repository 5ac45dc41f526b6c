"""The share of a mixture that a text should get, judged from the text itself."""

from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np

from asr import lm
from asr.lm.mixing import fit_shares, token_probabilities

_FOLDS = 4
_MOST_SENTENCES = 20_000
_LEAST_SHARE = 0.03  # So that its words can be recognised at all.
_TELLING_WORDS = 2000  # A short text of a few patterns predicts itself far better than speech.


def own_share(main: lm.NgramModel, sentences: Iterable[str], likeness: float) -> float:
    """The weight beside `main` that best predicts each quarter of the text from the other three.

    That is right for more text of the very same kind, so it is scaled by `likeness`: how much of
    what is said can be expected to be of that kind.
    """
    text = list(dict.fromkeys(islice(sentences, _MOST_SENTENCES)))
    if len(text) < _FOLDS:
        return _LEAST_SHARE
    held_out = [
        token_probabilities(lm.estimate(lm.encode_sentences(text[:a] + text[b:]), 3), text[a:b])
        for a, b in pairwise(len(text) * fold // _FOLDS for fold in range(_FOLDS + 1))
    ]
    _, share = fit_shares(np.array([token_probabilities(main, text), np.concatenate(held_out)]))
    words = sum(len(sentence.split()) for sentence in text)
    return max(min(likeness * share, words / (words + _TELLING_WORDS)), _LEAST_SHARE)
