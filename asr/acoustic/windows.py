"""Cutting long audio into overlapping windows, and joining their frames up again."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from asr.data.audio import Samples
from asr.data.utterance import Seconds

Emissions = NDArray[np.float32]  # Log-probabilities: (frames, labels).

WINDOW: Seconds = 24.0
CONTEXT: Seconds = 1.5  # At each inner edge of a window: heard, but its frames are not kept.
SPARE_FRAMES = 2  # A causal encoder pads its input, and so gives a frame or two more.


@dataclass(frozen=True)
class Window:
    samples: Samples
    first: int  # The first frame to keep.
    stop: int | None  # The frame after the last one to keep; None in a clip's last window.


def cut_windows(blocks: Iterable[Samples], rate: int, hop: int) -> Iterator[Window]:
    """At least one window. All start on whole frames of `hop` samples, so times never drift."""
    size, context = round(WINDOW * rate / hop), round(CONTEXT * rate / hop)
    held, first = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > size * hop:
            yield Window(held[: size * hop], first, size - context)
            held, first = held[(size - 2 * context) * hop :], context
    yield Window(held, first, None)


def count_windows(length: Seconds) -> int:
    return 1 + max(0, math.ceil((length - WINDOW) / (WINDOW - 2 * CONTEXT)))


def keep_spans(
    emissions: Emissions, spans: Iterable[Sequence[Seconds]], frame: Seconds, labels: list[str]
) -> Emissions:
    """Log-probabilities that are blank outside these spans, each a start and an end."""
    kept = blank_frames(len(emissions), labels)
    for start, end in spans:
        stop = max(math.ceil(end / frame), 0)
        frames = slice(
            max(int(start / frame), 0), stop if stop + SPARE_FRAMES < len(kept) else None
        )
        kept[frames] = emissions[frames]
    return kept


def blank_frames(frames: int, labels: list[str]) -> Emissions:
    """Frames in which nothing is said; finite, as decoders subtract one value from another."""
    emissions = np.full((frames, len(labels)), -30.0, np.float32)
    emissions[:, labels.index("")] = 0.0
    return emissions
