import gzip
import itertools
import os
import tempfile
from pathlib import Path

import kenlm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr import lm
from asr.errors import InputError
from asr.lm import (
    arpa_writer,
    budget,
    encode_sentences,
    estimate,
    load_kenlm,
    read_arpa,
    word_index,
    write_arpa,
    write_model,
)
from tests.asr.lm.reference import (
    arpa_entries,
    assert_identical,
    assert_same_entries,
    backoff_log_prob,
    entries,
    small_models,
)

# In SRILM's manner: an opening blank line, no <unk>, and backoffs only where they are needed.
SRILM = r"""
\data\
ngram 1=4
ngram 2=3
ngram 3=2

\1-grams:
-0.60206	</s>
-99	<s>	-0.30103
-0.30103	a	-1.5e-01
-0.60206	b\c	0.25

\2-grams:
-0.2	<s> a	-0.1
-0.4	a b\c
-0.3	b\c </s>

\3-grams:
-0.05	<s> a b\c
-12.5	<s> a a

\end\
"""


def read(tmp_path, text):
    (tmp_path / "m.arpa").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_arpa(tmp_path / "m.arpa")


@given(small_models(), st.sampled_from(["m.arpa", "m.arpa.gz"]))
def test_round_trip(model, name):
    with tempfile.TemporaryDirectory() as folder:
        write_arpa(model, Path(folder, name))
        assert_same_entries(entries(read_arpa(Path(folder, name))), entries(model), 2e-6)


def test_round_trip_in_many_blocks(trigram, tmp_path, monkeypatch):
    monkeypatch.setattr(word_index, "_BLOCK_BYTES", 9000)
    monkeypatch.setattr(budget, "_BLOCK_NODES", 777)
    write_arpa(trigram, tmp_path / "m.arpa")
    assert_same_entries(arpa_entries(tmp_path / "m.arpa"), entries(trigram), 2e-6)
    assert_same_entries(
        entries(read_arpa(tmp_path / "m.arpa", memory="1M")), entries(trigram), 2e-6
    )


def test_words_of_any_length_survive(tmp_path):
    model = estimate(encode_sentences(["x" * size + " ز" * 2 for size in (*range(1, 60), 5000)]), 3)
    write_arpa(model, tmp_path / "m.arpa")
    assert_same_entries(arpa_entries(tmp_path / "m.arpa"), entries(model))
    assert_same_entries(entries(read_arpa(tmp_path / "m.arpa")), entries(model))


def test_reads_what_lmplz_writes(sentences, lmplz):
    path = lmplz(sentences, 4)
    assert_same_entries(entries(read_arpa(path)), arpa_entries(path), 1e-6)


def test_reads_and_rewrites_what_srilm_writes(tmp_path):
    model = read(tmp_path, SRILM)
    expected = {**arpa_entries(tmp_path / "m.arpa"), ("<unk>",): (-99, 0)}
    expected["a", "a"] = -0.15 - 0.30103, 0  # The suffix of a trigram, which KenLM needs.
    assert_same_entries(entries(model), expected)
    write_arpa(model, tmp_path / "again.arpa")
    assert_same_entries(arpa_entries(tmp_path / "again.arpa"), expected)


