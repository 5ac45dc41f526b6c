import math
import pickle
import random
import tempfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from asr.lm import (
    budget,
    count_distinct,
    counting,
    encode_alternatives,
    encode_sentences,
    estimate,
    load_kenlm,
    trie,
    write_arpa,
)
from asr.parallel import SERIAL
from tests.asr.lm.reference import (
    arpa_entries,
    assert_identical,
    assert_same_entries,
    assert_sums_to_one,
    entries,
    small_corpora,
    weighted_kneser_ney,
)


@pytest.fixture(scope="module")
def reordered(sentences):
    source = random.Random(0)
    corpus = []
    for sentence in sentences:
        words = sentence.split()
        cuts = [0, source.randrange(len(words)), source.randrange(len(words))]
        weights = 0.6, source.uniform(0, 0.3), source.uniform(0, 0.1)
        corpus.append(
            [(" ".join(words[c:] + words[:c]), w) for c, w in zip(cuts, weights, strict=True)]
        )
    return corpus


@pytest.mark.parametrize("order", range(2, 7))
def test_gives_the_numbers_of_lmplz(sentences, lmplz, order):
    model = estimate(encode_sentences(sentences), order)
    assert_same_entries(entries(model), arpa_entries(lmplz(sentences, order)), 1e-3)


def test_gives_the_numbers_of_lmplz_on_real_text(shared_data, lmplz):
    lines = (shared_data / "text" / "formal_dev.txt").read_text("utf-8").splitlines()
    model = estimate(encode_sentences(lines), 3)
    assert_same_entries(entries(model), arpa_entries(lmplz(lines, 3)), 1e-3)


def test_count_pruning_gives_the_numbers_of_lmplz(sentences, lmplz):
    model = estimate(encode_sentences(sentences), 4, min_counts=(0, 2, 3))
    theirs = arpa_entries(lmplz(sentences, 4, "--prune", "0", "1", "2"))
    assert_same_entries(entries(model), theirs, 1e-3)


def test_worked_example():
    # Fallback discounts. The unigrams a, b and </s> follow 1, 1 and 2 words, and lose half of the
    # total of 4, which <unk> shares with them: p(b) = 0.5/4 + 0.5/4.
    model = estimate(encode_sentences(["a b", "a"]), 2)
    assert 10 ** model.log_prob("b") == pytest.approx(0.25)
    assert 10 ** model.log_prob("b", ["a"]) == pytest.approx(0.5 / 2 + 0.5 * 0.25)
    assert 10 ** model.log_prob("other", ["a"]) == pytest.approx(0.5 * 0.125)


@given(small_corpora, st.integers(2, 6))
def test_weights_follow_the_definition_and_sum_to_one(corpus, order):
    model = estimate(encode_alternatives(corpus), order)
    assert_same_entries(entries(model), weighted_kneser_ney(corpus, order), 1e-3)
    assert_sums_to_one(model)


def test_weights_follow_the_definition_with_estimated_discounts(reordered, caplog):
    model = estimate(encode_alternatives(reordered[:600]), 3)
    assert "fallback" not in caplog.text
    assert_same_entries(entries(model), weighted_kneser_ney(reordered[:600], 3))


def test_what_every_variant_keeps_counts_once(sentences, trigram):
    tenths = encode_alternatives([(sentence, 0.1)] * 10 for sentence in sentences)
    assert_identical(estimate(tenths, 3), trigram)


def test_variants_of_weight_one_count_as_sentences(sentences, trigram):
    grouped = [[(each, 1.0) for each in sentences[at : at + 5]] for at in range(0, 3000, 5)]
    assert_identical(estimate(encode_alternatives(grouped), 3), trigram)


@pytest.mark.parametrize("copies, lines", [(1, 4), (3, 500)])
def test_small_or_repetitive_text_gets_a_model_and_a_note(
    sentences, copies, lines, caplog, tmp_path
):
    write_arpa(estimate(encode_sentences(sentences[:lines] * copies), 4), tmp_path / "m.arpa")
    assert "fallback discounts" in caplog.text
    assert -50 < load_kenlm(tmp_path / "m.arpa").score(sentences[0]) < 0


def test_an_order_longer_than_every_sentence_still_loads(tmp_path):
    model = estimate(encode_sentences(["a", "b"]), 6)
    assert model.counts == (5, 4, 2, 0, 0, 0)
    write_arpa(model, tmp_path / "m.arpa")
    assert load_kenlm(tmp_path / "m.arpa").order == 6


class Elsewhere:
    """An executor that shares no memory with its caller."""

    def map(self, function, shards):
        for shard in shards:
            copied, argument = pickle.loads(pickle.dumps((function, shard)))
            yield pickle.loads(pickle.dumps(copied(argument)))


