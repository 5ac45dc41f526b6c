import pytest

from persenrich.syntax import Tree
from persenrich.text import ZWNJ


def build_tree(rows):
    """From `form UPOS head relation` rows parted by `|`; a form ending in `+` carries Ezafe."""
    forms, upos, heads, relations = zip(*(row.split() for row in rows.split("|")), strict=True)
    return Tree(
        [form.rstrip("+").replace("_", ZWNJ) for form in forms],
        upos=list(upos),
        heads=list(map(int, heads)),
        relations=list(relations),
        ezafe=[form.endswith("+") for form in forms],
    )


@pytest.fixture(scope="session")
def tree():
    return build_tree


@pytest.fixture(scope="session")
def gift():
    """Ali yesterday gave the good book to Maryam."""
    return build_tree(
        "علی PROPN 9 nsubj | دیروز NOUN 9 obl | کتاب+ NOUN 9 obj | خوب ADJ 3 amod | را ADP 3 case"
        " | به ADP 7 case | مریم PROPN 9 obl:arg | نشان NOUN 9 compound:lvc | داده VERB 0 root"
        " | بود AUX 9 aux | . PUNCT 9 punct"
    )


@pytest.fixture(scope="session")
def treebank(shared_data):
    from persenrich.syntax import read_surface_trees

    return list(read_surface_trees(shared_data / "treebanks" / "fa_perdt-ud-dev.conllu"))
