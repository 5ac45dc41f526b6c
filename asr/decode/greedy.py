"""The likeliest token of each frame, with no language model."""

import numpy as np

from asr.decode.alphabet import Probabilities, spelling, starts_word
from asr.decode.decoder import Decoder
from asr.decode.live import Part, Reading, Search
from asr.parallel import SERIAL, Executor


class GreedyDecoder(Decoder):
    def _search(self, count: int) -> Search:
        return _GreedySearch(self.alphabet.tokens)

    def _suited(self, executor: Executor) -> Executor:
        return SERIAL  # Sending the emissions would take longer than decoding them.


class _GreedySearch:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens
        self._words: list[str] = []
        self._frames: list[list[int]] = []
        self._frame, self._column, self._inside_word, self._score = 0, -1, False, 0.0

    def advance(self, probabilities: Probabilities) -> None:
        path = probabilities.argmax(axis=1)
        edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
        times = (self._frame + edges).tolist()
        words, frames, inside_word = self._words, self._frames, self._inside_word
        for column, start, end in zip(path[edges[:-1]].tolist(), times, times[1:], strict=False):
            letters = spelling(token := self._tokens[column])
            if column != self._column:  # Or else its run began in the last chunk.
                inside_word = inside_word and not starts_word(token)
                if letters and inside_word:
                    words[-1] += letters
                elif letters:
                    words.append(letters)
                    frames.append([start, end])
            if letters:
                frames[-1][1], inside_word = end, True
            self._column = column
        self._frame, self._inside_word = self._frame + len(path), inside_word
        scores = np.log(probabilities[np.arange(len(path)), path], dtype=np.float64)
        self._score = np.append(self._score, scores).cumsum()[-1]  # In order, whatever the chunks.

    def settle(self) -> list[Part]:
        done = len(self._words) - self._inside_word
        reading = Reading(self._words[:done], self._frames[:done])
        del self._words[:done], self._frames[:done]
        return [[reading]]

    def guess(self) -> list[Part]:
        return [[Reading(self._words, self._frames, self._score)]]

    def close(self, ends_sentence: bool) -> list[Part]:
        parts = self.guess()
        self._words, self._frames, self._inside_word, self._score = [], [], False, 0.0
        return parts
