"""From the spellings that a search found to the words that users get."""

from collections.abc import Sequence

import numpy as np

from asr.decode.alphabet import GAP, Alphabet, Probabilities, spelling
from asr.decode.confidence import Found, Judge
from asr.decode.hypothesis import Word
from asr.decode.joining import Join
from asr.decode.vocabulary import Vocabulary


class Writer:
    def __init__(self, alphabet: Alphabet, vocabulary: Vocabulary, joins: Sequence[Join]) -> None:
        self.alphabet, self.vocabulary, self.joins = alphabet, vocabulary, joins
        self.judge = Judge(alphabet, has_model=bool(vocabulary.words))

    def words(
        self,
        spelled: Sequence[str],
        frames: Sequence[Sequence[int]],
        heard: Probabilities,
        first: int,
    ) -> list[Word]:
        """`heard` begins at frame `first`."""
        vocabulary = self.vocabulary
        found: list[Found] = []
        for each, (start, end) in zip(spelled, frames, strict=True):
            if each in vocabulary.words:
                found.append(Found(each, start, end, True))
            else:
                found += self._split(each, start, heard[start - first : end - first])
        confidences = self.judge.confidences(found, heard, first)
        return [
            Word(text, start, end, confidence)
            for (each, start, end, _), confidence in zip(found, confidences, strict=True)
            if (text := vocabulary.written(each))
        ]

    def _split(self, spelled: str, start: int, heard: Probabilities) -> list[Found]:
        """One word, unless it went on past a space and then became no known word."""
        if (is_known := self.vocabulary.knows(spelled)) or GAP not in spelled:
            return [Found(spelled, start, start + len(heard), is_known)] if spelled else []
        rises = np.diff(heard[:, self.alphabet.starts].sum(axis=1))
        cut = 1 + int(np.argsort(-rises)[: spelled.count(GAP)].max(initial=-1))
        winners = enumerate(heard.argmax(axis=1).tolist())
        letters = [frame for frame, column in winners if spelling(self.alphabet.tokens[column])]
        head_end = max((frame + 1 for frame in letters if frame < cut), default=cut)
        tail_start = min((frame for frame in letters if frame >= cut), default=cut)
        head, _, tail = spelled.rpartition(GAP)
        return [
            *self._split(head, start, heard[:head_end]),
            *self._split(tail, start + tail_start, heard[tail_start:]),
        ]
