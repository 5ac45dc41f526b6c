"""The record that every reader and parser gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from asr.io.conll import UNSET as UNSET


class Multiword(NamedTuple):
    """One written token that a treebank splits into words: کتابش = کتاب + ش (book-his)."""

    first: int  # 1-based and inclusive, as in CoNLL-U
    last: int
    form: str
    feats: str = UNSET
    misc: str = UNSET


@dataclass(slots=True)
class Tree:
    """A sentence as parallel lists, an item a word. A column that is not known is empty."""

    forms: list[str]
    lemmas: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    feats: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)  # 1-based; 0 is the root
    relations: list[str] = field(default_factory=list)
    ezafe: list[bool] = field(default_factory=list)
    chunks: list[str] = field(default_factory=list)  # IOB2, such as B-NP
    xpos: list[str] = field(default_factory=list)
    deps: list[str] = field(default_factory=list)
    misc: list[str] = field(default_factory=list)  # without Ezafe and Chunk
    multiwords: list[Multiword] = field(default_factory=list)
    empty_nodes: list[tuple[int, str]] = field(default_factory=list)  # word before, and line
    comments: list[str] = field(default_factory=list)  # whole lines, with their #
    # The built-in parser's, in per cent, that a word's tag, head and relation are all right
    confidence: list[int] = field(default_factory=list, compare=False)

    def __len__(self) -> int:
        return len(self.forms)

    def children(self) -> list[list[int]]:
        """The 0-based positions of each word's dependents, from left to right."""
        children: list[list[int]] = [[] for _ in self.forms]
        for word, head in enumerate(self.heads):
            if head > 0:
                children[head - 1].append(word)
        return children

    def universal_relations(self) -> list[str]:
        """Relations without their subtypes: `obl` for `obl:arg`."""
        return [relation.partition(":")[0] for relation in self.relations]

    def tokens(self) -> list[str]:
        """The tokens as written, with multiword tokens unsplit."""
        tokens = list(self.forms)
        for span in reversed(self.multiwords):
            tokens[span.first - 1 : span.last] = [span.form]
        return tokens


def reaches_root(heads: Sequence[int]) -> bool:
    """Whether following heads leads from every word to 0, with no cycle."""
    visitor = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word and not visitor[word]:
            visitor[word] = start
            word = heads[word - 1]
            if not 0 <= word <= len(heads):
                return False
        if word and visitor[word] == start:
            return False
    return True


def is_tree(heads: Sequence[int]) -> bool:
    """Whether the heads make exactly one tree."""
    return heads.count(0) == 1 and reaches_root(heads)
