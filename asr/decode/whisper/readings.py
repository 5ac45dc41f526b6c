"""Reading the text that Whisper writes as words of a language model, a few letters at a time.

A text has several readings, since a space may stand for a half-space. Punctuation is left to
Whisper, and only ends a word.
"""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from asr.decode.alphabet import BLANK, GAP, SPACE, Alphabet
from asr.decode.beams import BEAM, Rules, score_spelling
from asr.decode.fast import no_model
from asr.decode.scoring import lexicon_of
from asr.decode.vocabulary import HALF_SPACE, spell_vocabulary
from asr.decode.word_scores import KenlmScores, TableScores
from asr.io.files import PathLike
from asr.lm import is_kenlm_binary
from asr.lm.table import END, SPECIAL_WORDS, UNKNOWN

_MOST_READINGS = 4
_RAREST_SCRIPT = 0.02  # Of the model's probability. Words in a rarer one count as foreign.
_FOREIGN_COST = 1.0  # The least. One token of digits reads as many words, and must earn no bonus.


class Spelling(NamedTuple):
    """How what Whisper writes differs from the language model's words."""

    fold: Callable[[str], str] = str.lower  # Gives the letters of both one form.
    read: Callable[[str], str] = str  # Turns a number, or another foreign word, into words.


class Reading(NamedTuple):
    score: float  # Of the finished words.
    state: Any
    part: str  # The unfinished word.
    gaps: tuple[int, ...]  # The places in the text of the spaces that were read as half-spaces.


class Words:
    """A language model and hotwords, in the letters of their own script."""

    def __init__(self, lm: PathLike | None, hotwords: Sequence[str], spelling: Spelling) -> None:
        scores = KenlmScores(lm) if lm and is_kenlm_binary(lm) else TableScores(lm or no_model())
        self.scores, self.spelling, unigrams = scores, spelling, scores.unigrams
        ids = {word: number for number, word in enumerate(scores.words)}
        real, hot = slice(len(SPECIAL_WORDS), None), spelling.fold("".join(hotwords))
        written = list(map(spelling.fold, scores.words[real]))
        letters = _letters_of(written, (10.0 ** unigrams[real]).tolist(), hot)
        alphabet = Alphabet([BLANK, SPACE, *letters], [*ids, *hotwords])
        self.vocabulary = spell_vocabulary(
            alphabet, ids, lambda word: float(unigrams[ids[word]]), hotwords, spelling.fold, str(lm)
        )
        self.letters = alphabet.letters | {GAP}
        self.codes = {ord(each): code for code, each in enumerate(sorted(self.letters), 1)}
        self.lexicon = lexicon_of(self.vocabulary, sorted(self.letters), ids, unigrams)
        self.unknown_log_prob = float(unigrams[UNKNOWN])

    def in_word(self, character: str) -> bool:
        folded = self.spelling.fold(character)
        return not folded or folded in self.letters or folded.isalnum()

    def written(self, text: str) -> str:
        """With the half-spaces of the words that are known."""
        variants, hotwords = self.vocabulary.variants, self.vocabulary.hotwords

        def respelled(run: str) -> str:
            spelled = self.spelling.fold(run)
            known = variants.get(spelled) or hotwords.get(spelled, "")
            return known if HALF_SPACE in known else run.replace(GAP, HALF_SPACE)

        return "".join(respelled("".join(run)) for _, run in groupby(text, self.in_word))


