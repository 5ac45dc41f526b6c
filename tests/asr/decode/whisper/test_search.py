"""The search, over a made-up Whisper whose chances are a function of the text so far."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.decode import DecoderSettings, Weights, build_decoder
from asr.decode.alphabet import GAP
from asr.decode.scoring import rules_of
from asr.decode.whisper.readings import Reader, Spelling, Words
from asr.decode.whisper.search import Limits, Search, together
from asr.decode.whisper.timing import sounding_span, token_starts

PIECES = [bytes([byte]) for byte in range(256)]
END = len(PIECES)
WEIGHTS = Weights(alpha=0.5, beta=0.0, unknown_offset=-1.0, letter_bonus=0.8)
CORPUS = ["the cat sat on the mat", "a dog ran to the cat", "the dog sat", "three cats"] * 3
CORPUS += ["او می‌رود", "او می‌رود خانه"]


class Tree:
    """Writes one of `texts`, a byte at a time, with these probabilities."""

    def __init__(self, texts):
        self._texts = {(*text.encode(), END): chance for text, chance in texts.items()}
        self.root = self._node(())

    def _node(self, tokens):
        shares = {}
        for text, chance in self._texts.items():
            if text[: len(tokens)] == tokens:
                shares[text[len(tokens)]] = shares.get(text[len(tokens)], 0) + chance
        logs = {token: math.log(share / sum(shares.values())) for token, share in shares.items()}
        likely = sorted(logs.items(), key=lambda step: -step[1])
        return SimpleNamespace(tokens=tokens, likely=likely, end_log_prob=logs.get(END, -99.0))

    def follow(self, parent, token):
        return self._node((*parent.tokens, token))


def result(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


@pytest.fixture(scope="module")
def lm(write_lm):
    return write_lm(CORPUS)


@pytest.fixture(scope="module")
def words(lm):
    return Words(lm, (), Spelling(read=lambda word: {"3": "three"}.get(word, word)))


def reader(words, weights=WEIGHTS):
    rules = rules_of(DecoderSettings(), weights, words.scores.order, words.unknown_log_prob)
    return Reader(words, rules)


def heard(words, texts, weights=WEIGHTS):
    search = Search(Tree(texts), PIECES, 400)
    ((best, *_),) = result(search.fused([reader(words, weights)], Limits(5, -10.0, -8.0)))
    return best.text


def score(words, text):
    own = reader(words)
    return own.finish(own.extend(own.start, text, 0)).score


@given(st.lists(st.sampled_from(["the", "cat", "sat", "mat", "dog", "tac", "hotter"]), min_size=1))
def test_a_text_scores_as_it_does_in_the_ctc_search(lm, words, said):
    text = " ".join(said)
    labels = ["", " ", *sorted(words.letters - {GAP})]
    emissions = 60.0 * np.eye(len(labels))[[at for each in text for at in (labels.index(each), 0)]]
    settings = DecoderSettings("fast").with_weights(WEIGHTS)
    found = build_decoder(labels, lm, settings).decode(emissions)
    assert found.text == text
    assert score(words, text) == pytest.approx(found.lm_score, abs=0.05 * len(said))


def test_a_word_takes_the_place_of_a_likelier_non_word(words):
    texts = {" The cat sad, on the mat.": 0.7, " The cat sat, on the mat.": 0.3}
    assert result(Search(Tree(texts), PIECES, 400).greedy()).text == " The cat sad, on the mat."
    assert heard(words, texts) == " The cat sat, on the mat."


def test_punctuation_and_case_change_no_score(words):
    assert score(words, " The cat, «sat»!") == score(words, "the cat sat")


def test_a_number_is_scored_as_its_words(words):
    assert score(words, "3 cats") > score(words, "4 cats")


def test_a_space_may_stand_for_a_half_space(words):
    own = reader(words)
    assert own.finish(own.extend(own.start, " او می رود", 0)).gaps == (6,)
    assert score(words, "او می رود") == pytest.approx(score(words, "او میرود"), abs=1e-4)
    assert words.written("«میرود»،") == "«می‌رود»،"


def test_strange_words_are_not_dropped(words):
    whole = " the cat hotter tacs nomad resentment dome"
    assert heard(words, {whole: 0.6, " the cat": 0.4}) == whole
    assert heard(words, {" hotter tacs nomad the cat sat": 0.6, " the cat sat": 0.4}) != (
        " the cat sat"
    )


def test_a_bonus_for_length_buys_no_loop_and_no_words_over_silence(words):
    lavish = WEIGHTS._replace(letter_bonus=3.0)
    assert heard(words, {" the cat": 0.6, " the cat" * 6: 0.4}, lavish) == " the cat"
    assert heard(words, {"": 0.6, " the cat sat": 0.4}, lavish) == ""


def test_a_word_is_repeated_only_as_often_as_whisper_repeats_it(words):
    assert heard(words, {" hot toe men dot": 0.6, " the the the the": 0.4}) == " hot toe men dot"
    assert heard(words, {" the the the cad": 0.6, " the the the cat": 0.4}) == " the the the cat"


def test_a_loop_of_whispers_own_is_left(words):
    texts = {" a dog" + " ran" * 90: 0.9, " a dog ran to the cat": 0.1}
    assert heard(words, texts) == " a dog ran to the cat"
    assert len(heard(words, {" a dog" + " ran" * 90: 1.0})) < 40


def test_hotwords_need_no_language_model():
    hot = Words(None, ["zebra"], Spelling())
    assert heard(hot, {" a zebro": 0.9, " a zebra": 0.1}, Weights(0, 0, 0)) == " a zebra"


def test_searches_that_run_together_give_their_own_results():
    searches = [Search(Tree({text: 1.0}), PIECES, 400).greedy() for text in ("long one", "", "b")]
    assert [path.text for path in result(together(searches))] == ["long one", "", "b"]


@given(st.lists(st.integers(8, 30), min_size=2, max_size=12))
def test_tokens_start_where_attention_moves_on(lengths):
    owners = np.repeat(np.arange(len(lengths)), lengths)
    attention = (owners == np.arange(len(lengths))[:, None]).astype(np.float32)
    starts = token_starts(np.stack([attention, attention]))
    assert np.abs(starts - np.cumsum([0, *lengths[:-1]])).max() <= 1


def test_a_word_leaves_out_the_pause_beside_it():
    sounds = np.repeat([True, False, True, False], [2, 30, 20, 10])
    assert sounding_span(sounds, 0, 62) == (32, 52)
    assert sounding_span(sounds, 5, 9) == (5, 9)
