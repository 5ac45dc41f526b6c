"""The reference engine: pyctcdecode's search over a KenLM model."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise, product
from typing import Any

import kenlm
import numpy as np
import pyctcdecode

from asr.decode.alphabet import GAP, WORD_START, Probabilities, spelling, starts_word
from asr.decode.decoder import Decoder, Hypothesis, Sources, distinct
from asr.decode.settings import (
    FAINTEST_GAP,
    RAREST_AFTER_GAP,
    TYPICAL_WORD_LENGTH,
    DecoderSettings,
    Weights,
)
from asr.errors import InputError
from asr.lm import NgramModel, load_kenlm, read_words

# pyctcdecode keeps and rereads every text that it has tried, so its time and memory grow with the
# square of the length. A long recording is decoded in parts, which pass on the model's state.
_MOST_FRAMES_WHOLE = 3000
_SHORTEST_PART = 400
_CUTS_TRIED = 30
_LAST_LETTER = chr(0x10FFFF)


class ReferenceDecoder(Decoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        if isinstance(sources.lm, NgramModel):
            raise InputError("pyctcdecode reads its model from a file; give a path, or engine=fast")
        self.model = None if sources.lm is None else load_kenlm(sources.lm)
        self._learn_words(() if sources.lm is None else read_words(sources.lm), self.unigram)
        self.spellings = sorted([*self.vocabulary.words, *self.vocabulary.variants])
        self.hotword_progress = self.vocabulary.hotword_progress()
        tokens = [_LoneStart(each) if each == WORD_START else each for each in self.alphabet.tokens]
        tokens += self.alphabet.gap_tokens if self.vocabulary.has_gaps else []
        self._labels = pyctcdecode.Alphabet(tokens, self.alphabet.is_bpe)
        self._advances: dict[str, float] = {}

    def unigram(self, word: str) -> float:
        return float(self.model.score(word, bos=False, eos=False)) if self.model else 0.0

    def begins_word(self, partial: str) -> bool:
        at = bisect_left(self.spellings, partial)
        return at < len(self.spellings) and self.spellings[at].startswith(partial)

    def advance(self, partial: str) -> float | None:
        """What a word pays at its last gap (see `RAREST_AFTER_GAP`); None if no word has it."""
        head = partial[: partial.rindex(GAP) + 1]
        if head not in self._advances:
            if not (self.begins_word(head) or head in self.hotword_progress):
                return None
            span = slice(*(bisect_left(self.spellings, head + end) for end in ("", _LAST_LETTER)))
            words = {self.vocabulary.variants[spelled] for spelled in self.spellings[span]}
            chance = math.fsum(10 ** self.unigram(word) for word in words)
            self._advances[head] = math.log10(max(chance, 10**RAREST_AFTER_GAP))
        return self._advances[head]

    def _search(self, probabilities: Probabilities, count: int) -> list[Hypothesis]:
        if len(probabilities) == 0:  # pyctcdecode warns of this; a frame of silence is the same.
            probabilities = np.eye(1, len(self.alphabet.tokens), self.alphabet.blank, np.float32)
        found, state = [Hypothesis("", (), 0.0, 0.0)], None
        for start, stop in pairwise(self._cuts(probabilities)):
            is_last = stop == len(probabilities)
            beams = self._beams(probabilities[start:stop], state, is_last, count)
            state = beams[0][0]
            endings = (
                self._hypothesis(text.split(), _in_order(words, start), heard, lm, probabilities)
                for _, text, words, heard, lm in beams
            )
            pairs = product(found, distinct(endings, count))
            ranked = sorted(pairs, key=lambda pair: -pair[0].score - pair[1].score)
            found = distinct((_joined(*pair) for pair in ranked), count)
        return found

    def _beams(
        self, probabilities: Probabilities, state: Any, is_last: bool, count: int
    ) -> list[tuple[Any, str, Any, float, float]]:
        """For each: the model's state, the text, its timed words, and its two scores."""
        needs_scores = self.model is not None or self.vocabulary.hotwords
        scores = _Scores(self, is_last) if needs_scores else None
        search = pyctcdecode.BeamSearchDecoderCTC(self._labels, scores)
        chances, floor, scale = probabilities.astype(np.float64), self.settings.token_floor, 0.0
        if self.vocabulary.has_gaps:
            # A space is tried twice, as itself and as a gap. pyctcdecode then scales each frame to
            # sum to one, so the floor is applied here, and the scale is taken out afterwards.
            chances *= chances >= np.minimum(chances.max(axis=1, keepdims=True), math.exp(floor))
            gaps = chances[:, self.alphabet.starts]
            ends_word = np.isin(chances.argmax(axis=1), self.alphabet.starts)[:, None]
            chances = np.hstack([chances, gaps * (ends_word | (gaps >= FAINTEST_GAP))])
            floor, scale = floor - 1, np.log(chances.sum(axis=1)).sum()
        with np.errstate(divide="ignore"):
            log_probs = np.log(chances)
        try:
            beams = search.decode_beams(
                log_probs,
                beam_width=self.settings.beam_width,
                beam_prune_logp=self.settings.beam_prune_logp,
                token_min_logp=floor,
                prune_history=count == 1,
                lm_start_state=state,
            )
        finally:
            search.cleanup()  # Or pyctcdecode keeps the model for good, in a class variable.
        return [
            (state, text, words, acoustic + scale, score - acoustic)
            for text, state, words, acoustic, score in beams
            if score > -math.inf
        ]

    def _cuts(self, probabilities: Probabilities) -> list[int]:
        """The edges of the parts in which to decode, each inner one at a clear start of a word."""
        cuts, frames = [0], len(probabilities)
        if frames > _MOST_FRAMES_WHOLE:
            rises = np.diff(probabilities[:, self.alphabet.starts].sum(axis=1), prepend=0)
            winners = probabilities.argmax(axis=1)
            while frames - cuts[-1] > 2 * _SHORTEST_PART:
                earliest = cuts[-1] + _SHORTEST_PART
                span = rises[earliest : earliest + _SHORTEST_PART]
                clear = np.argsort(-span, kind="stable")[:_CUTS_TRIED]
                clear = (earliest + clear[span[clear] >= span.max() / 2]).tolist()
                safe = (cut for cut in clear if not self._may_go_on(winners[cuts[-1] : cut]))
                cuts.append(next(safe, clear[0] if clear else earliest))
        return [*cuts, frames]

    def _may_go_on(self, winners: Iterable[int]) -> bool:
        """Whether the last word of this path stands before a half-space in some known word."""
        tokens = (self.alphabet.tokens[column] for column, _ in groupby(winners))
        words = "".join(" " * starts_word(token) + spelling(token) for token in tokens).split()
        return not self._heads.isdisjoint(words[-1:])

    @cached_property
    def _heads(self) -> set[str]:
        spellings = [*self.vocabulary.variants, *self.vocabulary.hotwords]
        return {part for spelled in spellings for part in spelled.split(GAP)[:-1]}


