"""Scoring every possible arc, and choosing one tree.

Scores are (sentence, dependent, head). A word's score for heading itself is that of being the root.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from asr.runtime.jit import kernel
from persenrich.syntax.models.crf import argmax
from persenrich.syntax.models.lstm import Floats, Indices, Layout

_DISTANCE_STEPS = (1, 2, 3, 4, 6, 9, 14)
DISTANCES = 2 * len(_DISTANCE_STEPS) + 1


class ArcScores(NamedTuple):
    scores: Floats
    queries: Floats
    keys: Floats


@cache
def _distance_classes(width: int) -> Indices:
    offsets = np.arange(width) - np.arange(width)[:, None]
    steps = np.searchsorted(_DISTANCE_STEPS, np.abs(offsets), side="right")
    classes: Indices = len(_DISTANCE_STEPS) + np.sign(offsets) * steps
    return classes


def score_arcs(queries: Floats, keys: Floats, layout: Layout) -> ArcScores:
    """Query times key, plus the query's last `DISTANCES` items as its liking for each distance."""
    places = np.arange(layout.lengths[0])
    rows = np.minimum(layout.starts[:, None] + places, len(keys) - 1)
    queries, keys = queries[rows], keys[rows]
    scores = queries[:, :, :-DISTANCES] @ keys.transpose(0, 2, 1)
    scores += queries[:, places[:, None], keys.shape[2] + _distance_classes(len(places))]
    return ArcScores(scores, queries, keys)


def arc_gradients(arcs: ArcScores, layout: Layout, heads: Indices) -> tuple[float, Floats, Floats]:
    """Cross-entropy of each word's head (a row of the batch), with query and key gradients."""
    width = arcs.scores.shape[1]
    real = np.arange(width) < layout.lengths[:, None]
    d_scores = np.zeros_like(arcs.scores)
    gold = heads - np.repeat(layout.starts, layout.lengths)
    loss, d_scores[real] = softmax_gradient(np.where(real[:, None], arcs.scores, -1e9)[real], gold)
    one_hot = np.eye(DISTANCES, dtype=np.float32)[_distance_classes(width)]
    d_distances = (d_scores.transpose(1, 0, 2) @ one_hot).transpose(1, 0, 2)
    d_queries = np.hstack([(d_scores @ arcs.keys)[real], d_distances[real]])
    d_keys = (d_scores.transpose(0, 2, 1) @ arcs.queries[:, :, :-DISTANCES])[real]
    return loss, d_queries, d_keys


def softmax_gradient(scores: Floats, gold: Indices) -> tuple[float, Floats]:
    """The summed cross-entropy of each row's gold column, and its gradient."""
    # The floor keeps denormal numbers, which are slow, out of the products that follow.
    chances = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    chances /= chances.sum(axis=1, keepdims=True)
    right = np.arange(len(gold)), gold
    loss = -np.log(chances[right]).sum()
    chances[right] -= 1
    return float(loss), chances


@kernel
def best_heads(scores: Floats, layout: Layout) -> Indices:
    """Each word's head as a row of the batch; the root heads itself.

    The best heads are kept when they make a tree, crossing arcs and all. Otherwise the best
    projective tree is taken.
    """
    heads = np.empty(layout.starts[-1] + layout.lengths[-1], np.int64)
    for sentence in range(len(layout.starts)):
        start, length = layout.starts[sentence], layout.lengths[sentence]
        chosen = heads[start : start + length]
        for word in range(length):
            chosen[word] = argmax(scores[sentence, word, :length])
        if not _is_tree(chosen):
            _eisner(scores[sentence], chosen)
        chosen += start
    return heads


@kernel
def _is_tree(heads: Indices) -> bool:
    roots = 0
    for start in range(len(heads)):
        roots += heads[start] == start
        word, steps = start, 0
        while heads[word] != word:
            word, steps = heads[word], steps + 1
            if steps > len(heads):
                return False
    return roots == 1


@kernel
def _eisner(scores: Floats, heads: Indices) -> None:
    """Eisner's (1996) algorithm, with one root. Charts are indexed by (head, other end)."""
    length = len(heads)
    closed, opened = np.zeros((length, length)), np.zeros((length, length))
    splits = np.zeros((2, length, length), np.int64)
    for width in range(1, length):
        for left in range(length - width):
            right = left + width
            best, split = -np.inf, left
            for middle in range(left, right):
                score = closed[left, middle] + closed[right, middle + 1]
                if score > best:
                    best, split = score, middle
            for head, end in ((left, right), (right, left)):
                opened[head, end], splits[0, head, end] = best + scores[end, head], split
            for head, end, first in ((left, right, left + 1), (right, left, left)):
                best, split = -np.inf, first
                for middle in range(first, first + width):
                    score = opened[head, middle] + closed[middle, end]
                    if score > best:
                        best, split = score, middle
                closed[head, end], splits[1, head, end] = best, split
    best, root = -np.inf, 0
    for word in range(length):
        score = closed[word, 0] + closed[word, length - 1] + scores[word, word]
        if score > best:
            best, root = score, word
    heads[root] = root
    spans = [(root, 0), (root, length - 1)]
    while spans:
        head, end = spans.pop()
        if head != end:
            child = splits[1, head, end]
            heads[child] = head
            split = splits[0, head, child]
            spans.append((child, end))
            spans.append((min(head, child), split))
            spans.append((max(head, child), split + 1))
