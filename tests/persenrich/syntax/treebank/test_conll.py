import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from persenrich.syntax import Multiword, Tree, format_conllu, read_trees
from persenrich.syntax.tree import is_tree

SAMPLE = """\
# text = کتابش رفت
1-2\tکتابش\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tکتاب\tکتاب\tNOUN\tN\tNumber=Sing\t3\tnsubj\t3:nsubj\tChunk=B-NP|Ezafe=Yes|Gloss=book
2\tش\tاو\tPRON\tPR\t_\t1\tnmod\t1:nmod\tChunk=I-NP
2.1\tهم\t_\t_\t_\t_\t_\t_\t3:dep\t_
3\tرفت\tرفت\tVERB\tV\t_\t0\troot\t0:root\tChunk=B-VP

"""


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "trees.conllu"
    path.write_bytes(text.encode(encoding))
    return list(read_trees(path, encoding))


def test_every_kind_of_line_survives_a_round_trip(tmp_path):
    (tree,) = read(tmp_path, SAMPLE)
    assert tree.ezafe == [True, False, False]
    assert tree.misc == ["Gloss=book", "_", "_"]
    assert tree.tokens() == ["کتابش", "رفت"]
    assert format_conllu(tree) == SAMPLE


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", " \n"),
        SAMPLE.rstrip(),
        "\n\n" + SAMPLE + "\t\t\t\n\n",
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, SAMPLE)


def test_named_encoding(tmp_path):
    assert read(tmp_path, SAMPLE, "utf-16") == read(tmp_path, SAMPLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SAMPLE.replace("\t", " "), "line 2: 1 column"),
        (SAMPLE.rstrip() + "\n" + SAMPLE, "empty line after each sentence"),
        (SAMPLE.replace("\t0\troot", "\t1\troot"), "cycle"),
        (SAMPLE.replace("\t0\troot", "\t9\troot"), "past the last word"),
        (SAMPLE.replace("\t0\troot", "\t_\troot"), "gap"),
        (SAMPLE.replace("1-2", "1-7"), "range"),
    ],
)
def test_damage_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@st.composite
def trees(draw):
    size = draw(st.integers(1, 8))

    def column(values):
        return draw(st.lists(values, min_size=size, max_size=size))

    words = st.text("اب#=|-1x", min_size=1, max_size=4)
    heads = [draw(st.integers(min(1, word), word)) for word in range(size)]
    tree = Tree(column(words), column(words), column(words), column(words), heads, column(words))
    tree.ezafe, tree.chunks = column(st.booleans()), column(st.sampled_from(["O", "B-NP"]))
    if size > 2:
        tree.multiwords = [Multiword(2, draw(st.integers(3, size)), draw(words))]
    return tree


@given(st.lists(trees(), max_size=3))
def test_any_tree_survives_a_round_trip(tmp_path_factory, written):
    assert all(is_tree(tree.heads) for tree in written)
    assert read(tmp_path_factory.getbasetemp(), "".join(map(format_conllu, written))) == written


def test_perdt_is_rewritten_byte_for_byte(shared_data):
    path = shared_data / "treebanks" / "fa_perdt-ud-dev.conllu"
    assert "".join(map(format_conllu, read_trees(path))) == path.read_text(encoding="utf-8")
