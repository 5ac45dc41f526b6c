"""Choosing a language model's weights on development speech."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from asr.decode.build import build_decoder
from asr.decode.settings import DecoderSettings, Weights
from asr.decode.vocabulary import Respell
from asr.files import PathLike
from asr.parallel import SERIAL, Executor
from asr.progress import track

if TYPE_CHECKING:
    from asr.lm import NgramModel


class Trial(NamedTuple):
    alpha: float
    beta: float
    unknown_offset: float
    wer: float


@dataclass(frozen=True)
class Tuning:
    settings: DecoderSettings  # Those that were given, with the chosen weights filled in.
    best: Trial
    trials: Sequence[Trial]  # In the order in which they were tried.


def tune_weights(
    labels: Sequence[str],
    lm: "PathLike | NgramModel",
    emissions: Sequence[ArrayLike],
    wer: Callable[[Sequence[str]], float],
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
    hotwords: Iterable[str] = (),
    executor: Executor = SERIAL,
) -> Tuning:
    """Search for the weights that `settings` leaves at None. `wer` scores a text for each clip."""
    settings = settings or DecoderSettings()
    stand_in = replace(settings, engine="fast", exact=settings.flat_penalty)
    decoder = build_decoder(labels, lm, stand_in, respell=respell, hotwords=hotwords)
    trials = []
    for alpha, beta in track(list(product([0.3, 0.5, 0.7, 0.9], [0, 1.5, 3])), "weights tried"):
        weights = Weights(alpha, beta, settings.weights.unknown_offset)
        lists = decoder.with_weights(weights).stream(emissions, 1, executor)
        trials.append(Trial(*weights, wer([best.text for (best,) in lists])))
    best = min(trials, key=lambda trial: trial.wer)
    return Tuning(settings.with_weights(Weights(*best[:3])), best, trials)
