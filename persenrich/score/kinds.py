"""Sorting word errors by kind, and telling which of them another system mended."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from asr.io.alternations import Choice, Wordings, parse_wordings
from asr.io.tags import without_tags
from asr.score import AlignedWord, Score
from asr.score.align import CORRECT
from asr.score.readings import plainest
from persenrich.score.differences import Words, difference, is_number
from persenrich.score.register import written_readings
from persenrich.text import ZWNJ, normalize_for_scoring

# An error has the first of these kinds that fits it.
KINDS = {
    "register": "written or spoken form",
    "spacing": "spacing",
    "sound": "letters that sound alike",
    "number": "numbers",
    "ending": "clitics and endings",
    "unknown": "words that the LM lacks",
    "other": "the rest",
}

_SHAPES = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3))
_LONGEST_STRETCH = 16  # A longer run of errors is sorted in parts.


class WordError(NamedTuple):
    """One substitution, deletion or insertion, with the few words that it is part of."""

    utterance: int  # its place in the test set
    kind: str
    word: str  # that it fell on, in the reference's first wording; empty for an extra word
    reference: str
    hypothesis: str


@dataclass(frozen=True)
class SortedErrors:
    errors: Sequence[WordError]
    has_vocabulary: bool = False  # Without one, the words that an LM lacks are among the rest.

    def counts(self) -> dict[str, int]:
        """Of each kind. They add up to the score's errors."""
        found = Counter(error.kind for error in self.errors)
        return {kind: found[kind] for kind in KINDS if kind != "unknown" or self.has_vocabulary}

    def not_in(self, other: "SortedErrors") -> list[WordError]:
        """The errors that `other` has no error for, of any kind, on the same word.

        Those of a baseline are what `other` mended, and those of its rival are what that broke.
        """
        left = Counter((e.utterance, e.word) for e in other.errors)
        twins = Counter(other.errors)
        unpaired, found = [], []
        for error in self.errors:  # Where a word comes twice, the very same error pairs first.
            if twins[error]:
                twins[error] -= 1
                left[error.utterance, error.word] -= 1
            else:
                unpaired.append(error)
        for error in unpaired:
            left[error.utterance, error.word] -= 1
            if left[error.utterance, error.word] < 0:
                found.append(error)
        return found

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SortedErrors":
        return cls([WordError(*error) for error in stored["errors"]], stored["has_vocabulary"])


def sort_errors(
    score: Score, references: Sequence[str], vocabulary: Collection[str] | None = None
) -> SortedErrors:
    """Give each error of `score` one kind. `vocabulary` holds the words of the system's LM."""
    known = None if vocabulary is None else {word.replace(ZWNJ, "") for word in vocabulary}
    errors: list[WordError] = []
    for number, (utterance, text) in enumerate(zip(score.utterances, references, strict=True)):
        if utterance.words.errors:
            wordings = parse_wordings(without_tags(text)[0], normalize_for_scoring)
            reference = _Reference(wordings, known)
            for before, stretch in _stretches(utterance.alignment):
                errors += (WordError(number, *each) for each in reference.sort(before, stretch))
    return SortedErrors(errors, vocabulary is not None)


def _stretches(alignment: Sequence[AlignedWord]) -> Iterator[tuple[str, list[AlignedWord]]]:
    """Each run of errors, after the correct word before it."""
    before = ""
    for is_correct, words in groupby(alignment, lambda word: word.kind == CORRECT):
        run = list(words)
        for start in () if is_correct else range(0, len(run), _LONGEST_STRETCH):
            yield "" if start else before, run[start : start + _LONGEST_STRETCH]
        before = run[-1].reference


class _Group(NamedTuple):
    said: Words
    heard: Words
    kind: str | None


class _Reference:
    """One utterance's wordings, to sort its errors by."""

    def __init__(self, wordings: Wordings, known: set[str] | None) -> None:
        self._choices: dict[Words, Choice] = {}
        self._first: dict[str, str] = {}
        self._lacking: set[str] = set()
        for choice in wordings:
            lacking = [
                [w for w in option if known is not None and w.replace(ZWNJ, "") not in known]
                for option in choice
            ]
            if all(lacking):  # Or the LM could have given another wording.
                words = (word for option in lacking for word in option)
                self._lacking.update(part for word in words for part in (word, *word.split(ZWNJ)))
            for option in choice if choice[1:] else ():
                self._choices.setdefault(option, choice)
                for word, first in zip(option, choice[0], strict=False):
                    self._first.setdefault(word, first)

    def sort(self, before: str, stretch: list[AlignedWord]) -> list[tuple[str, str, str, str]]:
        """There are as many errors as words on the longer side, and each of those gets one."""
        said = tuple(word.reference for word in stretch if word.reference)
        heard = tuple(word.hypothesis for word in stretch if word.hypothesis)
        found = []
        for group in self._groups(before, said, heard):
            count = len(group.said if len(said) >= len(heard) else group.heard)
            is_lacking = not self._lacking.isdisjoint(group.said)
            kind = group.kind or ("unknown" if is_lacking else "other")
            words = [self._first.get(word, word) for word in group.said] + [""] * count
            found += [(kind, w, " ".join(group.said), " ".join(group.heard)) for w in words[:count]]
        return found

    def _groups(self, before: str, said: Words, heard: Words) -> list[_Group]:
        """Pair the words afresh, as the alignment counts errors and does not look at letters."""
        best: dict[tuple[int, int], tuple[float, list[_Group]]] = {(0, 0): (0.0, [])}
        for i in range(len(said) + 1):
            for j in range(len(heard) + 1):
                so_far, groups = best[i, j]
                for a, b in _SHAPES:
                    if i + a > len(said) or j + b > len(heard):
                        continue
                    pair = said[i : i + a], heard[j : j + b]
                    kind = self._kind(*pair, before if i == j == 0 or is_number(before) else "")
                    if kind or max(a, b) == 1:
                        cost = so_far + _cost(group := _Group(*pair, kind))
                        if cost < best.get((i + a, j + b), (cost + 1,))[0]:
                            best[i + a, j + b] = cost, [*groups, group]
        return best[len(said), len(heard)][1]

    def _kind(self, said: Words, heard: Words, before: str) -> str | None:
        if before and not (said and heard):
            if difference((before, *said), (before, *heard)) == "register":  # رفته است، رفته
                return "register"
            if is_number(before) and is_number(*(said + heard)):
                return "number"
        if not (said and heard):
            return difference(tuple(self._first.get(word, word) for word in said), heard)
        choice = self._choices.get(said, (said,))
        kinds = {difference(option, heard) for option in choice if option}
        if "register" in kinds and choice[1:]:
            meant = plainest(choice, written_readings)
            kinds = {difference(option, heard) for option in meant if option}
        return next((kind for kind in KINDS if kind in kinds), None)


def _cost(group: _Group) -> float:
    """Words pair by their letters, and more readily if a kind accounts for the difference."""
    said, heard = "".join(group.said), "".join(group.heard)
    if not (said and heard):
        return 0.6 if group.kind == "register" else 0.7
    distance = Levenshtein.normalized_distance(said, heard)
    if group.kind in ("register", "spacing", "sound"):
        return 0.1 * (len(group.said) + len(group.heard)) - 0.15
    return distance * (0.5 if group.kind == "ending" else 1) + 0.15
