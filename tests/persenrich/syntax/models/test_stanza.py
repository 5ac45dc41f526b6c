"""Real Stanza, on tiny models trained here."""

import pytest

from asr.errors import InputError
from persenrich.syntax import ParserSettings, load_parser, parse_files, read_trees
from persenrich.syntax.tree import is_tree
from scripts.benchmarks.train_stanza_models import train_stanza_models

pytestmark = pytest.mark.slow

pytest.importorskip("stanza")


@pytest.fixture(scope="module")
def stanza(toy_treebank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanza")
    train_stanza_models(toy_treebank, folder)
    return ParserSettings("stanza", str(folder))


def test_stanza_gives_the_same_record_in_the_given_order(stanza):
    sentences = [["برد"], [], ["علی", "کتاب", "خوب", "را", "خرید"], ["کتابش", "یک دو", "."]]
    trees = load_parser(stanza).parse(sentences)
    assert [tree.forms for tree in trees] == sentences
    assert all(is_tree(tree.heads) for tree in trees if tree)
    assert trees[2].heads == [5, 5, 2, 2, 0]
    assert trees[2].ezafe == [False, True, False, False, False]
    assert trees[2].chunks == ["B-NP", "B-NP", "I-NP", "B-POSTP", "B-VP"]


def test_stanza_parses_a_file(stanza, tmp_path):
    (tmp_path / "in.txt").write_text("مریم نان را برد.\n", encoding="utf-8")
    parse_files(tmp_path / "in.txt", tmp_path / "out.conllu", stanza)
    (tree,) = read_trees(tmp_path / "out.conllu")
    assert tree.relations == ["nsubj", "obj", "case", "root", "punct"]


def test_an_endless_sentence_is_refused(stanza):
    with pytest.raises(InputError, match="1,001 tokens"):
        load_parser(stanza).parse([["برد"] * 1001])


def test_a_folder_without_models_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no resources\.json"):
        load_parser(ParserSettings("stanza", str(tmp_path)))
    (tmp_path / "resources.json").write_text("{}")
    with pytest.raises(InputError, match="cannot load Stanza's Persian models"):
        load_parser(ParserSettings("stanza", str(tmp_path)))
