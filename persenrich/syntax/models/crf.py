"""A linear-chain CRF over given scores. The last row of `transitions` scores the first label."""

import numpy as np

from asr.runtime.jit import bare_kernel, kernel
from persenrich.syntax.models.lstm import Floats, Indices, Layout


@bare_kernel
def argmax(values: Floats) -> int:
    """Cached code that uses Numba's own `argmax` or `max` takes 0.3 s to load, for SciPy."""
    best = 0
    for at in range(1, len(values)):
        if values[at] > values[best]:
            best = at
    return best


@kernel
def best_labels(scores: Floats, transitions: Floats, layout: Layout) -> Indices:
    """The Viterbi path of each sentence."""
    size = scores.shape[1]
    labels = np.empty(len(scores), np.int64)
    best = scores.copy()
    reach = np.empty(size, np.float32)
    # No label further than this behind the leader can be on the best path.
    links = transitions.ravel()
    margin = links[argmax(links)] - links[argmax(-links)]
    for sentence in range(len(layout.starts)):
        start = layout.starts[sentence]
        last = start + layout.lengths[sentence] - 1
        best[start] += transitions[size]
        for row in range(start, last):
            floor = best[row, argmax(best[row])] - margin
            reach[:] = -np.inf
            for old in range(size):
                score = best[row, old]
                if score >= floor:
                    for new in range(size):
                        reach[new] = max(reach[new], score + transitions[old, new])
            for new in range(size):
                best[row + 1, new] += reach[new]
        labels[last] = argmax(best[last])
        for row in range(last - 1, start - 1, -1):
            for old in range(size):
                reach[old] = best[row, old] + transitions[old, labels[row + 1]]
            labels[row] = argmax(reach)
    return labels


def crf_gradients(
    scores: Floats, transitions: Floats, layout: Layout, gold: Indices
) -> tuple[float, Floats, Floats]:
    """The negative log-likelihood of `gold`, and its gradients for scores and transitions."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    factors, links = np.exp(np.maximum(shifted, -30)), np.exp(transitions)
    forward, backward, scales = _forward_backward(factors, links, layout)
    rows, start = np.arange(len(gold)), len(transitions) - 1
    previous = np.roll(gold, 1)
    previous[layout.starts] = start
    loss = np.log(scales).sum() - shifted[rows, gold].sum() - transitions[previous, gold].sum()

    d_scores = forward * backward
    arriving = np.roll(forward, 1, axis=0)
    arriving[layout.starts] = 0
    pairs = links[:start] * (arriving.T @ (factors * backward / scales[:, None]))
    d_transitions = np.vstack([pairs, d_scores[layout.starts].sum(axis=0)])
    np.subtract.at(d_transitions, (previous, gold), 1)
    d_scores[rows, gold] -= 1
    return float(loss), d_scores, d_transitions


@kernel
def _forward_backward(
    factors: Floats, links: Floats, layout: Layout
) -> tuple[Floats, Floats, Floats]:
    """Rabiner's scaled recursions: forward times backward is each label's probability."""
    size = factors.shape[1]
    forward, backward = np.zeros_like(factors), np.zeros_like(factors)
    scales = np.empty(len(factors), np.float32)
    reverse = np.ascontiguousarray(links[:size].T)
    for sentence in range(len(layout.starts)):
        start = layout.starts[sentence]
        last = start + layout.lengths[sentence] - 1
        forward[start] = links[size]
        for row in range(start, last + 1):
            here = forward[row]
            for old in range(size if row > start else 0):
                weight = forward[row - 1, old]
                for new in range(size):
                    here[new] += weight * links[old, new]
            here *= factors[row]
            scales[row] = here.sum()
            here /= scales[row]
        backward[last] = 1
        for row in range(last, start, -1):
            here = backward[row - 1]
            for new in range(size):
                weight = backward[row, new] * factors[row, new] / scales[row]
                for old in range(size):
                    here[old] += weight * reverse[new, old]
    return forward, backward, scales
