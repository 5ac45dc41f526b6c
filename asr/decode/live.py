"""Decoding a recording as its frames come. A whole recording is one that comes at once.

Nothing that decides a final word depends on where the chunks end, only on the frames themselves.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from asr.decode.alphabet import Probabilities
from asr.decode.hypothesis import NOTHING, Hypothesis, Word, distinct, joined
from asr.decode.joining import JOINED_WITHIN, rejoined
from asr.decode.writer import Writer
from asr.errors import InputError

# After so many frames that write nothing, the search keeps its best hypothesis and drops the rest.
PAUSE_FRAMES = 30
# The same for searches that follow an outside definition, where it only keeps memory bounded.
SILENCE_FRAMES = 1500
_FRAMES_TO_CHECK_LABELS = 250


class Reading(NamedTuple):
    """Words in the alphabet's spelling, each with its first frame and the one after its last."""

    spelled: Sequence[str]
    frames: Sequence[Sequence[int]]
    acoustic_score: float = 0.0
    lm_score: float = 0.0


Part = Iterable[Reading]  # The readings of some frames, best first.


class Search(Protocol):
    """An engine's work on one recording."""

    def advance(self, probabilities: Probabilities) -> None:
        """Take the next frames, which it may alter in place."""

    def settle(self) -> list[Part]:
        """Give up what no later frame can change."""

    def guess(self) -> list[Part]:
        """The likeliest reading of the rest, so far."""

    def close(self, ends_sentence: bool) -> list[Part]:
        """End the last word, and give up everything."""


