import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.lm import encode_sentences, estimate, load_kenlm, write_arpa
from asr.lm.splitting import split_words

WORDS = st.sampled_from(["a", "b", "c", "a-b", "a-c", "b-a-d", "e-e", "a-b-c-d-e-f-g"])
CORPUS = st.lists(st.lists(WORDS, min_size=1, max_size=5).map(" ".join), min_size=1, max_size=8)


def split(model):
    return split_words(model, [word.split("-") for word in model.words])


def log_prob(model, words):
    words = ["<s>", *words, "</s>"]
    return sum(model.log_prob(words[at], words[:at]) for at in range(1, len(words)))


@pytest.mark.parametrize("text", ["x a-b y", "c-d c-e", "y x a-b", "a-f y y", "y zebra c-e"])
def test_a_text_with_one_reading_keeps_its_probability(text):
    model = estimate(encode_sentences(["x a-b y", "x a-f", "c-d x a-b", "y c-e c-d y"]), 3)
    parts = text.replace("-", " ").split()
    assert log_prob(split(model), parts) == pytest.approx(log_prob(model, text.split()), abs=1e-4)


def test_a_text_with_two_readings_gets_the_probability_of_both():
    model = estimate(encode_sentences(["x a-b", "a b x", "x a b", "b"]), 2)
    both = 10 ** model.log_prob("a-b") + 10 ** (model.log_prob("a") + model.log_prob("b", ["a"]))
    parts = split(model)
    assert parts.log_prob("a") + parts.log_prob("b", ["a"]) == pytest.approx(math.log10(both))


@given(CORPUS, st.integers(2, 5))
def test_the_result_sums_to_one_and_loads_in_kenlm(tmp_path_factory, corpus, order):
    model = split(estimate(encode_sentences(corpus), order))
    parts = ["<s>", *corpus[0].replace("-", " ").split()]
    for at in range(len(parts)):
        total = sum(10 ** model.log_prob(word, parts[: at + 1]) for word in model.words)
        assert total == pytest.approx(1, abs=1e-3)
    write_arpa(model, path := tmp_path_factory.mktemp("split") / "model.arpa")
    expected = log_prob(model, parts[1:])
    assert load_kenlm(path).score(" ".join(parts[1:])) == pytest.approx(expected, abs=1e-3)
