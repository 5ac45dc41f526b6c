"""WER and CER of a set of hypotheses."""

from collections import Counter, UserList, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from asr.errors import InputError
from asr.io.alternations import Wordings, has_alternatives, parse_wordings, plain_wording
from asr.io.tags import note_tags, without_tags
from asr.score.align import (
    CORRECT,
    AlignedWord,
    Counts,
    align_words,
    count_letters,
    count_words,
    total,
)
from asr.score.joiners import Respacer
from asr.score.readings import Readings, count_errors

FORMAT_VERSION = 1
MAX_UTTERANCE_CHARS = 600_000  # About twelve hours of speech. Aligning takes quadratic time.


class Transcript(NamedTuple):
    id: str
    text: str
    speaker: str | None = None


class UtteranceScore(NamedTuple):
    id: str
    speaker: str | None
    words: Counts
    letters: Counts
    strict: Counts  # Of the words exactly as written.
    alignment: Sequence[AlignedWord]
    register_errors: int | None = None  # The word errors that are left if register is forgiven.


@dataclass(frozen=True)
class Score:
    """The result for one system on one test set. Rates are in percent."""

    utterances: Sequence[UtteranceScore]

    @cached_property
    def words(self) -> Counts:
        return total(each.words for each in self.utterances)

    @property
    def letters(self) -> Counts:
        return total(each.letters for each in self.utterances)

    @property
    def strict(self) -> Counts:
        return total(each.strict for each in self.utterances)

    @property
    def wer(self) -> float:
        return self.words.rate

    @property
    def cer(self) -> float:
        return self.letters.rate

    @property
    def strict_wer(self) -> float:
        return self.strict.rate

    @property
    def register_wer(self) -> float | None:
        """The WER when forms of one word match. None if the scorer had no `readings`."""
        errors = [each.register_errors for each in self.utterances]
        if None in errors:
            return None
        return 100 * sum(filter(None, errors)) / max(self.words.length, 1)

    def by_speaker(self) -> dict[str, "Score"]:
        """Utterances with no known speaker are under the empty name."""
        groups = defaultdict(list)
        for each in self.utterances:
            groups[each.speaker or ""].append(each)
        return {speaker: Score(groups[speaker]) for speaker in sorted(groups)}

    def confusions(self, top: int = 20) -> list[tuple[AlignedWord, int]]:
        """The commonest substitutions, deletions and insertions, with their counts."""
        words = (word for each in self.utterances for word in each.alignment)
        return Counter(word for word in words if word.kind != CORRECT).most_common(top)

    def to_json(self) -> dict[str, Any]:
        rows = [each._asdict() | {"alignment": list(each.alignment)} for each in self.utterances]
        return {"format": FORMAT_VERSION, "utterances": rows}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Score":
        if stored.get("format") != FORMAT_VERSION:
            raise InputError("these scores were stored by another version; score them again")
        return cls(
            [
                UtteranceScore(
                    row["id"],
                    row["speaker"],
                    Counts(*row["words"]),
                    Counts(*row["letters"]),
                    Counts(*row["strict"]),
                    [AlignedWord(*word) for word in row["alignment"]],
                    row.get("register_errors"),
                )
                for row in stored["utterances"]
            ]
        )


