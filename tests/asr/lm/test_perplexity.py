import json
import math
from dataclasses import asdict

import numpy as np
import pytest

from asr.errors import InputError
from asr.lm import (
    Perplexity,
    budget,
    encode_sentences,
    estimate,
    load_kenlm,
    measure_perplexity,
    perplexity_ratio,
    write_arpa,
)


def test_worked_example():
    # p(a | <s>) = 0.625, p(<unk> | a) = 0.0625 and p(</s>) = 0.375.
    result = measure_perplexity(estimate(encode_sentences(["a b", "a"]), 2), ["a z", ""])
    comparable = (0.9 * 0.625 + 1e-6) * 1e-6 * (0.9 * 0.375 + 1e-6)
    assert result.perplexity == pytest.approx(comparable ** (-1 / 3))
    assert result.with_unknown == pytest.approx((0.625 * 0.0625 * 0.375) ** (-1 / 3))
    assert result.without_unknown == pytest.approx((0.625 * 0.375) ** (-1 / 2))
    assert (result.unknown_rate, result.words, result.hits) == (0.5, 2, [1, 1])
    assert result.sentence_log_probs == pytest.approx([math.log10(comparable)])


@pytest.mark.parametrize("order, size", [(2, None), (4, None), (6, 9000)])
def test_our_scores_are_kenlms(sentences, held_out, tmp_path, monkeypatch, order, size):
    model = estimate(encode_sentences(sentences), order, max_ngrams=size)
    write_arpa(model, tmp_path / "m.arpa")
    monkeypatch.setattr(budget, "_BLOCK_NODES", 100)
    ours, theirs = (asdict(measure_perplexity(m, held_out)) for m in (model, tmp_path / "m.arpa"))
    assert ours["unknown_rate"] > 0
    for name, value in ours.items():
        assert value == pytest.approx(theirs[name], 1e-5)
    expected = load_kenlm(tmp_path / "m.arpa").perplexity(held_out[0])
    assert measure_perplexity(model, held_out[:1]).with_unknown == pytest.approx(expected, 1e-5)


def test_a_result_survives_json(trigram, held_out):
    result = measure_perplexity(trigram, held_out)
    assert Perplexity(**json.loads(json.dumps(asdict(result)))) == result


def test_the_interval_tells_a_better_model_from_an_equal_one(sentences, held_out):
    odd, even, small = (
        measure_perplexity(estimate(encode_sentences(part), 3), held_out)
        for part in (sentences[::2], sentences[1::2], sentences[:200])
    )
    ratio, low, high = perplexity_ratio(odd, small)
    assert ratio == pytest.approx(odd.perplexity / small.perplexity)
    assert low < ratio < high < 1
    assert perplexity_ratio(odd, even).low < 1 < perplexity_ratio(odd, even).high
    assert perplexity_ratio(odd, odd).ratio == 1


@pytest.mark.parametrize("count", [1, 2, 3, 5, 20, 100])
def test_the_interval_holds_when_rare_words_make_the_gap(count):
    random = np.random.default_rng(count)

    def ratio():
        tokens = random.integers(3, 20, count)
        gaps = -2.0 * random.binomial(tokens, 0.005) + random.normal(0, 0.01, count)
        pair = (Perplexity(0, 0, 0, 0, 0, [], logs, tokens) for logs in (0 * gaps, gaps))
        return perplexity_ratio(*pair)

    if count < 3:
        assert ratio()[1:] == (None, None)
    else:
        assert (
            np.mean([low < 10**-0.01 < high for _, low, high in (ratio() for _ in range(300))])
            > 0.9
        )


def test_different_or_empty_texts_are_refused(trigram, held_out):
    with pytest.raises(InputError, match="different texts"):
        perplexity_ratio(*(measure_perplexity(trigram, held_out[:size]) for size in (5, 6)))
    with pytest.raises(InputError, match="no words"):
        measure_perplexity(trigram, [" "])
