"""What the two beam searches share: all that decides the score of a hypothesis."""

import math
from abc import abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from asr.decode.alphabet import GAP, Probabilities
from asr.decode.beams import MAX_LOG_STEP, Rules
from asr.decode.decoder import Decoder, Hypothesis
from asr.decode.hearing import doubt_of, lift_weak_letters
from asr.decode.lexicon import build_lexicon
from asr.decode.settings import Weights
from asr.lm.table import LN_10, UNKNOWN

_TINY = 1e-30  # A token of probability 0 is never tried.


class ScoringDecoder(Decoder):
    """The scores themselves are in `beams`. An engine adds its search, and its n-gram look-up."""

    def _learn_model(
        self, ids: Mapping[str, int], unigrams: NDArray[np.float32], order: int
    ) -> None:
        """`ids` leads from each word to its place among the unigrams' log10 probabilities."""
        self._learn_words(ids, lambda word: float(unigrams[ids[word]]))
        vocabulary = self.vocabulary
        self._twins = self.alphabet.gap_tokens if vocabulary.has_gaps else []
        self._letters = sorted(self.alphabet.letters.union(GAP if self._twins else ""))
        known = vocabulary.words | vocabulary.variants
        self._lexicon = build_lexicon(
            self._letters,
            dict(zip(known, map(ids.__getitem__, known.values()), strict=True)),
            unigrams,
            list(vocabulary.hotwords),
            examples=0 if self.settings.exact else len(vocabulary.words),
        )
        self._order, self._unknown_log_prob = order, float(unigrams[UNKNOWN])

    def _search(self, probabilities: Probabilities, count: int) -> list[Hypothesis]:
        settings, weights = self.settings, Weights(0.0, 0.0, 0.0)
        if self.sources.lm is not None:
            weights = settings.weights
            if settings.follows_doubt:
                weights = settings.weights_at(doubt_of(probabilities, self.alphabet.blank))
            if settings.weak_letters and not settings.exact:
                lift_weak_letters(probabilities, self.alphabet, settings.weak_letters)
        return self._beam_search(probabilities, self._rules(weights, count), count)

    @abstractmethod
    def _beam_search(
        self, probabilities: Probabilities, rules: Rules, count: int
    ) -> list[Hypothesis]: ...

    def _rules(self, weights: Weights, count: int) -> Rules:
        settings = self.settings
        return Rules(
            flat_penalty=bool(settings.exact),
            lm_weight=weights.alpha * LN_10,
            word_bonus=weights.beta,
            letter_bonus=weights.letter_bonus,
            unknown_offset=weights.unknown_offset,
            unknown_log_prob=self._unknown_log_prob,
            hotword_weight=float(settings.hotword_weight),
            forget=np.uint64(2 ** math.ceil(64 / max(self._order - 1, 1)) % 2**64),
            width=settings.width(count),
            beam_floor=math.exp(max(settings.beam_prune_logp, -MAX_LOG_STEP)),
            likely_token=max(math.exp(settings.token_floor), _TINY),
            faint_token=max(math.exp(settings.faint_token_floor), _TINY),
            recombine=count == 1,
        )
