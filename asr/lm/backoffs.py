"""Making a model's distributions sum to one again, after its probabilities or n-grams change."""

import math

import numpy as np

from asr.lm.budget import Budget
from asr.lm.table import BEGIN, LN_10, LOG_ZERO, NgramModel, NgramTable
from asr.runtime.jit import bare_kernel, kernel

_NO_MASS = 1e-7  # Less than this is rounding in 32-bit probabilities.


def normalise_unigrams(model: NgramModel) -> None:
    log_probs = model.table.log_prob[model.nodes(1)]
    log_probs[BEGIN] = LOG_ZERO
    total = (10 ** log_probs.astype(float)).sum()
    log_probs[log_probs > LOG_ZERO] -= math.log10(total)


def set_backoffs(model: NgramModel, budget: Budget) -> None:
    for order in range(1, model.order):
        budget.run(_set_backoffs, model.nodes(order), model.table)


@bare_kernel
def unlisted_mass(table: NgramTable, context: int) -> tuple[float, float]:
    """The probability of the words not listed after `context`: there, and one order down."""
    here = below = 1.0
    for child in range(table.first_child[context], table.first_child[context + 1]):
        here -= math.exp(table.log_prob[child] * LN_10)
        below -= math.exp(table.log_prob[table.suffix[child]] * LN_10)
    return here, below


@kernel
def _set_backoffs(start: int, stop: int, table: NgramTable) -> None:
    for context in range(start, stop):
        here, below = unlisted_mass(table, context)
        if here > _NO_MASS and below > _NO_MASS:
            table.backoff[context] = np.log10(here / below)
            continue
        # Nothing is left to give, or no word to give it to: the listed words share it all.
        here = min(here, 1 - _NO_MASS)
        table.backoff[context] = 0 if below <= _NO_MASS else np.log10(_NO_MASS / below)
        for child in range(table.first_child[context], table.first_child[context + 1]):
            table.log_prob[child] = min(table.log_prob[child] - np.log10(1 - here), 0.0)
