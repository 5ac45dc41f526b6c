"""N-gram look-ups for the searches that run in Python, a word at a time.

A word is its place in `words`.
"""

from typing import Any

import numpy as np

from asr.io.files import PathLike
from asr.lm import NgramModel, load_kenlm, read_model, read_words
from asr.lm.table import SPECIAL_WORDS, advance


class KenlmScores:
    def __init__(self, path: PathLike) -> None:
        self._model = load_kenlm(path)
        import kenlm  # After `load_kenlm`, which explains its absence.

        self._blank_state = kenlm.State
        self.order: int = self._model.order
        self.words = list(dict.fromkeys([*SPECIAL_WORDS, *read_words(path)]))
        self.unigrams = np.array([self._model.score(w, False, False) for w in self.words], "f4")
        self.start = kenlm.State()
        self._model.BeginSentenceWrite(self.start)

    def advance(self, state: Any, word: int) -> tuple[float, Any]:
        """log10 p(word | state), and the next state."""
        after = self._blank_state()
        return self._model.BaseScore(state, self.words[word], after), after


class TableScores:
    """The same from our own tables, which an npz file fills far sooner than KenLM's."""

    def __init__(self, lm: PathLike | NgramModel) -> None:
        model = lm if isinstance(lm, NgramModel) else read_model(lm)
        self._table, self.order, self.words = model.table, model.order, model.words
        self.unigrams, self.start = model.table.log_prob[model.nodes(1)], model.begin_state

    def advance(self, state: Any, word: int) -> tuple[float, Any]:
        return advance(self._table, state, word)
