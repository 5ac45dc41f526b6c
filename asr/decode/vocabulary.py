"""The words that a decoder knows, as its alphabet spells them."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from asr.decode.alphabet import Alphabet
from asr.errors import InputError
from asr.lm.table import SPECIAL_WORDS

Respell = Callable[[str], str]

MAX_UNSPELLABLE = 0.05  # Of the language model's unigram probability.

_log = logging.getLogger(__name__)
_MARKERS = frozenset({*SPECIAL_WORDS, "<UNK>"})


@dataclass(frozen=True)
class Vocabulary:
    """Both tables lead from a spelling in the alphabet to the word that is written out."""

    words: dict[str, str] = field(default_factory=dict)
    hotwords: dict[str, str] = field(default_factory=dict)
    case: Respell = str  # Puts an unknown word in the language model's letter case.

    def written(self, spelled: str) -> str:
        return self.words.get(spelled) or self.hotwords.get(spelled) or self.case(spelled)

    def hotword_progress(self) -> dict[str, float]:
        """Each beginning of a hotword, and what share it is of the shortest that it begins."""
        longest_first = sorted(self.hotwords, key=len, reverse=True)
        return {word[:n]: n / len(word) for word in longest_first for n in range(1, len(word) + 1)}


def spell_vocabulary(
    alphabet: Alphabet,
    words: Iterable[str],
    log_prob: Callable[[str], float],
    hotwords: Iterable[str] = (),
    respell: Respell | None = None,
    name: str = "the language model",
) -> Vocabulary:
    """Of words that are spelled alike, the one with the highest unigram `log_prob` stands."""
    letters = "".join(alphabet.letters)
    fold, unfold = (str.upper, str.lower) if letters.isupper() else (str.lower, str.upper)
    spellable = alphabet.letters.issuperset

    def spell(word: str) -> str:
        spelled = respell(word) if respell else word
        spelled = spelled if spellable(spelled) else fold(spelled)
        return spelled if spellable(spelled) else ""

    words = [word for word in words if word not in _MARKERS]
    known: dict[str, str] = {}
    lost = []
    for word in words:
        if not (spelled := spell(word)):
            lost.append(word)
        elif (rival := known.setdefault(spelled, word)) is not word:
            known[spelled] = max(rival, word, key=lambda each: (log_prob(each), each))
    if lost:
        _report_unspellable(lost, len(words), log_prob, alphabet, name)

    hot = {}
    for word in (word for phrase in hotwords for word in phrase.split()):
        if not (spelled := spell(word)):
            raise InputError(
                f"the acoustic model's alphabet cannot spell the hotword {word}; respell it"
            )
        hot[spelled] = word
    recased = sum(spelled != word and unfold(spelled) == word for spelled, word in known.items())
    return Vocabulary(known, hot, unfold if 2 * recased > len(known) else str)


def _report_unspellable(
    lost: list[str], size: int, log_prob: Callable[[str], float], alphabet: Alphabet, name: str
) -> None:
    chances = {word: 10 ** log_prob(word) for word in lost}
    example = max(chances, key=chances.__getitem__)
    lacking = (
        f"U+{ord(letter):04X}"
        for letter in dict.fromkeys(example)
        if alphabet.letters.isdisjoint({letter, letter.swapcase()})
    )
    fact = (
        f"the acoustic model's alphabet cannot spell {len(lost) / size:.1%} of the words, "
        f"such as {example} (it has no {', '.join(lacking)})"
    )
    if sum(chances.values()) > MAX_UNSPELLABLE or 2 * len(lost) > size:
        raise InputError(f"{name}: {fact}; build the language model from text in that alphabet")
    _log.info("%s; they are left out", fact)
