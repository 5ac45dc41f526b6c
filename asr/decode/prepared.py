"""A decoder's vocabulary and lexicon as a file, since making them takes most of its start."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from asr.decode import letter_model, lexicon
from asr.decode.letter_model import SpellingModel
from asr.decode.lexicon import NODE, Lexicon
from asr.decode.vocabulary import Respell, Vocabulary
from asr.io.files import PathLike
from asr.lm.archive import read_archive, write_archive
from asr.runtime.digests import digest_of, source_digest

_FORMAT_VERSION = 1
_CASES: dict[str, Respell] = {"same": str, "lower": str.lower, "upper": str.upper}


def write_prepared(
    path: PathLike, vocabulary: Vocabulary, trie: Lexicon, ids: Mapping[str, int]
) -> None:
    """`ids` leads from each word of the language model to its number."""
    known, hot = vocabulary.words | vocabulary.variants, vocabulary.hotwords
    arrays = {
        "usual": np.array(len(vocabulary.words)),
        "ids": np.array([ids[word] for word in known.values()], np.int32),
        "case": np.array(next(name for name, case in _CASES.items() if case == vocabulary.case)),
        "maker": np.array(_maker()),
        "nodes": trie.nodes.view(np.uint8),
        "letter_log_probs": trie.spelling.log_prob,
        "letter_shape": np.array(trie.spelling[1:]),
    }
    write_archive(path, _FORMAT_VERSION, [*known, *hot, *hot.values()], arrays)


def read_prepared(path: PathLike, words: Sequence[str]) -> tuple[Vocabulary, Lexicon | None]:
    """`words` are the language model's. A lexicon that other code made is left to be made again."""

    def build(spelled: list[str], stored: Any) -> tuple[Vocabulary, Lexicon | None]:
        written = list(map(words.__getitem__, stored["ids"].tolist()))
        usual, hot = int(stored["usual"]), spelled[len(written) :]
        vocabulary = Vocabulary(
            dict(zip(spelled[:usual], written[:usual], strict=True)),
            dict(zip(spelled[usual : len(written)], written[usual:], strict=True)),
            dict(zip(hot[: len(hot) // 2], hot[len(hot) // 2 :], strict=True)),
            _CASES[str(stored["case"])],
        )
        if stored["maker"] != _maker():
            return vocabulary, None
        spelling = SpellingModel(stored["letter_log_probs"], *stored["letter_shape"].tolist())
        return vocabulary, Lexicon(stored["nodes"].view(NODE), spelling)

    return read_archive(path, _FORMAT_VERSION, "a decoder's spelling", build)


def _maker() -> str:
    return digest_of([source_digest(str(each.__file__)) for each in (lexicon, letter_model)])
