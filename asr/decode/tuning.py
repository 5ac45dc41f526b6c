"""Choosing a language model's weights on development speech."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from asr.decode.build import build_decoder
from asr.decode.settings import RANGES, DecoderSettings, Weights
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
_LEADERS = 3  # WER is rough, so a round is centred on the mean of several good trials.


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
    best: Trial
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

    Every model gets the same search, of at most 45 trials, and the defaults are among them.
    """
    if len(emissions) == 0:
        raise InputError("there is no speech to tune on; give at least one clip")
    settings = settings or DecoderSettings()
    decoder = build_decoder(labels, lm, _stand_in(settings, lm), respell=respell, hotwords=hotwords)
    start = np.array(settings.weights)
    sizes = np.array(_FLAT_STEPS if settings.flat_penalty else _SPELLING_STEPS)
    steps = sizes * [weight is None for weight in settings.given_weights]
    trials: dict[Weights, Trial] = {}

    def ranked() -> list[Trial]:
        # A small set has many ties, which go to the weights nearest the defaults.
        return sorted(
            trials.values(),
            key=lambda t: (t.wer, np.linalg.norm((t.weights - start) / np.where(sizes, sizes, 1))),
        )

    def centre() -> Any:
        return np.array([trial.weights for trial in ranked()[:_LEADERS]]).mean(axis=0)

    def plan() -> Iterator[Weights]:
        yield from _around(start, steps, _GRID)
        for scale in _ROUNDS:
            yield from _around(centre(), scale * steps, _DESIGN)
        yield from _around(centre(), steps, np.zeros((1, len(steps))))

    for weights in track(plan(), "weights tried", len(_GRID) + len(_ROUNDS) * len(_DESIGN) + 1):
        if weights not in trials:
            lists = decoder.with_weights(weights).stream(emissions, 1, executor)
            trials[weights] = Trial(*weights, wer([best.text for (best,) in lists]))
    best = ranked()[0]
    surface = [trials[weights] for weights in dict.fromkeys(_around(start, steps, _GRID))]
    return Tuning(settings.with_weights(best.weights), best, list(trials.values()), surface)


def _stand_in(settings: DecoderSettings, lm: PathLike | NgramModel) -> DecoderSettings:
    """The fast engine, scoring as the chosen one does, if it can read the model."""
    if not isinstance(lm, NgramModel) and is_kenlm_binary(lm):
        return settings
    return replace(settings, engine="fast", exact=settings.flat_penalty)


def _around(centre: ArrayLike, steps: ArrayLike, moves: ArrayLike) -> list[Weights]:
    lows, highs = zip(*(RANGES[name] for name in Weights._fields), strict=True)
    points = np.clip(np.add(centre, np.multiply(steps, moves)), lows, highs)
    return [Weights(*point) for point in points.round(6).tolist()]
