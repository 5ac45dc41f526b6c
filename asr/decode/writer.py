"""From the spellings that a search found to the words that users get."""

from collections.abc import Sequence

import numpy as np

from asr.decode.alphabet import GAP, Alphabet, Probabilities, spelling
from asr.decode.hypothesis import Word
from asr.decode.vocabulary import Vocabulary


class Writer:
    def __init__(self, alphabet: Alphabet, vocabulary: Vocabulary) -> None:
        self.alphabet, self.vocabulary = alphabet, vocabulary
        tokens = alphabet.tokens
        self.unwritten = sorted({tokens.index(each) for each in tokens if not spelling(each)})

    def words(
        self,
        spelled: Sequence[str],
        frames: Sequence[Sequence[int]],
        heard: Probabilities,
        first: int,
    ) -> list[Word]:
        """`heard` begins at frame `first`."""
        words: list[Word] = []
        for each, (start, end) in zip(spelled, frames, strict=True):
            if known := self.vocabulary.words.get(each):
                words.append(Word(known, start, end))
            else:
                words += self._split(each, start, heard[start - first : end - first])
        return words

    def _split(self, spelled: str, start: int, heard: Probabilities) -> list[Word]:
        """One word, unless it went on past a space and then became no known word."""
        if GAP not in spelled or self.vocabulary.knows(spelled):
            text = self.vocabulary.written(spelled)
            return [Word(text, start, start + len(heard))] if text else []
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
