"""Padding, byte pieces, punctuation, and labels that do not fit."""

import numpy as np
import pytest
from scipy.special import softmax

from asr.decode import build_decoder
from asr.errors import InputError

BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


@pytest.mark.parametrize("fill", [-100, 0, -np.inf, 1 / 16, 7])
@pytest.mark.parametrize("form", [np.asarray, lambda x: x + 30, lambda x: softmax(x, axis=1)])
def test_padding_is_silence(build, labels, speak, fill, form):
    speech, padding = form(speak("a cat", labels, clarity=7)), np.full((30, len(labels)), fill)
    decoder = build(labels)
    plain, padded = decoder.decode(speech), decoder.decode(np.vstack([padding, speech, padding]))
    assert (padded.text, padded.score) == ("a cat", pytest.approx(plain.score, abs=0.05))
    assert [word.start - 30 for word in padded.words] == [word.start for word in plain.words]
    assert decoder.decode(padding).text == ""


def test_shifted_labels_are_refused(labels, speak):
    emissions = speak("the cat sat", labels)
    for wrong in ([*labels[1:], ""], labels[1:], ["<unk>", *labels[1:-1]], ["<pad>", *labels[2:]]):
        with pytest.raises(InputError, match="column 0 behaves as the blank"):
            build_decoder(wrong).decode(emissions)
    with pytest.raises(InputError, match="column 0 behaves as the blank"):
        build_decoder([*labels[1:], "<unk>"]).decode(emissions)
    with pytest.raises(InputError, match="do not fit 15 labels"):
        build_decoder([*labels[1:-1], "[PAD]"]).decode(emissions)


def test_byte_pieces_write_their_letters(search, write_lm, speak):
    labels = ["<unk>", *BYTES, "▁", "▁a", *"acefnt", "<blk>"]

    def said(text):
        pieces = [[x] if x in labels else [BYTES[byte] for byte in x.encode()] for x in text]
        return speak([piece for each in pieces for piece in each], labels, blank="<blk>")

    clear = said("a▁café▁€z")
    assert build_decoder(labels, engine="greedy").decode(clear).text == "a café €z"
    assert build_decoder(labels, **search).decode(clear).text == "a café €z"
    decoder = build_decoder(labels, write_lm(["a café", "a cat", "a fez"]), **search)
    assert decoder.decode(clear).text == "a café €z"
    doubtful = np.logaddexp(said("a▁café▁fez"), said("a▁cafè▁fey") + 0.3)
    assert decoder.decode(doubtful).text == "a café fez"
    assert decoder.decode(speak(["▁a", "▁", "<0xC3>"], labels, blank="<blk>")).text == "a"


@pytest.mark.parametrize("mark", [*".،؟!-«", "...", "▁.", "t."])
@pytest.mark.parametrize("spaced", [False, True])
def test_punctuation_leaves_its_neighbours_known(search, arpa, labels, pieces, speak, mark, spaced):
    is_bpe = len(mark) == 2
    alphabet, space = ([*pieces, mark], "▁") if is_bpe else ([*labels, mark], " ")
    after = [space] * (spaced or mark == "t.")

    def said(vowel):
        word = ["c", vowel, *"t" * (mark != "t."), mark]
        return speak([*"the", space, *word, *after, *"the", space, *word], alphabet)

    doubtful = np.logaddexp(said("a"), said("o") + 0.3)
    assert build_decoder(alphabet, arpa, **search).decode(doubtful).text == "the cat the cat"
    assert mark.strip("▁") in build_decoder(alphabet, engine="greedy").decode(doubtful).text


def test_an_apostrophe_that_the_model_uses_is_a_letter(search, write_lm, labels, speak):
    labels, lm = [*labels, "'", "."], write_lm(["it isn't .", "it is ."])
    best = build_decoder(labels, lm, **search).decode(speak("it isn't tom's.", labels))
    assert best.text == "it isn't tom's"
