"""Aligning a hypothesis with its reference, by word and by letter."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from asr.errors import InputError
from asr.score.wordings import (
    Arc,
    Wordings,
    all_words,
    first_words,
    graph,
    has_alternatives,
    joined,
    letters,
    pieces,
)

CORRECT, SUBSTITUTION, DELETION, INSERTION = "CSDI"
MAX_CELLS = 150_000_000  # Of four bytes each: 12,000 words a side, or over an hour of speech.
_KINDS = {"equal": CORRECT, "replace": SUBSTITUTION, "delete": DELETION, "insert": INSERTION}


class AlignedWord(NamedTuple):
    kind: str  # C, S, D or I.
    reference: str  # Empty for an insertion.
    hypothesis: str  # Empty for a deletion.


class Counts(NamedTuple):
    """Errors, and the length of the reference that they are measured against."""

    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    length: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        """In percent. Against an empty reference each error counts 100, as in jiwer."""
        return 100 * self.errors / max(self.length, 1)


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def count_words(alignment: Iterable[AlignedWord], reference: Wordings) -> Counts:
    kinds = [word.kind for word in alignment]
    errors = kinds.count(SUBSTITUTION), kinds.count(DELETION), kinds.count(INSERTION)
    return Counts(*errors, len(first_words(reference)))


def align_words(
    reference: Wordings, hypothesis: Wordings, joiner: str = "", sclite: bool = False
) -> list[AlignedWord]:
    """The fewest edits, placed as jiwer places them, or else the cheapest at sclite's costs.

    A word with a `joiner` in it also matches its parts written together or apart.
    """
    said, heard = all_words(reference), all_words(hypothesis)
    said_keys, heard_keys = ([joined(word, joiner) for word in words] for words in (said, heard))
    spell_said = partial(pieces, joiner=joiner, wanted=set(heard_keys))
    spell_heard = partial(pieces, joiner=joiner, wanted=set(said_keys))
    may_split = bool(joiner) and any(
        joiner in word and len(spell(word)) > 1
        for spell, words in ((spell_said, said), (spell_heard, heard))
        for word in words
    )
    if not (sclite or may_split or has_alternatives(reference)):
        return _align_plain(said, heard, said_keys, heard_keys)

    from asr.score.lattice import closest_paths  # Late: plain scoring need not load Numba.

    graphs = graph(reference, spell_said), graph(hypothesis, spell_heard)
    if len(graphs[0]) * len(graphs[1]) > MAX_CELLS:
        raise InputError("over 12,000 words in one utterance; score it in shorter parts")
    pairs = closest_paths(*graphs, sclite)
    return [_aligned(*pair) for pair in pairs]


def count_letters(
    reference: Wordings, hypothesis: Wordings, alignment: Sequence[AlignedWord], joiner: str = ""
) -> Counts:
    """Edits of letters and spaces, against the closest wording of the reference."""
    first = joined(" ".join(first_words(reference)), joiner)
    said, heard = " ".join(all_words(reference)), " ".join(all_words(hypothesis))
    if has_alternatives(reference) or (joiner and joiner in said + heard):
        if len(said) * len(heard) <= MAX_CELLS:
            said, heard = _closest_spellings(reference, hypothesis, joiner)
        else:  # Too long to search letter by letter: keep the wording that the words chose.
            said = joined(" ".join(word.reference for word in alignment if word.reference), joiner)
            heard = joined(
                " ".join(word.hypothesis for word in alignment if word.hypothesis), joiner
            )
    tags = [edit[0] for edit in Levenshtein.editops(said, heard).as_list()]
    return Counts(tags.count("replace"), tags.count("delete"), tags.count("insert"), len(first))


def _closest_spellings(reference: Wordings, hypothesis: Wordings, joiner: str) -> tuple[str, str]:
    from asr.score.lattice import closest_paths

    spell = partial(letters, joiner=joiner)
    pairs = closest_paths(graph(reference, spell), graph(hypothesis, spell))
    said = "".join(arc.key for arc, _ in pairs if arc)
    heard = "".join(arc.key for _, arc in pairs if arc)
    return said[:-1], heard[:-1]


def _aligned(said: Arc | None, heard: Arc | None) -> AlignedWord:
    if said and heard:
        return AlignedWord(
            CORRECT if said.key == heard.key else SUBSTITUTION, said.text, heard.text
        )
    if said:
        return AlignedWord(DELETION, said.text, "")
    return AlignedWord(INSERTION, "", heard.text if heard else "")


def _align_plain(
    said: list[str], heard: list[str], said_keys: list[str], heard_keys: list[str]
) -> list[AlignedWord]:
    alignment: list[AlignedWord] = []
    for tag, start, stop, heard_start, heard_stop in Levenshtein.opcodes(
        said_keys, heard_keys
    ).as_list():
        size = max(stop - start, heard_stop - heard_start)
        alignment += map(
            AlignedWord,
            _KINDS[tag] * size,
            said[start:stop] or [""] * size,
            heard[heard_start:heard_stop] or [""] * size,
        )
    return alignment
