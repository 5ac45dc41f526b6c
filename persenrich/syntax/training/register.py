"""Telling informal sentences from formal ones, since their treebanks' conventions differ."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from persenrich.syntax.models.features import Bags, feature_numbers, sum_bags
from persenrich.syntax.models.network import Weights, sum_by

_STEPS, _RATE, _DECAY = 80, 0.05, 2e-3
_LEANING = 0.5  # to the informal side, whose few sentences give it less evidence; in log odds


def fit_register(
    formal: Sequence[list[str]], informal: Sequence[list[str]], features: list[str]
) -> Weights:
    """A logistic regression on the features of a sentence's words. Each side counts the same."""
    numbers = {name: number for number, name in enumerate(features)}
    sentences = [*formal, *informal]
    known = {form: feature_numbers(form, numbers) for form in set(chain.from_iterable(sentences))}
    bias = len(features)
    bags = Bags.of([[bias, *chain.from_iterable(map(known.__getitem__, s))] for s in sentences])
    owners = np.repeat(np.arange(len(sentences)), bags.sizes)
    sizes = [len(formal), len(informal)]
    signs = np.repeat([-1, 1], sizes)[:, None]
    shares = 1 / np.repeat(sizes, sizes)[:, None]
    votes, squares = np.zeros((2, bias + 1, 1), np.float32)
    for _ in range(_STEPS):
        slopes = shares * signs * (np.tanh(signs * sum_bags(votes, bags) / 2) - 1) / 2
        gradient = sum_by(bags.features, slopes.astype(np.float32)[owners], len(votes))
        gradient += _DECAY * votes
        squares += gradient * gradient  # AdaGrad
        votes -= _RATE * gradient / np.sqrt(squares + 1e-8)
    return {"register": votes[:bias], "register.bias": votes[bias:] + _LEANING}
