"""The reference engine: pyctcdecode's search over a KenLM model."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby, pairwise, product
from typing import Any

import kenlm
import numpy as np
import pyctcdecode
from numpy.typing import NDArray

from asr.decode.alphabet import GAP, WORD_START, Probabilities, spelling, starts_word
from asr.decode.beams import BEAM, Rules, score_spelling
from asr.decode.decoder import Hypothesis, Sources, distinct
from asr.decode.hearing import mark_tried
from asr.decode.scoring import ScoringDecoder
from asr.decode.settings import FAINTEST_GAP, DecoderSettings
from asr.errors import InputError
from asr.lm import NgramModel, load_kenlm, read_words
from asr.lm.table import SPECIAL_WORDS

# pyctcdecode keeps and rereads every text that it has tried, so its time and memory grow with the
# square of the length. A long recording is decoded in parts, which pass on the model's state.
_MOST_FRAMES_WHOLE = 3000
_SHORTEST_PART = 400
_CUTS_TRIED = 30
_FAINTEST_LOGP = -34.0  # pyctcdecode raises all probabilities to 1e-15, which is just below.


class ReferenceDecoder(ScoringDecoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        if isinstance(sources.lm, NgramModel):
            raise InputError("pyctcdecode reads its model from a file; give a path, or engine=fast")
        self.model = model = None if sources.lm is None else load_kenlm(sources.lm)
        listed = () if sources.lm is None else read_words(sources.lm)
        self._names = names = list(dict.fromkeys([*SPECIAL_WORDS, *listed]))
        unigrams = [model.score(word, False, False) if model else 0.0 for word in names]
        ids = {word: number for number, word in enumerate(names)}
        self._learn_model(ids, np.array(unigrams, np.float32), model.order if model else 1)
        self._codes = {ord(letter): code for code, letter in enumerate(self._letters, 1)}
        tokens = [_LoneStart(each) if each == WORD_START else each for each in self.alphabet.tokens]
        self._labels = pyctcdecode.Alphabet(tokens + self._twins, self.alphabet.is_bpe)

    def _beam_search(
        self, probabilities: Probabilities, rules: Rules, count: int
    ) -> list[Hypothesis]:
        if len(probabilities) == 0:  # pyctcdecode warns of this; a frame of silence is the same.
            probabilities = np.eye(1, len(self.alphabet.tokens), self.alphabet.blank, np.float32)
        found, state = [Hypothesis("", (), 0.0, 0.0)], None
        for start, stop in pairwise(self._cuts(probabilities)):
            is_last = stop == len(probabilities)
            beams = self._beams(probabilities[start:stop], rules, state, is_last)
            best = next(beams)
            state = best[0]
            endings = (
                self._hypothesis(text.split(), (start + times).tolist(), heard, lm, probabilities)
                for _, text, times, heard, lm in chain([best], beams)
            )
            pairs = product(found, distinct(endings, count))
            ranked = sorted(pairs, key=lambda pair: -pair[0].score - pair[1].score)
            found = distinct((_joined(*pair) for pair in ranked), count)
        return found

    def _beams(
        self, probabilities: Probabilities, rules: Rules, state: Any, is_last: bool
    ) -> Iterator[tuple[Any, str, Any, float, float]]:
        """For each: the model's state, the text, its words' frames, and its two scores."""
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
        return (
            (state, text, _in_order(words, frames), acoustic + scale, score - acoustic)
            for text, state, words, acoustic, score in beams
            if score > -math.inf
        )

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
    """Our scores, behind the interface of pyctcdecode's `AbstractLanguageModel`."""

    def __init__(self, decoder: ReferenceDecoder, rules: Rules, ends_sentence: bool) -> None:
        self.order = decoder._order
        self._model, self._names, self._codes = decoder.model, decoder._names, decoder._codes
        self._lm_weight, self._ends_sentence = rules.lm_weight, ends_sentence
        self._facts = self._codes.get(ord(GAP), -1), np.zeros(2, BEAM), decoder._lexicon, rules
        self._spellings: dict[str, tuple[float, float, int]] = {}

    def get_start_state(self) -> Any:
        state = kenlm.State()
        if self._model:
            self._model.BeginSentenceWrite(state)
        return state

    def score_partial_token(self, partial: str) -> float:
        return self._spelled(partial)[0]

    def score(self, state: Any, spelled: str, is_last_word: bool = False) -> tuple[float, Any]:
        score = log_prob = 0.0
        if spelled:  # pyctcdecode also asks for the empty word after a final separator.
            _, score, word = self._spellings.get(spelled) or self._spelled(spelled)
            if self._model:
                before, state = state, kenlm.State()
                log_prob = self._model.BaseScore(before, self._names[word], state)
        if is_last_word and self._ends_sentence and self._model:
            log_prob += self._model.BaseScore(state, "</s>", kenlm.State())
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
    return np.maximum.accumulate((frames[edges.clip(0)] + (0, 1)).ravel()).reshape(-1, 2)


def _joined(first: Hypothesis, second: Hypothesis) -> Hypothesis:
    return Hypothesis(
        f"{first.text} {second.text}".strip(),
        first.words + second.words,
        first.acoustic_score + second.acoustic_score,
        first.lm_score + second.lm_score,
    )
