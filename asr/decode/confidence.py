"""The chance that a decoded word is right, from its own frames."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.decode.alphabet import GAP, Alphabet, Probabilities, spelling
from asr.runtime.jit import bare_kernel

_LEAST_RIVALRY = 0.01
_LONGEST_WORD = 10  # More letters make a word no surer.
_SPACE = ord(" ")


class Odds(NamedTuple):
    """The weights of a logistic regression. scripts/benchmarks/confidence.py fits them."""

    base: float
    rivalry: float  # Of the logarithm,
    length: float  # as is this.
    known: float


WITH_MODEL = Odds(base=-5.05, rivalry=-0.79, length=0.64, known=2.41)
WITHOUT_MODEL = Odds(base=-5.42, rivalry=-1.24, length=0.27, known=0.0)


class Found(NamedTuple):
    """A word in the alphabet's spelling."""

    spelled: str
    start: int
    end: int
    is_known: bool


class Judge:
    def __init__(self, alphabet: Alphabet, has_model: bool) -> None:
        self._odds = WITH_MODEL if has_model else WITHOUT_MODEL
        spellings = [spelling(token) for token in alphabet.tokens]
        self._letters = _codes("".join(spellings))
        self._edges = np.cumsum([0, *map(len, spellings)])

    def confidences(self, words: Sequence[Found], heard: Probabilities, first: int) -> list[float]:
        """`heard` begins at frame `first`."""
        base, a, b, c = self._odds
        return [
            round(1000 / (1 + math.exp(-base - a * rivalry - b * length - c * known))) / 1000
            for rivalry, length, known in self.evidence(words, heard, first)
        ]

    def evidence(
        self, words: Sequence[Found], heard: Probabilities, first: int
    ) -> list[list[float]]:
        if not words:
            return []
        spelled, starts, ends, known = zip(*words, strict=True)
        text = _codes(" ".join([*spelled, ""]).replace(GAP, ""))
        facts = np.array([starts, ends, known], np.float64)
        _weigh(facts, text, heard, first, self._letters, self._edges)
        evidence: list[list[float]] = facts.T.tolist()
        return evidence


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@bare_kernel
def _weigh(
    facts: NDArray[np.float64],
    text: NDArray[np.uint32],
    heard: Probabilities,
    first: int,
    letters: NDArray[np.uint32],
    edges: NDArray[np.int64],
) -> None:
    """Put the logarithms of each word's rivalry and length in place of its start and end.

    Rivalry is the share of what its frames write that goes to tokens that are no part of it.
    """
    stop = -1
    for word in range(facts.shape[1]):
        begin = stop = stop + 1
        while text[stop] != _SPACE:
            stop += 1
        own = heard[int(facts[0, word]) - first : int(facts[1, word]) - first]
        written = rivals = 0.0
        for token in range(len(edges) - 1):
            if edges[token + 1] > edges[token]:
                mass = 0.0
                for frame in range(len(own)):
                    mass += own[frame, token]
                written += mass
                if not _holds(text[begin:stop], letters[edges[token] : edges[token + 1]]):
                    rivals += mass
        facts[0, word] = math.log((rivals / written if written else 1.0) + _LEAST_RIVALRY)
        facts[1, word] = math.log(min(stop - begin, _LONGEST_WORD))


@bare_kernel
def _holds(word: NDArray[np.uint32], part: NDArray[np.uint32]) -> bool:
    for start in range(len(word) - len(part) + 1):
        same = 0
        while same < len(part) and word[start + same] == part[same]:
            same += 1
        if same == len(part):
            return True
    return False
