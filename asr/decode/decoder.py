"""What every engine offers."""

import secrets
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from asr.decode.alphabet import Alphabet
from asr.decode.hypothesis import Hypothesis
from asr.decode.joining import Join
from asr.decode.live import SILENCE_FRAMES, Live, Search
from asr.decode.settings import DecoderSettings, Weights
from asr.decode.vocabulary import Respell, Vocabulary, spell_vocabulary
from asr.decode.writer import Writer
from asr.errors import InputError
from asr.io.files import PathLike
from asr.lm import NgramModel
from asr.parallel import SERIAL, Executor, in_shards
from asr.runtime.progress import track

_FRAMES_PER_SHARD = 2000


class Sources(NamedTuple):
    """What a decoder is built from, and all that a worker needs to build it again."""

    labels: Sequence[str]
    lm: PathLike | NgramModel | None = None
    respell: Respell | None = None
    hotwords: Sequence[str] = ()
    prepared: PathLike | None = None  # What `write_prepared` stored of the above.
    joins: Sequence[Join] = ()


class Decoder(ABC):
    """Turns emissions, one row a frame and one column a label, into text."""

    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        self.sources = sources
        self.settings = settings
        self.alphabet = Alphabet(sources.labels)
        self._use(Vocabulary())
        self._key = secrets.token_hex(16)

    def start(self, pause: int | None = None) -> Live:
        """A stream to feed frames to. Streams share this decoder's model, in any threads.

        `pause` changes how many silent frames make every word final, and so may change the text.
        """
        if pause is not None and pause < 1:
            raise InputError(f"pause={pause} is no pause; give a number of frames, such as 30")
        return Live(self._search(1), self._writer, int(pause or self._pause))

    def decode(self, emissions: ArrayLike) -> Hypothesis:
        return self.nbest(emissions, 1)[0]

    def nbest(self, emissions: ArrayLike, count: int = 10) -> list[Hypothesis]:
        """At most `count` different hypotheses, best first."""
        if count < 1:
            raise InputError(f"an n-best list of {count} is empty; ask for 1 or more")
        return Live(self._search(count), self._writer, self._pause, count).whole(emissions)

    def decode_batch(
        self, batch: Iterable[ArrayLike], executor: Executor = SERIAL
    ) -> list[Hypothesis]:
        return [hypotheses[0] for hypotheses in self.nbest_batch(batch, 1, executor)]

    def nbest_batch(
        self, batch: Iterable[ArrayLike], count: int = 10, executor: Executor = SERIAL
    ) -> list[list[Hypothesis]]:
        return list(track(self.stream(batch, count, executor), "utterances decoded"))

    def stream(
        self, batch: Iterable[ArrayLike], count: int = 1, executor: Executor = SERIAL
    ) -> Iterator[list[Hypothesis]]:
        """N-best lists in the order of `batch`, of which only a few items are held at a time."""
        _BUILT[self._key] = self
        work = partial(_decode_shard, self, count)
        for results in self._suited(executor).map(work, _shards(batch)):
            yield from results

    def with_weights(self, weights: Weights) -> Self:
        return self.with_settings(self.settings.with_weights(weights))

    def with_settings(self, settings: DecoderSettings) -> Self:
        """A decoder that shares this one's loaded model, and so its engine and way of scoring."""
        ours = self.settings
        if (settings.engine, settings.exact) != (ours.engine, ours.exact):
            raise InputError("a decoder cannot change its engine or `exact`; build another")
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"settings": settings}
        return twin

    @abstractmethod
    def _search(self, count: int) -> Search: ...

    @property
    def _pause(self) -> int:
        """How many frames that write nothing make all before them final."""
        return SILENCE_FRAMES

    def _suited(self, executor: Executor) -> Executor:
        """The executor to use when given this one."""
        return executor

    def _learn_words(self, words: Collection[str], log_prob: Callable[[str], float]) -> None:
        """Fit the alphabet and the language model's words to each other."""
        labels, lm, respell, hotwords, *_ = self.sources
        if lm is not None:
            self.alphabet = Alphabet(labels, words)
        name = "the language model" if isinstance(lm, NgramModel) else str(lm)
        self._use(spell_vocabulary(self.alphabet, words, log_prob, hotwords, respell, name))

    def _use(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._writer = Writer(self.alphabet, vocabulary, self.sources.joins)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._key, type(self), self.sources, self.settings)


# A forked worker finds its parent's decoder here. Any other builds its own, and keeps the latest.
_BUILT: WeakValueDictionary[str, Decoder] = WeakValueDictionary()
_LATEST: deque[Decoder] = deque(maxlen=1)


def _rebuild(
    key: str, engine: type[Decoder], sources: Sources, settings: DecoderSettings
) -> Decoder:
    decoder = _BUILT.get(key)
    if decoder is None:
        decoder = _BUILT[key] = engine(sources, settings)
        _LATEST.append(decoder)
    return decoder.with_settings(settings)


def _decode_shard(decoder: Decoder, count: int, shard: list[ArrayLike]) -> list[list[Hypothesis]]:
    return [decoder.nbest(emissions, count) for emissions in shard]


def _shards(batch: Iterable[ArrayLike]) -> Iterator[list[ArrayLike]]:
    arrays: Iterator[Any] = map(np.atleast_1d, batch)
    return in_shards(arrays, len, _FRAMES_PER_SHARD)