def test_missing_contexts_and_suffixes_back_off(tmp_path):
    text = SRILM.replace("-0.05\t<s> a b\\c", "-0.05\tb\\c a </s>")
    model = read(tmp_path, text)
    listed = arpa_entries(tmp_path / "m.arpa")
    words = ["a", "b\\c"]
    for context in [(first, second) for first in ["<s>", *words] for second in words]:
        for word in [*words, "</s>"]:
            expected = backoff_log_prob(listed, (*context, word))
            assert model.log_prob(word, context) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        SRILM.replace("\n", "\r\n"),
        "\ufeff" + SRILM.strip(),
        "A model of the news.\n" + SRILM + "and a closing remark\n",
        SRILM.replace("\t", "  ").replace("\n", " \n"),
        SRILM.replace("\n\n", "\n"),
        SRILM.replace("\n", "\n\n"),
        SRILM.replace("=", " =   "),
        SRILM.replace("-99", "-inf"),
        SRILM.replace("0.25", "+2.5E-1").replace("-0.2\t", "-.2\t"),
    ],
)
def test_other_spellings_give_the_same_model_and_load_in_kenlm(tmp_path, text):
    clean = read(tmp_path, SRILM)
    assert_identical(read(tmp_path, text), clean)
    assert load_kenlm(tmp_path / "m.arpa").score("a b\\c") == pytest.approx(-0.2 - 0.05 - 0.3)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("-0.4\t", "-0,4\t", "line 15: the log-probability is not a number"),
        ("-0.4\t", "nan\t", "line 15: the log-probability is not a number"),
        ("-0.4\t", "0.4\t", "line 15: the log-probability is above 0"),
        ("-0.4\ta b\\c", "-0.4\ta", "line 15: too few words"),
        ("-0.4\ta b\\c", "-0.4\ta a a", "line 15: too many words"),
        ("-0.4\ta b\\c", "-0.4\ta z", "line 15: a word is not among the unigrams"),
        ("ngram 2=3", "ngram 2=4", "line 18: the header promises 4 2-grams, not 3"),
        ("ngram 2=3", "ngram 2=99999999999999", "line 18: the header promises"),
        ("ngram 2=3", "ngram two", "line 4: expected ngram 2=COUNT"),
        ("ngram 3=2\n", "", "line 17: the header has no 3-grams"),
        ("ngram 3=2\n", "ngram 3=2\nngram 4=1\n", "line 23: the 4-grams .* are missing"),
        ("\\2-grams:", "\\3-grams:", r"line 13: expected \\2-grams:"),
        ("\\end\\\n", "", "line 21: the file is cut short"),
        ("\\data\\", "", r"line 1: no \\data\\"),
    ],
)
def test_a_malformed_file_names_the_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SRILM.replace(old, new))


def test_every_truncation_names_a_line(tmp_path):
    for size in range(len(SRILM) - 1):
        with pytest.raises(InputError, match=r"m\.arpa, line \d+"):
            read(tmp_path, SRILM[:size])


def test_kenlm_loading_names_the_line_too(tmp_path):
    (tmp_path / "m.arpa").write_text(SRILM.replace("-0.4", "x"))
    with pytest.raises(InputError, match=r"m\.arpa, line 15"):
        load_kenlm(tmp_path / "m.arpa")


@given(st.integers(0, len(SRILM)), st.integers(0, 5), st.binary(max_size=5))
def test_damage_gives_a_model_or_one_line(at, cut, junk):
    with tempfile.TemporaryDirectory() as folder:
        try:
            model = read(Path(folder), SRILM[:at].encode() + junk + SRILM[at + cut :].encode())
        except InputError as error:
            assert "line" in str(error) and "\n" not in str(error)
        else:
            assert model.log_prob("a") <= 0


