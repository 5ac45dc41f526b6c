"""NeMo's log-mel features, which its ONNX exports leave to the caller."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from asr.data.audio import Samples

NORMALIZATIONS = ("per_feature", "all_features", "none")
LOG_GUARD = 2.0**-24
_DEVIATION_GUARD = 1e-5
# Slaney's mel scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HZ, _KNEE_MELS, _LOG_STEP = 1000.0, 15.0, np.log(6.4) / 27


@dataclass(frozen=True)
class LogMel:
    """The defaults are those of NeMo's Conformer, FastConformer and Citrinet recipes."""

    bands: int = 80
    normalize: str = "per_feature"
    rate: int = 16_000
    window: int = 400  # In samples, like the next two.
    step: int = 160
    fft_size: int = 512
    preemphasis: float = 0.97

    def __call__(self, samples: Samples) -> NDArray[np.float32]:
        """(bands, frames), with a frame centred on the start of each whole step."""
        sound = samples.astype(np.float64)
        sound[1:] -= self.preemphasis * sound[:-1]
        lead = self.fft_size // 2 - (self.fft_size - self.window) // 2
        frames = sliding_window_view(np.pad(sound, (lead, self.window)), self.window)
        frames = frames[:: self.step][: len(samples) // self.step]
        spectrum = np.fft.rfft(frames * np.hanning(self.window), self.fft_size)
        features = np.log(self._filters @ np.square(np.abs(spectrum)).T + LOG_GUARD)
        if self.normalize != "none":
            axis = 1 if self.normalize == "per_feature" else None
            features -= features.mean(axis, keepdims=True)
            features /= features.std(axis, ddof=1, keepdims=True) + _DEVIATION_GUARD
        return np.asarray(features, np.float32)

    @cached_property
    def _filters(self) -> NDArray[np.float64]:
        """Triangles of equal area, evenly spaced in mels."""
        top = _KNEE_MELS + np.log(self.rate / 2 / _KNEE_HZ) / _LOG_STEP
        mels = np.linspace(0, top, self.bands + 2)
        above = np.exp(_LOG_STEP * (mels - _KNEE_MELS))
        edges = _KNEE_HZ * np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, above)
        bins = np.fft.rfftfreq(self.fft_size, 1 / self.rate)
        corners = sliding_window_view(edges, 3)
        return np.array([np.interp(bins, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners])
