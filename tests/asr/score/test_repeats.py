"""Intervals and tests of a system that was run with several seeds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from asr.intervals import repeat_margin
from asr.score import Counts, Score, UtteranceScore, compare, wer_interval
from asr.score.significance import holm


def score(errors, words=400):
    counts = (Counts(int(count), 0, 0, words) for count in errors)
    return Score([UtteranceScore(f"u{n}", f"s{n}", c, c, c, []) for n, c in enumerate(counts)])


@pytest.mark.parametrize("speakers", [7, 20])
def test_seeds_that_agree_add_no_evidence(speakers):
    before, after = map(score, np.random.default_rng(0).integers(80, 120, (2, speakers)))
    assert (
        compare(before, [after] * 3) == compare([before] * 2, [after] * 5) == compare(before, after)
    )
    assert wer_interval([after] * 3) == wer_interval(after)


def test_seeds_that_disagree_widen_the_intervals_and_raise_p():
    before, seeds = score([100] * 12), [score([n] * 12) for n in (70, 90, 110)]
    alone, repeated = compare(before, seeds[1]), compare(before, seeds)
    assert alone.difference == repeated.difference
    assert alone.high < 0 < repeated.high
    assert alone.p_value < 0.001 < 0.3 < repeated.p_value
    assert wer_interval(seeds)[0] < wer_interval(seeds[1])[0]


def test_luck_that_both_sides_share_seed_by_seed_cancels():
    before, after = ([score([n - gain] * 12) for n in (70, 90, 110)] for gain in (0, 10))
    assert compare(before, after).p_value == compare(before[0], after[0]).p_value


@pytest.mark.parametrize(("seeds", "luck"), [(2, 3), (3, 1.5), (5, 8)])
def test_equal_systems_seldom_differ_significantly_however_lucky_a_seed_can_be(seeds, luck):
    random, found = np.random.default_rng(1), []
    for _ in range(150):
        hardness = random.normal(150, 20, 11)
        before, after = (hardness + random.normal(0, 3, 11) for _ in range(2))
        repeats = after + random.normal(0, luck, (seeds, 1)) + random.normal(0, 1, (seeds, 11))
        found.append(compare(score(before.round()), list(map(score, repeats.round()))).p_value)
    assert np.mean(np.less(found, 0.05)) < 0.08


@pytest.mark.parametrize("count", [2, 3, 6, 12])
def test_the_margin_of_repeats_is_students(count):
    values = np.arange(count) ** 2
    assert repeat_margin(values) == pytest.approx(
        stats.t.ppf(0.975, count - 1) * stats.sem(values), 0.01
    )


@settings(deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_its_definition(p_values):
    def corrected(p):
        return min(1, max(q * sum(r >= q for r in p_values) for q in p_values if q <= p))

    assert holm(p_values) == pytest.approx(list(map(corrected, p_values)))
