"""What can be set on a decoder."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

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
SPELLING_WEIGHTS = Weights(alpha=1.2, beta=0.0, unknown_offset=-1.0, letter_bonus=1.86)
# The letter bonus offsets what the language model charges, and so keeps in step with alpha.
BONUS_PER_ALPHA = SPELLING_WEIGHTS.letter_bonus / SPELLING_WEIGHTS.alpha
# A surer acoustic model needs less help, so alpha is in proportion to its doubt, within limits.
_TYPICAL_DOUBT = 0.25
_LEAST_ALPHA, _MOST_ALPHA = 0.3, 1.4
_BEAM_WIDTH = 100
# Our scoring tries more tokens and ranks unfinished words better than pyctcdecode's own. At this
# width its search takes no longer with ours than it does with its own at the full width.
_NARROW_BEAM_WIDTH = 25
_BEAMS_PER_HYPOTHESIS = 4
_TOKEN_MIN_LOGP = -5.0
_FAINT_TOKEN_MIN_LOGP = -7.0
# What does best on the same speech with whisper-large-v3-turbo. Its token floor is relative to the
# likeliest token.
_WHISPER: dict[str, Any] = {
    "alpha": 0.35,
    "beta": 0.0,
    "unknown_offset": -2.0,
    "beam_width": 5,
    "token_min_logp": -8.0,
}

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
    exact: bool = False  # Whether to score as plain pyctcdecode does, in either engine.
    alpha: float | None = None  # The weight of the language model.
    beta: float | None = None  # The bonus for each word.
    unknown_offset: float | None = None  # Added to the log10 probability of an unknown word.
    letter_bonus: float | None = None  # The bonus for each letter; not with `exact`.
    beam_width: int | None = None
    beam_prune_logp: float = -10.0  # Hypotheses this far below the best are dropped.
    token_min_logp: float | None = None  # Less likely tokens are not tried.
    hotword_weight: float = 10.0  # The bonus for each hotword.
    weak_letters: str | None = None  # Those that are written but seldom heard; not with `exact`.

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
        if self.letter_bonus and self.exact:
            raise InputError("plain pyctcdecode has no letter_bonus; leave out that or exact")

    @property
    def follows_doubt(self) -> bool:
        """Whether each recording gets its own alpha, from how sure the acoustic model is of it."""
        return self.alpha is None and not self.exact

    @property
    def given_weights(self) -> list[float | None]:
        return [getattr(self, name) for name in Weights._fields]

    @property
    def weights(self) -> Weights:
        return self.weights_at(_TYPICAL_DOUBT)

    @property
    def fixed_weights(self) -> dict[str, float]:
        """Those that are the same for every recording."""
        free = ("alpha", "letter_bonus") if self.follows_doubt else ()
        weights = self.weights._asdict().items()
        return {k: v for k, v in weights if k not in free or getattr(self, k) is not None}

    def weights_at(self, doubt: float) -> Weights:
        """The weights that were given, and the defaults for emissions with that `doubt_of`."""
        defaults = FLAT_WEIGHTS
        if not self.exact:
            suited = SPELLING_WEIGHTS.alpha * doubt / _TYPICAL_DOUBT
            suited = min(max(suited, _LEAST_ALPHA), _MOST_ALPHA)
            alpha = suited if self.alpha is None else self.alpha
            bonus = min(round(BONUS_PER_ALPHA * alpha, 6), RANGES["letter_bonus"][1])
            defaults = SPELLING_WEIGHTS._replace(alpha=alpha, letter_bonus=bonus)
        given = zip(self.given_weights, defaults, strict=True)
        return Weights(*(default if value is None else float(value) for value, default in given))

    def width(self, count: int = 1) -> int:
        """The beam width in a search for `count` hypotheses."""
        if self.beam_width is not None:
            return int(self.beam_width)
        if self.exact or self.engine != "pyctcdecode":
            return _BEAM_WIDTH
        return min(max(_NARROW_BEAM_WIDTH, _BEAMS_PER_HYPOTHESIS * count), _BEAM_WIDTH)

    @property
    def token_floor(self) -> float:
        return _TOKEN_MIN_LOGP if self.token_min_logp is None else self.token_min_logp

    @property
    def faint_token_floor(self) -> float:
        """By default, our own scoring also tries some tokens below the floor."""
        digs = self.token_min_logp is None and not self.exact
        return _FAINT_TOKEN_MIN_LOGP if digs else self.token_floor

    def for_whisper(self) -> "DecoderSettings":
        """What is left open gets the value that suits Whisper's search."""
        if self.exact:
            raise InputError("decoder.exact is for CTC models; leave it out with acoustic=whisper")
        return replace(self, **{k: v for k, v in _WHISPER.items() if getattr(self, k) is None})

    def with_weights(self, weights: Weights) -> "DecoderSettings":
        return replace(self, **weights._asdict())
