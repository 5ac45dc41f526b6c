import pytest

from persenrich.syntax import Tree, format_conllu, load_parser


def _tree(text):
    """A tree from words written as form/TAG/head/relation, with an optional /lemma."""
    words = [word.split("/") for word in text.split()]
    return Tree(
        forms=[word[0] for word in words],
        lemmas=[word[4] if len(word) > 4 else word[0] for word in words],
        upos=[word[1] for word in words],
        feats=["_"] * len(words),
        heads=[int(word[2]) for word in words],
        relations=[word[3] for word in words],
    )


@pytest.fixture(scope="session")
def tree():
    return _tree


@pytest.fixture(scope="session")
def parser():
    return load_parser()


@pytest.fixture(scope="session")
def toy_trees():
    """Each of four people takes each of four things, with and without an adjective."""
    people, things = ("علی", "مریم", "رضا", "سارا"), ("کتاب", "قلم", "نان", "سیب")
    patterns = (
        "{}/PROPN/4/nsubj {}/NOUN/4/obj را/ADP/2/case برد/VERB/0/root ./PUNCT/4/punct",
        "{}/PROPN/5/nsubj {}/NOUN/5/obj خوب/ADJ/2/amod را/ADP/2/case خرید/VERB/0/root",
    )
    return [_tree(p.format(who, what)) for who in people for what in things for p in patterns]


@pytest.fixture(scope="session")
def toy_treebank(toy_trees, tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "toy.conllu"
    path.write_text("".join(map(format_conllu, toy_trees)), encoding="utf-8")
    return path
