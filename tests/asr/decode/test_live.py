"""Live decoding against decoding at once."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr.decode import build_decoder, reference, scoring
from asr.decode.live import PAUSE_FRAMES, SILENCE_FRAMES
from asr.errors import InputError

Z = "\u200c"
ENGINES = [
    {"engine": "greedy"},
    {"engine": "fast", "weak_letters": "h"},
    {"engine": "fast", "exact": True, "beam_width": 10},
    {"engine": "pyctcdecode", "weak_letters": "h", "beam_width": 5},
    {"engine": "pyctcdecode", "exact": True, "beam_width": 5},
]
PAUSE = "_" * (PAUSE_FRAMES // 2)
WORDS = [*"the cat sat on a moth tom tomcat zebra".split(), "tom cat", "tom zebra", PAUSE, "___"]


@pytest.fixture(scope="module")
def lm(write_lm, sentences):
    return write_lm([*sentences, f"the tom{Z}cat sat"])


@pytest.fixture(scope="module", params=ENGINES, ids=lambda each: "-".join(map(str, each.values())))
def make(request, lm):
    model = None if request.param["engine"] == "greedy" else lm
    return lambda labels: build_decoder(labels, model, **request.param)


@pytest.fixture(scope="module")
def say(speak):
    def emissions(text, labels, **options):
        space = " " if " " in labels else "▁"
        return speak([{"_": "", " ": space}.get(each, each) for each in text], labels, **options)

    return emissions


def chunks(emissions, size):
    return [emissions[start : start + size] for start in range(0, len(emissions), size)]


@settings(max_examples=25)
@given(
    words=st.lists(st.sampled_from(WORDS), max_size=14),
    seed=st.integers(0, 1000),
    bpe=st.booleans(),
    sizes=st.lists(st.integers(0, 40) | st.just(1), max_size=20),
)
def test_any_chunks_give_the_offline_hypothesis(make, labels, pieces, say, words, seed, bpe, sizes):
    alphabet = pieces if bpe else labels
    emissions = say(" ".join(words), alphabet, clarity=7, noise=1.5, seed=seed)
    emissions = emissions.repeat(np.random.default_rng(seed).integers(1, 3, len(emissions)), axis=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "_ENOUGH_TO_JUDGE", 15.0)
        patch.setattr(reference, "_SHORTEST_PART", 30)
        patch.setattr(reference, "_SHORTEST_GUESSED_PART", 8)
        patch.setattr(reference, "_MOST_FRAMES_WHOLE", 100)
        decoder = make(alphabet)
        expected, live, final = decoder.decode(emissions), decoder.start(), 0
        for start, stop in pairwise([0, *np.cumsum(sizes, dtype=int), None]):
            partial = live.feed(emissions[start:stop])
            assert partial.text.split() == [word.text for word in partial.words]
            assert len(partial.final_words) >= final
            final = len(partial.final_words)
            assert partial.final_words == expected.words[:final]
        assert live.finish() == expected


def test_a_partial_result_has_all_that_was_heard(make, labels, say, sentences):
    live, text = make(labels).start(), ""
    for sentence in sentences[:4]:
        text += f"{sentence} "
        assert live.feed(say(f"{sentence} ", labels)).text == text.strip()
    assert live.feed(say("the", labels)).text == f"{text}the"


@pytest.mark.parametrize("engine", ["fast", "pyctcdecode"])
def test_a_pause_makes_every_word_final(lm, labels, say, engine):
    live = build_decoder(labels, lm, engine=engine).start()
    assert live.feed(say("the tom cat", labels)).pending == 2
    partial = live.feed(say(PAUSE, labels))
    assert (partial.text, partial.pending) == (f"the tom{Z}cat", 0)


def test_a_stream_may_have_its_own_pause(make, labels, say):
    live = make(labels).start(pause=8)
    assert live.feed(say("a cat___", labels)).pending > 0
    assert live.feed(say("__", labels)).pending == 0


def test_words_become_final_in_unbroken_speech(lm, labels, say, sentences):
    live = build_decoder(labels, lm, engine="fast").start()
    emissions = say(" ".join(sentences), labels, clarity=7, noise=1)
    assert max([live.feed(chunk).pending for chunk in chunks(emissions, 10)][15:]) <= 4


def test_taken_words_are_handed_over_once(make, labels, say, sentences):
    decoder = make(labels)
    emissions = say(f" {PAUSE}".join(sentences) + "_" * SILENCE_FRAMES + "a cat", labels)
    live, taken = decoder.start(), []
    for chunk in chunks(emissions, 70):
        live.push(chunk)
        taken += live.take()
    rest, expected = live.finish(), decoder.decode(emissions)
    assert (*taken, *rest.words) == expected.words
    assert len(rest.words) <= 2
    assert rest.score == expected.score


@pytest.mark.parametrize("text", ["the cat sat on a mat " * 5, "_" * 100, " " * 100])
def test_memory_does_not_grow_with_the_stream(make, labels, say, text):
    live, chunk = make(labels).start(), say(text, labels)

    def most_held(chunks):
        held = 0
        for _ in range(chunks):
            live.push(chunk)
            live.take()
            held = max(held, tracemalloc.get_traced_memory()[0])
        return held

    most_held(20)
    tracemalloc.start()
    try:
        early, _, late = most_held(20), most_held(20), most_held(20)
    finally:
        tracemalloc.stop()
    assert late - early < 10 * chunk.nbytes


def test_streams_share_a_decoder_across_threads(make, labels, say, sentences):
    decoder = make(labels)
    batch = [say(text, labels, clarity=6, noise=1.5, seed=1) for text in sentences]

    def follow(emissions):
        live = decoder.start()
        for chunk in chunks(emissions, 9):
            live.feed(chunk)
        return live.finish()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(follow, batch)) == decoder.decode_batch(batch)


def test_a_refused_chunk_leaves_the_stream_as_it_was(make, labels, say):
    live = make(labels).start()
    live.feed(say("a c", labels))
    with pytest.raises(InputError, match="NaN"):
        live.feed(np.full((3, len(labels)), np.nan))
    with pytest.raises(InputError, match="one row for each frame"):
        live.feed(np.zeros(len(labels)))
    buffer = say("at", labels)
    live.feed(buffer)
    buffer[:] = 0  # The caller may use its array again.
    assert live.finish().text == "a cat"
    with pytest.raises(InputError, match="this stream is finished"):
        live.feed(buffer)


def test_shifted_labels_are_refused_however_short_the_chunks(labels, say, speak):
    live = build_decoder([*labels[1:], ""], engine="greedy").start()
    with pytest.raises(InputError, match="column 0 behaves as the blank"):
        for chunk in chunks(say("the cat sat " * 20, labels), 2):
            live.feed(chunk)
    live = build_decoder(labels, engine="greedy").start()
    live.feed(speak("hahahahahaha", labels)[::2])
    live.feed(say(" the cat sat on the mat", labels))
    assert live.finish().text.startswith("hahahahahaha the")
