import numpy as np
import pytest

from asr.errors import InputError
from asr.score import Counts, Score, UtteranceScore, compare, wer_interval


def score(errors, speakers=None, length=10):
    speakers = speakers or [None] * len(errors)
    counts = [Counts(int(each), 0, 0, length) for each in errors]
    rows = enumerate(zip(speakers, counts, strict=True))
    return Score([UtteranceScore(str(at), who, c, c, c, []) for at, (who, c) in rows])


def test_the_interval_is_near_the_normal_one_for_a_large_set():
    errors = np.random.default_rng(0).binomial(10, 0.3, 2000)
    centre, half = 10 * errors.mean(), 1.96 * 10 * errors.std() / np.sqrt(2000)
    assert wer_interval(score(errors)) == pytest.approx((centre - half, centre + half), abs=0.05)


def test_a_worked_comparison():
    result = compare(score([3] * 6, "abcdef"), score([2] * 6, "abcdef"))
    assert (result.difference, result.low, result.high) == (-10, -10, -10)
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
    assert (result.low, result.high, result.p_value) == (0, 0, 1)
    with pytest.raises(InputError, match="different utterances"):
        compare(first, score([1, 2]))
