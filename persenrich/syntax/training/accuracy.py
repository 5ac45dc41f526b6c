"""How well predicted trees match a treebank's, word for word."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.chunks import chunk_spans


class Overlap(NamedTuple):
    """Percentages."""

    precision: float
    recall: float
    f1: float


def overlap(gold: Collection[Hashable], found: Collection[Hashable]) -> Overlap:
    right = 100 * len(set(gold).intersection(found))
    return Overlap(
        right / max(len(found), 1),
        right / max(len(gold), 1),
        2 * right / max(len(gold) + len(found), 1),
    )


def ezafe_overlap(gold: Iterable[Sequence[bool]], found: Iterable[Sequence[bool]]) -> Overlap:
    """Scores for the positive class."""

    def marked(sentences: Iterable[Sequence[bool]]) -> list[tuple[int, int]]:
        return [(s, w) for s, marks in enumerate(sentences) for w, mark in enumerate(marks) if mark]

    return overlap(marked(gold), marked(found))


def chunk_overlap(gold: Iterable[Sequence[str]], found: Iterable[Sequence[str]]) -> Overlap:
    """Scores for whole chunks, whose kind and both ends must be right."""

    def spans(sentences: Iterable[Sequence[str]]) -> list[tuple[int, int, int, str]]:
        return [(s, *span) for s, tags in enumerate(sentences) for span in chunk_spans(tags)]

    return overlap(spans(gold), spans(found))


def measure_accuracy(gold: Sequence[Tree], found: Sequence[Tree]) -> dict[str, float]:
    """Percentages for each column that both sides fill.

    As in the CoNLL 2018 shared task, punctuation counts and LAS ignores relation subtypes.
    """
    columns: dict[str, Callable[[Tree], Sequence[object]]] = {
        "UPOS": lambda tree: tree.upos,
        "lemma": lambda tree: tree.lemmas,
        "UAS": lambda tree: tree.heads,
        "LAS": lambda tree: list(zip(tree.heads, tree.universal_relations(), strict=False)),
    }
    pairs = list(zip(gold, found, strict=True))
    scores = {}
    for name, column in columns.items():
        matches = [a == b for x, y in pairs for a, b in zip(column(x), column(y), strict=False)]
        if matches:
            scores[name] = 100 * sum(matches) / len(matches)
    if marked := [(x.ezafe, y.ezafe) for x, y in pairs if x.ezafe and y.ezafe]:
        scores["Ezafe F1"] = ezafe_overlap(*zip(*marked, strict=True)).f1
    if chunked := [(x.chunks, y.chunks) for x, y in pairs if x.chunks and y.chunks]:
        scores["chunk F1"] = chunk_overlap(*zip(*chunked, strict=True)).f1
    return scores
