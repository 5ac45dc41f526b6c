"""Each kernel against its plain definition."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.syntax.models.arcs import best_heads
from persenrich.syntax.models.crf import best_labels, crf_gradients
from persenrich.syntax.models.features import Bags, sum_bags
from persenrich.syntax.models.lstm import Layout, run_lstm
from persenrich.syntax.models.network import Labels, Pass, initial_weights
from persenrich.syntax.tree import is_tree

seeds = st.integers(0, 10_000)


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def test_lstm_matches_its_equations():
    layout, size = Layout.of(np.array([4, 2])), 5
    inputs, recurrent = normal(0, 6, 2, 3 * size), normal(1, 2, size, 3 * size)
    outputs = run_lstm(inputs.reshape(6, -1).copy(), recurrent, layout).outputs
    for side, rows in product(range(2), (range(4), range(4, 6))):
        output = cell = np.zeros(size)
        for row in reversed(rows) if side else rows:
            forget, show, new = np.split(inputs[row, side] + output @ recurrent[side], 3)
            forget, show = 1 / (1 + np.exp(-forget)), 1 / (1 + np.exp(-show))
            cell = forget * cell + (1 - forget) * np.tanh(new)
            output = show * np.tanh(cell)
            assert outputs[row, side] == pytest.approx(output, abs=1e-3)


@given(seeds, st.integers(1, 4))
def test_crf_matches_a_sum_over_every_path(seed, length):
    scores, transitions = 3 * normal(seed, length, 3), normal(seed + 1, 4, 3)
    totals = {
        path: scores[range(length), path].sum() + sum(transitions[a] for a in pairwise((3, *path)))
        for path in product(range(3), repeat=length)
    }
    layout, best = Layout.of(np.array([length])), max(totals, key=totals.get)
    assert tuple(best_labels(scores, transitions, layout)) == best
    loss, _, _ = crf_gradients(scores, transitions, layout, np.array(best))
    assert loss == pytest.approx(np.logaddexp.reduce([*totals.values()]) - totals[best], abs=1e-3)


@given(seeds, st.integers(1, 5))
def test_no_projective_tree_beats_the_chosen_one(seed, length):
    scores = normal(seed, length, length)

    def numbered(heads):
        return [0 if head == word else head + 1 for word, head in enumerate(heads)]

    def is_projective(heads):
        arcs = [sorted(arc) for arc in enumerate(numbered(heads), 1)]
        return not any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))

    chosen = best_heads(scores[None], Layout.of(np.array([length]))).tolist()
    assert is_tree(numbered(chosen))
    rivals = [h for h in product(range(length), repeat=length) if is_tree(numbered(h))]
    best = max(scores[range(length), heads].sum() for heads in filter(is_projective, rivals))
    assert scores[range(length), chosen].sum() >= best - 1e-4


def test_bags_are_summed():
    table = normal(0, 4, 3)
    sums = sum_bags(table, Bags.of([[0, 2], [], [3]]))
    assert sums == pytest.approx(np.stack([table[0] + table[2], np.zeros(3), table[3]]))


def test_gradients_match_finite_differences():
    layout = Layout.of(np.array([4, 2]))
    weights = initial_weights(6, 3, 3, 4, np.random.default_rng(0))
    weights |= {"context": normal(2, 5, 6), "words": normal(1, 6, 6)}
    labels = [0, 1, 2, 1, 0, 2], [0, 1, 1, 2, 0, 0], [1, 1, 3, 1, 5, 5], [1, 0, 2, 3, 1, 0]

    def learn():
        trip = Pass(weights, layout, np.random.default_rng(3), dropout=0.2)
        words = weights["words"] + trip.read_context([normal(4, 6, 5)])
        loss, d_words = trip.learn(words, Labels(*map(np.array, labels)), gold_tags=True)
        return loss, trip.gradients | {"words": d_words}

    _, gradients = learn()
    assert gradients.keys() == weights.keys()
    for name, weight in weights.items():
        # Uphill in every weight, so that terms do not cancel down to rounding noise.
        step = 3e-4 * np.abs(normal(5, *weight.shape)) * np.sign(gradients[name])
        weights[name] = weight + step
        above, _ = learn()
        weights[name] = weight - step
        below, _ = learn()
        weights[name] = weight
        expected = pytest.approx((above - below) / 2, rel=0.03, abs=2e-5)
        assert (gradients[name] * step).sum() == expected, name
