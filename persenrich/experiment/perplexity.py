"""The stages that measure a model on text."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from asr import lm
from asr.errors import InputError
from asr.io.alternations import ALTERNATION, find_wordings, first_words
from asr.lm.perplexity import encode_text
from asr.lm.wordings import said_in
from persenrich.experiment.model_files import ModelFile, persian_spellings
from persenrich.experiment.sentences import Sentences
from persenrich.experiment.stages import stores_value
from persenrich.experiment.workspace import Workspace
from persenrich.text import ZWNJ


def letters(sentence: str) -> str:
    """What two copies of a sentence share, however their words were spaced."""
    return sentence.replace(" ", "").replace(ZWNJ, "")


def mark_of(sentence: str) -> int:
    """Tells a sentence from others without giving its words."""
    return zlib.crc32(letters(sentence).encode())


@stores_value("scores")
def measure_perplexities(
    space: Workspace, model: ModelFile, texts: Sequence[list[str]]
) -> list[dict[str, Any]]:
    """The fields of each text's `Perplexity`."""
    theirs: dict[str, str] = {}
    with suppress(InputError):  # A binary may list no words, and other faults are found below.
        theirs = {ours: word for word, ours in persian_spellings(lm.read_words(model.path)).items()}
    encoded = [encode_text(text).respelled(theirs) for text in texts]
    scorer: lm.NgramModel | Path = model.path
    if encoded and not lm.is_kenlm_binary(model.path):
        words = {word for text in encoded for word in text.words}
        scorer = lm.read_model(model.path, memory=space.memory, only_words=words)
    return [vars(lm.measure_perplexity(scorer, text)) for text in encoded]


@stores_value("scores")
def measure_overlap(
    space: Workspace,
    corpora: list[Sentences],
    dev: list[str],
    texts: Sequence[list[str]],
    marks: Path | None = None,
) -> list[float]:
    """The percentage of each text's sentences that are in `corpora` or `dev`, word for word.

    `marks` is a file with the `mark_of` each sentence of one more corpus.

    For a sentence with alternations, any wording will do.
    """
    unseen = {sentence for text in texts for sentence in text}.difference(dev)
    worded = list(filter(ALTERNATION.search, unseen))

    def lines() -> Iterator[str]:
        yield from (" ".join(first_words(find_wordings(sentence))) for sentence in dev)
        for corpus in corpora:
            yield from corpus.lines()

    unseen.difference_update(lines())
    if worded:
        unseen -= {worded[at] for at in said_in(list(map(find_wordings, worded)), lines())}
    if marks:
        known = set(np.load(marks).tolist())
        firsts = {each: " ".join(first_words(find_wordings(each))) for each in unseen}
        unseen = {each for each, first in firsts.items() if mark_of(first) not in known}
    return [100 * sum(sentence not in unseen for sentence in text) / len(text) for text in texts]