class Live:
    """One recording on its way through a decoder, from `Decoder.start`."""

    def __init__(self, search: Search, writer: Writer, pause: int, count: int = 1) -> None:
        self._search, self._writer, self._alphabet = search, writer, writer.alphabet
        self._pause, self._count = pause, count
        self._unwritten = self._alphabet.columns_of([""])
        self._found = [NOTHING]  # The best readings of all that is final, less `_words`.
        self._words: list[Word] = []
        self._text = ""  # Of `_words`.
        self._held = np.zeros((0, len(self._alphabet.tokens)), np.float32)
        self._first = self._needed = 0  # The first frame that is held, and that a word may need.
        self._quiet = 0  # How many of the last frames wrote nothing.
        self._unchecked: list[Probabilities] | None = []
        self._lock, self._is_finished = threading.Lock(), False

    def feed(self, frames: ArrayLike) -> Hypothesis:
        """Take any number of frames, and give the hypothesis so far."""
        with self._in_use():
            self._push(frames)
            rest = self._found[0]
            for part in self._search.guess():
                rest = joined(rest, next(self._written(part)))
            so_far = self._after_final(rest)
            return so_far._replace(pending=len(so_far.words) - len(self._words))

    def push(self, frames: ArrayLike) -> None:
        """As `feed`, for a caller that only takes final words: it makes no guess at the others."""
        with self._in_use():
            self._push(frames)

    def take(self) -> list[Word]:
        """Hand over the final words, which later hypotheses then leave out."""
        with self._lock:
            words, self._words, self._text = self._words, [], ""
            return words

    def finish(self) -> Hypothesis:
        """End the recording, and give all its words but those that were taken."""
        with self._in_use():
            self._check_labels()
            self._add(self._end())
            return self._after_final(self._found[0])

    def whole(self, emissions: ArrayLike) -> list[Hypothesis]:
        """The best hypotheses for a recording that comes at once."""
        self._add(self._hear(self._alphabet.probabilities(emissions), self._end))
        return list(map(self._after_final, self._found))

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if self._is_finished:
                raise InputError("this stream is finished; call start() for another")
            yield

    def _push(self, frames: ArrayLike) -> None:
        probabilities = self._alphabet.probabilities(frames, check=False)
        if self._unchecked is not None and len(probabilities):
            self._unchecked.append(np.array(frames, np.float32))
            if sum(map(len, self._unchecked)) >= _FRAMES_TO_CHECK_LABELS:
                self._check_labels()
        self._add(self._hear(probabilities, self._search.settle))
        self._held, self._first = self._held[self._needed - self._first :], self._needed

    def _check_labels(self) -> None:
        """A chunk alone is too short to show that the labels are shifted."""
        if self._unchecked:
            self._alphabet.probabilities(np.concatenate(self._unchecked))
        self._unchecked = None

    def _hear(self, probabilities: Probabilities, then: Callable[[], list[Part]]) -> Iterator[Part]:
        """Search these frames. Give what their pauses make final, and what `then` does."""
        done = old = len(self._held)
        self._held = held = np.concatenate([self._held, probabilities]) if old else probabilities
        for pause in self._pauses(probabilities):
            self._search.advance(held[done : old + pause])
            done = old + pause
            self._needed = self._first + done
            yield from self._search.close(ends_sentence=False)
        self._search.advance(held[done:])
        yield from then()

    def _pauses(self, probabilities: Probabilities) -> list[int]:
        """The frames before which a pause has become long enough, or has gone on for long."""
        writes = probabilities[:, self._unwritten].sum(axis=1) < 0.5
        edges = np.concatenate([[-1 - self._quiet], np.flatnonzero(writes), [len(writes)]])
        lengths = edges[1:] - edges[:-1] - 1
        self._quiet = int(lengths[-1])
        return [
            pause
            for run in np.flatnonzero(lengths >= self._pause).tolist()
            for pause in range(edges[run] + 1 + self._pause, edges[run + 1] + 1, SILENCE_FRAMES)
            if pause > 0
        ]

    def _end(self) -> list[Part]:
        self._is_finished = True
        return self._search.close(ends_sentence=True)

    def _add(self, parts: Iterable[Part]) -> None:
        if self._count == 1:
            self._add_best(next(iter(part)) for part in parts)
            return
        for part in parts:
            pairs = product(self._found, distinct(self._written(part), self._count))
            ranked = sorted(pairs, key=lambda pair: -pair[0].score - pair[1].score)
            self._found = distinct((joined(*pair) for pair in ranked), self._count)

    def _add_best(self, readings: Iterable[Reading]) -> None:
        _, held_back, acoustic, lm, _ = self._found[0]
        spelled: list[str] = []
        frames: list[Sequence[int]] = []
        for reading in readings:
            spelled += reading.spelled
            frames += reading.frames
            acoustic, lm = acoustic + reading.acoustic_score, lm + reading.lm_score
        new = self._writer.words(spelled, frames, self._held, self._first)
        if new:
            self._needed = max(self._needed, new[-1].end)
        words = rejoined([*held_back, *new], self._writer.joins)
        may_grow = self._writer.joins and words and self._needed - words[-1].end < JOINED_WITHIN
        cut = len(words) - bool(may_grow)
        self._found = [_of_words(words[cut:], float(acoustic), float(lm))]
        if final := words[:cut]:
            self._words += final
            text = _of_words(final).text
            self._text = f"{self._text} {text}" if self._text else text

    def _written(self, part: Part) -> Iterator[Hypothesis]:
        for spelled, frames, acoustic, lm in part:
            words = self._writer.words(spelled, frames, self._held, self._first)
            yield _of_words(words, float(acoustic), float(lm))

    def _after_final(self, rest: Hypothesis) -> Hypothesis:
        if joins := self._writer.joins:
            rest = _of_words(rejoined(rest.words, joins), rest.acoustic_score, rest.lm_score)
        return joined(Hypothesis(self._text, tuple(self._words), 0.0, 0.0), rest)


def _of_words(words: Sequence[Word], acoustic: float = 0.0, lm: float = 0.0) -> Hypothesis:
    return Hypothesis(" ".join([word.text for word in words]), tuple(words), acoustic, lm)
