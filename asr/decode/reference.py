"""The reference engine: pyctcdecode's search over a KenLM model."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pyctcdecode
from numpy.typing import NDArray

from asr.decode.alphabet import GAP, WORD_START, Probabilities, spelling, starts_word
from asr.decode.beams import BEAM, Rules, score_spelling
from asr.decode.decoder import Sources
from asr.decode.hearing import mark_tried
from asr.decode.live import Part, Reading
from asr.decode.scoring import BeamSearch, ScoringDecoder
from asr.decode.settings import FAINTEST_GAP, DecoderSettings
from asr.decode.word_scores import KenlmScores, TableScores
from asr.errors import InputError
from asr.lm import NgramModel, is_kenlm_binary
from asr.lm.table import END, SPECIAL_WORDS

# pyctcdecode cannot resume a search, and its time and memory grow with the square of the length.
# So a long stretch is decoded in parts, which pass on the model's state.
_SHORTEST_PART = 150
_SHORTEST_GUESSED_PART = 40
_MOST_FRAMES_WHOLE = 3000  # With `exact`, which gives plain pyctcdecode's text up to this length.
_CUTS_TRIED = 30
_FAINTEST_LOGP = -34.0  # pyctcdecode raises all probabilities to 1e-15, which is just below.


class ReferenceDecoder(ScoringDecoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        if isinstance(sources.lm, NgramModel):
            raise InputError("pyctcdecode reads its model from a file; give a path, or engine=fast")
        self.model: KenlmScores | TableScores | None = None
        if sources.lm is None:
            self._learn_model(SPECIAL_WORDS, np.zeros(len(SPECIAL_WORDS), np.float32), 1)
        else:
            is_ours = sources.prepared and not is_kenlm_binary(sources.lm)
            self.model = model = TableScores(sources.lm) if is_ours else KenlmScores(sources.lm)
            self._learn_model(model.words, model.unigrams, model.order)
        self._codes = {ord(letter): code for code, letter in enumerate(self._letters, 1)}
        tokens = [_LoneStart(each) if each == WORD_START else each for each in self.alphabet.tokens]
        self._labels = pyctcdecode.Alphabet(tokens + self._twins, self.alphabet.is_bpe)

    def _beam_search(self, rules: Rules, frame: int, state: Any) -> BeamSearch:
        whole = _MOST_FRAMES_WHOLE if self.settings.exact else 0
        return _SearchInParts(self, rules, frame, state, _SHORTEST_PART, whole)

    def _part(
        self, probabilities: Probabilities, rules: Rules, first: int, state: Any, is_last: bool
    ) -> tuple[Part, Any]:
        """The readings of these frames, which begin at `first`, and the state after the best."""
        if len(probabilities) == 0:  # pyctcdecode warns of this; a frame of silence is the same.
            probabilities = np.eye(1, len(self.alphabet.tokens), self.alphabet.blank, np.float32)
        needs_scores = self.model is not None or self.vocabulary.hotwords
        scores = _Scores(self, rules, is_last) if needs_scores else None
        search = pyctcdecode.BeamSearchDecoderCTC(self._labels, scores)
        chances, frames = self._worth_trying(probabilities, rules)
        # pyctcdecode scales each frame to sum to one, which is taken out afterwards. A frame sums
        # to two at most, so a floor just below ours keeps all the tokens that are left.
        scale = np.log(chances.sum(axis=1)).sum()
        with np.errstate(divide="ignore"):
            log_probs = np.log(chances[frames])
        try:
            beams = search.decode_beams(
                log_probs,
                beam_width=rules.width,
                beam_prune_logp=self.settings.beam_prune_logp,
                token_min_logp=max(math.log(rules.faint_token) - 1, _FAINTEST_LOGP),
                prune_history=rules.recombine,
                lm_start_state=state,
            )
        finally:
            search.cleanup()  # Or pyctcdecode keeps the model for good, in a class variable.
        readings = (
            Reading(
                text.split(), _in_order(words, first + frames), acoustic + scale, score - acoustic
            )
            for text, _, words, acoustic, score in beams
            if score > -math.inf
        )
        return readings, beams[0][1]

    def _worth_trying(
        self, probabilities: Probabilities, rules: Rules
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The tokens' chances, 0 if too faint, and the frames that can change a hypothesis."""
        mark_tried(probabilities, rules, tried := np.empty(probabilities.shape, np.bool_))
        chances = probabilities.astype(np.float64) * tried
        if self._twins:  # A space is tried twice, as itself and as a gap.
            gaps = chances[:, self.alphabet.starts]
            ends_word = np.isin(chances.argmax(axis=1), self.alphabet.starts)[:, None]
            chances = np.hstack([chances, gaps * (ends_word | (gaps >= FAINTEST_GAP))])
        silent = tried[:, self.alphabet.blank] & (tried.sum(axis=1) == 1)
        return chances, np.flatnonzero(~(silent & np.append(False, silent[:-1])))

    def _cut(self, probabilities: Probabilities, shortest: int) -> int:
        """Where to end a part of one to two times `shortest` frames: at a clear start of a word."""
        starts = probabilities[shortest - 1 : 2 * shortest, self.alphabet.starts].sum(axis=1)
        rises, winners = np.diff(starts), probabilities[: 2 * shortest].argmax(axis=1)
        order = np.argsort(-rises, kind="stable")[:_CUTS_TRIED]
        clear: list[int] = (shortest + order[rises[order] >= rises.max() / 2]).tolist()
        safe = (cut for cut in clear if not self._may_go_on(winners[:cut]))
        return next(safe, clear[0] if clear else shortest)

    def _may_go_on(self, winners: Iterable[int]) -> bool:
        """Whether the last word of this path stands before a half-space in some known word."""
        tokens = (self.alphabet.tokens[column] for column, _ in groupby(winners))
        words = "".join(" " * starts_word(token) + spelling(token) for token in tokens).split()
        return not self._heads.isdisjoint(words[-1:])

    @cached_property
    def _heads(self) -> set[str]:
        spellings = [*self.vocabulary.variants, *self.vocabulary.hotwords]
        return {part for spelled in spellings for part in spelled.split(GAP)[:-1]}


