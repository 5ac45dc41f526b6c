"""Text as integers, in pieces that can be stored, sent to a worker and counted at any order."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, PathLike, open_binary, read_lines
from asr.io.tags import OPENERS, note_tags, without_tags
from asr.lm.archive import read_archive, write_archive
from asr.lm.table import SPECIAL_WORDS, Doubles, Ints, Offsets
from asr.lm.word_index import code_lines, read_blocks
from asr.parallel import ThreadExecutor

_FORMAT_VERSION = 1
_READERS = 2  # Enough threads to stay ahead of counting.
_LINES_PER_SHARD = 20_000
_MIN_WEIGHT, _MAX_WEIGHT = 1e-30, 1e15  # Counts are 32-bit floats.


@dataclass(frozen=True, eq=False, repr=False)
class TextShard:
    """Sentences, each a set of weighted variants, each a run of tokens."""

    words: Sequence[str]
    tokens: Ints  # Positions in `words`.
    variant_starts: Offsets  # In `tokens`, and one more.
    weights: Doubles  # Per variant. A variant with no words is not counted.
    sentence_starts: Offsets  # In `weights`, and one more.

    @property
    def sentences(self) -> int:
        return len(self.sentence_starts) - 1

    @property
    def word_count(self) -> int:
        """The tokens of all variants."""
        return len(self.tokens)

    def variants(self) -> Iterator[tuple[str, float]]:
        """The text and weight of each variant."""
        words = np.array(self.words, object)[self.tokens].tolist()
        spans = pairwise(self.variant_starts.tolist())
        for (start, stop), weight in zip(spans, self.weights.tolist(), strict=True):
            yield " ".join(words[start:stop]), weight

    def save(self, path: PathLike) -> None:
        arrays = {
            "tokens": self.tokens.astype(np.min_scalar_type(len(self.words))),
            "variant_starts": self.variant_starts,
            "weights": self.weights,
            "sentence_starts": self.sentence_starts,
        }
        write_archive(path, _FORMAT_VERSION, self.words, arrays)

    @staticmethod
    def load(path: PathLike) -> "TextShard":
        return read_archive(path, _FORMAT_VERSION, "a text shard", _checked_shard)


def encode_sentences(sentences: Iterable[str]) -> TextShard:
    """A shard of sentences, whose words are separated by spaces. Blank ones are left out."""
    return _encode_lines(_joined(list(sentences)))


def encode_alternatives(sentences: Iterable[Sequence[tuple[str, float]]]) -> TextShard:
    """A shard in which each sentence is its variants, with their weights."""
    texts: list[str] = []
    weights: list[float] = []
    starts = [0]
    for variants in sentences:
        for text, weight in variants:
            if not 0 <= weight <= _MAX_WEIGHT:
                raise InputError(f"{text[:60]!r} has weight {weight}; use 0 to {_MAX_WEIGHT:g}")
            if weight >= _MIN_WEIGHT:
                texts.append(text)
                weights.append(weight)
        starts.append(len(texts))
    words, tokens, line_starts, _ = code_lines(_joined(texts))
    return TextShard(
        as_plain_text(words), tokens, line_starts, np.array(weights, float), np.array(starts)
    )


def shard_sentences(sentences: Iterable[str]) -> Iterator[TextShard]:
    """`encode_sentences` for a stream of any length."""
    sentences = iter(sentences)
    while batch := list(islice(sentences, _LINES_PER_SHARD)):
        yield encode_sentences(batch)


def read_shards(path: PathLike, encoding: str = "utf-8") -> Iterator[TextShard]:
    """The shards of a file that holds one normalised sentence a line, less tags such as <s>."""
    tags = 0
    with open_binary(path) as stream:
        if encoding.lower() in ("utf-8", "utf8") and str(path) != STANDARD_STREAM:
            blocks = read_blocks(stream)
        else:
            lines = read_lines(path, encoding)
            blocks = iter(lambda: _joined(list(islice(lines, _LINES_PER_SHARD))), b"")
        try:
            for shard, count in ThreadExecutor(_READERS).map(_encode_block, blocks):
                if "\\data\\" in shard.words[:100] and "ngram" in shard.words[:100]:
                    raise InputError(f"{path}: this is an ARPA model, not text; give a text file")
                tags += count
                yield shard
        except UnicodeError:
            for _ in read_lines(path):  # The slow reader names the line and the remedy.
                pass
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    note_tags(path, tags)


def _encode_block(block: bytes) -> tuple[TextShard, int]:
    if b"\0" in block:
        raise UnicodeError
    if codecs.BOM_UTF8[0] in block:
        block = block.replace(codecs.BOM_UTF8, b"")
    tags = 0
    if any(opener in block for opener in OPENERS.encode()):
        text, tags = without_tags(block.decode())
        block = text.encode()
    return _encode_lines(block.replace(b"\r", b"\n") if b"\r" in block else block), tags


def _encode_lines(text: bytes) -> TextShard:
    words, tokens, line_starts, _ = code_lines(text)
    starts = line_starts[np.diff(line_starts, prepend=-1) > 0]
    count = len(starts) - 1
    return TextShard(as_plain_text(words), tokens, starts, np.ones(count), np.arange(count + 1))


def _joined(lines: list[str]) -> bytes:
    return b"\n".join([*(line.encode().replace(b"\n", b" ") for line in lines), b""])


def as_plain_text(words: list[str]) -> list[str]:
    """A `<s>` in someone's text is a word like any other, so it loses its brackets."""
    for special in (*SPECIAL_WORDS, "<UNK>"):
        while special in words:
            words[words.index(special)] = special.strip("</>")
    return words


def _checked_shard(words: list[str], stored: Any) -> TextShard | None:
    """Kernels do not check their indices, so stored ones are checked here."""
    tokens, weights = stored["tokens"].astype(np.int32), stored["weights"].astype(float)
    variants, sentences = (
        stored[name].astype(np.int64) for name in ("variant_starts", "sentence_starts")
    )
    is_sound = (
        len(variants) == len(weights) + 1
        and (tokens.view(np.uint32) < len(words)).all()
        and (weights > 0).all()
        and (np.diff(variants, prepend=0, append=len(tokens)) >= 0).all()
        and (np.diff(sentences, prepend=0, append=len(weights)) >= 0).all()
    )
    return TextShard(words, tokens, variants, weights, sentences) if is_sound else None