class Scorer:
    """Scores hypotheses, given in the order of `references`.

    Both sides lose their tags, such as [noise], and pass through `normalize`. A `joiner` such as
    U+200C, whether it was written or `normalize` put it in, may be a space or nothing on the other
    side. If any reference has alternations, the whole set is aligned at sclite's costs; otherwise
    it is aligned as jiwer does it.

    `readings` gives the ways to read a word, each a key for one word or for several. Stretches with
    a reading in common are no error in `register_wer`.
    """

    def __init__(
        self,
        references: Sequence[Transcript],
        normalize: Callable[[str], str] = str,
        joiner: str = "",
        readings: Readings | None = None,
    ) -> None:
        if not references:
            raise InputError("there is nothing to score; give at least one reference")
        self.references = references
        self._normalize = normalize
        self._joiner = joiner
        self._readings = readings
        self._respace = Respacer(normalize, joiner)
        self._neutral: list[Wordings] = []
        self._strict: list[Wordings] = []
        texts = self._untagged([each.text for each in references], "references")
        for reference, text in zip(references, texts, strict=True):
            try:
                self._strict.append(parse_wordings(text))
                self._neutral.append(parse_wordings(text, normalize))
            except InputError as error:
                raise _naming(reference, error) from None
        self._sclite = any(map(has_alternatives, self._strict))
        self._counted: dict[tuple[int, str], Counts] = {}

    def score(self, hypotheses: Sequence[str]) -> Score:
        self._check_number(hypotheses)
        texts = self._untagged(hypotheses, "hypotheses")
        return Score([self._score(index, text) for index, text in enumerate(texts)])

    def wer(self, hypotheses: Sequence[str]) -> float:
        """`score(hypotheses).wer` alone, remembering what it has aligned: for tuning."""
        return self.oracle_wer([[text] for text in hypotheses])

    def oracle_wer(self, nbest: Sequence[Sequence[str]]) -> float:
        """The WER if the best of each utterance's hypotheses were always chosen."""
        self._check_number(nbest)
        return total(
            min((self._count(index, text) for text in texts or [""]), key=lambda c: c.errors)
            for index, texts in enumerate(nbest)
        ).rate

    def _check_number(self, hypotheses: Sequence[object]) -> None:
        if len(hypotheses) != len(self.references):
            raise InputError(
                f"{len(hypotheses)} hypotheses for {len(self.references)} references; "
                "give one for each, empty if nothing was recognised"
            )

    def _untagged(self, texts: Sequence[str], side: str) -> list[str]:
        for reference, text in zip(self.references, texts, strict=True):
            _check_length(reference, text)
        found = list(map(without_tags, texts))
        note_tags(side, sum(count for _, count in found))
        return [text for text, _ in found]

    def _heard(self, index: int, text: str) -> tuple[Wordings, Counts]:
        """The normalised hypothesis and its word errors, spaced as the reference is if it helps."""
        respaced = self._respace(self._strict[index], text) if self._joiner else text
        heard = plain_wording(self._normalize(respaced))
        counts = count_words(self._neutral[index], heard, self._joiner, self._sclite)
        if counts.errors and respaced != text:
            own = plain_wording(self._normalize(text))
            own_counts = count_words(self._neutral[index], own, self._joiner, self._sclite)
            if own_counts.errors < counts.errors:
                return own, own_counts
        return heard, counts

    def _count(self, index: int, text: str) -> Counts:
        if (index, text) not in self._counted:
            _check_length(self.references[index], text)
            try:
                _, self._counted[index, text] = self._heard(index, without_tags(text)[0])
            except InputError as error:
                raise _naming(self.references[index], error) from None
        return self._counted[index, text]

    def _score(self, index: int, text: str) -> UtteranceScore:
        reference, said = self.references[index], self._neutral[index]
        try:
            heard, words = self._heard(index, text)
            return UtteranceScore(
                reference.id,
                reference.speaker,
                words,
                count_letters(said, heard, self._joiner),
                count_words(self._strict[index], plain_wording(text), sclite=self._sclite),
                _Alignment(said, heard, self._joiner, self._sclite),
                self._register_errors(said, heard, words.errors),
            )
        except InputError as error:
            raise _naming(reference, error) from None

    def _register_errors(self, said: Wordings, heard: Wordings, errors: int) -> int | None:
        if not self._readings:
            return None
        left = errors and count_errors(said, heard, self._readings, self._joiner, self._sclite)
        return errors if left is None else min(errors, left)


class _Alignment(UserList[AlignedWord]):
    """A list that is made when first read, as it takes longer than all the counting."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    @cached_property
    def data(self) -> list[AlignedWord]:  # type: ignore[override]
        return align_words(*self._arguments)

    def __getitem__(self, index: Any) -> Any:
        return self.data[index]


def _check_length(reference: Transcript, text: str) -> None:
    if len(text) > MAX_UTTERANCE_CHARS:
        raise InputError(
            f"utterance {reference.id}: over {MAX_UTTERANCE_CHARS:,} characters; "
            "score it in shorter parts"
        )


def _naming(reference: Transcript, error: InputError) -> InputError:
    return InputError(f"reference {reference.id}: {error}")