class _SearchInParts:
    def __init__(
        self,
        decoder: ReferenceDecoder,
        rules: Rules,
        frame: int,
        state: Any,
        shortest: int,  # The fewest frames in a part that is cut off.
        whole: int = 0,  # Nothing is cut off until there are more frames than this.
    ) -> None:
        self._decoder, self._rules, self._shortest, self._whole = decoder, rules, shortest, whole
        self._first, self.state = frame, state
        self._open = np.zeros((0, len(decoder.alphabet.tokens)), np.float32)
        self._parts: list[Part] = []
        # Guesses come from a second search, in parts so short that little is decoded again.
        self._draft: _SearchInParts | None = None
        self._drafted: list[Part] = []

    def advance(self, probabilities: Probabilities) -> None:
        self._open = np.concatenate([self._open, probabilities])
        while len(self._open) > max(self._whole, 2 * self._shortest):
            self._end_part(self._decoder._cut(self._open, self._shortest), False)
            self._whole, self._draft = 0, None

    def settle(self) -> list[Part]:
        parts, self._parts = self._parts, []
        return parts

    def guess(self) -> list[Part]:
        if self._draft is None:
            start = self._decoder, self._rules, self._first, self.state
            self._draft, self._drafted = _SearchInParts(*start, _SHORTEST_GUESSED_PART), []
        draft = self._draft
        draft.advance(self._open[draft._first + len(draft._open) - self._first :])
        self._drafted += ([next(iter(part))] for part in draft.settle())
        rest, _ = self._decoder._part(draft._open, self._rules, draft._first, draft.state, False)
        return [*self._drafted, rest]

    def close(self, ends_sentence: bool) -> list[Part]:
        self._end_part(len(self._open), ends_sentence)
        return self.settle()

    def _end_part(self, length: int, is_last: bool) -> None:
        frames, self._open = self._open[:length], self._open[length:]
        part, self.state = self._decoder._part(
            frames, self._rules, self._first, self.state, is_last
        )
        self._parts.append(part)
        self._first += length


class _Scores:
    """Our scores, behind the interface of pyctcdecode's `AbstractLanguageModel`."""

    def __init__(self, decoder: ReferenceDecoder, rules: Rules, ends_sentence: bool) -> None:
        self.order = decoder._order
        self._model, self._codes = decoder.model, decoder._codes
        self._lm_weight, self._ends_sentence = rules.lm_weight, ends_sentence
        self._facts = self._codes.get(ord(GAP), -1), np.zeros(2, BEAM), decoder._lexicon, rules
        self._spellings: dict[str, tuple[float, float, int]] = {}

    def get_start_state(self) -> Any:
        return self._model.start if self._model else ()

    def score_partial_token(self, partial: str) -> float:
        return self._spelled(partial)[0]

    def score(self, state: Any, spelled: str, is_last_word: bool = False) -> tuple[float, Any]:
        score = log_prob = 0.0
        if spelled:  # pyctcdecode also asks for the empty word after a final separator.
            _, score, word = self._spellings.get(spelled) or self._spelled(spelled)
            if self._model:
                log_prob, state = self._model.advance(state, word)
        if is_last_word and self._ends_sentence and self._model:
            log_prob += self._model.advance(state, END)[0]
        return score + self._lm_weight * log_prob, state

    def _spelled(self, spelled: str) -> tuple[float, float, int]:
        letters = spelled.translate(self._codes).encode("utf-32-le", "surrogatepass")
        found = self._spellings[spelled] = score_spelling(letters, *self._facts)
        return found


class _LoneStart(str):
    """The piece `▁`, which hides its last letter.

    pyctcdecode would see it as ending a word too, and then break a word of some other hypothesis.
    """

    def __getitem__(self, key: Any) -> str:
        return "" if key == slice(-1, None) else super().__getitem__(key)


def _in_order(words: Iterable[tuple[str, tuple[int, int]]], frames: NDArray[np.intp]) -> Any:
    """The words' edges among the `frames` that were searched, as frames of the recording.

    They never run backwards, which those of merged hypotheses may.
    """
    edges = np.array([span for _, span in words], np.intp).reshape(-1, 2) - (0, 1)
    return np.maximum.accumulate((frames[edges.clip(0)] + (0, 1)).ravel()).reshape(-1, 2).tolist()
