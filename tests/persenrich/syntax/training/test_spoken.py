from copy import deepcopy
from random import Random

import pytest

from persenrich.syntax import complete_tree, surface_view
from persenrich.syntax.training.spoken import as_spoken
from persenrich.syntax.tree import is_tree

SENTENCES = {
    "owner": "باغ/NOUN/3/nsubj من/PRON/1/nmod بزرگ/ADJ/0/root است/AUX/3/cop",
    "goal": "به/ADP/2/case شهر/NOUN/3/obl می‌روم/VERB/0/root ./PUNCT/3/punct",
    "clause": "گفت/VERB/0/root که/SCONJ/5/mark نامه‌اش/NOUN/5/obj را/ADP/3/case برد/VERB/1/ccomp",
    "compound": "کتاب‌های/NOUN/3/nsubj بی‌ارزش/ADJ/1/amod سوختند/VERB/0/root",
}


@pytest.fixture
def spoken(tree):
    def versions(name):
        written = complete_tree(tree(SENTENCES[name]))
        before = deepcopy(written)
        found = [as_spoken(written, Random(seed)) for seed in range(150)]
        assert written == before
        return found

    return versions


@pytest.mark.parametrize(
    ("name", "words", "heads", "tokens"),
    [
        ("owner", "باغ م بزرگ ه", [3, 1, 0, 3], "باغم بزرگه"),
        ("goal", "میرم به شهر .", [0, 3, 1, 1], "میرم به شهر ."),
        ("clause", "گفت نامه اش رو برد", [0, 5, 2, 2, 1], "گفت نامه‌اش رو برد"),
        ("compound", "کتابای بی ارزش سوختن", [4, 1, 2, 0], "کتابای بی ارزش سوختن"),
    ],
)
def test_spoken_words_keep_their_heads(spoken, name, words, heads, tokens):
    found = {(*t.heads, *t.tokens()) for t in spoken(name) if t.forms == words.split()}
    assert found == {(*heads, *tokens.split())}


@pytest.mark.parametrize("name", SENTENCES)
def test_every_version_is_a_tree_with_and_without_its_clitics(spoken, name):
    for version in spoken(name):
        assert is_tree(version.heads) and is_tree(surface_view(version).heads)
        assert len(version.upos) == len(version.ezafe) == len(version.relations) == len(version)


def test_an_owner_that_becomes_a_clitic_takes_the_ezafe_away(spoken):
    assert {(t.forms[1], t.ezafe[0]) for t in spoken("owner")} == {("من", True), ("م", False)}
