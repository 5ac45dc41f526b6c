"""Python 3.13 has no kenlm. What needs it says so, and the rest gives the same."""

import sys

import pytest

from asr import InputError, build_decoder, lm


@pytest.fixture
def no_kenlm(monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)


@pytest.mark.parametrize("name", ["model.arpa", "model.npz"])
def test_a_model_file_has_its_perplexity(no_kenlm, tmp_path, name):
    model = lm.estimate(lm.encode_sentences(["a b c", "b c d", "a c"]), order=3)
    lm.write_model(model, tmp_path / name)
    found, expected = (lm.measure_perplexity(m, ["a b x c"]) for m in (tmp_path / name, model))
    assert found.perplexity == pytest.approx(expected.perplexity, rel=1e-5)
    assert found.hits == expected.hits


def test_a_binary_is_refused_with_a_remedy(no_kenlm, tmp_path):
    (tmp_path / "model.bin").write_bytes(b"mmap lm http")
    with pytest.raises(InputError, match=r"^this needs kenlm.*ARPA file in place of .*model.bin$"):
        lm.measure_perplexity(tmp_path / "model.bin", ["a"])


@pytest.mark.parametrize(("minor", "remedy"), [(12, "pip install kenlm"), (13, "3.11 and 3.12")])
def test_the_default_decoder_is_refused_with_a_remedy(no_kenlm, monkeypatch, minor, remedy):
    with monkeypatch.context() as patch, pytest.raises(InputError) as raised:
        patch.setattr(sys, "version_info", (3, minor, 0))
        build_decoder(["", " ", "a"])
    assert remedy in str(raised.value)
    assert "decoder=fast" in str(raised.value)