@pytest.mark.parametrize("executor", [None, SERIAL, Elsewhere()])
@pytest.mark.parametrize("options", [{}, {"max_ngrams": 9000, "min_counts": (0, 0.1)}])
def test_shards_workers_and_spilling_change_nothing(reordered, executor, options, monkeypatch):
    whole = estimate(encode_alternatives(reordered), 4, **options)
    monkeypatch.setattr(counting, "_TOKENS_PER_TASK", 5000)
    monkeypatch.setattr(trie, "_ROWS_PER_PART", 3000)
    monkeypatch.setattr(budget, "_BLOCK_NODES", 1000)
    shards = (encode_alternatives(reordered[at : at + 700]) for at in range(0, 3700, 700))
    assert_identical(estimate(shards, 4, memory="1M", executor=executor, **options), whole)


def test_counts_go_to_disk_only_past_the_budget(sentences, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert estimate(encode_sentences(sentences), 4, memory="100M").order == 4
    with pytest.raises(InputError, match=r"cannot spill counts.*TMPDIR"):
        estimate(encode_sentences(sentences), 4, memory="1M")


@given(
    small_corpora,
    st.integers(2, 5),
    st.lists(st.sampled_from([0, 0.3, 1, 2]), max_size=3),
    st.none() | st.integers(10, 40),
    st.none() | st.integers(1, 5),
    st.sampled_from([1, 0.3, 3, (1, 1.5)]),
    st.sampled_from([None, {"new": 0.1}, {"a": 0.2, "new": 0.01}]),
)
def test_every_option_keeps_sums_at_one(corpus, order, floors, size, words, scale, extra):
    model = estimate(
        encode_alternatives(corpus),
        order,
        min_counts=floors,
        max_ngrams=size,
        max_words=words,
        discount_scale=scale,
        extra_words=extra,
    )
    assert_sums_to_one(model)
    assert model.size <= (size or math.inf)
    assert len(model.words) - 3 <= (words or math.inf)
    listed = entries(model)
    assert all(g[1:] in listed and g[:-1] in listed for g in listed if len(g) > 1)


def test_count_pruning_goes_by_expected_counts():
    corpus = [[("a b", 0.7), ("b a", 0.2)], [("a c", 0.9), ("b a", 0.1)], [("c b", 0.25)]]
    listed = entries(estimate(encode_alternatives(corpus), 2, min_counts=(0, 0.3)))
    assert ("b", "a") in listed
    assert ("c", "b") not in listed


def test_a_size_limit_is_met_exactly(sentences, trigram):
    shard = encode_sentences(sentences)
    assert count_distinct(shard, 3) == trigram.size
    assert estimate(shard, 3, max_ngrams=5000).size == 5000
    assert_identical(estimate(shard, 3, max_ngrams=trigram.size), trigram)


def test_a_vocabulary_cap_keeps_the_most_frequent_words(sentences):
    frequent = Counter(" ".join(sentences).split()).most_common(20)
    model = estimate(encode_sentences(sentences), 3, max_words=20)
    assert set(model.words[3:]) == {word for word, _ in frequent}


def test_extra_words_get_their_probability_and_the_rest_give_way(sentences, trigram):
    model = estimate(encode_sentences(sentences), 3, extra_words={"نو": 0.02}, min_counts=(1,))
    assert 10 ** model.log_prob("نو") == pytest.approx(0.02)
    assert 10 ** model.log_prob("واژه1") == pytest.approx(0.98 * 10 ** trigram.log_prob("واژه1"))


def test_scaled_discounts_scale_the_backoffs(sentences, trigram):
    model = estimate(encode_sentences(sentences), 3, discount_scale=(1, 1, 0.5))
    bigram = next(g for g in entries(trigram) if len(g) == 2)
    assert entries(model)[bigram][1] == pytest.approx(entries(trigram)[bigram][1] + math.log10(0.5))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"order": 1}, "order=1"),
        ({"order": 7}, "order=7"),
        ({"memory": "lots"}, "memory=lots"),
        ({"memory": 2}, "try 500M"),
        ({"min_counts": (0, -1)}, "min_counts"),
        ({"discount_scale": 0}, "discount_scale"),
        ({"discount_scale": math.nan}, "discount_scale"),
        ({"max_ngrams": 2}, "max_words="),
        ({"max_words": 0}, "max_words=0"),
        ({"extra_words": {"two words": 0.1}}, "two words"),
        ({"extra_words": {"x": 0.6, "y": 0.6}}, "sum to 1.2"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        estimate(encode_sentences(["a b"]), **{"order": 3, **options})


@pytest.mark.parametrize(
    "shards", [[], encode_sentences(["", " "]), encode_alternatives([[("a", 0)], []])]
)
def test_an_empty_corpus_is_refused(shards):
    with pytest.raises(InputError, match="no words"):
        estimate(shards, 3)
