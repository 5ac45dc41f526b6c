"""How far a WER, and the difference between two, can be trusted.

One speaker's utterances are not independent, so whole speakers are the units where they are known
(Bisani and Ney 2004).
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.intervals import gap_sources, repeat_margin, spread, standard_error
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


def wer_interval(score: Score | Sequence[Score]) -> tuple[float, float] | None:
    """The 95% interval of the WER, in percent, or None if there are fewer than three units.

    Given one system's scores with several seeds, it is that of their mean, over units and seeds.
    """
    first = _repeats(score)[0]
    errors, lengths = _sums(score, first, _units(first)[1])
    if not (ends := _count_interval(errors.mean(0), lengths)):
        return None
    low, high = ends
    if margin := repeat_margin(totals := errors.sum(1)):
        mean = float(totals.mean())
        low, high = max(mean - hypot(mean - low, margin), 0), mean + hypot(high - mean, margin)
    words = float(lengths.sum())
    return 100 * low / words, 100 * high / words


def compare(
    baseline: Score | Sequence[Score], system: Score | Sequence[Score], seed: int = 0
) -> Comparison:
    """Either side may be the scores of several seeds, whose mean is then tested.

    Seeds add no units: their spread widens the interval, and can only raise the p-value.
    """
    first = _repeats(baseline)[0]
    unit, units = _units(first)
    (before, lengths), (after, _) = _sums(baseline, first, units), _sums(system, first, units)
    scale = len(before) * len(after)  # It keeps the changes whole, so that ties are exact.
    whole = after.sum(0) * len(before) - before.sum(0) * len(after)
    changes, words = whole / scale, max(float(lengths.sum()), 1)
    seeds = gap_sources(before.sum(1), after.sum(1))
    difference = 100 * float(changes.sum()) / words
    low = high = None
    errors = (before.mean(0) + after.mean(0)) / 2
    if (found := spread(changes, lengths, step=1)) and (ends := _count_interval(errors, lengths)):
        # Systems differ more where they err more, and the sample may have missed such units.
        harder = (ends[1] + _UNSEEN_BURST) / (float(errors.sum()) + _UNSEEN_BURST)
        margin = found.t * sqrt(found.variance * harder + _UNSEEN_BURST**2)
        margin = 100 * hypot(margin, *map(repeat_margin, seeds)) / words
        low, high = difference - margin, difference + margin
    scaled = [np.multiply(each, scale) for each in seeds]
    return Comparison(
        difference=difference,
        low=low,
        high=high,
        reduction=float(100 * (0 - changes.sum()) / max(before.mean(0).sum(), 1)),
        p_value=_swap_test(whole[whole != 0], scaled, np.random.default_rng(seed)),
        unit=unit,
        units=len(changes),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false finding is what one test has."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in stepped[np.argsort(order)]]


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


def _repeats(scores: Score | Sequence[Score]) -> Sequence[Score]:
    return [scores] if isinstance(scores, Score) else scores


def _sums(
    scores: Score | Sequence[Score], like: Score, units: NDArray[np.intp]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each unit's errors, in a row for each seed, and its words. `units` are those of `like`."""
    ids, errors = [each.id for each in like.utterances], []
    for score in _repeats(scores):
        utterances = score.utterances
        if [each.id for each in utterances] != ids:
            by_id = {each.id: each for each in utterances}
            if sorted(by_id) != sorted(ids):
                raise InputError(
                    "the two systems cover different utterances; score both on one set"
                )
            utterances = [by_id[each] for each in ids]
        errors.append(np.bincount(units, [each.words.errors for each in utterances]))
    return np.array(errors), np.bincount(units, [each.words.length for each in like.utterances])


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


def _swap_test(
    changes: NDArray[Any], seeds: Sequence[NDArray[Any]], random: np.random.Generator
) -> float:
    """The chance of so large a total if each change were as likely to have the other sign.

    A lucky seed helps in every unit at once, which swaps cannot show. So each swapped total also
    gets the error of the mean of `seeds`, drawn from Student's t.
    """
    observed = abs(changes.sum())

    def estimated(totals: NDArray[Any]) -> float:
        return (int((abs(totals) >= observed).sum()) + 1) / (RESAMPLES + 1)

    if len(changes) < np.log2(RESAMPLES):
        signs = 1 - 2 * (np.arange(2 ** len(changes))[:, None] >> np.arange(len(changes)) & 1)
        totals = signs @ changes
        p_value = float(np.mean(abs(totals) >= observed))
    else:
        sizes, repeats = np.unique(abs(changes), return_counts=True)
        draws = _batches(lambda rows: random.binomial(repeats, 0.5, (rows, len(sizes))), len(sizes))
        totals = np.concatenate([(2 * draw - repeats) @ sizes for draw in draws])
        p_value = estimated(totals)
    luck = [e * random.standard_t(len(s) - 1, RESAMPLES) for s in seeds if (e := standard_error(s))]
    return (
        max(p_value, estimated(random.choice(totals, RESAMPLES) + sum(luck))) if luck else p_value
    )


def _batches(draw: Callable[[int], NDArray[Any]], width: int) -> Iterator[NDArray[Any]]:
    rows = max(_CELLS_AT_ONCE // width, 1)
    return (draw(min(rows, RESAMPLES - start)) for start in range(0, RESAMPLES, rows))
