import gzip
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from asr.lm import (
    TextShard,
    encode_alternatives,
    encode_sentences,
    estimate,
    read_shards,
    word_index,
    write_arpa,
)

LINES = ["من به خانه رفتم", "تو رفتي"]


def texts(*shards):
    return [text for shard in shards for text, _ in shard.variants()]


@given(st.lists(st.text(st.characters(exclude_characters="<", exclude_categories=["Cs"]))))
def test_words_are_split_at_ascii_white_space_alone(lines):
    expected = [b" ".join(line.encode().split()).decode() for line in lines]
    assert texts(encode_sentences(lines)) == [line for line in expected if line]


def test_a_vocabulary_may_outgrow_the_first_index():
    words = [f"w{number}" for number in range(140_000)]
    shard = encode_sentences([" ".join(words)] * 2)
    assert shard.words == words
    assert shard.tokens.tolist() == [*range(140_000)] * 2


def test_sentence_markers_in_text_are_plain_words():
    model = estimate(encode_sentences(["<s> a </s> <unk> s"]), 2)
    assert model.words == ["<unk>", "<s>", "</s>", "s", "a", "unk"]


@pytest.mark.parametrize(
    "name, data, encoding",
    [
        ("plain.txt", "\n".join(LINES).encode(), "utf-8"),
        ("windows.txt", "\r\n".join([*LINES, ""]).encode("utf-8-sig"), "utf-8"),
        ("mac.txt", "\r".join(LINES).encode(), "utf-8"),
        ("loose.txt", "\n \n".join(["", *LINES, ""]).replace(" ", " \t").encode(), "utf-8"),
        ("packed.txt.gz", gzip.compress("\n".join(LINES).encode()), "utf-8"),
        ("wide.txt", "\n".join(LINES).encode("utf-16"), "utf-16"),
        ("old.txt", "\n".join(LINES).encode("cp1256"), "cp1256"),
    ],
)
def test_files_read_the_same_however_saved(tmp_path, name, data, encoding):
    (tmp_path / name).write_bytes(data)
    assert texts(*read_shards(tmp_path / name, encoding)) == LINES


def test_blocks_end_at_line_ends(tmp_path, sentences, monkeypatch):
    monkeypatch.setattr(word_index, "_BLOCK_BYTES", 10_001)
    (tmp_path / "text.txt").write_text("\n".join(sentences), "utf-8")
    assert texts(*read_shards(tmp_path / "text.txt")) == sentences


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16", "utf-16-le"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "text.txt").write_bytes("\n".join(LINES).encode(encoding))
    with pytest.raises(InputError, match=r"line 1.*encoding="):
        list(read_shards(tmp_path / "text.txt"))


def test_a_model_is_refused_as_text(tmp_path, trigram):
    write_arpa(trigram, tmp_path / "model.txt")
    with pytest.raises(InputError, match="ARPA model"):
        list(read_shards(tmp_path / "model.txt"))


@pytest.mark.parametrize("weight", [-0.1, math.nan, math.inf])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(InputError, match="'a b' has weight"):
        encode_alternatives([[("a b", weight)]])


@pytest.mark.parametrize("corpus", [[], [[(LINES[0], 0.75), (LINES[1], 0.25)], [], [("x", 2)]]])
def test_a_shard_survives_storage(tmp_path, corpus):
    encode_alternatives(corpus).save(tmp_path / "shard.npz")
    shard = TextShard.load(tmp_path / "shard.npz")
    assert list(shard.variants()) == [variant for each in corpus for variant in each]
    assert shard.sentences == len(corpus)


@pytest.mark.parametrize("change", [{"format_version": 2}, {"tokens": [99] * 6}, {"weights": [1]}])
def test_a_shard_that_does_not_fit_together_is_refused(tmp_path, change):
    encode_sentences(LINES).save(path := tmp_path / "shard.npz")
    np.savez(path, **{**np.load(path), **change})
    with pytest.raises(InputError, match="not a text shard"):
        TextShard.load(path)


@pytest.mark.parametrize("size", [0, 3, 500])
def test_a_truncated_shard_is_refused(tmp_path, size):
    encode_sentences(LINES).save(path := tmp_path / "shard.npz")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="damaged"):
        TextShard.load(path)
