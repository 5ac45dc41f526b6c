"""The reference engine: pyctcdecode's search over a KenLM model."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

import kenlm
import numpy as np
import pyctcdecode

from asr.decode.alphabet import WORD_START, Probabilities
from asr.decode.decoder import Decoder, Hypothesis, Sources
from asr.decode.settings import TYPICAL_WORD_LENGTH, DecoderSettings, Weights
from asr.decode.vocabulary import spell_vocabulary
from asr.errors import InputError
from asr.lm import NgramModel, load_kenlm, read_words


class ReferenceDecoder(Decoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        if isinstance(sources.lm, NgramModel):
            raise InputError("pyctcdecode reads its model from a file; give a path, or engine=fast")
        self.model = model = None if sources.lm is None else load_kenlm(sources.lm)
        self.vocabulary = spell_vocabulary(
            self.alphabet,
            () if sources.lm is None else read_words(sources.lm),
            lambda word: model.score(word, bos=False, eos=False) if model else 0.0,
            sources.hotwords,
            sources.respell,
            str(sources.lm),
        )
        self.spellings = sorted(self.vocabulary.words)
        self.hotword_progress = self.vocabulary.hotword_progress()
        tokens = [_LoneStart(each) if each == WORD_START else each for each in self.alphabet.tokens]
        self._labels = pyctcdecode.Alphabet(tokens, self.alphabet.is_bpe)

    def _search(self, probabilities: Probabilities, count: int) -> list[Hypothesis]:
        if len(probabilities) == 0:  # pyctcdecode warns of this; a frame of silence is the same.
            probabilities = np.eye(1, len(self.alphabet.tokens), self.alphabet.blank, np.float32)
        needs_scores = self.model is not None or self.vocabulary.hotwords
        search = pyctcdecode.BeamSearchDecoderCTC(
            self._labels, _Scores(self) if needs_scores else None
        )
        with np.errstate(divide="ignore"):
            log_probs = np.log(probabilities, dtype=np.float64)
        try:
            beams = search.decode_beams(
                log_probs,
                beam_width=self.settings.beam_width,
                beam_prune_logp=self.settings.beam_prune_logp,
                token_min_logp=self.settings.token_floor,
                prune_history=count == 1,
            )
        finally:
            search.cleanup()  # Or pyctcdecode keeps the model for good, in a class variable.
        return [
            self._hypothesis(
                text.split(), _in_order(frames for _, frames in words), acoustic, score - acoustic
            )
            for text, _, words, acoustic, score in beams[:count]
        ]


class _Scores:
    """Stands in for pyctcdecode's `LanguageModel`, and gives the same scores.

    It differs in knowing respelled words, in not taking a trailing separator for an unknown word,
    and in scoring hotwords by look-up, where pyctcdecode searches each text with a pattern.
    """

    def __init__(self, decoder: ReferenceDecoder) -> None:
        self._decoder = decoder
        self._model = decoder.model
        self._weights = decoder.settings.weights if self._model else Weights(0, 0, 0)
        self._hotword_weight = decoder.settings.hotword_weight
        self.order = self._model.order if self._model else 1

    def get_start_state(self) -> Any:
        state = kenlm.State()
        if self._model:
            self._model.BeginSentenceWrite(state)
        return state

    def score_partial_token(self, partial: str) -> float:
        if progress := self._decoder.hotword_progress.get(partial):
            return self._hotword_weight * progress
        spellings = self._decoder.spellings
        at = bisect_left(spellings, partial)
        if at < len(spellings) and spellings[at].startswith(partial):
            return 0.0
        return self._weights.unknown_offset * max(1, len(partial) / TYPICAL_WORD_LENGTH)

    def score(self, state: Any, spelled: str, is_last_word: bool = False) -> tuple[float, Any]:
        vocabulary = self._decoder.vocabulary
        bonus = self._hotword_weight if spelled in vocabulary.hotwords else 0.0
        if not self._model:
            return bonus, state
        log_prob = 0.0
        if spelled:
            word = vocabulary.words.get(spelled)
            before, state = state, kenlm.State()
            log_prob = self._model.BaseScore(before, word or "<unk>", state)
            log_prob += 0.0 if word else self._weights.unknown_offset
            bonus += self._weights.beta
        if is_last_word:
            log_prob += self._model.BaseScore(state, "</s>", kenlm.State())
        return self._weights.alpha * log_prob * math.log(10) + bonus, state


class _LoneStart(str):
    """The piece `▁`, which hides its last letter.

    pyctcdecode would see it as ending a word too, and then break a word of some other hypothesis.
    """

    def __getitem__(self, key: Any) -> str:
        return "" if key == slice(-1, None) else super().__getitem__(key)


def _in_order(frames: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Frames that never run backwards, which those of merged hypotheses may."""
    latest = 0
    for start, end in frames:
        first = max(start, latest)
        latest = max(end, first)
        yield first, latest