def test_an_interrupt_keeps_the_old_file(trigram, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "m.arpa").write_text("old")
    monkeypatch.setattr(arpa_writer, "_format", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_arpa(trigram, tmp_path / "m.arpa")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz", "m.npz"])
def test_a_full_disk_leaves_no_file(trigram, tmp_path, name):
    import resource

    write_arpa(trigram, os.devnull)  # Compile first, as that writes files too.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            write_model(trigram, tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


@given(st.lists(st.text("abcdez", min_size=1, max_size=6).map(" ".join), min_size=1, max_size=3))
def test_the_part_for_some_words_scores_their_text_as_the_whole_does(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("part") / "model.arpa"
    corpus = [" ".join(word) for word in ("abc", "abd", "cab", "eab", "bcde", "dd", "abca")]
    lm.write_model(lm.estimate(lm.encode_sentences(corpus), 4), path)
    words = set(" ".join(text).split())
    whole, part = lm.read_model(path), lm.read_model(path, only_words=words)
    assert lm.measure_perplexity(part, text) == lm.measure_perplexity(whole, text)
    assert (part.size < whole.size) != words.issuperset("abcde")
    assert lm.read_counts(path) == list(whole.counts)


# KenLM has no room for the missing suffix of a trigram in so small a model.
WHOLE = SRILM.replace("<s> a a", "a b\\c </s>")


def with_lines(order, *lines, text=None):
    """That model with more lines at the end of one section."""
    text, count = text or WHOLE.encode(), [4, 3, 2][order - 1]
    text = text.replace(b"%d=%d" % (order, count), b"%d=%d" % (order, count + len(lines)))
    end = text.index(b"\n\n", text.index(b"%d-grams" % order))
    return text[:end] + b"".join(b"\n" + line for line in lines) + text[end:]


@pytest.mark.parametrize(
    "text",
    [
        with_lines(1, b"-3\t</s>\t-1", b"-2\ta\t-2"),
        with_lines(2, b"-1.4\ta b\\c\t-1"),
        with_lines(3, b"-3\t<s> a b\\c"),
        with_lines(1, b"-3\t<unk>\t-1", b"-2\t<UNK>\t-0.5", b"-4\t<unk>"),
        with_lines(2, b"-1\t<UNK> a", text=with_lines(1, b"-3\t<unk>")),
        with_lines(2, b"-1\t<unk> a", text=with_lines(1, b"-3\t<UNK>")),
        with_lines(2, b"-1\t\xd8 a", text=with_lines(1, b"-3\t\xd8\t-1", b"-3\t\xff\0")),
        with_lines(1, b"-3\tx\vy\t-1", b"-3\t\f", b"-3\ta\xc2\xa0a", b"-3\t#", b"-3\t\\end\\"),
        with_lines(1, b"-inf\tx\t-0", b"-1e-999\ty\t120", b"0e999\tz"),
        b"# made by hand\n#\\data\\\n" + WHOLE.encode(),
        WHOLE.replace("1=4", "1=+4 words").encode(),
        WHOLE.replace("3=2", "3=2\nngram 4=0").replace("\\end", "\\4-grams:\n\n\\end").encode(),
        WHOLE.replace("<s> a b\\c", "<s>\ta  b\\c\t0").encode(),
        gzip.compress(WHOLE.encode()),
    ],
    ids=itertools.count(),
)
def test_what_kenlm_loads_gets_kenlms_scores(tmp_path, text):
    ours = read(tmp_path, text)
    plain = gzip.decompress(text) if text.startswith(b"\x1f") else text
    (tmp_path / "plain.arpa").write_bytes(plain)
    theirs = kenlm.Model(str(tmp_path / "plain.arpa"))
    words = ["a", "b\\c", *(["unlisted"] if b"<unk>" in text else [])]
    for sentence in itertools.product(words, repeat=3):
        path = ["<s>", *sentence, "</s>"]
        expected = [score for score, _, _ in theirs.full_scores(" ".join(sentence))]
        scores = [ours.log_prob(path[at], path[:at]) for at in range(1, len(path))]
        assert scores == pytest.approx(expected, abs=1e-5)
    write_model(ours, tmp_path / "m.npz")
    assert load_kenlm(tmp_path / "m.npz").score("a a") == pytest.approx(theirs.score("a a"))


def test_a_model_in_another_encoding_is_refused(tmp_path):
    words = ["کتاب", "خانه", "دست", "پا", "سر", "دل"]
    with pytest.raises(InputError, match="most words are not UTF-8"):
        read(tmp_path, with_lines(1, *(f"-3\t{word}".encode("cp1256") for word in words)))


@pytest.mark.parametrize("name", ["G.fst", "G.carpa", "m.bin.gz", "m.npz.xz", "m.json", "m.7z"])
def test_the_name_of_another_format_is_refused(trigram, tmp_path, name):
    with pytest.raises(InputError, match=r"end the name in \.arpa"):
        write_model(trigram, tmp_path / name)
    assert not list(tmp_path.iterdir())
