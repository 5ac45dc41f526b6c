"""Running a model on audio as it comes: a short window at each pause, or after each step."""

from collections.abc import Iterable, Iterator

import numpy as np

from asr.acoustic.detector import MARGIN, Detector
from asr.acoustic.model import NeuralModel
from asr.acoustic.windows import Emissions, blank_frames, keep_spans
from asr.data.audio import SAMPLE_RATE, Samples
from asr.data.utterance import Seconds

STEP: Seconds = 3.0
LOOK_AHEAD: Seconds = 1.0
_LOOK_BACK: Seconds = 2.0
_TICK: Seconds = 0.16  # Decisions are made this often, whatever the sizes of the blocks.
_ONSET: Seconds = 0.4  # What seems silent this recently may yet turn out to begin a word.


def stream_emissions(
    model: NeuralModel, blocks: Iterable[Samples], step: Seconds = STEP, detect_speech: bool = True
) -> Iterator[Emissions]:
    """Consecutive frames for blocks of samples at `model.rate`.

    A frame comes at most `step` and `LOOK_AHEAD` after its sound. Those without speech are blank,
    and cost the model nothing.
    """
    stream = _Stream(model, step, detect_speech)
    size, rest = stream.frames(_TICK) * model.hop, np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        while len(rest) >= size:
            tick, rest = rest[:size], rest[size:]
            if len(emissions := stream.hear(tick)):
                yield emissions
    yield stream.hear(rest, is_last=True)


class _Stream:
    """Places are frames from the start of the audio."""

    def __init__(self, model: NeuralModel, step: Seconds, detect_speech: bool) -> None:
        import soxr

        self._model, self._step = model, step
        self._detector = Detector(gap=0.0) if detect_speech else None
        self._resampler = soxr.ResampleStream(model.rate, SAMPLE_RATE, 1)
        self._held = np.zeros(0, np.float32)
        self._first = self._done = 0  # The first frame that is held, and that is yet to be given.

    def frames(self, seconds: Seconds) -> int:
        return max(round(seconds / self._model.frame_seconds), 1)

    def hear(self, samples: Samples, is_last: bool = False) -> Emissions:
        model = self._model
        self._held = np.concatenate([self._held, samples])
        now = self._first + len(self._held) // model.hop
        spans = self._speech(samples)
        sure = now if is_last else max(now - self.frames(_ONSET), self._done)
        if not spans:
            return self._give(blank_frames(sure - self._done, model.labels))
        if not is_last and spans[-1][1] > (sure - self._done) * model.frame_seconds:
            sure = now - self.frames(LOOK_AHEAD)  # The speech goes on.
            if sure - self._done < self.frames(self._step):
                return blank_frames(0, model.labels)
        [[emissions]] = model.network.run([[self._held]])
        emissions = emissions[self._done - self._first : None if is_last else sure - self._first]
        return self._give(keep_spans(emissions, spans, model.frame_seconds, model.labels))

    def _speech(self, samples: Samples) -> list[tuple[Seconds, Seconds]]:
        """Its spans that reach the frames yet to be given, timed from the first of those."""
        if self._detector is None:
            return [(0.0, len(self._held) / self._model.rate)]
        self._detector.hear(self._resampler.resample_chunk(samples))
        done, spans = self._done * self._model.frame_seconds, self._detector.spans
        spans[:] = [span for span in spans if span.end + MARGIN > done]
        return [(start - MARGIN - done, end + MARGIN - done) for start, end in spans]

    def _give(self, emissions: Emissions) -> Emissions:
        self._done += len(emissions)
        first = max(self._done - self.frames(_LOOK_BACK), 0)
        self._held, self._first = self._held[(first - self._first) * self._model.hop :], first
        return emissions
