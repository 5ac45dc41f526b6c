"""What can be set on a decoder."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import NamedTuple

from asr.errors import InputError

ENGINES = ("pyctcdecode", "fast", "greedy")
MAX_BEAM_WIDTH = 10_000
TYPICAL_WORD_LENGTH = 6  # Past this, the flat penalty on an unfinished unknown word grows.
# With that penalty an unfinished word is free, and would crowd out the hypotheses that ended their
# word at a space. So one that goes on past a space pays in advance: the unigram log10 probability
# of the words that it can become, down to this.
RAREST_AFTER_GAP = -5.0
# A space that loses its frame is tried as a gap only with this probability. Below it, hearing
# nothing there finds the same word.
FAINTEST_GAP = 0.25


class Weights(NamedTuple):
    """The settings that are tuned for each language model."""

    alpha: float
    beta: float
    unknown_offset: float
    letter_bonus: float = 0.0


# What does best on spontaneous Persian development speech, with the compact acoustic model.
FLAT_WEIGHTS = Weights(alpha=0.65, beta=0.0, unknown_offset=-10.0)
SPELLING_WEIGHTS = Weights(alpha=0.9, beta=-1.0, unknown_offset=-2.5, letter_bonus=1.1)
_TOKEN_MIN_LOGP = -5.0
_FAINT_TOKEN_MIN_LOGP = -7.0

RANGES = {
    "alpha": (0, 10),
    "beta": (-50, 50),
    "unknown_offset": (-100, 10),
    "letter_bonus": (-5, 5),
    "beam_width": (1, MAX_BEAM_WIDTH),
    "beam_prune_logp": (-math.inf, 0),
    "token_min_logp": (-math.inf, 0),
    "hotword_weight": (-100, 100),
}


@dataclass(frozen=True)
class DecoderSettings:
    """None stands for the default of the scoring in use."""

    engine: str = "pyctcdecode"  # Or fast, or greedy, which takes no language model.
    exact: bool = False  # Whether the fast engine scores as pyctcdecode does.
    alpha: float | None = None  # The weight of the language model.
    beta: float | None = None  # The bonus for each word.
    unknown_offset: float | None = None  # Added to the log10 probability of an unknown word.
    letter_bonus: float | None = None  # For each letter; only in the fast engine's own scoring.
    beam_width: int = 100
    beam_prune_logp: float = -10.0  # Hypotheses this far below the best are dropped.
    token_min_logp: float | None = None  # Less likely tokens are not tried.
    hotword_weight: float = 10.0  # The bonus for each hotword.

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"engine={self.engine} is unknown; choose {', '.join(ENGINES)}")
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if value is None and getattr(DecoderSettings, name) is None:
                continue
            kind, called = (Integral, "whole number") if name == "beam_width" else (Real, "number")
            if not isinstance(value, kind) or not low <= float(value) <= high:
                raise InputError(
                    f"{name}={value} cannot be used; give a {called} from {low} to {high}"
                )
        if self.letter_bonus and self.flat_penalty:
            raise InputError("pyctcdecode's scoring has no letter_bonus; use the fast engine's own")

    @property
    def flat_penalty(self) -> bool:
        """Whether all unknown words cost the same, as in pyctcdecode, whatever their spelling."""
        return self.exact or self.engine != "fast"

    @property
    def given_weights(self) -> list[float | None]:
        return [getattr(self, name) for name in Weights._fields]

    @property
    def weights(self) -> Weights:
        defaults = FLAT_WEIGHTS if self.flat_penalty else SPELLING_WEIGHTS
        given = zip(self.given_weights, defaults, strict=True)
        return Weights(*(default if value is None else float(value) for value, default in given))

    @property
    def token_floor(self) -> float:
        return _TOKEN_MIN_LOGP if self.token_min_logp is None else self.token_min_logp

    @property
    def faint_token_floor(self) -> float:
        """By default, the fast engine's own scoring also tries some tokens below the floor."""
        digs = self.token_min_logp is None and not self.flat_penalty
        return _FAINT_TOKEN_MIN_LOGP if digs else self.token_floor

    def with_weights(self, weights: Weights) -> "DecoderSettings":
        return replace(self, **weights._asdict())
