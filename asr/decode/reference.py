"""The reference engine: pyctcdecode's search over a KenLM model."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import pairwise, product
from typing import Any

import kenlm
import numpy as np
import pyctcdecode

from asr.decode.alphabet import WORD_START, Alphabet, Probabilities, starts_word
from asr.decode.decoder import Decoder, Hypothesis, Sources
from asr.decode.settings import TYPICAL_WORD_LENGTH, DecoderSettings, Weights
from asr.decode.vocabulary import spell_vocabulary
from asr.errors import InputError
from asr.lm import NgramModel, load_kenlm, read_words

# pyctcdecode keeps and rereads every text that it has tried, so its time and memory grow with the
# square of the length. A long recording is decoded in parts, which pass on the model's state.
_MOST_FRAMES_WHOLE = 3000
_SHORTEST_PART = 400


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
        found, state = [Hypothesis("", (), 0.0, 0.0)], None
        for start, stop in pairwise(_cuts(probabilities, self.alphabet)):
            is_last = stop == len(probabilities)
            beams = self._beams(probabilities[start:stop], state, is_last, count)
            state = beams[0][1]
            endings = [
                self._hypothesis(text.split(), _in_order(words, start), acoustic, score - acoustic)
                for text, _, words, acoustic, score in beams
            ]
            pairs = nlargest(count, product(found, endings), key=lambda p: p[0].score + p[1].score)
            found = [_joined(*pair) for pair in pairs]
        return found

    def _beams(self, probabilities: Probabilities, state: Any, is_last: bool, count: int) -> Any:
        needs_scores = self.model is not None or self.vocabulary.hotwords
        scores = _Scores(self, is_last) if needs_scores else None
        search = pyctcdecode.BeamSearchDecoderCTC(self._labels, scores)
        with np.errstate(divide="ignore"):
            log_probs = np.log(probabilities, dtype=np.float64)
        try:
            return search.decode_beams(
                log_probs,
                beam_width=self.settings.beam_width,
                beam_prune_logp=self.settings.beam_prune_logp,
                token_min_logp=self.settings.token_floor,
                prune_history=count == 1,
                lm_start_state=state,
            )[:count]
        finally:
            search.cleanup()  # Or pyctcdecode keeps the model for good, in a class variable.


class _Scores:
    """Stands in for pyctcdecode's `LanguageModel`, and gives the same scores.

    It differs in knowing respelled words, in not taking a trailing separator for an unknown word,
    and in scoring hotwords by look-up, where pyctcdecode searches each text with a pattern.
    """

    def __init__(self, decoder: ReferenceDecoder, ends_sentence: bool) -> None:
        self._ends_sentence = ends_sentence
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
        if is_last_word and self._ends_sentence:
            log_prob += self._model.BaseScore(state, "</s>", kenlm.State())
        return self._weights.alpha * log_prob * math.log(10) + bonus, state


class _LoneStart(str):
    """The piece `▁`, which hides its last letter.

    pyctcdecode would see it as ending a word too, and then break a word of some other hypothesis.
    """

    def __getitem__(self, key: Any) -> str:
        return "" if key == slice(-1, None) else super().__getitem__(key)


def _cuts(probabilities: Probabilities, alphabet: Alphabet) -> list[int]:
    """The edges of the parts in which to decode, each inner one at the clearest start of a word."""
    cuts, frames = [0], len(probabilities)
    if frames > _MOST_FRAMES_WHOLE:
        starts = np.array([starts_word(token) for token in alphabet.tokens], np.float32)
        rises = np.diff(probabilities @ starts, prepend=0)
        while frames - cuts[-1] > 2 * _SHORTEST_PART:
            earliest = cuts[-1] + _SHORTEST_PART
            cuts.append(earliest + int(rises[earliest : earliest + _SHORTEST_PART].argmax()))
    return [*cuts, frames]


def _in_order(
    words: Iterable[tuple[str, tuple[int, int]]], offset: int
) -> Iterator[tuple[int, int]]:
    """Frames that never run backwards, which those of merged hypotheses may."""
    latest = 0
    for _, (start, end) in words:
        first = max(start, latest)
        latest = max(end, first)
        yield offset + first, offset + latest


def _joined(first: Hypothesis, second: Hypothesis) -> Hypothesis:
    return Hypothesis(
        f"{first.text} {second.text}".strip(),
        first.words + second.words,
        first.acoustic_score + second.acoustic_score,
        first.lm_score + second.lm_score,
    )
