import json

import pytest
from pyctcdecode import BeamSearchDecoderCTC

from asr.decode import DecoderSettings, build_decoder, export_decoder
from asr.errors import InputError


def without_hyphens(word):
    return word.replace("-", "")


def test_plain_pyctcdecode_loads_the_export_and_scores_alike(write_lm, sentences, speak, tmp_path):
    labels = ["<pad>", "<s>", "|", *"ABCDEHIMNORSTZ"]
    lm = write_lm(
        [*sentences, "tomcat", *(f"{word} tom-cat" for word in "a the that on in".split())]
    )
    settings = DecoderSettings(alpha=1, beta=0.25, unknown_offset=-4)
    export_decoder(tmp_path / "out", labels, lm, settings, respell=without_hyphens)

    plain = BeamSearchDecoderCTC.load_from_dir(str(tmp_path / "out"), "utf-8")
    emissions = speak("THE|TOMCAT|ATE|A|ZEBRA", labels, blank="<pad>")
    ours = build_decoder(labels, lm, settings, exact=True, respell=without_hyphens).decode(
        emissions
    )
    text, _, _, _, score = plain.decode_beams(emissions)[0]
    assert (text, ours.text) == ("THE TOMCAT ATE A ZEBRA", "the tom-cat ate a zebra")
    assert score == pytest.approx(ours.score, abs=1e-3)


def test_an_export_replaces_nothing_and_leaves_nothing_when_refused(arpa, labels, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        export_decoder(tmp_path, labels, arpa)
    with pytest.raises(InputError, match="cannot write"):
        export_decoder(tmp_path / "notes" / "out", labels, arpa)
    for own in (DecoderSettings("fast", alpha=1), DecoderSettings(alpha=1, letter_bonus=1)):
        with pytest.raises(InputError, match="not for plain pyctcdecode"):
            export_decoder(tmp_path / "out", labels, arpa, own)
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_hotwords_are_stored_where_pyctcdecode_still_loads(arpa, labels, tmp_path, caplog):
    export_decoder(tmp_path / "out", labels, arpa, hotwords=["ZEBRA bar\u200cn"], half_space="join")
    assert (tmp_path / "out" / "hotwords.txt").read_text().split() == ["barn", "zebra"]
    assert "hotwords.txt" in caplog.text
    BeamSearchDecoderCTC.load_from_dir(str(tmp_path / "out"), "utf-8")


def test_an_export_with_byte_pieces_and_punctuation(write_lm, speak, tmp_path, caplog):
    labels = ["<unk>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", "▁a", *"acft.", "<blk>"]
    export_decoder(tmp_path / "out", labels, write_lm(["a café", "a fat\u200ccat"]))
    plain = BeamSearchDecoderCTC.load_from_dir(str(tmp_path / "out"), "utf-8")
    heard = speak(["▁a", "▁", *"caf", "<0xC3>", "<0xA9>", ".", "▁a"], labels, blank="<blk>")
    assert plain.decode(heard) == "a caf<0xC3><0xA9> a"
    unigrams = (tmp_path / "out" / "language_model" / "unigrams.txt").read_text().split()
    assert {"caf<0xC3><0xA9>", "fat", "fatcat"} <= set(unigrams)
    assert "byte pieces" in caplog.text


@pytest.mark.parametrize("half_space", ["join", "space", None])
def test_the_map_restores_half_spaces(write_lm, sentences, labels, tmp_path, half_space):
    lm = write_lm(
        [*sentences, *(f"{w} the cat" for w in "abcdehimn"), "a tom\u200ccat", "the\u200ccat"]
    )
    export_decoder(tmp_path / "out", labels, lm, hotwords=["ze\u200cbra"], half_space=half_space)
    joined = {"tomcat": "tom\u200ccat", "thecat": "the\u200ccat", "zebra": "ze\u200cbra"}
    spaced = {"tom cat": "tom\u200ccat", "ze bra": "ze\u200cbra"}  # "the cat" is mostly two words.
    expected = {"join": joined, "space": spaced, None: joined | spaced}[half_space]
    assert json.loads((tmp_path / "out" / "spellings.json").read_bytes()) == expected
