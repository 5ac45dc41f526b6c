import math
from dataclasses import asdict, replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr import lm
from asr.errors import InputError
from asr.io.alternations import find_wordings, format_wordings
from asr.lm import wordings
from asr.lm.mixing import token_probabilities

kenlm = pytest.importorskip("kenlm")

CORPUS = ["a b c", "a a b", "b c", "c a b c a", "b b", "a c b a", "c", "a b a b c"]
options = st.lists(st.sampled_from("aabcxy"), max_size=3).map(tuple)
choices = st.lists(options, min_size=2, max_size=3, unique=True).map(tuple)
references = st.lists(choices, min_size=1, max_size=4).map(tuple)


@pytest.fixture(scope="module", params=[2, 4])
def models(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "m.arpa"
    lm.write_arpa(model := lm.estimate(lm.encode_sentences(CORPUS), request.param), path)
    for each in (model, path):
        lm.measure_perplexity(each, ["{ a / b }"])
    return model, path, lm.load_kenlm(path)


def spelled_out(reference):
    return sorted({" ".join(sum(way, ())) for way in product(*reference)})


@settings(max_examples=60, deadline=None, derandomize=True)
@given(references)
def test_the_sum_is_kenlms_over_each_distinct_wording(models, reference):
    *ours, theirs = models
    ways = [list(theirs.full_scores(text)) for text in spelled_out(reference)]
    comparable = sum(math.prod(0.9 * 10**p * (not oov) + 1e-6 for p, _, oov in w) for w in ways)
    raw = sum(10 ** sum(p for p, _, _ in way) for way in ways)
    words = sum(len(choice[0]) for choice in reference)
    for model in ours:
        found = lm.measure_perplexity(model, [format_wordings(reference)])
        assert found.perplexity == pytest.approx(comparable ** (-1 / (words + 1)), 1e-4)
        assert found.with_unknown == pytest.approx(raw ** (-1 / (words + 1)), 1e-4)
        assert (found.words, found.sentence_tokens) == (words, [words + 1])
        fewest = min(sum(oov for _, _, oov in way) for way in ways)
        assert found.unknown_rate == fewest / max(words, 1)


def test_hits_are_those_of_the_best_known_wording(models):
    for model in models[:2]:
        found = lm.measure_perplexity(model, ["a { x / b / c c c } c"])
        expected = lm.measure_perplexity(model, ["a b c"])
        assert found.hits == expected.hits
        assert found.without_unknown == pytest.approx(expected.without_unknown)


def test_sentences_keep_their_order_and_a_repeat_adds_nothing(models):
    plain = ["a b", "c a a", "b <s> <s>", "x c c c"]
    worded = ["a { b / b }", "c a a", "", "{ b <s> <s> / b <s> <s> }", "x c c c"]
    found, expected = (asdict(lm.measure_perplexity(models[0], t)) for t in (worded, plain))
    expected["sentence_log_probs"] = pytest.approx(expected["sentence_log_probs"])
    for name in ("perplexity", "sentence_log_probs", "sentence_tokens", "hits"):
        assert found[name] == (pytest.approx(expected[name]) if name[0] == "p" else expected[name])


def test_many_alternations_take_linear_time_and_do_not_underflow(models):
    found = lm.measure_perplexity(models[0], ["{ x / y } " * 3000])
    assert found.sentence_log_probs[0] == pytest.approx(3000 * math.log10(2e-6), abs=2)


def test_wordings_that_take_exponential_time_are_refused(models, monkeypatch):
    monkeypatch.setattr(wordings, "MOST_ARCS", 5000)
    with pytest.raises(InputError, match="too many wordings"):
        lm.measure_perplexity(models[0], ["{ a / b / @ } " * 30 + "a" + " { a / b }" * 30])


def test_a_summed_perplexity_has_no_ratio_to_one_of_first_wordings(models):
    summed, first = (lm.measure_perplexity(models[0], [text]) for text in ("{ a / b }", "a"))
    for other in (first, replace(first, summed_sentences=None)):
        with pytest.raises(InputError, match="different texts"):
            lm.perplexity_ratio(summed, other)


def test_fitted_weights_are_the_best_for_the_sum():
    models = [lm.estimate(lm.encode_sentences(text), 2) for text in (CORPUS, ["x y", "y a x"] * 2)]
    dev = ["{ a b / x } { c / y / @ }", "{ c / y } a { b / x }", "b c", "{ a / x } y"]
    ways = [
        [np.array([token_probabilities(m, [way]) for m in models]) for way in spelled_out(each)]
        for each in map(find_wordings, dev)
    ]

    def likelihood(share):
        return math.prod(sum(([share, 1 - share] @ p).prod() for p in each) for each in ways)

    best = max(np.linspace(0, 1, 501), key=likelihood)
    assert lm.fit_weights(models, dev)[0] == pytest.approx(best, abs=0.002)
    assert abs(lm.fit_weights(models, ["a b c", "c a b", "b c", "a y"])[0] - best) > 0.1


def test_a_sentence_is_said_in_any_of_its_wordings():
    sentences = list(map(find_wordings, ["{ a / b } c", "a { c / @ } d", "{ @ / b } a", "c c"]))
    assert wordings.said_in(sentences, ["b c", "a", "a c d d", "c"]) == {0, 2}
