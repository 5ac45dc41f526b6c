"""NeMo is too large to install for a test. Its KenLM wrapper scores piece n as chr(n + 100)."""

import io
import math
import tarfile

import pytest
import sentencepiece

from asr import InputError
from asr.decode.export_nemo import export_nemo, read_tokenizer
from asr.lm import encode_alternatives, estimate, load_kenlm, measure_perplexity, read_model

Z = "\u200c"


@pytest.fixture(scope="module")
def train(sentences, tmp_path_factory):
    def trained(**options):
        path = tmp_path_factory.mktemp("pieces") / "tokenizer.model"
        with path.open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(sentences),
                model_writer=file,
                model_type="bpe",
                vocab_size=40,
                minloglevel=2,
                **options,
            )
        return path

    return trained


@pytest.fixture(scope="module")
def tokenizer(train):
    return read_tokenizer(train())


def scorer(folder, tokenizer):
    model = load_kenlm(folder / "model.arpa")
    return lambda text: model.score(" ".join(chr(n + 100) for n in tokenizer.encode(text)))


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_the_pieces_keep_the_weights_of_the_words(sentences, tokenizer, tmp_path, share):
    rivals = ["hat mat", "mat hat"]
    variants = [list(zip(rivals, (share, 1 - share), strict=True))] * 3
    words = estimate(encode_alternatives([*variants, *([(text, 1)] for text in sentences)]), 3)
    export_nemo(tmp_path / "out", words, tokenizer)
    score = scorer(tmp_path / "out", tokenizer)
    first, second = measure_perplexity(words, rivals).sentence_log_probs
    assert abs(first - second) > 0.4
    # The share for unknown words evens them out a little.
    assert 0.6 < (score(rivals[0]) - score(rivals[1])) / (first - second) < 1.1
    assert score("the cat sat on the mat") > score("mat the on sat cat the") + 2
    assert -20 < score("the tor sat") < score("the cat sat")  # An unknown word is not ruled out.


@pytest.mark.parametrize("size", [None, 60, 300])
def test_the_file_has_the_shape_that_nemos_own_reader_needs(arpa, tokenizer, tmp_path, size):
    export_nemo(tmp_path / "out", read_model(arpa), tokenizer, max_ngrams=size)
    head, *lines = (tmp_path / "out" / "model.arpa").read_text("utf-8").split("\n")
    ngrams = {tuple(line.split("\t")[1].split(" ")) for line in lines if "\t" in line}
    assert head == "\\data\\" and len(ngrams) <= (size or math.inf)
    assert not any(line.endswith("=0") for line in lines)
    for ngram in ngrams - {("<s>",), ("</s>",), ("<unk>",)}:
        assert all(w in ("<s>", "</s>") or 0 <= ord(w) - 100 < len(tokenizer) for w in ngram)
        assert len(ngram) == 1 or {ngram[1:], ngram[:-1]} <= ngrams
    model = read_model(tmp_path / "out" / "model.arpa")
    for context in (["<s>"], [chr(n + 100) for n in tokenizer.encode("the ca")]):
        total = sum(10 ** model.log_prob(word, context) for word in model.words)
        assert total == pytest.approx(1, abs=1e-3)


def test_a_half_space_is_written_as_the_recogniser_would(train, write_lm, sentences, tmp_path):
    model = read_model(write_lm([*sentences, *[f"the tom{Z}cat sat"] * 3]))
    plain, raw = (
        read_tokenizer(train(normalization_rule_name=n)) for n in ("nmt_nfkc", "identity")
    )

    def scores(name, tokenizer, half_space):
        export_nemo(tmp_path / name, model, tokenizer, half_space=half_space)
        return [scorer(tmp_path / name, tokenizer)(f"the tom{gap}cat sat") for gap in (" ", "")]

    spaced, joined = scores("auto", plain, None)
    assert spaced > joined + 1
    spaced, joined = scores("join", plain, "join")
    assert joined > spaced + 1
    assert min(scores("both", raw, None)) > spaced + 1


def test_a_tokenizer_comes_from_a_nemo_file_too(train, tokenizer, tmp_path):
    with tarfile.open(packed := tmp_path / "model.nemo", "w") as archive:
        archive.addfile(tarfile.TarInfo("model_config.yaml"), io.BytesIO())
        archive.add(train(), "./0a1b_tokenizer.model")
    assert read_tokenizer(packed).encode("the cat") == tokenizer.encode("the cat")
    with tarfile.open(packed, "a") as archive:
        archive.add(train(), "./2c3d_tokenizer.model")
    with pytest.raises(InputError, match="has 2 tokenizers"):
        read_tokenizer(packed)


@pytest.mark.parametrize("name", ["tokens.txt", "model.nemo"])
@pytest.mark.parametrize("content", [b"", b"a 0\nb 1\n"])
def test_another_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="not a SentencePiece model"):
        read_tokenizer(tmp_path / name)


def test_a_tokenizer_of_another_language_is_refused(write_lm, tokenizer, tmp_path):
    with pytest.raises(InputError, match="cannot spell"):
        export_nemo(tmp_path / "out", read_model(write_lm(["γάτα και σκύλος"])), tokenizer)
    assert not any(tmp_path.iterdir())
