"""How sure the network is of what it chose, from the scores that it has anyway."""

import numpy as np

from persenrich.syntax.models.lstm import Floats, Indices, Layout


def chance_of(scores: Floats, chosen: Indices) -> Floats:
    """The softmax probability of one column in each row."""
    gaps = scores - scores[np.arange(len(chosen)), chosen][:, None]
    chances: Floats = 1 / np.exp(np.clip(gaps, -30, 30)).sum(axis=1)
    return chances


def tag_chances(scores: Floats, transitions: Floats, tags: Indices, layout: Layout) -> Floats:
    """Of each tag, given the tags on either side."""
    before, after = np.roll(tags, 1), transitions[:-1].T[np.roll(tags, -1)]
    before[layout.starts] = len(transitions) - 1
    after[layout.starts + layout.lengths - 1] = 0
    return chance_of(scores + transitions[before] + after, tags)


def head_chances(scores: Floats, heads: Indices, layout: Layout) -> Floats:
    real = np.arange(scores.shape[1]) < layout.lengths[:, None]
    rows = np.where(np.repeat(real, layout.lengths, axis=0), scores[real], -1e9)
    return chance_of(rows, heads - np.repeat(layout.starts, layout.lengths))
