"""The decoder's weights for the shipped model, where there is no speech to tune them on."""

from dataclasses import replace
from typing import Any

from asr.decode import DecoderSettings

# Tuned on spontaneous development speech. In our own scoring, alpha and the letter bonus are left
# to follow the acoustic model's doubt, since they depend on that model more than on this one.
_OWN_SCORING: dict[str, Any] = {"beta": -0.4, "unknown_offset": -1.2}
_PLAIN_SCORING: dict[str, Any] = {"alpha": 0.65, "beta": 0.8, "unknown_offset": -10.5}


def with_ready_weights(settings: DecoderSettings) -> DecoderSettings:
    """Weights that `settings` gives are kept."""
    tuned = _PLAIN_SCORING if settings.exact else _OWN_SCORING
    return replace(settings, **{k: v for k, v in tuned.items() if getattr(settings, k) is None})
