"""A half-space in a known word matches a half-space, a space or nothing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyctcdecode import BeamSearchDecoderCTC

from asr.decode import build_decoder, export_decoder
from asr.errors import InputError
from asr.lm import read_arpa, write_model
from asr.lm.storage import find_program

Z = "\u200c"
LINES = [
    f"the tom{Z}cat sat on a door{Z}mat",
    f"a tom{Z}cat ate the rat",
    f"the tom{Z}cat ate a non{Z}tom{Z}cat",
    "tom sat on the door",
    "is it tom cat said",
    "is it tom cat said",
]


@pytest.fixture(scope="module")
def lm(write_lm):
    return write_lm(LINES * 3)


def blur(speak, labels, said, misheard):
    return np.log(0.4 * np.exp(speak(said, labels)) + 0.6 * np.exp(speak(misheard, labels)))


@pytest.mark.parametrize("respell", [None, lambda word: word.replace(Z, "")])
@pytest.mark.parametrize("joint", ["", " ", Z])
def test_any_habit_gives_the_models_words(search, lm, labels, speak, joint, respell):
    labels = [*labels, Z]
    decoder = build_decoder(labels, lm, respell=respell, **search)
    said = LINES[0].replace(Z, joint)
    best = decoder.decode(blur(speak, labels, said, said.replace("mat", "mot")))
    assert best.text == LINES[0]
    assert best.words[1][:3] == (f"tom{Z}cat", 8, 19 + 2 * len(joint))
    joined = decoder.decode(speak(LINES[0].replace(Z, ""), labels))
    assert best.lm_score == pytest.approx(
        joined.lm_score, abs=decoder.settings.weights[3] * 2.1 + 1e-4
    )


def test_the_half_spaces_of_one_word_may_differ(search, lm, labels, speak):
    best = build_decoder(labels, lm, **search).decode(speak("the tomcat ate a non tomcat", labels))
    assert best.text == LINES[2]


def test_the_model_decides_whether_a_space_ends_the_word(search, lm, labels, speak):
    decoder = build_decoder(labels, lm, **search)
    for line in LINES:
        best = decoder.decode(speak(line.replace(Z, " "), labels))
        assert (best.text, best.acoustic_score) == (line, pytest.approx(0, abs=0.01))


def test_pieces_go_on_past_a_space(search, lm, pieces, speak):
    tokens = ["▁the", "▁", *"tom", "▁c", "at", "▁a", *"te", "▁a", "▁", *"non", "▁", *"tomc", "at"]
    best = build_decoder(pieces, lm, **search).decode(speak(tokens, pieces))
    assert best.text == LINES[2]
    assert best.words[1].start <= 4
    assert best.words[1].end == 13


@pytest.mark.parametrize("text", ["a non sat", "a non zebra sat", "the non", "non a"])
def test_a_first_part_before_another_word_stays_apart(search, lm, labels, speak, text):
    emissions = speak(text + " ", labels)
    greedy = build_decoder(labels, engine="greedy").decode(emissions)
    best = build_decoder(labels, lm, **search).decode(emissions)
    assert [word[:3] for word in best.words] == [word[:3] for word in greedy.words]


def test_a_kenlm_binary_serves_too_but_cannot_be_split(lm, labels, speak, tmp_path):
    try:
        find_program("build_binary")
    except InputError:
        pytest.skip("KenLM's programs are not built")
    write_model(read_arpa(lm), binary := tmp_path / "model.bin")
    heard = speak(LINES[0].replace(Z, " "), labels)
    assert build_decoder(labels, binary).decode(heard).text == LINES[0]
    with pytest.raises(InputError, match="give its ARPA file"):
        export_decoder(tmp_path / "out", [*labels, Z], binary, half_space="space")


def test_a_hotword_is_heard_in_parts(search, lm, labels, speak):
    decoder = build_decoder(labels, lm, hotwords=[f"sea{Z}bed"], **search)
    assert decoder.decode(blur(speak, labels, "a sea bed", "a sea bid")).text == f"a sea{Z}bed"


def test_an_nbest_list_has_each_text_once(search, lm, labels, speak):
    found = build_decoder(labels, lm, **search).nbest(speak("a tom cat", labels, 4, 1), 20)
    assert len({each.text for each in found}) == len(found) > 5


def test_a_long_recording_is_not_cut_inside_a_word(lm, labels, speak):
    text = " ".join([LINES[2]] * 70)
    assert build_decoder(labels, lm).decode(speak(text.replace(Z, " "), labels)).text == text


@given(
    words=st.lists(st.sampled_from("the tom cat non door mat zebra sea bed".split()), max_size=6),
    seed=st.integers(0, 1000),
    width=st.sampled_from([1, 3, 20]),
    bpe=st.booleans(),
    hotwords=st.sampled_from([(), (f"sea{Z}bed", f"tom{Z}cat")]),
)
def test_exact_search_agrees_with_pyctcdecode(
    lm, labels, pieces, speak, words, seed, width, bpe, hotwords
):
    alphabet, tokens = (pieces, "▁".join(words)) if bpe else (labels, " ".join(words))
    emissions = speak(tokens, alphabet, clarity=6, noise=1.5, seed=seed)
    options = {"exact": True, "beam_width": width, "hotwords": hotwords, "beta": 0.5}
    ours, theirs = (
        build_decoder(alphabet, lm, engine=engine, **options).decode(emissions)
        for engine in ("fast", "pyctcdecode")
    )
    assert (ours.text, ours.score) == (theirs.text, pytest.approx(theirs.score, abs=1e-3))


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize(("habit", "joint"), [("join", ""), ("space", " "), ("keep", Z)])
def test_an_export_serves_any_habit(lm, labels, speak, tmp_path, habit, joint, told):
    labels = [*labels, Z]
    export_decoder(tmp_path / "out", labels, lm, half_space=habit if told else None)
    plain = BeamSearchDecoderCTC.load_from_dir(str(tmp_path / "out"), "utf-8")
    said = LINES[0].replace(Z, joint)
    assert plain.decode(blur(speak, labels, said, said.replace("mat", "sat"))) == said
