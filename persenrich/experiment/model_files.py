"""Using a model file, which if it was built elsewhere may have Arabic letters for Persian ones."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from asr import lm
from asr.errors import InputError
from persenrich.text.letters import fold_letters

_log = logging.getLogger(__name__)


def text_scorer(
    path: Path, texts: Sequence[list[str]], memory: str
) -> Callable[[list[str]], lm.Perplexity]:
    """What measures the perplexity of any one of `texts`. The model is read once for them all."""
    theirs: dict[str, str] = {}
    with suppress(InputError):  # A binary may list no words, and other faults are found below.
        theirs = {ours: word for word, ours in _persian_spellings(lm.read_words(path)).items()}

    def encoded(text: list[str]) -> lm.TextShard:
        shard = lm.encode_sentences(text)
        return replace(shard, words=[theirs.get(word, word) for word in shard.words])

    model: lm.NgramModel | Path = path
    if not lm.is_kenlm_binary(path):
        words = {word for text in texts for word in encoded(text).words}
        model = lm.read_model(path, memory=memory, only_words=words)
    return lambda text: lm.measure_perplexity(model, encoded(text))


def in_persian_letters(model: lm.NgramModel) -> lm.NgramModel:
    ours = _persian_spellings(model.words)
    return replace(model, words=[ours.get(word, word) for word in model.words]) if ours else model


def is_arabic(words: Sequence[str]) -> bool:
    letters = "".join(words)
    return sum(map(letters.count, "يك")) > sum(map(letters.count, "یک"))


def _persian_spellings(words: Sequence[str]) -> dict[str, str]:
    """Of the words that change. No two words get one spelling."""
    if not is_arabic(words):
        return {}
    _log.info("a language model is in Arabic letters; its ي and ك are read as ی and ک")
    owners = dict(zip(words, words, strict=True))
    for word in words:
        owners.setdefault(fold_letters(word) or word, word)
    return {word: ours for ours, word in owners.items() if word != ours and " " not in ours}
