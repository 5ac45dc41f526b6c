"""Telling speech from music, noise and silence, with Silero VAD on onnxruntime.

data/silero_vad.onnx is `silero_vad_16k_sequence.onnx` of the package silero-vad 6.3, unchanged.
That package is not used, since it requires torch.
"""

from collections import deque
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.data.audio import SAMPLE_RATE, Samples
from asr.data.utterance import Seconds
from asr.errors import require_extra

_MODEL = Path(__file__).parent / "data" / "silero_vad.onnx"
_HOP, _CONTEXT, _STATE = 512, 64, (1, 1, 128)  # What the model was made for.
_FRAMES_AT_ONCE = 512
_FRAME: Seconds = _HOP / SAMPLE_RATE

# Speech is a run of likely frames, of which a few are sure. Music has short runs that are not.
_LIKELY, _SURE, _FEWEST_SURE = 0.5, 0.8, 3
# The model is often unsure of a lone word, such as a caller's yes. Unlike a passage of music, that
# is far louder than what came before it, which makes a likely frame sure.
_STANDS_OUT, _BACKGROUND_FRAMES = 10.0, 47
# It misses some words in a very quiet recording, which is therefore made louder.
_LEAST_PEAK, _MOST_GAIN = 0.1, 30.0
# The model is late on a soft start, and early on a soft end.
MARGIN: Seconds = 0.3
# It misses up to a few seconds of quiet or hurried speech, which a strong recogniser still hears.
_SHORTEST_GAP: Seconds = 4.0
_TOO_SHORT_TO_JUDGE: Seconds = 1.5


class Span(NamedTuple):
    start: Seconds
    end: Seconds


def speech_spans(audio: Samples | Iterable[Samples], gap: Seconds = _SHORTEST_GAP) -> list[Span]:
    """Where there is speech in 16 kHz samples, or in consecutive blocks of them.

    Spans have a margin. What is left out, at either end too, has no speech for `gap` or more.
    """
    detector = Detector(gap)
    for block in [audio] if isinstance(audio, np.ndarray) else audio:
        detector.hear(block)
    if 0 < (length := detector.seconds) < _TOO_SHORT_TO_JUDGE:
        return [Span(0.0, length)]
    return [
        Span(
            0.0 if start < gap else start - MARGIN,
            length if length - end < gap else end + MARGIN,
        )
        for start, end in detector.spans
    ]


class Detector:
    """Follows one recording. Its `spans` have no margin, and only the last one can still grow."""

    def __init__(self, gap: Seconds = _SHORTEST_GAP) -> None:
        self.spans: list[Span] = []
        self._gap, self._session = max(gap, 2 * MARGIN), _session()
        self._held = np.zeros(_CONTEXT, np.float32)
        self._state = [np.zeros(_STATE, np.float32)] * 2
        self._frame, self._peak = 0, _LEAST_PEAK / _MOST_GAIN
        self._run, self._sure = 0, 0  # How many of the last frames are likely, and of those, sure.
        self._levels: deque[float] = deque(maxlen=_BACKGROUND_FRAMES)

    @property
    def seconds(self) -> Seconds:
        """How much it has been given."""
        return (self._frame * _HOP + len(self._held) - _CONTEXT) / SAMPLE_RATE

    def hear(self, samples: Samples) -> None:
        self._held = np.concatenate([self._held, samples], dtype=np.float32)
        while count := min((len(self._held) - _CONTEXT) // _HOP, _FRAMES_AT_ONCE):
            places = _HOP * np.arange(count)[:, None] + np.arange(_CONTEXT + _HOP)
            frames = self._held[places]
            self._follow(self._chances(frames).tolist(), frames.std(axis=1).tolist())
            self._held = self._held[count * _HOP :]

    def _chances(self, frames: Samples) -> NDArray[np.float32]:
        peaks = np.maximum.accumulate(np.abs(frames).max(axis=1).clip(self._peak))
        self._peak = float(peaks[-1])
        frames = frames * np.maximum(_LEAST_PEAK / peaks, 1)[:, None]
        inputs = {"input": frames, "h": self._state[0], "c": self._state[1]}
        chances, *self._state = self._session.run(["speech_probs", "hn", "cn"], inputs)
        return np.ravel(chances)

    def _follow(self, chances: list[float], levels: list[float]) -> None:
        for frame, (chance, level) in enumerate(zip(chances, levels, strict=True), self._frame):
            self._run = self._run + 1 if chance >= _LIKELY else 0
            self._sure = self._sure + (chance >= _SURE or self._is_loud(level)) if self._run else 0
            self._levels.append(level)
            if self._sure >= _FEWEST_SURE:
                start = (frame + 1 - self._run) * _FRAME
                if self.spans and start - self.spans[-1].end < self._gap:
                    start = self.spans.pop().start
                self.spans.append(Span(start, (frame + 1) * _FRAME))
        self._frame += len(chances)

    def _is_loud(self, level: float) -> bool:
        """The loudest quarter of the last frames is passed over, as the word begins in it."""
        before = sorted(self._levels)
        return bool(before) and level > _STANDS_OUT * before[3 * len(before) // 4]


@cache
def _session() -> Any:
    require_extra("speech", "onnxruntime")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(str(_MODEL), options, providers=["CPUExecutionProvider"])
