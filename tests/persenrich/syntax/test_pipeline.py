import pytest

from asr.errors import InputError
from asr.parallel import LocalExecutor
from persenrich.syntax import (
    ParserSettings,
    ParseSettings,
    parse_files,
    pipeline,
    read_surface_trees,
    read_trees,
)
from persenrich.syntax.tree import is_tree

GIVEN = ParserSettings("given")
UNPARSED = """\
# sent_id = mine
1-2\tکتابش\t_\t_\t_\t_\t_\t_\t_\t_
1\tکتاب\t_\t_\t_\t_\t_\t_\t_\tNote=x
2\tش\t_\t_\t_\t_\t_\t_\t_\t_
3\tافتاد\t_\t_\t_\t_\t_\t_\t_\t_
"""
CONLL_X = """\
1\tکتاب\tکتاب\tN\tIANM\tnumber=SING\t3\tSBJ
2\tعلی\tعلی\tN\tANM\tnumber=SING\t1\tMOZ
3\tافتاده است\tافتاد#افت\tV\tACT\tperson=3|number=SING\t0\tROOT
"""


@pytest.fixture
def run(tmp_path):
    def parse(name, text, parser=None, **settings):
        (tmp_path / name).write_text(text, encoding="utf-8")
        parse_files(tmp_path / name, tmp_path / "out.conllu", parser, ParseSettings(**settings))
        return list(read_trees(tmp_path / "out.conllu"))

    return parse


def test_text_becomes_conllu(run, tmp_path):
    first, second = run("in.txt", "كتاب علي افتاد. او می رود\n")
    assert first.comments == ["# sent_id = 1-1", "# text = کتاب علی افتاد ."]
    assert second.forms == ["او", "می‌رود"]
    assert "\tChunk=B-NP|Ezafe=Yes\n" in (tmp_path / "out.conllu").read_text(encoding="utf-8")


@pytest.mark.parametrize("house", ["خونه‌ی", "خونهٔ", "خونۀ"])
def test_ezafe_that_the_text_writes_is_kept(run, house):
    (tree,) = run("in.txt", f"از خونه رفتم {house} مامانم")
    assert (tree.forms[3], tree.lemmas[3:]) == ("خونه", ["خانه", "مامان"])
    assert tree.ezafe == [False, False, False, True, False]


@pytest.mark.parametrize(("name", "treebank"), [("in.conllu", False), ("in.txt", True)])
def test_a_treebank_keeps_its_tokens_and_notes(run, name, treebank):
    (tree,) = run(name, UNPARSED, treebank=treebank)
    assert (tree.tokens(), tree.heads) == (["کتابش", "افتاد"], [3, 1, 0])
    assert (tree.comments, tree.misc[0]) == (["# sent_id = mine"], "Note=x")


@pytest.mark.parametrize("step", ["tag", "chunk", "parse"])
def test_each_step_runs_alone(run, step):
    (tree,) = run("in.txt", "کتاب من افتاد", steps=(step,))
    assert tree.upos == ["NOUN", "PRON", "VERB"]
    assert (bool(tree.chunks), bool(tree.heads)) == (step == "chunk", step == "parse")


def test_without_the_tag_step_the_inputs_tags_are_used(run):
    tagged = UNPARSED.replace("کتاب\t_\t_", "کتاب\t_\tPROPN").replace(
        "افتاد\t_\t_", "افتاد\t_\tVERB"
    )
    (tree,) = run("in.conllu", tagged, steps=("parse",))
    assert tree.upos[0] == "PROPN"
    assert is_tree(tree.heads)


def test_given_trees_stay_and_gain_ezafe_and_chunks(run, tmp_path):
    (tree,) = run("in.conll", CONLL_X, GIVEN)
    assert (tree.relations, tree.ezafe) == (["SBJ", "MOZ", "ROOT"], [True, False, False])
    assert tree.chunks == ["B-NP", "I-NP", "B-VP"]
    (tree,) = read_surface_trees(tmp_path / "in.conll")
    assert tree.forms == ["کتاب", "علی", "افتاده", "است"]
    assert tree.relations == ["nsubj", "nmod", "root", "aux"]
    assert (tree.lemmas[2], tree.ezafe[0]) == ("افتاد", True)


def test_ezafe_from_a_vowel_marked_copy(run, tmp_path):
    (tmp_path / "marked.txt").write_text("کِتابْ عَلیِ اُفتاده اَست\n", encoding="utf-8")
    (tree,) = run("in.conll", CONLL_X, GIVEN, marked=str(tmp_path / "marked.txt"))
    assert tree.ezafe == [False, True, False]


def test_workers_write_the_same_file(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_SHARD_WORDS", 20)
    source = tmp_path / "in.txt"
    source.write_text("".join(f"او {n} کتاب خرید.\n" for n in range(30)), encoding="utf-8")
    assert parse_files(source, tmp_path / "one") == (30, 150)
    parse_files(source, tmp_path / "two", executor=LocalExecutor(2))
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("in.txt", "\n", {}, "no sentence"),
        ("in.txt", "رفت", {"steps": ("pos",)}, "choose among tag"),
        ("in.txt", "رفت", {"parser": GIVEN}, "ten cells"),
        ("in.conllu", UNPARSED, {"parser": GIVEN}, "no tags, heads"),
        ("out.conllu", UNPARSED, {}, "also an input"),
    ],
)
def test_a_refusal_writes_nothing(run, tmp_path, name, text, options, cause):
    with pytest.raises(InputError, match=cause):
        run(name, text, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_text(encoding="utf-8") == text
