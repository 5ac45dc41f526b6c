"""The tagger, and the chunker and parser that read its tags.

    word features -> LSTM -> CRF -> POS joined with Ezafe
    that LSTM's states and the tags -> LSTM -> CRF for chunks, and scores for arcs and relations

Each step returns its result and a function that takes gradients back through it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.runtime.jit import kernel
from persenrich.syntax.models.arcs import (
    DISTANCES,
    arc_gradients,
    best_heads,
    score_arcs,
    softmax_gradient,
)
from persenrich.syntax.models.confidence import chance_of, head_chances, tag_chances
from persenrich.syntax.models.crf import best_labels, crf_gradients
from persenrich.syntax.models.lstm import GATES, Floats, Indices, Layout, lstm_gradients, run_lstm

Weights = dict[str, Floats]
Mask = NDArray[np.bool_]
Backward = Callable[[Floats], Floats]

# Adam moves every weight at one pace, which is too fast for hundreds of inputs of unit size.
_CONTEXT_SCALE = 0.3


class Labels(NamedTuple):
    """Label numbers for each word of a batch. A head is a row, and the root heads itself."""

    tags: Indices
    chunks: Indices
    heads: Indices
    relations: Indices


def initial_weights(
    width: int, tags: int, chunks: int, relations: int, rng: np.random.Generator
) -> Weights:
    """Random weights for word vectors, and LSTM directions, of `width` numbers each."""
    tag_width, part = width // 3, 2 * width // 3
    weights = {
        "tag_vectors": rng.normal(0, 0.5, (tags, tag_width)),
        "tag_transitions": np.zeros((tags + 1, tags)),
        "chunk_transitions": np.zeros((chunks + 1, chunks)),
        "tagger.recurrent": rng.normal(0, 0.7 * width**-0.5, (2, width, GATES * width)),
        "parser.recurrent": rng.normal(0, 0.7 * width**-0.5, (2, width, GATES * width)),
    }
    layers = {
        "tagger": (width, 2 * GATES * width),
        "tags": (3 * width, tags),
        "parser": (2 * width + tag_width, 2 * GATES * width),
        "chunks": (2 * width + tag_width, chunks),
        "roles": (2 * width, 4 * part),
        "queries": (part, part + DISTANCES),
        "relations": (part, relations),
    }
    for name, (inputs, outputs) in layers.items():
        weights[name] = rng.normal(0, inputs**-0.5, (inputs, outputs))
        weights[f"{name}.bias"] = np.zeros((1, outputs))
    return {name: array.astype(np.float32) for name, array in weights.items()}


@dataclass
class Pass:
    """One batch's trip through the network. Dropout applies when there is an `rng`."""

    weights: Weights
    layout: Layout
    rng: np.random.Generator | None = None
    dropout: float = 0.0
    gradients: Weights = field(default_factory=dict)
    confidence: Floats | None = None  # in each word's tag, head and relation, after a parse
    _context: Floats | None = None

    def read_context(self, sentences: list[Floats]) -> Floats:
        """What a pretrained encoder's vectors add to a teacher's word vectors."""
        context = np.concatenate(sentences, dtype=np.float32)
        self._context, _ = self.drop(context * np.float32(_CONTEXT_SCALE))
        return self._context @ self.weights["context"]

    def predict(self, words: Floats, barred: Mask | None = None, parse: bool = True) -> Labels:
        """Label the words, never with a tag that is `barred`. Without `parse`, only tag."""
        states, _ = self._lstm("tagger", words)
        scores, _ = self.linear("tags", np.hstack([states, words]))
        if barred is not None:
            scores[barred] -= 1e3
        tags = best_labels(scores, self.weights["tag_transitions"], self.layout)
        if not parse:
            return Labels(tags, tags[:0], tags[:0], tags[:0])
        sure = tag_chances(scores, self.weights["tag_transitions"], tags, self.layout)
        tag_vectors = self.weights["tag_vectors"][tags]
        states, _ = self._lstm("parser", np.hstack([states, tag_vectors]))
        scores, _ = self.linear("chunks", np.hstack([states, tag_vectors]))
        chunks = best_labels(scores, self.weights["chunk_transitions"], self.layout)
        dependent, head, role, head_role = np.hsplit(self.linear("roles", states)[0], 4)
        queries, _ = self.linear("queries", np.maximum(dependent, 0))
        arcs = score_arcs(queries, head, self.layout).scores
        heads = best_heads(arcs, self.layout)
        scores, _ = self.linear("relations", np.maximum(role + head_role[heads], 0))
        relations = scores.argmax(axis=1)
        sure *= head_chances(arcs, heads, self.layout)
        self.confidence = sure * np.where(
            heads == np.arange(len(heads)), 1, chance_of(scores, relations)
        )
        return Labels(tags, chunks, heads, relations)

    def learn(self, words: Floats, gold: Labels, gold_tags: bool = False) -> tuple[float, Floats]:
        """Fill `gradients`; return the loss and the words' gradient. `gold` may have tags only.

        The parser learns from the tagger's own guesses, as it will meet them, unless `gold_tags`.
        """
        words, words_back = self.drop(words)
        states, tagger_back = self._lstm("tagger", words)
        scores, tags_back = self.linear("tags", np.hstack([states, words]))
        loss, d_scores, self.gradients["tag_transitions"] = crf_gradients(
            scores, self.weights["tag_transitions"], self.layout, gold.tags
        )
        d_states, d_words = np.hsplit(tags_back(d_scores), [states.shape[1]])
        if len(gold.heads):
            tags = gold.tags if gold_tags else scores.argmax(axis=1)
            tree_loss, d_tree = self._learn_tree(states, tags, gold)
            loss, d_states = loss + tree_loss, d_states + d_tree
        d_words = words_back(d_words + tagger_back(d_states))
        if self._context is not None:
            self.gradients["context"] = self._context.T @ d_words
        return loss, d_words

    def _learn_tree(self, below: Floats, tags: Indices, gold: Labels) -> tuple[float, Floats]:
        tag_vectors = self.weights["tag_vectors"][tags]
        states, parser_back = self._lstm("parser", np.hstack([below, tag_vectors]))
        scores, chunks_back = self.linear("chunks", np.hstack([states, tag_vectors]))
        chunk_loss, d_scores, self.gradients["chunk_transitions"] = crf_gradients(
            scores, self.weights["chunk_transitions"], self.layout, gold.chunks
        )
        d_states, d_tags = np.hsplit(chunks_back(d_scores), [states.shape[1]])
        arc_loss, d_arcs = self._learn_arcs(states, gold)
        d_below, d_fed_tags = np.hsplit(parser_back(d_states + d_arcs), [below.shape[1]])
        rows = len(self.weights["tag_vectors"])
        self.gradients["tag_vectors"] = sum_by(tags, d_tags + d_fed_tags, rows)
        return chunk_loss + arc_loss, d_below

    def _learn_arcs(self, states: Floats, gold: Labels) -> tuple[float, Floats]:
        roles, roles_back = self.linear("roles", states)
        dependent, head, role, head_role = np.hsplit(roles, 4)
        queries, queries_back = self.linear("queries", np.maximum(dependent, 0))
        arc_loss, d_queries, d_head = arc_gradients(
            score_arcs(queries, head, self.layout), self.layout, gold.heads
        )
        pairs = np.maximum(role + head_role[gold.heads], 0)
        scores, relations_back = self.linear("relations", pairs)
        attached = gold.heads != np.arange(len(states))  # The root's relation needs no learning.
        d_scores = np.zeros_like(scores)
        relation_loss, d_scores[attached] = softmax_gradient(
            scores[attached], gold.relations[attached]
        )
        d_role = relations_back(d_scores) * (pairs > 0)
        d_dependent = queries_back(d_queries) * (dependent > 0)
        d_roles = np.hstack([d_dependent, d_head, d_role, sum_by(gold.heads, d_role, len(states))])
        return arc_loss + relation_loss, roles_back(d_roles)

    def linear(self, name: str, inputs: Floats) -> tuple[Floats, Backward]:
        def backward(d_outputs: Floats) -> Floats:
            self.gradients[name] = inputs.T @ d_outputs
            self.gradients[f"{name}.bias"] = d_outputs.sum(axis=0, keepdims=True)
            return d_outputs @ self.weights[name].T

        outputs = inputs @ self.weights[name]
        outputs += self.weights[f"{name}.bias"]
        return outputs, backward

    def drop(self, inputs: Floats) -> tuple[Floats, Backward]:
        if self.rng is None:
            return inputs, lambda gradient: gradient
        kept = self.rng.random(inputs.shape, np.float32) >= self.dropout
        mask = kept * np.float32(1 / (1 - self.dropout))
        return inputs * mask, lambda gradient: gradient * mask

    def _lstm(self, name: str, inputs: Floats) -> tuple[Floats, Backward]:
        projected, project_back = self.linear(name, inputs)
        recurrent = self.weights[f"{name}.recurrent"]
        trace = run_lstm(projected, recurrent, self.layout)
        outputs, drop_back = self.drop(trace.outputs.reshape(len(inputs), -1))

        def backward(d_outputs: Floats) -> Floats:
            d_projected, self.gradients[f"{name}.recurrent"] = lstm_gradients(
                trace, recurrent, self.layout, drop_back(d_outputs)
            )
            return project_back(d_projected)

        return outputs, backward


def sum_by(groups: Indices, rows: Floats, count: int) -> Floats:
    sums = np.zeros((count, rows.shape[1]), np.float32)
    _add_rows(sums, groups, rows)
    return sums


@kernel
def _add_rows(sums: Floats, groups: Indices, rows: Floats) -> None:
    for row in range(len(rows)):
        for k in range(rows.shape[1]):
            sums[groups[row], k] += rows[row, k]
