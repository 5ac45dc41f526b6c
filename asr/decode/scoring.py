"""What the two beam searches share: all that decides the score of a hypothesis."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from asr.decode.alphabet import GAP, Alphabet, Probabilities
from asr.decode.beams import MAX_LOG_STEP, Rules
from asr.decode.decoder import Decoder
from asr.decode.hearing import Doubt, lift_weak_letters
from asr.decode.lexicon import Lexicon, build_lexicon
from asr.decode.live import PAUSE_FRAMES, SILENCE_FRAMES, Part, Search
from asr.decode.prepared import read_prepared, write_prepared
from asr.decode.settings import DecoderSettings, Weights
from asr.decode.vocabulary import Vocabulary
from asr.io.files import PathLike
from asr.lm.table import LN_10, UNKNOWN

_TINY = 1e-30  # A token of probability 0 is never tried.
_ENOUGH_TO_JUDGE = 50.0  # Frames that write, from which the acoustic model's doubt is first taken.


class BeamSearch(Search, Protocol):
    """The search from one pause to the next, under one set of weights."""

    state: Any  # Once it is closed, what the next one goes on from.


class ScoringDecoder(Decoder):
    """The scores themselves are in `beams`. An engine adds its search, and its n-gram look-up."""

    def _learn_model(self, words: Sequence[str], unigrams: NDArray[np.float32], order: int) -> None:
        """`unigrams` are the log10 probabilities of `words`."""
        self._model_words, lexicon = words, None
        if self.sources.prepared:
            self.alphabet = Alphabet(self.sources.labels, words)
            vocabulary, lexicon = read_prepared(self.sources.prepared, words)
            self._use(vocabulary)
        else:
            self._learn_words(words, lambda word: float(unigrams[self._word_ids[word]]))
        self._twins = self.alphabet.gap_tokens if self.vocabulary.has_gaps else []
        self._letters = sorted(self.alphabet.letters.union(GAP if self._twins else ""))
        self._lexicon = lexicon or lexicon_of(
            self.vocabulary, self._letters, self._word_ids, unigrams, self.settings.exact
        )
        self._order, self._unknown_log_prob = order, float(unigrams[UNKNOWN])

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._model_words)}

    def save_prepared(self, path: PathLike) -> None:
        write_prepared(path, self.vocabulary, self._lexicon, self._word_ids)

    def _search(self, count: int) -> Search:
        return _WeighedSearch(self, count)

    @property
    def _pause(self) -> int:
        return SILENCE_FRAMES if self.settings.exact or not self.alphabet.starts else PAUSE_FRAMES

    @abstractmethod
    def _beam_search(self, rules: Rules, frame: int, state: Any) -> BeamSearch:
        """One that begins at `frame`, from another's `state`, or else a new sentence."""

    def _rules(self, weights: Weights, count: int) -> Rules:
        return rules_of(self.settings, weights, self._order, self._unknown_log_prob, count)


def lexicon_of(
    vocabulary: Vocabulary,
    letters: list[str],
    ids: Mapping[str, int],
    unigrams: NDArray[np.float32],
    exact: bool = False,
) -> Lexicon:
    known = vocabulary.words | vocabulary.variants
    words = dict(zip(known, map(ids.__getitem__, known.values()), strict=True))
    examples = 0 if exact else len(vocabulary.words)
    return build_lexicon(letters, words, unigrams, list(vocabulary.hotwords), examples)


def rules_of(
    settings: DecoderSettings, weights: Weights, order: int, unknown_log_prob: float, count: int = 1
) -> Rules:
    return Rules(
        flat_penalty=bool(settings.exact),
        lm_weight=weights.alpha * LN_10,
        word_bonus=weights.beta,
        letter_bonus=weights.letter_bonus,
        unknown_offset=weights.unknown_offset,
        unknown_log_prob=unknown_log_prob,
        hotword_weight=float(settings.hotword_weight),
        forget=np.uint64(2 ** math.ceil(64 / max(order - 1, 1)) % 2**64),
        width=settings.width(count),
        beam_floor=math.exp(max(settings.beam_prune_logp, -MAX_LOG_STEP)),
        likely_token=max(math.exp(settings.token_floor), _TINY),
        faint_token=max(math.exp(settings.faint_token_floor), _TINY),
        recombine=count == 1,
    )


class _WeighedSearch:
    """A beam search for each stretch between pauses, with weights that suit the doubt so far.

    The first frames wait until there are enough to judge by, or until a pause.
    """

    def __init__(self, decoder: ScoringDecoder, count: int) -> None:
        self._decoder, self._count, settings = decoder, count, decoder.settings
        self._has_lm = has_lm = decoder.sources.lm is not None
        self._follows_doubt = has_lm and settings.follows_doubt
        weak = set(settings.weak_letters or "") if has_lm and not settings.exact else set()
        self._weak = np.array(decoder.alphabet.columns_of(weak), np.intp)
        self._doubt = Doubt()
        self._start = self._frame = 0
        self._state: Any = None
        self._waiting: list[Probabilities] = []
        self._beams: BeamSearch | None = None

    def advance(self, probabilities: Probabilities) -> None:
        alphabet, judged = self._decoder.alphabet, self._doubt
        if self._follows_doubt:
            if self._beams is None:
                judged = judged.after(probabilities, alphabet.blank, _ENOUGH_TO_JUDGE)
            self._doubt = self._doubt.after(probabilities, alphabet.blank)
        if len(self._weak):
            lift_weak_letters(probabilities, self._weak)
        self._frame += len(probabilities)
        if self._beams is not None:
            self._beams.advance(probabilities)
        elif len(probabilities):
            self._waiting.append(probabilities)
            if not self._follows_doubt or judged.written >= _ENOUGH_TO_JUDGE:
                self._beams, self._waiting = self._begin(judged), []
            else:  # A view would keep all the frames that it is a part of.
                self._waiting[-1] = probabilities.copy()

    def settle(self) -> list[Part]:
        return self._beams.settle() if self._beams else []

    def guess(self) -> list[Part]:
        beams = self._beams or self._begin(self._doubt)
        return beams.settle() + beams.guess()

    def close(self, ends_sentence: bool) -> list[Part]:
        beams = self._beams or self._begin(self._doubt)
        parts = beams.close(ends_sentence)
        self._beams, self._waiting, self._start, self._state = None, [], self._frame, beams.state
        return parts

    def _begin(self, doubt: Doubt) -> BeamSearch:
        decoder, weights = self._decoder, Weights(0.0, 0.0, 0.0)
        if self._has_lm:
            weights = decoder.settings.weights_at(doubt.share)
        beams = decoder._beam_search(decoder._rules(weights, self._count), self._start, self._state)
        if waiting := self._waiting:
            beams.advance(np.concatenate(waiting) if len(waiting) > 1 else waiting[0])
        return beams
