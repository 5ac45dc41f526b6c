"""How far a WER, and the difference between two, can be trusted.

One speaker's utterances are not independent, so whole speakers are resampled where they are known
(Bisani and Ney 2004).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.score.scorer import Score

RESAMPLES = 10_000
_TAILS = (2.5, 97.5)
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Comparison:
    """A system against a baseline on the same utterances."""

    difference: float  # In WER points; negative if the system is better.
    low: float  # The 95% bootstrap interval of the difference.
    high: float
    reduction: float  # Percent of the baseline's errors that the system saves.
    p_value: float  # Two-sided, from swapping the two systems' results within units.
    unit: str  # What was resampled: "speaker" or "utterance".
    units: int  # With fewer than six, no difference can reach p < 0.05.


def wer_interval(score: Score, seed: int = 0) -> tuple[float, float]:
    """The 95% bootstrap interval of the WER, in percent."""
    _, units = _units(score)
    errors, lengths = _sums(score, units)
    return _ratio_interval(errors, lengths, np.random.default_rng(seed))


def compare(baseline: Score, system: Score, seed: int = 0) -> Comparison:
    by_id = {each.id: each for each in system.utterances}
    if sorted(by_id) != sorted(each.id for each in baseline.utterances):
        raise InputError("the two systems cover different utterances; score both on one set")
    unit, units = _units(baseline)
    before, lengths = _sums(baseline, units)
    after, _ = _sums(Score([by_id[each.id] for each in baseline.utterances]), units)
    changes = after - before
    random = np.random.default_rng(seed)
    low, high = _ratio_interval(changes, lengths, random)
    return Comparison(
        difference=float(100 * changes.sum() / max(lengths.sum(), 1)),
        low=low,
        high=high,
        reduction=float(100 * (before.sum() - after.sum()) / max(before.sum(), 1)),
        p_value=_swap_test(changes[changes != 0], random),
        unit=unit,
        units=len(changes),
    )


def _units(score: Score) -> tuple[str, NDArray[np.intp]]:
    """The unit of each utterance, which is itself if its speaker is unknown or the only one."""
    if len({each.speaker for each in score.utterances if each.speaker}) < 2:
        return "utterance", np.arange(len(score.utterances))
    numbers: dict[str | int, int] = {}
    names = (each.speaker or index for index, each in enumerate(score.utterances))
    return "speaker", np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _sums(score: Score, units: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    errors = np.bincount(units, [each.words.errors for each in score.utterances])
    return errors, np.bincount(units, [each.words.length for each in score.utterances])


def _ratio_interval(
    errors: NDArray[Any], lengths: NDArray[Any], random: np.random.Generator
) -> tuple[float, float]:
    # Units with equal counts are drawn as one kind, so that a large set costs no more.
    kinds, sizes = np.unique(np.column_stack([errors, lengths]), axis=0, return_counts=True)
    units = len(errors)
    draws = _batches(lambda rows: random.multinomial(units, sizes / units, rows), len(sizes))
    sums = np.concatenate([draw @ kinds for draw in draws])
    low, high = np.percentile(100 * sums[:, 0] / np.maximum(sums[:, 1], 1), _TAILS)
    return float(low), float(high)


def _swap_test(changes: NDArray[Any], random: np.random.Generator) -> float:
    """The chance of so large a total if each change were as likely to have the other sign."""
    observed = abs(changes.sum())
    if len(changes) < np.log2(RESAMPLES):
        signs = 1 - 2 * (np.arange(2 ** len(changes))[:, None] >> np.arange(len(changes)) & 1)
        return float(np.mean(abs(signs @ changes) >= observed))
    sizes, repeats = np.unique(abs(changes), return_counts=True)
    draws = _batches(lambda rows: random.binomial(repeats, 0.5, (rows, len(sizes))), len(sizes))
    as_large = sum(int((abs((2 * draw - repeats) @ sizes) >= observed).sum()) for draw in draws)
    return (as_large + 1) / (RESAMPLES + 1)


def _batches(draw: Callable[[int], NDArray[Any]], width: int) -> Iterator[NDArray[Any]]:
    rows = max(_CELLS_AT_ONCE // width, 1)
    return (draw(min(rows, RESAMPLES - start)) for start in range(0, RESAMPLES, rows))