class _Scores:
    """Stands in for pyctcdecode's `LanguageModel`, and gives the same scores.

    It differs in knowing respelled words and gaps, in not taking a trailing separator for an
    unknown word, and in looking hotwords up, where pyctcdecode searches each text with a pattern.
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
        decoder, offset, gaps = self._decoder, self._weights.unknown_offset, partial.count(GAP)
        advance = decoder.advance(partial) if gaps else 0.0
        if advance is None:
            return -math.inf
        score = self._weights.alpha * advance * math.log(10)
        if progress := decoder.hotword_progress.get(partial):
            return score + self._hotword_weight * progress
        if decoder.begins_word(partial):
            return score
        return score + offset * (max(1, (len(partial) - gaps) / TYPICAL_WORD_LENGTH) + bool(gaps))

    def score(self, state: Any, spelled: str, is_last_word: bool = False) -> tuple[float, Any]:
        vocabulary = self._decoder.vocabulary
        if GAP in spelled and self._decoder.advance(spelled) is None:
            return -math.inf, state
        bonus = self._hotword_weight if spelled in vocabulary.hotwords else 0.0
        if not self._model:
            return bonus, state
        log_prob = 0.0
        if spelled:
            word = vocabulary.word(spelled)
            before, state = state, kenlm.State()
            log_prob = self._model.BaseScore(before, word or "<unk>", state)
            log_prob += 0.0 if word else self._weights.unknown_offset
            if GAP in spelled and not vocabulary.knows(spelled):  # It will be written as two words.
                log_prob += self._weights.unknown_offset + self._decoder.unigram("<unk>")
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
