import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.lm import encode_sentences, estimate, load_kenlm, read_model, write_arpa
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


def test_an_ngram_that_is_less_likely_than_backing_off_leaves_the_result_sound(tmp_path):
    """After the word `a`, `b` is rare; so there is little to take from it after the part `a`."""
    unigrams = {"<unk>": 0.01, "</s>": 0.2, "a": 0.3, "x-a": 0.01, "b-c": 0.24, "b-d": 0.24}
    bigrams = {("a", "</s>"): 0.99, ("x-a", "b-c"): 0.001}
    backoffs = {head: (1 - p) / (1 - unigrams[word]) for (head, word), p in bigrams.items()}
    lines = ["\\data\\", "ngram 1=7", "ngram 2=2", "\\1-grams:", "-99\t<s>\t0"]
    lines += [
        f"{math.log10(p)}\t{w}\t{math.log10(backoffs.get(w, 1))}" for w, p in unigrams.items()
    ]
    lines += ["\\2-grams:", *(f"{math.log10(p)}\t{' '.join(w)}" for w, p in bigrams.items())]
    (path := tmp_path / "model.arpa").write_text("\n".join([*lines, "\\end\\\n"]))
    model = split(read_model(path))
    for context in (["x", "a"], ["x", "a", "b"]):
        total = sum(10 ** model.log_prob(word, context) for word in model.words)
        assert total == pytest.approx(1, abs=1e-3)
    assert model.log_prob("b", ["x", "a"]) > -5
