"""A random part of a corpus, for learning curves. A smaller sample lies within a larger one."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from random import Random

import numpy as np

from asr.errors import InputError
from asr.parallel import in_shards
from persenrich.experiment.corpus import SHARD_CHARS, Shard
from persenrich.experiment.shards import Corpus, StoredShard
from persenrich.experiment.workspace import Workspace

_log = logging.getLogger(__name__)

_Piece = tuple[str, int]  # A paragraph or a tree, and its words.
_Cut = Callable[[str], Iterator[_Piece]]


def sampled(space: Workspace, corpus: Corpus, words: int, seed: int) -> Corpus:
    """Whole paragraphs, drawn until they hold so many words, and kept in the corpus's order."""
    counted = (
        _pieces(corpus.shards, _paragraphs) if corpus.shards else _pieces(corpus.trees, _trees)
    )
    sizes = np.fromiter((size for _, size in counted), np.int64)
    if words > (total := int(sizes.sum())):
        _log.warning(
            "corpus_words=%d: the corpus has only %d words, and all are used", words, total
        )
    if words >= total:
        return corpus
    if corpus.trees and sum(1 for _ in _pieces(corpus.trees, _trees)) != len(sizes):
        raise InputError(
            f"{corpus.text.files()[0]}: some trees have no words, so corpus_words= cannot pair "
            "them with their text; remove those trees"
        )
    draw = Random(f"sample {seed}").random  # Python keeps this sequence the same in every version.
    order = np.argsort(np.fromiter((draw() for _ in sizes), float), kind="stable")
    is_chosen = np.zeros(len(sizes), bool)
    is_chosen[order[: np.searchsorted(np.cumsum(sizes[order]), words) + 1]] = True

    def kept(shards: Sequence[StoredShard], cut: _Cut) -> list[StoredShard]:
        pieces = compress(_pieces(shards, cut), is_chosen)
        groups = (zip(*g, strict=True) for g in in_shards(pieces, lambda p: len(p[0]), SHARD_CHARS))
        return [StoredShard.store(space, Shard("\n".join(t), [], sum(n))) for t, n in groups]

    return replace(
        corpus, shards=kept(corpus.shards, _paragraphs), trees=kept(corpus.trees, _trees)
    )


def _pieces(shards: Sequence[StoredShard], cut: _Cut) -> Iterator[_Piece]:
    return (piece for shard in shards for piece in cut(shard.read()))


def _paragraphs(text: str) -> Iterator[_Piece]:
    return ((line, len(line.split())) for line in text.split("\n"))


def _trees(text: str) -> Iterator[_Piece]:
    for block in filter(None, (block.strip("\n") for block in text.split("\n\n"))):
        yield f"{block}\n\n", sum(line[:1].isdigit() for line in block.split("\n"))
