"""How far a WER, and the difference between two, can be trusted.

One speaker's utterances are not independent, so whole speakers are the units where they are known
(Bisani and Ney 2004).
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.intervals import spread
from asr.score.scorer import Score

RESAMPLES = 10_000
_CELLS_AT_ONCE = 2_000_000
_STRAY_SHARE = 0.02  # So few utterances under other names do not make a set one of many speakers.
# Errors come in bursts, of which a small sample may hold none. Every variance allows for one more.
_UNSEEN_BURST = 3


@dataclass(frozen=True)
class Comparison:
    """A system against a baseline on the same utterances."""

    difference: float  # In WER points; negative if the system is better.
    low: float | None  # The 95% interval of the difference; None with fewer than three units.
    high: float | None
    reduction: float  # Percent of the baseline's errors that the system saves.
    p_value: float  # Two-sided, from swapping the two systems' results within units.
    unit: str  # "speaker", "utterance", or "group" if most utterances have no speaker.
    units: int  # With fewer than six, no difference can reach p < 0.05.


def wer_interval(score: Score) -> tuple[float, float] | None:
    """The 95% interval of the WER, in percent, or None if there are fewer than three units."""
    errors, lengths = _sums(score, _units(score)[1])
    ends = _count_interval(errors, lengths)
    words = float(lengths.sum())
    return ends and (100 * ends[0] / words, 100 * ends[1] / words)


def compare(baseline: Score, system: Score, seed: int = 0) -> Comparison:
    by_id = {each.id: each for each in system.utterances}
    if sorted(by_id) != sorted(each.id for each in baseline.utterances):
        raise InputError("the two systems cover different utterances; score both on one set")
    unit, units = _units(baseline)
    before, lengths = _sums(baseline, units)
    after, _ = _sums(Score([by_id[each.id] for each in baseline.utterances]), units)
    changes, words = after - before, max(float(lengths.sum()), 1)
    difference = 100 * float(changes.sum()) / words
    low = high = None
    errors = (before + after) / 2
    if (found := spread(changes, lengths, step=1)) and (ends := _count_interval(errors, lengths)):
        # Systems differ more where they err more, and the sample may have missed such units.
        harder = (ends[1] + _UNSEEN_BURST) / (float(errors.sum()) + _UNSEEN_BURST)
        margin = 100 * found.t * sqrt(found.variance * harder + _UNSEEN_BURST**2) / words
        low, high = difference - margin, difference + margin
    return Comparison(
        difference=difference,
        low=low,
        high=high,
        reduction=float(100 * (before.sum() - after.sum()) / max(before.sum(), 1)),
        p_value=_swap_test(changes[changes != 0], np.random.default_rng(seed)),
        unit=unit,
        units=len(changes),
    )


def unit_of(score: Score) -> str:
    """What its interval and tests take as independent: see `Comparison.unit`."""
    return _units(score)[0]


def _units(score: Score) -> tuple[str, NDArray[np.intp]]:
    """What counts as independent, and the number of each utterance's unit."""
    speakers = [each.speaker or "" for each in score.utterances]
    named = Counter(filter(None, speakers))
    if named.total() - max(named.values(), default=0) <= _STRAY_SHARE * len(speakers):
        return "utterance", np.arange(len(speakers))
    # A nameless minority may be the named speakers' own, so it must add no unit.
    host = named.most_common(1)[0][0] if 2 * named.total() >= len(speakers) else ""
    names = (name or host or at for at, name in enumerate(speakers))
    numbers: dict[str | int, int] = {}
    units = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return "speaker" if host else "group", units


def _sums(score: Score, units: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    errors = np.bincount(units, [each.words.errors for each in score.utterances])
    return errors, np.bincount(units, [each.words.length for each in score.utterances])


def _count_interval(errors: NDArray[Any], lengths: NDArray[Any]) -> tuple[float, float] | None:
    """A score interval, as Wilson's is, for a total whose variance grows with its mean."""
    if not (found := spread(errors, lengths, step=1)):
        return None
    count = float(errors.sum())
    dispersion = (found.variance + _UNSEEN_BURST**2) / (count + _UNSEEN_BURST)
    # Units that agree by chance do not make the words more than independent.
    shift = found.t**2 * max(dispersion, 1 - count / float(lengths.sum())) / 2
    high = count + shift + sqrt(shift * (2 * count + shift))
    return count**2 / high, high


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
