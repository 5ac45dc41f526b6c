"""Choosing a language model's weights on development speech."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asr.decode.alphabet import Alphabet
from asr.decode.build import build_decoder
from asr.decode.hearing import doubt_of
from asr.decode.settings import BONUS_PER_ALPHA, RANGES, DecoderSettings, Weights
from asr.decode.vocabulary import Respell
from asr.errors import InputError
from asr.io.files import PathLike
from asr.lm import NgramModel, is_kenlm_binary
from asr.parallel import SERIAL, Executor
from asr.runtime.progress import track

# The grid lies around the defaults, in steps of these sizes.
_FLAT_STEPS = Weights(alpha=0.2, beta=1.5, unknown_offset=4.0)
_SPELLING_STEPS = Weights(alpha=0.2, beta=1.5, unknown_offset=1.0, letter_bonus=0.4)
_GRID = list(product((-2, -1, 0, 1, 2), (-1, 0, 1, 2), (0,), (0,)))
# Then come rounds at these scales. Each is a Box-Behnken design, which moves two of three weights
# at a time, with the fourth moved by their product so that it is independent of each.
_DESIGN = [
    (a, b, c, a * b + b * c + a * c)
    for a, b, c in product((-1, 0, 1), repeat=3)
    if (a, b, c).count(0) == 1
]
_ROUNDS = (0.75, 0.4)
# WER is rough, and the best trial on a small set is partly luck. So trials are averaged, with a
# weight that falls by e for each such share of the best WER.
_LUCK = 0.015
_LEAST_CENTRAL_ALPHA = 0.5  # So that the grid stays above 0.


class Trial(NamedTuple):
    alpha: float
    beta: float
    unknown_offset: float
    letter_bonus: float
    wer: float

    @property
    def weights(self) -> Weights:
        return Weights(*self[:-1])


@dataclass(frozen=True)
class Tuning:
    settings: DecoderSettings  # Those that were given, with the chosen weights filled in.
    best: Trial  # The chosen one, whose WER need not be the lowest.
    trials: Sequence[Trial]  # In the order in which they were tried.
    surface: Sequence[Trial]  # The first of them: a full grid of alpha by beta.


def tune_weights(
    labels: Sequence[str],
    lm: PathLike | NgramModel,
    emissions: Sequence[ArrayLike],
    wer: Callable[[Sequence[str]], float],
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
    hotwords: Iterable[str] = (),
    executor: Executor = SERIAL,
) -> Tuning:
    """Search for the weights that `settings` leaves at None. `wer` scores a text for each clip.

    Every model gets the same search, of at most 45 trials.
    """
    if len(emissions) == 0:
        raise InputError("there is no speech to tune on; give at least one clip")
    settings = settings or DecoderSettings()
    decoder = build_decoder(labels, lm, _stand_in(settings, lm), respell=respell, hotwords=hotwords)

    def measure(trials: list[Weights]) -> Iterator[float]:
        for weights in track(trials, "weights tried"):
            lists = decoder.with_weights(weights).stream(emissions, 1, executor)
            yield wer([best.text for (best,) in lists])

    start = _start(settings, decoder.alphabet, emissions)
    steps = steps_of(settings, _FLAT_STEPS if settings.exact else _SPELLING_STEPS)
    return choose_weights(settings, start, steps, _GRID, measure, _ROUNDS)


def choose_weights(
    settings: DecoderSettings,
    start: Weights,
    steps: NDArray[np.float64],
    moves: Sequence[tuple[int, ...]],
    measure: Callable[[list[Weights]], Iterable[float]],
    rounds: Sequence[float] = (),
) -> Tuning:
    """Try a grid of `moves` from `start`, then the rounds. `measure` gives each trial's WER."""
    trials: dict[Weights, Trial] = {}

    def attempt(points: list[Weights]) -> list[Trial]:
        if new := [weights for weights in dict.fromkeys(points) if weights not in trials]:
            trials.update((w, Trial(*w, wer)) for w, wer in zip(new, measure(new), strict=True))
        return [trials[weights] for weights in points]

    def centre() -> Weights:
        wers = np.array([trial.wer for trial in trials.values()])
        shares = np.exp((wers.min() - wers) / max(_LUCK * wers.min(), 1e-9))
        return _around(np.average(list(trials), 0, shares), steps, np.zeros((1, len(steps))))[0]

    grid = attempt(_around(start, steps, moves))
    for scale in rounds:
        attempt(_around(centre(), scale * steps, _DESIGN))
    default, (mean,) = grid[moves.index((0, 0, 0, 0))], attempt([centre()])
    best = min(default, *trials.values(), key=lambda trial: trial.wer)
    if best is not default and mean.wer <= best.wer * (1 + 2 * _LUCK):
        best = mean
    surface = list(dict.fromkeys(grid))
    return Tuning(settings.with_weights(best.weights), best, list(trials.values()), surface)


def _start(
    settings: DecoderSettings, alphabet: Alphabet, emissions: Sequence[ArrayLike]
) -> Weights:
    if not settings.follows_doubt:
        return settings.weights
    doubts = [doubt_of(alphabet.probabilities(clip), alphabet.blank) for clip in emissions]
    alpha = settings.weights_at(float(np.median(doubts))).alpha
    return replace(settings, alpha=max(round(alpha, 1), _LEAST_CENTRAL_ALPHA)).weights


def steps_of(settings: DecoderSettings, sizes: Weights) -> NDArray[np.float64]:
    """A row for each direction of the search, which leaves the given weights as they are."""
    is_free = [weight is None for weight in settings.given_weights]
    steps = np.diag(np.multiply(sizes, is_free))
    if steps[-1, -1]:
        steps[0, -1] = BONUS_PER_ALPHA * steps[0, 0]
    return steps


def _stand_in(settings: DecoderSettings, lm: PathLike | NgramModel) -> DecoderSettings:
    """The fast engine, scoring as the chosen one does, if it can read the model."""
    if not isinstance(lm, NgramModel) and is_kenlm_binary(lm):
        return settings
    return replace(settings, engine="fast", beam_width=settings.width())


def _around(centre: ArrayLike, steps: ArrayLike, moves: ArrayLike) -> list[Weights]:
    lows, highs = zip(*(RANGES[name] for name in Weights._fields), strict=True)
    points = np.clip(np.add(centre, np.matmul(moves, steps)), lows, highs)
    return [Weights(*point) for point in points.round(6).tolist()]
