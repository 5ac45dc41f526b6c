import numpy as np
import pytest
from scipy import stats

from asr.errors import InputError
from asr.intervals import spread, t_95
from asr.score import Counts, Score, UtteranceScore, compare, wer_interval


def score(errors, speakers=None, length=10):
    speakers = speakers or [None] * len(errors)
    lengths = np.broadcast_to(length, len(errors))
    counts = [Counts(int(each), 0, 0, int(n)) for each, n in zip(errors, lengths, strict=True)]
    rows = enumerate(zip(speakers, counts, strict=True))
    return Score([UtteranceScore(str(at), who, c, c, c, []) for at, (who, c) in rows])


def test_the_interval_is_near_the_normal_one_for_a_large_set():
    errors = np.random.default_rng(0).binomial(10, 0.3, 2000)
    centre, half = 10 * errors.mean(), 1.96 * 10 * errors.std() / np.sqrt(2000)
    assert wer_interval(score(errors)) == pytest.approx((centre - half, centre + half), abs=0.1)


def test_a_worked_comparison():
    result = compare(score([3] * 6, "abcdef"), score([2] * 6, "abcdef"))
    assert result.low < result.difference == -10 < result.high
    assert (result.reduction, result.p_value) == pytest.approx((100 / 3, 2 / 2**6))
    assert (result.unit, result.units) == ("speaker", 6)


def test_a_gain_from_one_speaker_is_not_significant():
    before, after, speakers = [5] * 160, [1] * 20 + [5] * 140, sorted("abcdefgh" * 20)
    assert compare(score(before), score(after)).p_value < 0.001
    assert compare(score(before, speakers), score(after, speakers)).p_value == 1


def test_sampled_p_values_match_the_binomial():
    result = compare(score([1] * 20), score([0] * 15 + [2] * 5))
    assert result.p_value == pytest.approx(0.0414, abs=0.006)


def test_equal_systems_are_seldom_called_different():
    random = np.random.default_rng(0)
    speakers = sorted("abcdefghij" * 5)

    def system():
        return score(random.binomial(10, random.uniform(0.2, 0.5, 10).repeat(5)), speakers)

    assert sum(compare(system(), system()).p_value < 0.05 for _ in range(100)) <= 9


def test_systems_are_paired_by_id():
    first = score([1, 2, 3])
    result = compare(first, Score(first.utterances[::-1]))
    assert (result.difference, result.p_value) == (0, 1)
    with pytest.raises(InputError, match="different utterances"):
        compare(first, score([1, 2]))


def simulate(random, sizes, wer, effect):
    """Errors of two systems, in bursts, and the length of each utterance.

    The first has `wer` over all speakers, or for the only one, and the second a fifth less.
    """
    rates = wer / 100 * random.lognormal(-(effect**2) / 2, effect, len(sizes))
    saved = random.beta(2, 8, len(sizes))
    if len(sizes) == 1:
        rates[0], saved[0] = wer / 100, 0.2
    lengths = random.integers(2, 20, sum(sizes))
    means = rates.repeat(sizes) * lengths * random.gamma(2, 0.5, len(lengths))
    bursts = random.poisson(means / 1.5)
    errors = bursts + random.binomial(bursts, 0.5)
    return errors, errors - random.binomial(errors, saved.repeat(sizes)), lengths


def names(sizes):
    return [f"s{number}" for number, size in enumerate(sizes) for _ in range(size)]


@pytest.mark.parametrize(("wer", "effect"), [(0.5, 0.1), (50, 0.6)])
@pytest.mark.parametrize(
    "sizes",
    [[40], [10] * 3, [50, 4, 1], [8] * 5, [60, *[2] * 10], [1] * 5, [1] * 70],
    ids=lambda sizes: f"{len(sizes)} speakers from {sizes[0]} utterances",
)
@pytest.mark.slow
def test_intervals_cover_the_truth(sizes, wer, effect, monkeypatch):
    monkeypatch.setattr("asr.score.significance.RESAMPLES", 10)  # No p-value is read.
    random = np.random.default_rng(0)
    covered = []
    for _ in range(200):
        first, second, lengths = simulate(random, sizes, wer, effect)
        before, after = (score(each, names(sizes), lengths) for each in (first, second))
        (low, high), paired = wer_interval(before), compare(before, after)
        covered.append([low <= wer <= high, paired.low <= -0.2 * wer <= paired.high])
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize("speakers", [[None], [None] * 2, names([20, 20]), names([90, 10])])
def test_fewer_than_three_units_give_no_interval(speakers):
    before, after = (score([errors] * len(speakers), speakers) for errors in (2, 1))
    paired = compare(before, after)
    assert (wer_interval(before), paired.low, paired.high) == (None, None, None)
    assert paired.p_value >= 0.5


def test_no_errors_do_not_prove_a_wer_of_zero():
    low, high = wer_interval(score([0] * 100))
    assert low == 0
    assert 0.3 < high < 2  # The rule of three gives 0.3 for 1,000 independent words.


@pytest.mark.parametrize("usual", ["ali", None])
@pytest.mark.parametrize("strays", [["Ali"], ["x", "y", "y", "z", None], [None] * 30])
def test_stray_and_missing_labels_change_nothing_for_one_speaker(usual, strays):
    first, second, lengths = simulate(np.random.default_rng(0), [500], 30, 0)
    results = []
    for speakers in ([usual] * 500, [usual] * (500 - len(strays)) + strays):
        before, after = (score(each, speakers, lengths) for each in (first, second))
        results.append((wer_interval(before), compare(before, after)))
    assert results[0] == results[1]
    assert results[0][1].p_value < 0.001


def test_missing_labels_do_not_multiply_the_speakers():
    speakers = names([50, 50]) + [None] * 12
    paired = compare(score([3] * 112, speakers), score([2] * 112, speakers))
    assert (paired.unit, paired.units, paired.p_value) == ("speaker", 2, 0.5)
    speakers = names([10, 10]) + [None] * 92
    paired = compare(score([3] * 112, speakers), score([2] * 112, speakers))
    assert (paired.unit, paired.units) == ("group", 94)


@pytest.mark.parametrize("freedom", [2, 2.5, 4, 6, 15, 69, 5000])
def test_the_table_of_t_is_close_to_scipys_and_never_under(freedom):
    assert 1 <= t_95(freedom) / stats.t.ppf(0.975, freedom) < 1.025


def test_equal_units_give_students_interval():
    amounts = np.random.default_rng(0).normal(size=11)
    variance, t = spread(amounts, [7] * 11)
    ends = stats.ttest_1samp(amounts, 0).confidence_interval()
    assert t * variance**0.5 / 11 == pytest.approx((ends.high - ends.low) / 2, rel=1e-3)
