"""Finding the pauses in a clip, so that no encoder time is spent on them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from asr.data.audio import Samples

HOP = 320  # Samples in a frame of 20 ms.
MARGIN_FRAMES = 8

_SILENCE_DB = -100.0
_SILENT_SWING = 5 / 2**15  # Dither in 16-bit audio.
_SMOOTHING_FRAMES = 3
# A pause is far below the loud frames, or else well below them and close to the noise floor.
_FAR_BELOW_DB = 40.0
_WELL_BELOW_DB = 15.0
_NEAR_FLOOR_DB = 6.0


def split_frames(samples: Samples) -> Samples:
    return samples[: len(samples) // HOP * HOP].reshape(-1, HOP)


def is_silent(samples: Samples) -> bool:
    """Models scale their input up, and would hear words in the rounding noise of silence."""
    return bool(np.ptp(samples) < _SILENT_SWING)


def sounding(frames: Samples, margin: int = MARGIN_FRAMES) -> NDArray[np.bool_]:
    """Which frames are within `margin` frames of a sound."""
    if not len(frames):
        return np.zeros(0, np.bool_)
    # Differencing takes away hum and rumble, and favours the consonants that end words.
    power = np.square(np.diff(frames, axis=1)).mean(axis=1)
    level = 10 * np.log10(_neighbours(power, _SMOOTHING_FRAMES // 2).mean(axis=1) + 1e-20)
    floor, loud = np.percentile(level, [10, 95])
    near_floor = min(floor + _NEAR_FLOOR_DB, loud - _WELL_BELOW_DB)
    threshold = max(_SILENCE_DB, loud - _FAR_BELOW_DB, near_floor)
    return np.asarray(_neighbours(level > threshold, margin).any(axis=1))


def _neighbours(values: NDArray[np.generic], reach: int) -> NDArray[np.generic]:
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
