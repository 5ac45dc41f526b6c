"""What decoders give."""

from collections.abc import Iterable
from typing import NamedTuple


class Word(NamedTuple):
    """A word and its frames, the end excluded. A frame lasts the model's `frame_seconds`."""

    text: str
    start: int
    end: int
    confidence: float | None = None  # An estimate of the chance that it is right.


class Hypothesis(NamedTuple):
    """Scores are natural logarithms."""

    text: str
    words: tuple[Word, ...]
    acoustic_score: float
    lm_score: float  # Weighted, with the bonuses for words and hotwords.
    pending: int = 0  # How many of the last words may still change, in live decoding.

    @property
    def score(self) -> float:
        return self.acoustic_score + self.lm_score

    @property
    def final_words(self) -> tuple[Word, ...]:
        """Those that no later frame can change."""
        return self.words[: len(self.words) - self.pending]


NOTHING = Hypothesis("", (), 0.0, 0.0)


def joined(first: Hypothesis, second: Hypothesis) -> Hypothesis:
    return Hypothesis(
        f"{first.text} {second.text}".strip(),
        first.words + second.words,
        first.acoustic_score + second.acoustic_score,
        first.lm_score + second.lm_score,
    )


def distinct(hypotheses: Iterable[Hypothesis], count: int) -> list[Hypothesis]:
    """The first `count` different texts. One text may have been heard in several spellings."""
    firsts: dict[str, Hypothesis] = {}
    for each in hypotheses:
        firsts.setdefault(each.text, each)
        if len(firsts) == count:
            break
    return list(firsts.values())
