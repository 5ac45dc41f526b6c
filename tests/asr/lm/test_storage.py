import subprocess

import numpy as np
import pytest

from asr.errors import InputError
from asr.lm import (
    check_writable,
    load_kenlm,
    measure_perplexity,
    read_model,
    read_words,
    storage,
    write_model,
)
from tests.asr.lm.reference import assert_identical


@pytest.mark.parametrize("name", ["مدل.arpa", "m.ARPA.GZ", "m.arpa.xz", "m.npz", "m.bin", "m.trie"])
def test_every_kind_of_file_holds_the_same_model(trigram, held_out, tmp_path, name, request, capfd):
    if name in ("m.bin", "m.trie"):
        request.getfixturevalue("kenlm_programs")
    write_model(trigram, tmp_path / name)
    assert sorted(read_words(tmp_path / name)) == sorted(trigram.words[3:])
    expected = measure_perplexity(trigram, held_out).perplexity
    assert measure_perplexity(tmp_path / name, held_out).perplexity == pytest.approx(expected, 1e-5)
    assert capfd.readouterr() == ("", "")


def test_a_binary_has_its_words_beside_it(trigram, tmp_path, kenlm_programs):
    write_model(trigram, tmp_path / "m.bin")
    assert (tmp_path / "m.bin.words").read_text("utf-8").split() == trigram.words[3:]
    with pytest.raises(InputError, match="give its ARPA file"):
        read_model(tmp_path / "m.bin")


def test_a_binary_without_words_needs_the_list(trigram, tmp_path, kenlm_programs):
    write_model(trigram, tmp_path / "m.arpa")
    command = [kenlm_programs["build_binary"], "-v", tmp_path / "m.arpa", tmp_path / "m.bin"]
    subprocess.run(command, check=True, capture_output=True)
    with pytest.raises(InputError, match=r"m\.bin\.words"):
        read_words(tmp_path / "m.bin")
    (tmp_path / "m.bin.words").write_text("one\r\ntwo\r\n")
    assert read_words(tmp_path / "m.bin") == ["one", "two"]


@pytest.mark.parametrize("name", ["m.bin", "m.npz", "m.arpa.gz"])
def test_a_truncated_file_is_refused_in_one_line(trigram, tmp_path, name, kenlm_programs):
    write_model(trigram, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(InputError, match=rf"^[^\n]*{name}[^\n]*again[^\n]*$"):
        load_kenlm(path)


def test_without_build_binary_the_error_says_how_to_get_it(trigram, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(storage, "_BUILT_PROGRAMS", tmp_path)
    check_writable(tmp_path / "m.arpa")
    with pytest.raises(InputError, match="scripts/build_kenlm"):
        check_writable(tmp_path / "m.bin")
    with pytest.raises(InputError, match="scripts/build_kenlm"):
        write_model(trigram, tmp_path / "m.bin")
    assert not list(tmp_path.iterdir())


def test_npz_is_exact_under_any_name(trigram, tmp_path):
    write_model(trigram, tmp_path / "m.npz")
    assert_identical(read_model((tmp_path / "m.npz").rename(tmp_path / "m.lm")), trigram)


@pytest.mark.parametrize("array", ["word", "suffix", "first_child", "counts"])
def test_an_npz_that_points_outside_itself_is_refused(trigram, tmp_path, array):
    write_model(trigram, path := tmp_path / "m.npz")
    stored = dict(np.load(path))
    stored[array][-1] = 10**8
    np.savez(path, **stored)
    with pytest.raises(InputError, match="not an n-gram model"):
        read_model(path)


@pytest.mark.parametrize("reader", [load_kenlm, read_model, read_words])
def test_a_missing_file_or_a_folder_is_named(tmp_path, reader):
    for path in (tmp_path / "none.arpa", tmp_path):
        with pytest.raises(InputError, match="check the path"):
            reader(path)


def test_pyctcdecode_finds_every_word(trigram, tmp_path):
    language_model = pytest.importorskip("pyctcdecode.language_model")
    write_model(trigram, tmp_path / "m.arpa")
    assert language_model.load_unigram_set_from_arpa(str(tmp_path / "m.arpa")) == set(trigram.words)


def test_flashlight_scores_as_we_do(trigram, held_out, tmp_path):
    flashlight = pytest.importorskip("flashlight.lib.text.decoder.kenlm")
    from flashlight.lib.text.dictionary import Dictionary

    write_model(trigram, tmp_path / "m.arpa")
    theirs = flashlight.KenLM(str(tmp_path / "m.arpa"), Dictionary(trigram.words))
    words = [word for word in " ".join(held_out[:9]).split() if word in trigram.word_ids]
    state = theirs.start(False)
    for at, word in enumerate(words):
        state, log_prob = theirs.score(state, trigram.word_ids[word])
        assert log_prob == pytest.approx(trigram.log_prob(word, ["<s>", *words[:at]]), abs=1e-4)
