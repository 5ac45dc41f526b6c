"""When each token was said, from where Whisper's attention lay as it wrote it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from asr.runtime.jit import kernel

_SMOOTHING_FRAMES = 7
_SHORTEST_PAUSE = 12  # Frames. A stop consonant is silent for less.


def token_starts(attention: NDArray[np.float32]) -> NDArray[np.int64]:
    """The first frame of each token, from shares of shape (heads, tokens, frames)."""
    spread = attention.std(axis=1, keepdims=True) + 1e-9
    peaks = (attention - attention.mean(axis=1, keepdims=True)) / spread
    reach = _SMOOTHING_FRAMES // 2
    padded = np.pad(peaks.mean(axis=0), ((0, 0), (reach, reach)), mode="edge")
    return _warp(np.median(sliding_window_view(padded, _SMOOTHING_FRAMES, axis=1), axis=2))


def sounding_span(sounds: NDArray[np.bool_], start: int, end: int) -> tuple[int, int]:
    """The longest stretch of these frames without a pause, since a token takes in a pause too."""
    frames = start + np.flatnonzero(sounds[start:end])
    if not len(frames):
        return start, end
    stretches = np.split(frames, 1 + np.flatnonzero(np.diff(frames) > _SHORTEST_PAUSE))
    longest = max(stretches, key=len)
    return int(longest[0]), int(longest[-1]) + 1


@kernel
def _warp(gains: NDArray[np.float32]) -> NDArray[np.int64]:
    """Where the path of most gain, from corner to corner and never back, enters each row."""
    rows, columns = gains.shape
    best = np.full((rows + 1, columns + 1), -np.inf)
    best[0, 0] = 0
    for row in range(rows):
        for column in range(columns):
            before = max(best[row, column], best[row, column + 1], best[row + 1, column])
            best[row + 1, column + 1] = before + gains[row, column]
    starts, row, column = np.zeros(rows, np.int64), rows - 1, columns - 1
    while row > 0:
        starts[row] = column
        both, up, left = best[row, column], best[row, column + 1], best[row + 1, column]
        row, column = row - (max(both, up) >= left), column - (max(both, left) > up)
    return starts
