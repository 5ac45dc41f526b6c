"""The words that a decoder knows, as its alphabet spells them."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Literal, get_args

from asr.decode.alphabet import GAP, Alphabet, join_bytes
from asr.errors import InputError
from asr.lm.table import SPECIAL_WORDS

Respell = Callable[[str], str]

HALF_SPACE = "\u200c"  # Unicode's zero-width non-joiner.
# What a recogniser writes for a half-space: the half-space, a space, or nothing.
HalfSpace = Literal["keep", "space", "join"]
HALF_SPACES: tuple[HalfSpace, ...] = get_args(HalfSpace)
MAX_UNSPELLABLE = 0.05  # Of the language model's unigram probability.

_log = logging.getLogger(__name__)
_MARKERS = frozenset({*SPECIAL_WORDS, "<UNK>"})
_MOST_PARTS = 4  # In a word with more, the half-spaces must all be heard alike.


def check_half_space(habit: str | None, unsaid: str | None = None) -> None:
    """`unsaid` is the value that leaves it open."""
    if habit not in (choices := (unsaid, *HALF_SPACES)):
        named = ", ".join(filter(None, choices))
        raise InputError(f"half_space={habit} is unknown; choose among {named}")


@dataclass(frozen=True)
class Vocabulary:
    """The tables lead from a spelling in the alphabet to the word that is written out."""

    words: dict[str, str] = field(default_factory=dict)  # Each word in its usual spelling.
    variants: dict[str, str] = field(default_factory=dict)  # The other ways to hear half-spaces.
    hotwords: dict[str, str] = field(default_factory=dict)
    case: Respell = str  # Puts an unknown word in the language model's letter case.

    @cached_property
    def has_gaps(self) -> bool:
        """Whether a space may be heard inside some word."""
        return any(GAP in spelled for table in (self.variants, self.hotwords) for spelled in table)

    def knows(self, spelled: str) -> bool:
        return spelled in self.words or spelled in self.variants or spelled in self.hotwords

    def written(self, spelled: str) -> str:
        known = self.words.get(spelled) or self.variants.get(spelled) or self.hotwords.get(spelled)
        return known or self.case(join_bytes(spelled))


class Speller:
    """Spells words in an alphabet. A word that it cannot spell gives ""."""

    def __init__(self, alphabet: Alphabet, respell: Respell | None = None) -> None:
        self._alphabet, self._respell = alphabet, respell or str
        is_upper = "".join(alphabet.own_letters).isupper()
        self._fold, self.unfold = (str.upper, str.lower) if is_upper else (str.lower, str.upper)
        self._spellable = alphabet.own_letters.issuperset
        self.half_space = self._spell(HALF_SPACE)
        self.joints = list(dict.fromkeys(["", self.half_space, GAP if alphabet.starts else ""]))

    def usual(self, word: str) -> str:
        spelled = self._respell(word)
        if HALF_SPACE not in self._alphabet.own_letters:
            spelled = spelled.replace(HALF_SPACE, "")
        return self._spell(spelled)

    def parts(self, word: str) -> list[str]:
        """What lies between the half-spaces, if all of it can be spelled."""
        spelled = self._respell(word)
        pieces = spelled.split(HALF_SPACE)
        if len(pieces) == 1 and HALF_SPACE in word:
            pieces = list(map(self._respell, word.split(HALF_SPACE)))
        parts = [self._spell(piece) for piece in pieces if piece]
        return parts if all(parts) else []

    def variants(self, word: str) -> list[str]:
        """With each half-space heard as nothing, as itself and as a space."""
        if HALF_SPACE not in word and HALF_SPACE not in self._respell(word):
            return []
        parts = self.parts(word)
        if not 2 < len(parts) <= _MOST_PARTS:
            return [joint.join(parts) for joint in self.joints] if parts else []
        choices = ([joint + part for joint in self.joints] for part in parts[1:])
        return list(map("".join, product(parts[:1], *choices)))

    def _spell(self, text: str) -> str:
        if self._spellable(text):
            return text
        folded = self._fold(text)
        return folded if self._spellable(folded) else self._alphabet.in_bytes(text)


def spell_vocabulary(
    alphabet: Alphabet,
    words: Iterable[str],
    log_prob: Callable[[str], float],
    hotwords: Iterable[str] = (),
    respell: Respell | None = None,
    name: str = "the language model",
) -> Vocabulary:
    """Of words that are spelled alike, the one with the highest unigram `log_prob` stands."""
    speller = Speller(alphabet, respell)
    words = [word for word in words if word not in _MARKERS]
    known: dict[str, str] = {}
    variants: dict[str, str] = {}

    def enter(table: dict[str, str], spelled: str, word: str) -> None:
        if (rival := table.setdefault(spelled, word)) is not word:
            table[spelled] = max(rival, word, key=lambda each: (log_prob(each), each))

    lost, usable = [], []
    for word in words:
        if spelled := speller.usual(word):
            enter(known, spelled, word)
            usable.append(word)
        elif alphabet.marks.isdisjoint(word):  # Punctuation is left out by design.
            lost.append(word)
    if lost:
        _report_unspellable(lost, len(words), log_prob, alphabet, name)
    for word in usable:
        for spelled in speller.variants(word):
            if spelled not in known:
                enter(variants, spelled, word)

    hot: dict[str, str] = {}
    unmarked = dict.fromkeys(map(ord, alphabet.marks), " ")
    for word in (word for phrase in hotwords for word in phrase.translate(unmarked).split()):
        if not (spelled := speller.usual(word)):
            raise InputError(
                f"the acoustic model's alphabet cannot spell the hotword {word}; respell it"
            )
        hot |= dict.fromkeys([spelled, *speller.variants(word)], word)
    unfold = speller.unfold
    recased = sum(spelled != word and unfold(spelled) == word for spelled, word in known.items())
    return Vocabulary(known, variants, hot, unfold if 2 * recased > len(known) else str)


def _report_unspellable(
    lost: list[str], size: int, log_prob: Callable[[str], float], alphabet: Alphabet, name: str
) -> None:
    chances = {word: 10 ** log_prob(word) for word in lost}
    example = max(chances, key=chances.__getitem__)
    lacking = (
        f"U+{ord(letter):04X}"
        for letter in dict.fromkeys(example.replace(HALF_SPACE, "") or example)
        if alphabet.letters.isdisjoint({letter, letter.swapcase()})
    )
    fact = (
        f"the acoustic model's alphabet cannot spell {len(lost) / size:.1%} of the words, "
        f"such as {example} (it has no {', '.join(lacking)})"
    )
    if sum(chances.values()) > MAX_UNSPELLABLE or 2 * len(lost) > size:
        raise InputError(f"{name}: {fact}; build the language model from text in that alphabet")
    _log.info("%s; they are left out", fact)
