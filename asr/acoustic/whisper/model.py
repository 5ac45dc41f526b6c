"""A Whisper, or a fine-tune of one. Its weights and torch are loaded only when they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from asr.acoustic.arithmetic import choose_arithmetic
from asr.acoustic.cache import cached_emissions
from asr.acoustic.hub import (
    PROCESSOR_FILES,
    fast_vocabulary,
    find_model,
    model_revision,
    read_settings,
)
from asr.acoustic.keys import clip_keys
from asr.acoustic.pauses import HOP
from asr.acoustic.settings import AcousticSettings
from asr.acoustic.whisper.cuts import cut_speech
from asr.acoustic.whisper.records import Encoded
from asr.acoustic.whisper.tokens import Tokens
from asr.data.audio import SAMPLE_RATE, Samples, check_audio, stream_audio
from asr.data.utterance import Utterance
from asr.errors import InputError, require_extra
from asr.io.files import PathLike
from asr.runtime.digests import digest_of
from asr.runtime.progress import track
from asr.runtime.sources import sources_of

if TYPE_CHECKING:
    from asr.acoustic.whisper.encoder import Encoder
    from asr.acoustic.whisper.network import WhisperNetwork
    from asr.acoustic.whisper.predictor import Predictor

Arrays = Iterable[NDArray[Any]]

_REMEDY = "check the name and the connection, or give a local folder"


@dataclass(frozen=True)
class WhisperSettings(AcousticSettings):
    language: str | None = None  # Whisper's code for what is spoken, such as en.
    full_padding: bool = False  # Whether to compute all 30 s of every window, as others do.


class WhisperModel:
    """Audio in, the encoder's output out. `asr.decode.whisper` turns that into text."""

    frame_seconds = HOP / SAMPLE_RATE

    def __init__(self, name: str, settings: WhisperSettings) -> None:
        require_extra("speech", "torch", "transformers")
        self.settings = settings
        self.folder = find_model(name, settings.revision, PROCESSOR_FILES, _REMEDY)
        config = read_settings(self.folder, "config.json")
        if config.get("model_type") != "whisper":
            raise InputError(f"{name}: is no Whisper; for a CTC model, use acoustic=hf")
        ids = fast_vocabulary(self.folder) or (
            read_settings(self.folder, "vocab.json")
            | read_settings(self.folder, "added_tokens.json")
        )
        self.tokens = Tokens.of(name, ids, config.get("vocab_size", 0), settings.language)
        self.weights = (model_revision(self.folder),)
        self.arithmetic = choose_arithmetic(settings, self.weights, halves=True)

    @cached_property
    def key(self) -> str:
        """Changes whenever its output would."""
        own = self.weights, self.arithmetic.key, self.settings.full_padding, self.tokens.prompt
        return digest_of([sources_of(__name__).digest, *own])

    @cached_property
    def network(self) -> "WhisperNetwork":
        from asr.acoustic.whisper.network import WhisperNetwork

        return WhisperNetwork(self.folder, self.arithmetic)

    @cached_property
    def encoder(self) -> "Encoder":
        return self.network.load_encoder()

    @cached_property
    def predictor(self) -> "Predictor":
        return self.network.load_predictor(self.tokens)

    def keys(self, utterances: Sequence[Utterance]) -> list[str]:
        return [digest_of([self.key, clip]) for clip in clip_keys(utterances)]

    def encode(
        self, clips: Sequence[Utterance], cache: PathLike | None = None, detect_speech: bool = True
    ) -> list[Encoded]:
        """With a cache, only a few windows are held at a time, and none is computed twice."""
        check_audio(clips)
        keys = self.keys(clips)

        def windows_of(index: int) -> Iterator[tuple[int, Samples]]:
            clip = clips[index]
            blocks = stream_audio(clip.audio, SAMPLE_RATE, clip.offset, clip.duration)
            return cut_speech(blocks, detect_speech)

        def cut(wanted: list[int]) -> Arrays:
            for index in track(wanted, "finding speech"):
                pieces = windows_of(index)
                yield np.array([(at, at + len(sound) // HOP) for at, sound in pieces], np.int64)

        cuts = self._stored(cache, [digest_of([key, detect_speech]) for key in keys], cut)
        spans = [list(map(tuple, each.tolist())) for each in cuts]
        places = [(index, span) for index, own in enumerate(spans) for span in own]

        def sounds(wanted: list[int]) -> Iterator[Samples]:
            for index, own in groupby((places[each] for each in wanted), lambda place: place[0]):
                starts = {span[0] for _, span in own}
                yield from (sound for start, sound in windows_of(index) if start in starts)

        def encode(wanted: list[int]) -> Arrays:
            encoder, ranked = self.encoder, self._ranked(cache)
            frames = self.network.map(lambda sound: encoder(sound, ranked), sounds(wanted))
            return track(frames, "encoding windows", len(wanted))

        windows = self._stored(cache, [digest_of([keys[i], at]) for i, at in places], encode)
        ends = accumulate(map(len, spans))
        return [
            Encoded(own, windows[end - len(own) : end])
            for own, end in zip(spans, ends, strict=True)
        ]

    def _ranked(self, cache: PathLike | None) -> NDArray[np.int64] | None:
        if self.settings.full_padding:
            return None
        folder = cache and Path(cache) / "positions"  # Another one, as the first is locked.
        return self._stored(folder, [self.key], lambda _: [self._own_ranking])[0]

    @cached_property
    def _own_ranking(self) -> NDArray[np.int64]:
        encoder = self.encoder
        return next(self.network.map(lambda _: encoder.rank_positions(), [None]))

    def _stored(
        self, cache: PathLike | None, keys: list[str], compute: Callable[[list[int]], Arrays]
    ) -> Sequence[NDArray[Any]]:
        if not (cache and keys):
            return list(compute(list(range(len(keys))))) if keys else []
        return cached_emissions(Path(cache), self.key, keys, lambda own: enumerate(compute(own)))
