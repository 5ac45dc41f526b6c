"""Cutting a recording into the stretches of speech that Whisper hears one at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from asr.acoustic.detector import speech_spans
from asr.acoustic.pauses import HOP, is_silent, split_frames
from asr.data.audio import SAMPLE_RATE, Samples

_FRAMES_PER_SECOND = SAMPLE_RATE // HOP
_LONGEST = 30 * _FRAMES_PER_SECOND
_SHORTEST = 4
_EARLIEST_CUT = _LONGEST // 2
_PAUSE_FRAMES = 20


def cut_speech(blocks: Iterable[Samples], detect: bool) -> Iterator[tuple[int, Samples]]:
    """The first frame and the samples of each. Whisper would write over what is left out."""
    for first, samples in _cut_at_pauses(blocks):
        for start, end in speech_spans(samples) if detect else [(0, len(samples) / SAMPLE_RATE)]:
            frame = round(start * _FRAMES_PER_SECOND)
            sound = samples[frame * HOP : round(end * SAMPLE_RATE)]
            if len(sound) >= _SHORTEST * HOP and not is_silent(sound):
                yield first + frame, sound


def _cut_at_pauses(blocks: Iterable[Samples]) -> Iterator[tuple[int, Samples]]:
    held, first = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > _LONGEST * HOP:
            power = np.square(np.diff(split_frames(held)[_EARLIEST_CUT:_LONGEST])).mean(axis=1)
            around = np.convolve(np.log(power + 1e-12), np.hanning(_PAUSE_FRAMES), "valid")
            cut = _EARLIEST_CUT + int(around.argmin()) + _PAUSE_FRAMES // 2
            yield first, held[: cut * HOP]
            held, first = held[cut * HOP :], first + cut
    yield first, held
