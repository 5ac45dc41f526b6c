import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from asr.lm import encode_sentences, estimate, measure_perplexity, mix, prune, pruning, write_arpa
from asr.lm.budget import Budget
from tests.asr.lm.reference import (
    assert_sums_to_one,
    backoff_log_prob,
    entries,
    small_models,
)


@given(small_models(), small_models(), st.integers(12, 60), st.none() | st.integers(1, 6))
def test_pruning_a_mixture_meets_the_size_and_sums_to_one(first, second, size, words):
    model = mix([first, second])
    before = entries(model)
    smaller = prune(model, size, max_words=words)
    assert_sums_to_one(smaller)
    assert entries(model) == before
    assert entries(smaller).keys() <= before.keys()
    assert smaller.size <= size if words else smaller.size == min(size, model.size)
    assert len(smaller.words) - 3 <= (words or math.inf)


def test_the_loss_of_each_ngram_is_its_relative_entropy():
    model = estimate(encode_sentences(["a b c", "a b d", "b c a", "a b c"]), 3)
    worth = np.ones(model.size + 1, np.float32)
    pruning._rates_to_entropy(model.nodes(2).start, model.nodes(2).stop, model.table, worth)
    listed = entries(model)
    for node, ngram in list(enumerate(listed, 1))[model.nodes(3).start - 1 :]:
        after = [(*ngram[:2], word) for word in model.words]
        old, lower = (
            np.array([10 ** backoff_log_prob(listed, g[n:]) for g in after]) for n in (0, 1)
        )
        kept = np.array([g in listed and g != ngram for g in after])
        new = np.where(kept, old, lower * old[~kept].sum() / lower[~kept].sum())
        assert worth[node] == pytest.approx((old * np.log(old / new)).sum(), abs=1e-5)


def test_rates_are_those_of_text_drawn_from_the_model():
    model = estimate(encode_sentences(["a b c", "a b", "b c a", "c", "a b c"]), 3)
    listed = entries(model)
    flows = {("<s>",): 1.0}
    for _ in range(60):
        seen, following = dict.fromkeys(listed, 0.0), {}
        for history, flow in flows.items():
            for ngram in [(*history, word) for word in model.words if word != "<s>"]:
                share = flow * 10 ** backoff_log_prob(listed, ngram)
                state = ("<s>",) if ngram[-1] == "</s>" else ngram[-2:]
                following[state] = following.get(state, 0) + share
                for suffix in {ngram[start:] for start in range(3)} & seen.keys():
                    seen[suffix] += share
        flows = following
    seen["<s>",] = seen["</s>",]
    rates = pruning._ngram_rates(model, Budget())
    np.testing.assert_allclose(rates[1:], list(seen.values()), rtol=0.1)


def test_quality_falls_gently_with_size_and_kenlm_agrees(trigram, held_out, tmp_path):
    models = [prune(trigram, trigram.size // part) for part in (1, 2, 4)]
    whole, half, quarter = (measure_perplexity(model, held_out).perplexity for model in models)
    assert whole < quarter and half < quarter and half < 1.3 * whole
    write_arpa(models[2], tmp_path / "m.arpa")
    assert measure_perplexity(tmp_path / "m.arpa", held_out).perplexity == pytest.approx(
        quarter, 1e-5
    )


def test_a_vocabulary_cap_keeps_the_commonest_words(trigram, sentences):
    frequent = Counter(" ".join(sentences).split()).most_common(10)
    assert set(prune(trigram, max_words=20).words[3:]) > {word for word, _ in frequent}


def test_a_size_below_the_vocabulary_is_refused(trigram):
    with pytest.raises(InputError, match="max_words="):
        prune(trigram, 100)
