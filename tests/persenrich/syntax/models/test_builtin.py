"""The shipped model."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from persenrich.syntax import ParserSettings, Tree, chunk_spans, load_parser, measure_accuracy
from persenrich.syntax.models.lemmas import analyze
from persenrich.syntax.models.model import SHIPPED_MODEL
from persenrich.syntax.training.train import read_treebank
from persenrich.syntax.tree import is_tree


def parse(parser, text):
    return parser.parse([text.split()])[0]


def test_a_formal_sentence(parser):
    tree = parse(parser, "دولت ایران طرح جدید را به مجلس فرستاد .")
    assert tree.heads == [8, 1, 8, 3, 3, 7, 8, 0, 8]
    assert (tree.relations[0], tree.relations[2]) == ("nsubj", "obj")
    assert [word for word, ezafe in enumerate(tree.ezafe) if ezafe] == [0, 2]
    assert tree.chunks == "B-NP I-NP B-NP I-NP B-POSTP B-PP B-NP B-VP O".split()
    assert tree.upos[1] == "PROPN"


def test_an_informal_sentence_with_clitics(parser):
    tree = parse(parser, "من کتابشو بهت نمی‌دم")
    assert tree.heads == [4, 4, 4, 0]
    assert tree.lemmas[3] == "داد"
    assert tree.feats[3] == "Number=Sing|Person=1|Polarity=Neg|Tense=Pres"


def test_the_last_word_is_not_taken_for_a_full_stop(parser):
    tree = parse(parser, "هوا امروز سرد است")
    assert (tree.upos[-1], tree.relations[-1], tree.heads[2]) == ("AUX", "cop", 0)


@pytest.mark.parametrize(("word", "lemma"), [("نرفتند", "رفت"), ("بخوایم", "خواست")])
def test_a_lone_verb_is_a_verb(parser, word, lemma):
    tree = parse(parser, word)
    assert (tree.upos, tree.lemmas, tree.relations) == (["VERB"], [lemma], ["root"])


def test_arabic_letters_parse_as_persian_ones(parser):
    arabic, persian = parse(parser, "كتاب علي را خريدم"), parse(parser, "کتاب علی را خریدم")
    assert (arabic.heads, arabic.lemmas) == (persian.heads, persian.lemmas)
    assert arabic.forms[0] == "كتاب"


@pytest.mark.parametrize(
    ("word", "upos", "expected"),
    [
        ("کتاب‌هایشان", "NOUN", ("کتاب", "Number=Plur")),
        ("درختان", "NOUN", ("درخت", "Number=Plur")),
        ("سازمان", "NOUN", ("سازمان", "Number=Sing")),
        ("بروید", "VERB", ("رفت", "Mood=Sub|Number=Plur|Person=2|Tense=Pres")),
        ("خواهم", "AUX", ("خواست", "Number=Sing|Person=1|Tense=Fut")),
    ],
)
def test_words_that_no_treebank_has(word, upos, expected):
    assert analyze(word, upos, {}) == expected


tokens = st.one_of(st.sampled_from("کتاب را و که رفت است . ، خوب 12".split()), st.text(max_size=5))


@given(st.lists(st.lists(tokens, max_size=15), max_size=4))
def test_any_tokens_give_one_valid_tree(parser, sentences):
    for sentence, tree in zip(sentences, parser.parse(sentences), strict=True):
        assert tree.forms == sentence
        assert len(tree.upos) == len(tree.chunks) == len(tree.ezafe) == len(sentence)
        assert is_tree(tree.heads) or not sentence
        assert [head == 0 for head in tree.heads] == [name == "root" for name in tree.relations]
        assert all(tree.chunks[start][0] == "B" for start, _, _ in chunk_spans(tree.chunks))


def test_a_sentence_of_thousands_of_words_is_one_tree(parser):
    assert is_tree(parse(parser, "او به خانه رفت و " * 1001).heads)


def test_a_sentence_parses_alike_in_any_batch(parser):
    sentences = [s.split() for s in ("او رفت", "کتاب خوب من روی میز است .", "", "برو")]
    assert parser.parse(sentences) == [parser.parse([sentence])[0] for sentence in sentences]


def test_the_tagger_runs_alone(parser):
    (tree,) = parser.tag([["کتاب", "من", "افتاد"]])
    assert (tree.upos, tree.ezafe) == (["NOUN", "PRON", "VERB"], [True, False, False])
    assert tree.heads == tree.chunks == []


def test_given_tags_are_kept_even_where_the_tagger_would_differ(parser):
    tagged = Tree(["کتاب", "من", "افتاد"], upos=["PROPN", "PRON", "VERB"], ezafe=[False] * 3)
    (tree,) = parser.parse_tagged([tagged])
    assert (tree.upos, tree.ezafe) == (tagged.upos, tagged.ezafe)
    assert is_tree(tree.heads)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED_MODEL.read_bytes()[:5000])
    (tmp_path / "text.npz").write_text("hello")
    np.savez(tmp_path / "other.npz", counts=np.arange(3))
    np.save(tmp_path / "array.npy", np.arange(3))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a syntax model"):
            load_parser(ParserSettings(path=str(path)))
    with pytest.raises(InputError, match="check the path"):
        load_parser(ParserSettings(path=str(tmp_path / "missing.npz")))


def test_parsing_needs_no_torch_or_hazm_import():
    code = (
        "import sys, persenrich.syntax as s; s.load_parser().parse([['رفت']]);"
        "sys.exit(bool({'torch', 'hazm'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("fa_perdt-ud-test", {"UPOS": 95, "UAS": 85, "LAS": 79, "chunk F1": 88}),
        ("iPerUDT_test", {"UAS": 78}),
    ],
)
def test_accuracy_on_the_test_treebanks(parser, shared_data, name, floors):
    gold = read_treebank(shared_data / "treebanks" / f"{name}.conllu")
    scores = measure_accuracy(gold, parser.parse([tree.forms for tree in gold]))
    assert all(scores[measure] >= floor for measure, floor in floors.items()), scores
