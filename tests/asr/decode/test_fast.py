"""The fast engine against pyctcdecode, and against the definitions that it implements."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pyctcdecode
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.decode import build_decoder, fast
from asr.lm import read_arpa

TEXTS = st.lists(
    st.sampled_from(["the", "cat", "rat", "sat", "on", "a", "that", "zebra", "cats", "moth"]),
    min_size=1,
    max_size=5,
).map(" ".join)


def assert_same(ours, theirs):
    assert [each.text for each in ours] == [each.text for each in theirs]
    for mine, other in zip(ours, theirs, strict=True):
        assert mine.acoustic_score == pytest.approx(other.acoustic_score, abs=1e-3)
        assert mine.lm_score == pytest.approx(other.lm_score, abs=1e-3)


@given(
    text=TEXTS,
    seed=st.integers(0, 1000),
    width=st.sampled_from([1, 3, 20]),
    count=st.sampled_from([1, 5]),
    hotwords=st.sampled_from([(), ("zebra", "cats", "ca")]),
    with_lm=st.booleans(),
    bpe=st.booleans(),
)
def test_exact_search_gives_pyctcdecodes_hypotheses(
    arpa, labels, pieces, speak, text, seed, width, count, hotwords, with_lm, bpe
):
    alphabet, tokens = (pieces, text.replace(" ", "▁")) if bpe else (labels, text)
    emissions = speak(tokens, alphabet, clarity=6, noise=1.5, seed=seed)
    ours, theirs = (
        build_decoder(
            alphabet,
            arpa if with_lm else None,
            engine=engine,
            exact=True,
            beam_width=width,
            hotwords=hotwords,
            alpha=0.7,
            beta=0.9,
            unknown_offset=-3,
        ).nbest(emissions, count)
        for engine in ("fast", "pyctcdecode")
    )
    assert_same(ours, theirs)


@pytest.mark.parametrize("order", [2, 4, 6])
def test_exact_search_prunes_histories_as_pyctcdecode_does(
    write_lm, sentences, labels, speak, order
):
    lm = write_lm(sentences, order)
    ours = build_decoder(labels, lm, engine="fast", exact=True, beam_width=8)
    theirs = build_decoder(labels, lm, exact=True, beam_width=8)
    for seed in range(10):
        emissions = speak(" ".join(sentences[:2]), labels, clarity=5, noise=1.5, seed=seed)
        assert_same([ours.decode(emissions)], [theirs.decode(emissions)])


@pytest.mark.parametrize("engine", ["fast", "pyctcdecode"])
@pytest.mark.parametrize("hotwords", [[], ["zebra", "hats"]])
def test_scores_are_those_of_plain_pyctcdecode(arpa, labels, speak, sentences, engine, hotwords):
    words = sorted({word for line in sentences for word in line.split()})
    plain = pyctcdecode.build_ctcdecoder(labels, str(arpa), words)
    ours = build_decoder(
        labels, arpa, engine=engine, exact=True, hotwords=hotwords, alpha=0.5, beta=1.5
    )
    for seed in range(8):
        start = speak("the zebra sat on hats ", labels, clarity=7, noise=1.5, seed=seed)
        emissions = np.vstack([start, speak("a", labels)])  # No hypothesis ends in a space.
        text, _, _, acoustic, score = plain.decode_beams(
            emissions, prune_history=True, hotwords=hotwords
        )[0]
        best = ours.decode(emissions)
        assert best.text == text
        assert (best.acoustic_score, best.score) == pytest.approx((acoustic, score), abs=1e-3)


@pytest.mark.parametrize("exact", [True, False])
def test_an_unpruned_search_sums_every_alignment(write_lm, exact):
    labels = ["", " ", "a", "b"]
    lm = write_lm(["a b ab", "b a", "ab ab a"], order=2)
    probabilities = np.random.default_rng(0).dirichlet(np.ones(4), 6)
    expected = defaultdict(float)
    for path in itertools.product(range(4), repeat=6):
        text = "".join(labels[token] for token, _ in itertools.groupby(path))
        expected[" ".join(text.split())] += probabilities[range(6), path].prod()
    unpruned = {"beam_width": 2000, "beam_prune_logp": -math.inf, "token_min_logp": -math.inf}
    decoder = build_decoder(labels, lm, engine="fast", exact=exact, alpha=0.8, beta=0.3, **unpruned)
    found = {each.text: each for each in decoder.nbest(probabilities, 2000)}
    assert {text: math.exp(each.acoustic_score) for text, each in found.items()} == pytest.approx(
        expected, rel=1e-4
    )
    model = read_arpa(lm)
    log_prob = sum(
        model.log_prob(b, [a]) for a, b in itertools.pairwise(["<s>", "ab", "a", "</s>"])
    )
    assert found["ab a"].lm_score == pytest.approx(
        0.8 * math.log(10) * log_prob + 0.6 + 3 * decoder.settings.weights.letter_bonus, abs=1e-5
    )


def test_a_full_trail_is_compacted_without_changing_the_result(arpa, labels, speak, monkeypatch):
    emissions = speak("the cat sat on the mat " * 30, labels, clarity=5, noise=1.5)
    decoder = build_decoder(labels, arpa, engine="fast", beam_width=20)
    expected = decoder.nbest(emissions, 3)
    monkeypatch.setattr(fast, "_FIRST_TRAIL_STEPS", 30)
    monkeypatch.setattr(fast, "_FRAMES_AT_ONCE", 7)
    assert decoder.nbest(emissions, 3) == expected


def test_an_alphabet_of_hundreds_of_letters(write_lm, speak):
    letters = [chr(0x4E00 + number) for number in range(300)]
    words = [letters[70] + letters[number] for number in (3, 62, 63, 64, 200, 299)]
    labels = ["", " ", *letters]
    lm = write_lm([" ".join(words), " ".join(words[::-1])])
    emissions = speak(" ".join([*words, letters[70] + letters[201]]), labels, clarity=9, noise=1)
    ours = build_decoder(labels, lm, engine="fast", exact=True).nbest(emissions, 3)
    assert_same(ours, build_decoder(labels, lm, exact=True).nbest(emissions, 3))
    assert build_decoder(labels, lm, engine="fast").decode(emissions).text.split()[:6] == words


@pytest.mark.parametrize("exact", [True, False])
def test_ties_and_extreme_weights_still_give_a_hypothesis(arpa, labels, exact):
    extreme = {"alpha": 10, "beta": -50, "unknown_offset": -100, "hotword_weight": 100}
    for weights in ({}, extreme):
        decoder = build_decoder(
            labels, arpa, engine="fast", exact=exact, hotwords=["zz"], **weights
        )
        assert math.isfinite(decoder.decode(np.zeros((300, len(labels)))).score)
