"""Our own scoring, which both engines share."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.decode import DecoderSettings, build_decoder
from asr.decode.hearing import doubt_of

Z = "\u200c"
ENGINES = ["pyctcdecode", "fast"]


@pytest.fixture(scope="module")
def lm(write_lm, sentences):
    return write_lm([*sentences, f"the tom{Z}cat sat"])


def blend(speak, labels, said, misheard, share):
    rival = np.exp(speak(misheard, labels, 30))
    return share * np.exp(speak(said, labels, 30)) + (1 - share) * rival


@given(
    words=st.lists(st.sampled_from("the cat tom cats zebra a sea bed".split()), max_size=3),
    seed=st.integers(0, 1000),
    bpe=st.booleans(),
    hotwords=st.sampled_from([(), (f"sea{Z}bed", "zebra")]),
)
def test_both_engines_give_a_text_the_same_score(
    lm, labels, pieces, speak, words, seed, bpe, hotwords
):
    alphabet, tokens = (pieces, "▁".join(words)) if bpe else (labels, " ".join(words))
    emissions = speak(tokens, alphabet, clarity=9, noise=1.2, seed=seed)
    ours, theirs = (
        build_decoder(
            alphabet, lm, engine=engine, hotwords=hotwords, beam_width=200, beta=0.5
        ).decode(emissions)
        for engine in ENGINES
    )
    assert (ours.text, ours.lm_score) == (theirs.text, pytest.approx(theirs.lm_score, abs=1e-3))
    assert ours.acoustic_score == pytest.approx(theirs.acoustic_score, abs=0.01)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_unknown_word_is_judged_by_its_spelling(arpa, labels, speak, engine):
    heard = blend(speak, labels, "the rath", "the rzth", 0.3)
    options = {"engine": engine, "alpha": 0.5}
    assert build_decoder(labels, arpa, **options).decode(heard).text == "the rath"
    assert build_decoder(labels, arpa, exact=True, **options).decode(heard).text == "the rzth"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_trace_of_a_weak_letter_is_enough(arpa, labels, speak, engine):
    def text(share, **options):
        heard = blend(speak, labels, "a moth", [*"a mot", ""], share)
        return build_decoder(labels, arpa, engine=engine, alpha=1, **options).decode(heard).text

    assert text(2e-4, weak_letters="h") == "a moth"
    assert text(2e-4) == text(1e-9, weak_letters="h") == "a mot"
    assert text(2e-4, weak_letters="h", exact=True) == "a mot"


def test_doubt_is_the_rivals_share_of_the_frames_that_write():
    frames = np.array([[0.0, 0.7, 0.3], [0.0, 0.1, 0.9], *[[1.0, 0.0, 0.0]] * 50], np.float32)
    assert doubt_of(frames, 0) == pytest.approx(0.2, abs=1e-6)
    assert doubt_of(frames[:0], 0) == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_the_default_alpha_follows_the_doubt_and_a_given_one_does_not(arpa, labels, speak, engine):
    def lm_score(clarity, **options):
        decoder = build_decoder(labels, arpa, engine=engine, **options)
        return decoder.decode(speak("the cat sat", labels, clarity)).lm_score

    assert lm_score(20) == pytest.approx(lm_score(20, alpha=0.3))
    assert lm_score(5) > 2 * lm_score(20) > 0
    assert lm_score(5, alpha=0.8) == pytest.approx(lm_score(20, alpha=0.8))


def test_only_weights_that_hold_for_every_recording_are_reported():
    assert set(DecoderSettings().fixed_weights) == {"beta", "unknown_offset"}
    assert DecoderSettings(alpha=1).fixed_weights["letter_bonus"] == pytest.approx(1.55)
    assert DecoderSettings(exact=True).fixed_weights["alpha"] == 0.65


@pytest.mark.parametrize("exact", [False, True])
def test_long_silences_keep_their_frames_and_their_probability(arpa, labels, speak, exact):
    tokens = [*[""] * 40, *"the", *[""] * 30, *" ca", *[""] * 5, "t", *[""] * 20]
    emissions = speak(tokens, labels, clarity=10)
    best = build_decoder(labels, arpa, exact=exact).decode(emissions)
    greedy = build_decoder(labels, engine="greedy").decode(emissions)
    assert [word[:3] for word in best.words] == [word[:3] for word in greedy.words]
    each = -math.log(1 + (len(labels) - 1) * math.exp(-10))
    assert best.acoustic_score == pytest.approx(each * len(emissions), rel=1e-2)
