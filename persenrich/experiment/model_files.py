"""Using a model file, which if it was built elsewhere may have Arabic letters for Persian ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from asr import lm
from persenrich.text.letters import fold_letters

_log = logging.getLogger(__name__)


class ModelFile(Protocol):
    """What later stages need of a language model."""

    @property
    def path(self) -> Path: ...

    @property
    def key(self) -> str: ...


def in_persian_letters(model: lm.NgramModel) -> lm.NgramModel:
    ours = persian_spellings(model.words)
    return replace(model, words=[ours.get(word, word) for word in model.words]) if ours else model


def is_arabic(words: Sequence[str]) -> bool:
    letters = "".join(words)
    return sum(map(letters.count, "يك")) > sum(map(letters.count, "یک"))


def persian_spellings(words: Sequence[str]) -> dict[str, str]:
    """Of the words that change. No two words get one spelling."""
    if not is_arabic(words):
        return {}
    _log.info("a language model is in Arabic letters; its ي and ك are read as ی and ک")
    owners = dict(zip(words, words, strict=True))
    for word in words:
        owners.setdefault(fold_letters(word) or word, word)
    return {word: ours for ours, word in owners.items() if word != ours and " " not in ours}
