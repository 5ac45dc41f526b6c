"""What every acoustic model offers, and the cache that spares running one twice."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

import numpy as np

from asr.acoustic.arithmetic import Arithmetic, choose_arithmetic
from asr.acoustic.cache import cached_emissions
from asr.acoustic.keys import clip_keys
from asr.acoustic.settings import AcousticSettings
from asr.acoustic.windows import Emissions, count_windows, cut_windows
from asr.data.audio import Samples, check_audio, shortfall, stated_seconds, stream_audio
from asr.data.utterance import Seconds, Utterance
from asr.io.files import PathLike
from asr.runtime.digests import digest_of
from asr.runtime.progress import track
from asr.runtime.sources import sources_of


class AcousticModel(ABC):
    """Audio in, log-probabilities out. Weights and torch are loaded only when they are needed."""

    labels: list[str]  # One for each column; the blank is "".
    frame_seconds: Seconds

    def emissions(
        self, audio: PathLike, offset: Seconds = 0.0, duration: Seconds | None = None
    ) -> Emissions:
        """The log-probabilities of one file, or of a segment of it."""
        clip = Utterance(str(audio), Path(audio), offset=offset, duration=duration)
        return self.emissions_for([clip])[0]

    @abstractmethod
    def emissions_for(
        self, utterances: Sequence[Utterance], cache: PathLike | None = None
    ) -> Sequence[Emissions]:
        """Those of each utterance, in order. With a cache, they are read as they are used."""

    @abstractmethod
    def keys(self, utterances: Sequence[Utterance]) -> list[str]:
        """For each utterance, a digest that changes whenever its emissions would."""


class Network(Protocol):
    """A loaded model."""

    batch_size: int

    def run(self, batches: Iterable[list[Samples]]) -> Iterator[list[Emissions]]:
        """The emissions of each batch of windows, in order."""


class NeuralModel(AcousticModel):
    """A model that is run here, on windows of audio."""

    def __init__(
        self,
        labels: list[str],
        rate: int,
        hop: int,
        weights: tuple[str, ...],  # The commit or digest of each part.
        settings: AcousticSettings | None = None,
    ) -> None:
        self.labels, self.frame_seconds = labels, hop / rate
        self.rate, self.hop = rate, hop
        self.weights, self.settings = weights, settings or AcousticSettings()

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return choose_arithmetic(self.settings, self.weights)

    @cached_property
    def key(self) -> str:
        code = sources_of(__name__).digest, sources_of(type(self).__module__).digest
        return digest_of([code, self.weights, self.arithmetic.key])

    @abstractmethod
    def load_network(self) -> Network: ...

    @cached_property
    def network(self) -> Network:
        return self.load_network()

    def keys(self, utterances: Sequence[Utterance]) -> list[str]:
        return [digest_of([self.key, clip]) for clip in clip_keys(utterances)]

    def emissions_for(
        self, utterances: Sequence[Utterance], cache: PathLike | None = None
    ) -> Sequence[Emissions]:
        if cache is None:
            found = dict(self._compute(utterances))
            return [found[index] for index in range(len(utterances))]
        cached = cached_emissions(
            Path(cache),
            self.key,
            self.keys(utterances),
            lambda wanted: self._compute([utterances[index] for index in wanted]),
        )
        # A clip may have been cached from a manifest that did not give its length.
        check_audio(
            [
                clip
                for index, clip in enumerate(utterances)
                if stated_seconds(clip) and shortfall(clip, len(cached[index]) * self.frame_seconds)
            ]
        )
        return cached

    def _compute(self, utterances: Sequence[Utterance]) -> Iterator[tuple[int, Emissions]]:
        """Each utterance's index and emissions, longest first."""
        lengths = check_audio(utterances)
        order = sorted(range(len(utterances)), key=lambda index: -lengths[index])
        pending: deque[tuple[int, int, int | None]] = deque()

        def windows() -> Iterator[Samples]:
            for index in order:
                clip = utterances[index]
                blocks = stream_audio(clip.audio, self.rate, clip.offset, clip.duration)
                for window in cut_windows(blocks, self.rate, self.hop):
                    pending.append((index, window.first, window.stop))
                    yield window.samples

        network, source, pieces = self.network, windows(), []
        batches = iter(lambda: list(islice(source, network.batch_size)), [])
        outputs = chain.from_iterable(network.run(batches))
        for output in track(outputs, "recognising windows", sum(map(count_windows, lengths))):
            index, first, stop = pending.popleft()
            pieces.append(output[first:stop])
            if stop is None:
                yield index, np.concatenate(pieces)
                pieces = []
