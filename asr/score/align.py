"""Aligning a hypothesis with its reference, by word and by letter."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from asr.errors import InputError
from asr.io.alternations import Wordings, all_words, first_words, has_alternatives
from asr.score.lattice import closest_paths
from asr.score.wordings import Arc, graph, joined, letters, pieces, spacings

CORRECT, SUBSTITUTION, DELETION, INSERTION = "CSDI"
MAX_CELLS = 150_000_000  # Of four bytes each: 12,000 words a side, or over an hour of speech.
_JOINERS_TO_TRY = 7  # Up to here, trying every spelling is quicker than a search.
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


def _count_edits(said: Sequence[str], heard: Sequence[str], length: int) -> Counts:
    """The fewest edits between two strings or two lists of words, of the kinds that jiwer finds."""
    tags = [edit[0] for edit in Levenshtein.editops(said, heard).as_list()]
    return Counts(tags.count("replace"), tags.count("delete"), tags.count("insert"), length)


def count_words(
    reference: Wordings, hypothesis: Wordings, joiner: str = "", sclite: bool = False
) -> Counts:
    """The errors in `align_words`, which for plain text are counted without it."""
    said, heard = first_words(reference), first_words(hypothesis)
    if not sclite and is_plain(reference, hypothesis, joiner):
        return _count_edits(_keys(said, joiner), _keys(heard, joiner), len(said))
    kinds = [word.kind for word in align_words(reference, hypothesis, joiner, sclite)]
    return Counts(
        kinds.count(SUBSTITUTION), kinds.count(DELETION), kinds.count(INSERTION), len(said)
    )


def align_words(
    reference: Wordings, hypothesis: Wordings, joiner: str = "", sclite: bool = False
) -> list[AlignedWord]:
    """The fewest edits, placed as jiwer places them, or else the cheapest at sclite's costs.

    A word with a `joiner` in it also matches its parts written together or apart.
    """
    if not sclite and is_plain(reference, hypothesis, joiner):
        return _align_plain(first_words(reference), first_words(hypothesis), joiner)
    graphs = word_graphs(reference, hypothesis, joiner)
    return [_aligned(*pair) for pair in closest_paths(*graphs, sclite)]


def word_graphs(
    reference: Wordings, hypothesis: Wordings, joiner: str
) -> tuple[list[Arc], list[Arc]]:
    said, heard = all_words(reference), all_words(hypothesis)
    graphs = (
        graph(reference, partial(pieces, joiner=joiner, wanted=set(_keys(heard, joiner)))),
        graph(hypothesis, partial(pieces, joiner=joiner, wanted=set(_keys(said, joiner)))),
    )
    if len(graphs[0]) * len(graphs[1]) > MAX_CELLS:
        raise InputError("over 12,000 words in one utterance; score it in shorter parts")
    return graphs


def count_letters(reference: Wordings, hypothesis: Wordings, joiner: str = "") -> Counts:
    """Edits of letters and spaces, against the closest wording of the reference."""
    said, heard = " ".join(first_words(reference)), " ".join(first_words(hypothesis))
    length = len(joined(said, joiner))
    if not has_alternatives(reference):
        joiners = (said + heard).count(joiner) if joiner else 0
        if not joiners:
            return _count_edits(said, heard, length)
        if joiners <= _JOINERS_TO_TRY:
            pairs = product(spacings(said, joiner), spacings(heard, joiner))
            return _count_edits(*min(pairs, key=lambda pair: Levenshtein.distance(*pair)), length)
    if len(" ".join(all_words(reference))) * len(heard) <= MAX_CELLS:
        return _count_edits(*_closest_spellings(reference, hypothesis, joiner), length)
    # Too long to search letter by letter: keep the wording that suits the words best.
    _, *sides = zip(*align_words(reference, hypothesis, joiner), strict=True)
    said, heard = (joined(" ".join(filter(None, words)), joiner) for words in sides)
    return _count_edits(said, heard, length)


def _keys(words: list[str], joiner: str) -> list[str]:
    return joined(" ".join(words), joiner).split(" ") if joiner and words else words


def is_plain(reference: Wordings, hypothesis: Wordings, joiner: str) -> bool:
    """Whether each side has just one wording that is worth trying."""
    if has_alternatives(reference):
        return False
    if not joiner:
        return True
    said, heard = first_words(reference), first_words(hypothesis)
    for words, others in ((said, heard), (heard, said)):
        if compounds := [word for word in words if joiner in word]:
            wanted = set(_keys(others, joiner))
            if any(len(pieces(word, joiner, wanted)) > 1 for word in compounds):
                return False
    return True


def _closest_spellings(reference: Wordings, hypothesis: Wordings, joiner: str) -> tuple[str, str]:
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


def _align_plain(said: list[str], heard: list[str], joiner: str) -> list[AlignedWord]:
    alignment: list[AlignedWord] = []
    blocks = Levenshtein.opcodes(_keys(said, joiner), _keys(heard, joiner)).as_list()
    for tag, start, stop, heard_start, heard_stop in blocks:
        size = max(stop - start, heard_stop - heard_start)
        alignment += map(
            AlignedWord,
            _KINDS[tag] * size,
            said[start:stop] or [""] * size,
            heard[heard_start:heard_stop] or [""] * size,
        )
    return alignment