class Reader:
    """Scores texts under one set of weights."""

    def __init__(self, words: Words, rules: Rules) -> None:
        self._words, self._rules, self._spare = words, rules, np.zeros(2, BEAM)
        self._spell, self._ended = cache(self._score_spelling), cache(self._score_word)
        self._runs, self._sentence_end = cache(self._split), cache(self._score_sentence_end)
        self.start = [Reading(0.0, words.scores.start, "", ())]

    def extend(self, readings: Sequence[Reading], text: str, place: int) -> Sequence[Reading]:
        """The readings after `text`, which begins at `place`."""
        for letters, run in self._runs(text):
            if letters is not None:
                readings = [each._replace(part=each.part + letters) for each in readings]
            else:
                readings = self._separate(readings, place if run == SPACE else None)
            place += len(run)
        return readings

    def outlook(self, readings: Sequence[Reading]) -> float:
        """The best score, with what its unfinished word promises."""
        return max(each.score + self._spell(each.part)[0] for each in readings)

    def finish(self, readings: Sequence[Reading]) -> Reading:
        ended = self._separate(readings, None)
        closed = (
            each._replace(score=each.score + self._sentence_end(each.state)) for each in ended
        )
        return max(closed, key=lambda each: each.score)

    def _separate(self, readings: Sequence[Reading], space: int | None) -> list[Reading]:
        best: dict[tuple[Any, str], Reading] = {}
        found = []
        for reading in readings:
            score, state, part, gaps = reading
            if not part:
                found.append(reading)
                continue
            if space is not None and self._spell(part + GAP)[0] > -math.inf:
                found.append(Reading(score, state, part + GAP, (*gaps, space)))
            gain, state = self._ended(state, part)
            found.append(Reading(score + gain, state, "", gaps))
        for reading in sorted(found, key=lambda each: -self.outlook([each])):
            best.setdefault((reading.state, reading.part), reading)
        return list(best.values())[:_MOST_READINGS]

    def _split(self, text: str) -> list[tuple[str | None, str]]:
        """Each run of letters with its folded form, and each run of separators with None."""
        fold = self._words.spelling.fold
        runs = [(inside, "".join(run)) for inside, run in groupby(text, self._words.in_word)]
        return [(fold(run) if inside else None, run) for inside, run in runs]

    def _score_spelling(self, part: str) -> tuple[float, float, int]:
        """What `score_spelling` gives. A foreign word is unknown, and its letters count nothing."""
        words = self._words
        if not words.letters.issuperset(part):
            cost = math.inf if GAP in part else _FOREIGN_COST
            return -cost, -cost, UNKNOWN
        letters = part.translate(words.codes).encode("utf-32-le", "surrogatepass")
        gap = words.codes[ord(GAP)]
        promise, own, word = score_spelling(letters, gap, self._spare, words.lexicon, self._rules)
        is_split = GAP in part and not words.vocabulary.knows(part)
        return promise, -math.inf if is_split else own, word

    def _score_word(self, state: Any, part: str) -> tuple[float, Any]:
        words, total = self._words, 0.0
        is_plain = GAP in part or words.letters.issuperset(part)
        for spelled in [part] if is_plain else words.spelling.read(part).split():
            _, own, word = self._spell(spelled)
            log_prob, state = words.scores.advance(state, word)
            total += own + self._rules.lm_weight * log_prob
        return total if is_plain else min(total, -_FOREIGN_COST), state

    def _score_sentence_end(self, state: Any) -> float:
        return self._rules.lm_weight * self._words.scores.advance(state, END)[0]


def _letters_of(words: Sequence[str], chances: Sequence[float], hotwords: str) -> list[str]:
    """Those of the scripts that the model really has, and the marks that its words hold."""
    shares: defaultdict[str, float] = defaultdict(float)
    for word, chance in zip(words, chances, strict=True):
        for script in set(map(_script, word)):
            shares[script] += chance
    scripts = {script for script, share in shares.items() if share > _RAREST_SCRIPT}
    scripts.update(map(_script, hotwords))
    return sorted(
        each
        for each in {*"".join(words), *hotwords, HALF_SPACE}
        if (_script(each) in scripts if each.isalnum() else _is_inner_mark(each))
    )


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]


def _is_inner_mark(character: str) -> bool:
    return character in f"'-{HALF_SPACE}" or unicodedata.category(character).startswith("M")
