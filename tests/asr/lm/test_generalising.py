import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr.errors import InputError
from asr.lm import (
    encode_alternatives,
    encode_sentences,
    estimate,
    generalise,
    measure_perplexity,
    write_model,
)
from asr.lm.blending import word_part
from asr.lm.budget import Budget
from asr.lm.classes import NumberedText, class_part, number_names
from asr.lm.growing import grow
from asr.parallel import LocalExecutor
from tests.asr.lm.reference import (
    assert_identical,
    assert_sums_to_one,
    backoff_log_prob,
    entries,
    small_corpora,
)

GROUPS = str.maketrans("abcde", "xxyyz")


def generalised(shards, order, **options):
    return generalise(estimate(shards, order), lambda: shards, **{"stem": stem, **options})


def stem(word):
    return word[:-1]


def known_share(listed, words, context, word, unigram_share):
    """A probability and its context's total, less what is left out of the unigrams' share."""
    backoff = 10 ** sum(listed.get(context[at:], (0, 0))[1] for at in range(len(context)))
    left_out = (1 - unigram_share) * backoff
    prob = 10 ** backoff_log_prob(listed, (*context, word)) - left_out * 10 ** listed[word,][0]
    return prob, 1 - left_out * sum(10 ** listed[each,][0] for each in words)


@given(small_corpora, st.integers(2, 4), st.sampled_from([1e-9, 1e-2]))
@settings(deadline=None, max_examples=40)
def test_every_listed_ngram_has_the_probability_of_the_blend(corpus, order, floor):
    shard, budget = encode_alternatives(corpus), Budget()
    model = estimate(shard, order)
    text = NumberedText.of(lambda: [shard], model, budget)
    name = {word: word if "<" in word else word.translate(GROUPS) for word in model.words}
    frequencies = (text.counts + 0.1) * [word != "<s>" for word in model.words]
    frequencies /= frequencies.sum()
    classes = number_names(name.values())
    part = class_part(text, classes, frequencies, order, 0.7, 0, budget)
    parts, floors = [word_part(model, 0.2), part], [floor] * (order - 1)
    grown = grow(model.words, parts, frequencies, frequencies, floors, budget).model

    of_words, frequency = entries(model), dict(zip(model.words, frequencies, strict=True))
    renamed = [[(line.translate(GROUPS), weight) for line, weight in each] for each in corpus]
    of_classes = entries(estimate(encode_alternatives(renamed), order))
    assert entries(grown).keys() >= of_words.keys()
    assert_sums_to_one(grown)
    for (*context, word), (log_prob, _) in entries(grown).items():
        if context:
            own, own_total = known_share(of_words, model.words, tuple(context), word, 0.2)
            names, before = set(name.values()) - {"<unk>"}, tuple(map(name.get, context))
            shared, shared_total = known_share(of_classes, names, before, name[word], 0)
            shared *= frequency[word] / sum(
                f for w, f in frequency.items() if name[w] == name[word]
            )
            expected = (own + 0.7 * shared) / (own_total + 0.7 * shared_total)
            assert 10**log_prob == pytest.approx(expected, rel=1e-3, abs=1e-6)


@given(small_corpora, st.integers(2, 6), st.sampled_from([None, 1, 3]), st.sampled_from([None, 12]))
@settings(deadline=None, max_examples=40)
def test_sums_are_one_under_any_limits(corpus, order, max_words, max_ngrams):
    shards = [encode_alternatives(corpus)]
    model = estimate(shards, order, max_words=max_words, extra_words={"f": 0.1})
    result = generalise(model, lambda: shards, stem=stem, max_ngrams=max_ngrams)
    assert (list(result.words), result.order) == (list(model.words), order)
    assert result.size <= (max_ngrams or np.inf)
    assert all(
        log_prob > -30 for ngram, (log_prob, _) in entries(result).items() if ngram != ("<s>",)
    )
    assert_sums_to_one(result)


def test_a_word_learns_from_another_form_of_itself():
    shards = [encode_sentences(["cats purr", "dogs bark", "a cato", "a dogo"] * 3)]
    model = generalised(shards, 2, classes=False)
    assert model.log_prob("purr", ["cato"]) > model.log_prob("bark", ["cato"]) + 0.3


def test_classes_predict_unseen_pairs_of_a_made_up_language():
    source = random.Random(0)
    lines = [" ".join(f"{source.randrange(150)}{kind}" for kind in "abcd") for _ in range(2200)]
    shards = [encode_sentences(lines[200:])]
    models = estimate(shards, 3), generalised(shards, 3, stem=None)
    before, after = (measure_perplexity(model, lines[:200]).perplexity for model in models)
    assert after < 0.8 * before


@pytest.mark.parametrize("order", range(2, 7))
def test_kenlm_loads_it_and_agrees(sentences, held_out, order, tmp_path):
    model = generalised([encode_sentences(sentences[:500])], order)
    write_model(model, tmp_path / "model.arpa")
    ours, theirs = (measure_perplexity(m, held_out) for m in (model, tmp_path / "model.arpa"))
    assert ours.with_unknown == pytest.approx(theirs.with_unknown, 1e-4)


def test_workers_and_memory_change_nothing(sentences):
    shards = [encode_sentences(sentences[:1500]), encode_sentences(sentences[1500:])]
    assert_identical(
        generalised(shards, 3, executor=LocalExecutor(1), max_ngrams=30_000),
        generalised(shards, 3, executor=LocalExecutor(3), max_ngrams=30_000, memory="1M"),
    )


def test_min_counts_keep_rare_ngrams_from_being_added(sentences):
    shards = [encode_sentences(sentences)]
    model = estimate(shards, 3, min_counts=[0, 0, 2])
    free, held = (generalise(model, lambda: shards, min_counts=c) for c in ((), [0, 0, 2]))
    assert held.counts[1] == free.counts[1]
    assert held.counts[2] < 1.05 * model.counts[2] < free.counts[2]


def test_a_size_under_the_vocabulary_is_refused(sentences):
    with pytest.raises(InputError, match="max_ngrams=10 is less than"):
        generalised([encode_sentences(sentences[:50])], 3, max_ngrams=10)
