"""Settling the joiners of two texts as they were written, before a normaliser changes them.

A normaliser may drop a joiner, or spell a word's parts differently when they stand apart. It
treats both sides alike once the hypothesis is spaced as the reference is.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from asr.io.alternations import Wordings, all_words, first_words, has_alternatives, plain_wording
from asr.score.align import MAX_CELLS
from asr.score.lattice import closest_paths
from asr.score.wordings import Arc, graph


class _Written(NamedTuple):
    """A text as letters and the gaps between them. Gap n comes before letter n."""

    text: str
    letters: str  # Folded, for comparing.
    places: list[int]  # Of the letters in the text.
    joints: set[int]  # The gaps that hold a joiner.

    def gap(self, number: int) -> slice:
        return slice(self.places[number - 1] + 1, self.places[number])


class Respacer:
    """Copies the reference's gap between two letters wherever either side has a joiner there."""

    def __init__(self, normalize: Callable[[str], str], joiner: str) -> None:
        self._normalize = normalize
        self._joiner = joiner
        self._fold = cache(self._fold_character)

    def __call__(self, reference: Wordings, hypothesis: str) -> str:
        """The hypothesis, with its own letters and its real word boundaries."""
        text = " ".join(all_words(reference))
        if self._joiner not in text and self._joiner not in hypothesis:
            return hypothesis
        if has_alternatives(reference):
            text = self._closest_wording(reference, hypothesis)
        said, heard = self._read(text), self._read(hypothesis)
        parts: list[str] = []
        done = 0
        for there, here in _shared_joints(said, heard):
            gap = heard.gap(here)
            wanted, found = text[said.gap(there)], hypothesis[gap]
            if self._spacings(wanted) & self._spacings(found):
                parts += hypothesis[done : gap.start], wanted
                done = gap.stop
        return "".join(parts) + hypothesis[done:]

    def _fold_character(self, character: str) -> str:
        """The letter that it stands for, or a space if it is part of a gap, as a vowel mark is."""
        if character.isspace() or character == self._joiner:
            return " "
        folded = self._normalize(character)
        if not folded and unicodedata.category(character)[0] in "LMC":
            return " "
        return folded if len(folded) == 1 else character

    def _read(self, text: str) -> _Written:
        folded = "".join(map(self._fold, text))
        places = [at for at, letter in enumerate(folded) if letter != " "]
        joiners = re.finditer(re.escape(self._joiner), text)
        joints = {bisect(places, joiner.start()) for joiner in joiners}
        return _Written(text, folded.replace(" ", ""), places, joints)

    def _spacings(self, gap: str) -> set[str]:
        """What a gap may be read as. A joiner beside a space does not undo the space."""
        if any(map(str.isspace, gap)):
            return {" "}
        return {"", " "} if self._joiner in gap else {""}

    def _closest_wording(self, reference: Wordings, hypothesis: str) -> str:
        if len("".join(all_words(reference))) * len(hypothesis) > MAX_CELLS:
            return " ".join(first_words(reference))
        pairs = closest_paths(
            graph(reference, self._spell), graph(plain_wording(hypothesis), self._spell)
        )
        return "".join(arc.text for arc, _ in pairs if arc)

    def _spell(self, word: str) -> list[Arc]:
        """An arc for each letter, whose text includes the gap after it."""
        text, letters, places, _ = self._read(word + " ")
        ends = [0, *places[1:], None]
        return [
            Arc(at, at + 1, letter, text[ends[at] : ends[at + 1]])
            for at, letter in enumerate(letters or [""])
        ]


def _shared_joints(said: _Written, heard: _Written) -> Iterator[tuple[int, int]]:
    """The gaps, in order, that have the same letters around them and a joiner on some side."""
    for there, here, size in Levenshtein.editops(said.letters, heard.letters).as_matching_blocks():
        for step in range(1, size):
            if there + step in said.joints or here + step in heard.joints:
                yield there + step, here + step
