import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from asr.lm import (
    encode_sentences,
    estimate,
    fit_weights,
    measure_perplexity,
    mix,
    prune,
    read_arpa,
    write_arpa,
)
from tests.asr.lm.reference import (
    assert_same_entries,
    assert_sums_to_one,
    backoff_log_prob,
    entries,
    small_models,
)


def probability(listed, ngram):
    *context, word = ngram
    context = [each if (each,) in listed else "<unk>" for each in context]
    return 10 ** backoff_log_prob(listed, (*context, word)) if (word,) in listed else 0


def shout(sentences):
    return [sentence.replace("واژه2", "بانگ") for sentence in sentences]


@given(st.lists(st.tuples(small_models(), st.sampled_from([1, 0.3, 5])), min_size=1, max_size=3))
def test_every_ngram_gets_the_weighted_mean_and_sums_are_one(parts):
    models, weights = zip(*parts, strict=True)
    mixed = mix(models, weights)
    assert_sums_to_one(mixed)
    listings = [entries(model) for model in models]
    assert entries(mixed).keys() == set().union(*listings)
    for ngram, (log_prob, _) in entries(mixed).items():
        total = sum(w * probability(each, ngram) for each, w in zip(listings, weights, strict=True))
        assert 10**log_prob == pytest.approx(total / sum(weights), 1e-4)


def test_a_model_mixed_with_itself_or_at_weight_zero_changes_nothing(trigram):
    other = estimate(encode_sentences(["a b"]), 5)
    assert_same_entries(entries(mix([trigram, other, trigram], [1, 0, 2])), entries(trigram), 1e-3)


def test_two_files_of_different_vocabularies_and_orders_make_one(sentences, lmplz, tmp_path):
    theirs = read_arpa(lmplz(["a b c", "b c d", "a"], 4, "--discount_fallback"))
    ours = prune(estimate(encode_sentences(sentences[:8]), 2), 60)
    mixed = mix([theirs, ours])
    assert_sums_to_one(mixed)
    write_arpa(mixed, tmp_path / "m.arpa")
    text = ["a b c", sentences[0]]
    result = measure_perplexity(tmp_path / "m.arpa", text)
    assert result.unknown_rate == 0
    assert result.perplexity == pytest.approx(measure_perplexity(mixed, text).perplexity, 1e-5)


def test_unigram_files_mix_even_if_they_do_not_sum_to_one(tmp_path):
    (tmp_path / "m.arpa").write_text("\\data\\\nngram 1=2\n\\1-grams:\n-1 a\n-1 z\n\\end\\\n")
    mixed = mix([read_arpa(tmp_path / "m.arpa"), estimate(encode_sentences(["a b", "b"]), 3)])
    assert_sums_to_one(mixed)


def test_fitted_weights_are_the_best_for_the_dev_text(sentences, trigram, held_out):
    models = [trigram, estimate(encode_sentences(shout(sentences)), 2)]
    dev = held_out[:200] + shout(held_out[200:])
    best = fit_weights(models, dev)
    assert math.isclose(sum(best), 1)
    below, fitted, above = (
        measure_perplexity(mix(models, [best[0] + step, best[1] - step]), dev).with_unknown
        for step in (-0.15, 0, 0.15)
    )
    assert fitted < min(below, above)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, math.nan], [1, math.inf]])
def test_bad_weights_are_refused(trigram, weights):
    with pytest.raises(InputError, match="weights"):
        mix([trigram, trigram], weights)
