"""The likeliest token of each frame, with no language model."""

import numpy as np

from asr.decode.alphabet import Probabilities, spelling, starts_word
from asr.decode.decoder import Decoder, Hypothesis
from asr.parallel import SERIAL, Executor


class GreedyDecoder(Decoder):
    def _search(self, probabilities: Probabilities, count: int) -> list[Hypothesis]:
        path = probabilities.argmax(axis=1)
        edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1)).tolist()
        words: list[str] = []
        frames: list[list[int]] = []
        inside_word = False
        for column, start, end in zip(path[edges[:-1]].tolist(), edges, edges[1:], strict=False):
            token = self.alphabet.tokens[column]
            inside_word = inside_word and not starts_word(token)
            if letters := spelling(token):
                if not inside_word:
                    words.append("")
                    frames.append([start, end])
                words[-1] += letters
                frames[-1][1] = end
                inside_word = True
        acoustic = np.log(probabilities[np.arange(len(path)), path]).sum(dtype=np.float64)
        return [self._hypothesis(words, frames, acoustic, 0.0, probabilities)]

    def _suited(self, executor: Executor) -> Executor:
        return SERIAL  # Sending the emissions would take longer than decoding them.
