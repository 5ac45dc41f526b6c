from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr import InputError
from persenrich.enrich import SpeechRecipe, enrich, read_tables
from persenrich.enrich.word_forms import spoken_word_forms


def folder_with(folder, **tables):
    folder.mkdir(exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return str(folder)


@pytest.mark.parametrize(
    "text",
    [
        "کیف: ساک 3, کوله 1",
        "کیف: ساک ۳، کوله ۱",
        "كيف : ساك ٣؛ كوله ١",
        "\ufeff\u200fکیف:\tساک\u00a0۰٫۷۵ ,کوله .25,  # a bag\r\n",
        "# bags\n\n  کیف: ساک 3\n  کوله 1",
    ],
)
def test_a_choice_reads_the_same_however_it_is_typed(tmp_path, text):
    table = read_tables(folder_with(tmp_path, spoken_words=text)).spoken_words
    assert table["کیف"].options == (("ساک", 0.75), ("کوله", 0.25))


def test_options_without_weights_are_equally_likely(tmp_path):
    table = read_tables(folder_with(tmp_path, spoken_words="کیف: ساک دستی، کوله")).spoken_words
    assert table["کیف"].options == (("ساک دستی", 0.5), ("کوله", 0.5))


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("spoken_words", "کیف: ساک 3, کوله", "no weight"),
        ("spoken_words", "کیف: ساک 3 کوله 1", "comma"),
        ("spoken_words", "کیف: ساک 0,5", "Persian letters"),
        ("spoken_words", "کیف: ساک -1", "Persian letters"),
        ("spoken_words", "کیف: ساک 0", "nothing to choose"),
        ("spoken_words", "کیف: ساک 1, ساك 2", "twice"),
        ("spoken_words", "کیف: ساک\nكيف: کوله", "also on line 2"),
        ("spoken_words", "کیف ساک 1", "no colon"),
        ("spoken_words", "کیف/NUON: ساک", "NOUN"),
        ("rates", "splitt: 0.5", "write split"),
        ("rates", "split: 50", "from 0 to 1"),
        ("rates", "split: nan", "from 0 to 1"),
        ("shares", "speaker: SG4 1", "unknown"),
        ("word_lists", "peopel: مشتری", "write people"),
        ("word_lists", "people: -میز", "not in this list"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line(tmp_path, name, text, fault):
    line = 2 + text.count("\n")
    with pytest.raises(InputError, match=f"{name}.txt, line {line}: .*{fault}"):
        read_tables(folder_with(tmp_path, **{name: f"# mine\n{text}"}))


def test_a_folder_that_would_be_ignored_is_refused(tmp_path):
    with pytest.raises(InputError, match="name a folder"):
        read_tables(tmp_path / "absent")
    with pytest.raises(InputError, match=r"rate\.txt: not a table"):
        read_tables(folder_with(tmp_path, rate="split: 1"))


@given(
    st.text("کیف ab:,،#_-/.1۲\n\t\u200c", max_size=30), st.sampled_from(list(vars(read_tables())))
)
def test_any_text_is_read_or_refused(tmp_path_factory, text, name):
    try:
        tables = read_tables(folder_with(tmp_path_factory.mktemp("tables"), **{name: text}))
    except InputError as error:
        assert f"{name}.txt, line " in str(error)
    else:
        assert set(getattr(tables, name)) >= set(getattr(read_tables(), name))


def test_lists_are_added_to_and_taken_from(tmp_path):
    people = read_tables(folder_with(tmp_path, word_lists="people: نجار، -مرد")).word_lists[
        "people"
    ]
    assert people == read_tables().word_lists["people"] - {"مرد"} | {"نجار"}


def test_one_recipes_tables_never_reach_another(tmp_path, tree):
    bread = [tree("نان NOUN 2 obj | خریدم VERB 0 root")] * 2
    ours = SpeechRecipe(variants=40)
    theirs = replace(ours, tables=folder_with(tmp_path, rates="raised_stem: 0"))
    before = list(enrich(bread, ours))
    in_turn = list(zip(enrich(bread, theirs), enrich(bread, ours), strict=True))
    assert [second for _, second in in_turn] == before
    assert any("نون" in variant.text for variant in before[1])
    assert not any("نون" in variant.text for first, _ in in_turn for variant in first)


def test_listed_vocabulary_gets_its_endings(tmp_path):
    tables = folder_with(tmp_path, word_lists="vocabulary: زرینک")
    assert {"زرینک", "زرینکم", "زرینکو"} <= set(spoken_word_forms({"رفت": 3}, 0.1, 9999, tables))
    assert "زرینک" not in spoken_word_forms({"رفت": 3}, 0.1, 9999)
