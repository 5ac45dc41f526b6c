import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr import InputError, build_decoder, load_decoder
from asr.decode import DecoderSettings, Join, save_decoder
from asr.lm import read_model, write_model

Z = "\u200c"
JOINS = [Join("[a-z]+at", "s|ish", Z)]
SAID = "the tom cat sat on a zat ish hat and a ze bra met the cat s"


def without_hyphens(word):
    return word.replace("-", "")


SPELLING = {"respell": without_hyphens, "hotwords": [f"ze{Z}bra"], "joins": JOINS}


@pytest.fixture(scope="module")
def lm(write_lm, sentences):
    return write_lm([*sentences, f"the tom{Z}cat sat", "a hi-hat"])


@pytest.fixture(scope="module", params=["fast", "pyctcdecode"])
def pair(request, lm, labels, tmp_path_factory):
    folder, chosen = tmp_path_factory.mktemp("saved"), DecoderSettings(request.param, beta=0.5)
    save_decoder(folder, labels, lm, chosen, **SPELLING)
    return build_decoder(labels, lm, chosen, **SPELLING), load_decoder(folder)


@pytest.fixture
def folder(lm, labels, tmp_path):
    save_decoder(tmp_path / "out", labels, lm, DecoderSettings("fast"), **SPELLING)
    return tmp_path / "out"


def test_spelling_hotwords_and_joins_travel(pair, speak, labels):
    heard = speak(f"{SAID} hihat", labels)
    written = f"the tom{Z}cat sat on a zat{Z}ish hat and a ze{Z}bra met the cat{Z}s hi-hat"
    assert pair[1].decode(heard).text == written


@settings(max_examples=12)
@given(seed=st.integers(0, 999), chunk=st.integers(7, 60), pause=st.integers(0, 45))
def test_whole_or_live_it_gives_what_the_built_one_does(pair, speak, labels, seed, chunk, pause):
    built, loaded = pair
    tokens = [*SAID[:24], *[""] * (pause // 2), *SAID[24:]]
    heard = speak(tokens, labels, clarity=11, noise=1.5, seed=seed)
    expected = built.decode(heard)
    assert loaded.decode(heard).words == expected.words
    assert loaded.decode(heard).score == pytest.approx(expected.score, abs=1e-3)
    live = loaded.start()
    for start in range(0, len(heard), chunk):
        final = live.feed(heard[start : start + chunk]).final_words
        assert final == expected.words[: len(final)]
    assert live.finish()[:2] == expected[:2]


def test_a_pause_makes_the_last_word_final_and_joins_nothing(pair, speak, labels):
    live = pair[1].start()
    so_far = live.feed(speak([*"the cat ", *[""] * 20], labels))
    assert (so_far.text, so_far.pending) == ("the cat", 0)
    live.feed(speak("ish", labels))
    assert live.finish().text == "the cat ish"


def test_a_moved_folder_loads_without_torch_hydra_or_the_callers_code(folder, speak, labels):
    moved = folder.rename(folder.with_name("moved"))
    np.save(clip := moved.parent / "clip.npy", speak("the tom cat", labels))
    code = (
        "import sys, asr, numpy; decoder = asr.load_decoder(sys.argv[1]); live = decoder.start();"
        "live.feed(numpy.load(sys.argv[2])); print(ascii(live.finish().text)); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, moved, clip], capture_output=True, text=True)
    text, modules = done.stdout.splitlines()
    assert text == ascii(f"the tom{Z}cat")
    assert {"torch", "hydra", "omegaconf", "persenrich", "hazm"}.isdisjoint(modules.split())


def test_a_lexicon_from_other_code_is_made_again(folder, speak, labels, monkeypatch):
    heard = speak(SAID, labels, clarity=7, noise=2)
    expected = load_decoder(folder).decode(heard)
    monkeypatch.setattr("asr.decode.prepared._maker", lambda: "later")
    monkeypatch.setattr("asr.decode.prepared.NODE", None)
    assert load_decoder(folder).decode(heard) == expected


def test_settings_change_but_not_the_scoring(folder):
    assert load_decoder(folder, beam_width=7).settings.width() == 7
    assert len(pickle.dumps(load_decoder(folder))) < 2000  # Workers get paths, and not the model.
    with pytest.raises(InputError, match="export it again"):
        load_decoder(folder, exact=True)
    with pytest.raises(InputError, match="hotwords= cannot be set"):
        load_decoder(folder, hotwords=["tom"])


def test_a_kenlm_binary_is_copied(lm, labels, speak, tmp_path):
    try:
        write_model(read_model(lm), binary := tmp_path / "model.trie")
    except InputError:
        pytest.skip("KenLM's build_binary is not built")
    save_decoder(tmp_path / "out", labels, binary, **SPELLING)
    heard = speak(SAID, labels, clarity=7, noise=2)
    expected = build_decoder(labels, binary, **SPELLING).decode(heard)
    binary.unlink()
    assert load_decoder(tmp_path / "out").decode(heard) == expected
    words = tmp_path / "out/model.bin.words"
    words.write_bytes(b"".join(words.read_bytes().splitlines(keepends=True)[::-1]))
    with pytest.raises(InputError, match="words: has changed"):
        load_decoder(tmp_path / "out")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade persenrich"),
        ({"settings": {"width": 3}}, "damaged"),
        ({"joins": [["(", "a", ""]]}, "damaged"),
        ({"labels": ["", " ", "a"]}, "has changed"),
        ({"hotwords": ["tom"]}, "hotwords has changed"),
        ({"checksums": None}, "damaged"),
    ],
)
def test_a_wrong_manifest_is_refused(folder, change, message):
    manifest = folder / "decoder.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        load_decoder(folder)


def test_a_swapped_or_missing_file_is_refused(folder, arpa):
    write_model(read_model(arpa), folder / "model.npz")
    with pytest.raises(InputError, match=r"model\.npz: has changed"):
        load_decoder(folder)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="target=persenrich"):
        load_decoder(folder)
