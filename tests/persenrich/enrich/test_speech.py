from collections import Counter
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr import InputError
from persenrich.enrich import PaperRecipe, SpeechRecipe, enrich, explain
from persenrich.syntax import Tree
from persenrich.text import ZWNJ, normalize

SWITCHES = [field.name for field in fields(SpeechRecipe) if field.type is bool]
NOTHING = SpeechRecipe(**dict.fromkeys(SWITCHES, False), variants=600)


def said(tree, *steps):
    """The weight of each variant under these steps alone, with `_` for the half-space."""
    (variants,) = enrich([tree], replace(NOTHING, **dict.fromkeys(steps, True)))
    return {variant.text.replace(ZWNJ, "_"): variant.weight for variant in variants}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("به ADP 2 case | شما PRON 3 obl | گفتم VERB 0 root", "بهتون گفتم"),
        ("با ADP 2 case | او PRON 3 obl | بخواهیم VERB 0 root", "باهاش بخوایم"),
        ("خانه_هایشان NOUN 3 obj | را ADP 1 case | دیدند VERB 0 root", "خونه_هاشونو دیدن"),
        ("کتاب_های+ NOUN 3 nsubj | من PRON 1 nmod | افتاد VERB 0 root", "کتابام افتاد"),
        ("پای+ NOUN 4 obj | خود PRON 1 nmod | را ADP 1 case | شستی VERB 0 root", "پات رو شستی"),
        ("هوا NOUN 2 nsubj | سرد ADJ 0 root | است AUX 2 cop", "هوا سرده"),
        ("خسته ADJ 0 root | هستم AUX 1 cop", "خسته_ام"),
        ("من PRON 4 nsubj | نیز ADV 1 dep | خواهم AUX 4 aux | رفت VERB 0 root", "منم می_رم"),
        ("برنخواهند AUX 2 aux | گشت VERB 0 root", "برنمی_گردن"),
        ("آمده VERB 0 root | است AUX 1 aux", "اومده"),
        ("او PRON 3 obj | را ADP 1 case | دیدم VERB 0 root", "دیدمش"),
        ("او PRON 4 obj | را ADP 1 case | رها ADJ 4 compound:lvc | کن VERB 0 root", "ولش کن"),
        ("سه NUM 2 nummod | سیب NOUN 3 obj | خرید VERB 0 root", "سه تا سیب خرید"),
        (
            "آن DET 2 det | پسر NOUN 4 nsubj | زود ADV 4 advmod | رفت VERB 0 root",
            "اون پسره زود رفت",
        ),
    ],
)
def test_spoken_forms_keep_person_and_number(tree, rows, expected):
    assert expected in said(tree(rows), "colloquial")


@pytest.mark.parametrize(
    "word", ["ایران PROPN", "ایران NOUN", "سازمان NOUN", "رود NOUN", "برایان PROPN", "باران PROPN"]
)
def test_no_rule_fires_inside_a_name_or_a_look_alike(tree, word):
    variants = said(tree(f"{word} 3 obj | را ADP 1 case | دیدند VERB 0 root"), "colloquial")
    assert {text.split()[0] for text in variants} <= {word.split()[0], word.split()[0] + "و"}


def test_a_variant_keeps_one_register(tree):
    rows = "آن DET 2 det | نان NOUN 4 obj | را ADP 2 case | می_خورند VERB 0 root"
    for text in said(tree(rows), "colloquial"):
        assert text.startswith("اون") == ("می_خورند" not in text) == ("را" not in text.split())


def test_goals_follow_the_verb_with_and_without_their_preposition(tree):
    home = tree("به ADP 2 case | خانه NOUN 3 obl:arg | رفتم VERB 0 root")
    assert {"رفتم خونه", "رفتم به خونه", "به خونه رفتم"} <= set(said(home, "reorder", "colloquial"))
    after = said(home, "reorder")["رفتم به خانه"] / NOTHING.spoken_share
    assert after == pytest.approx(0.65, abs=0.06)


def test_reordering_never_breaks_a_block(gift):
    variants = said(gift, "reorder")
    assert len(variants) > 5
    for text in variants:
        assert all(block in text for block in ("کتاب خوب را", "به مریم", "نشان داده بود"))


def test_a_new_person_agrees_through_the_sentence(tree):
    wants = tree("علی PROPN 2 nsubj | می_خواهد VERB 0 root | برود VERB 2 ccomp")
    agreeing = {
        f"{pronoun}می_خواه{ending} برو{ending}"
        for subject, ending in [
            ("من", "م"),
            ("تو", "ی"),
            ("ما", "یم"),
            ("شما", "ید"),
            ("آن_ها", "ند"),
        ]
        for pronoun in ("", f"{subject} ")
    }
    variants = set(said(wants, "persons", "split")) - {"علی می_خواهد برود"}
    assert {"می_خواهم بروم", "تو می_خواهی بروی"} <= variants <= agreeing


def test_a_thing_stays_in_the_third_person(tree):
    rows = "قیمت NOUN 3 nsubj | افزایش NOUN 3 compound:lvc | یافت VERB 0 root"
    assert list(said(tree(rows), "persons")) == ["قیمت افزایش یافت"]


def test_moods(tree):
    variants = said(tree("در NOUN 3 obj | را ADP 1 case | بستم VERB 0 root"), "moods")
    expected = {"در را ببند", "در را نبستم", "باید در را ببندم", "چی را بستم", "در را می_بندم"}
    assert expected | {"دارم در را می_بندم", "می_خواهم در را ببندم"} <= set(variants)


def test_pronouns(gift, tree):
    assert "او دیروز آن را به مریم نشان داده بود" in said(gift, "pronouns")
    rows = "به ADP 2 case | {} NOUN 4 obl:arg | کمک NOUN 4 compound:lvc | کردم VERB 0 root"
    assert "به او کمک کردم" in said(tree(rows.format("همسایه")), "pronouns")
    assert list(said(tree(rows.format("سرعت")), "pronouns")) == ["به سرعت کمک کردم"]


def test_only_clauses_that_can_stand_alone_are_split(tree):
    both = tree("آمد VERB 0 root | و CCONJ 3 cc | نشست VERB 1 conj")
    assert set(said(both, "split")) == {"آمد و نشست", "آمد\nنشست", "آمد\nو نشست"}
    condition = tree("اگر SCONJ 2 mark | بیایی VERB 3 advcl | می_روم VERB 0 root")
    assert list(said(condition, "split")) == ["اگر بیایی می_روم"]


def test_discourse_words_need_their_switch(tree):
    cold = tree("هوا NOUN 2 nsubj | سرد ADJ 0 root | است AUX 2 cop")
    assert {"هوا خیلی سرده", "خب هوا سرده"} <= set(said(cold, "colloquial", "discourse"))
    assert not any("خ" in text for text in said(cold, "colloquial"))


def test_variants_depend_on_the_seed_and_not_on_their_neighbours(gift, tree):
    other, recipe = tree("رفتند VERB 0 root"), SpeechRecipe()
    (alone,) = enrich([gift], recipe, seed=1)
    _, second = enrich([other, gift], recipe, seed=1)
    assert [variant._replace(source=0) for variant in second] == alone
    assert list(enrich([gift], recipe, seed=2)) != [alone]


def test_explain_shows_tree_blocks_and_weights(gift):
    text = explain(gift, SpeechRecipe())
    assert "NOUN+Ezafe" in text and "marked_object  کتاب خوب را" in text and "original" in text


@pytest.mark.parametrize(
    "settings", [{"variants": 10**6}, {"variants": -1}, {"spoken_share": 1}, {"size_limit": 0.5}]
)
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(InputError, match=f"lm.{next(iter(settings))}"):
        SpeechRecipe(**settings)


FORMS = "کتاب خانه را به از من او خود و که اگر هم باید است بود خواهد رفت رفته کرد 12 ، . x".split()
TAGS = "NOUN VERB AUX ADP ADJ PRON PROPN CCONJ SCONJ ADV NUM PUNCT".split()
RELATIONS = "nsubj obj obl case aux cop compound:lvc conj cc mark ccomp acl xcomp advmod".split()


@st.composite
def any_trees(draw):
    """Trees with no sense in them, as the worst parser might give."""
    size = draw(st.integers(1, 9))
    order = draw(st.permutations(range(size)))
    heads = [0] * size
    for place in range(1, size):
        heads[order[place]] = order[draw(st.integers(0, place - 1))] + 1

    def column(values):
        return draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))

    columns = {"upos": column(TAGS), "relations": column(RELATIONS), "ezafe": column([False, True])}
    return Tree(column(FORMS), heads=heads, **columns)


@pytest.mark.parametrize(
    "recipe", [replace(NOTHING, reorder=True, variants=40), PaperRecipe(min_words=1)]
)
@given(any_trees())
def test_reordering_keeps_the_words(recipe, tree):
    sentences = list(enrich([tree], recipe))
    originals = " ".join(variants[0].text for variants in sentences)
    assert Counter(originals.split()) == Counter(normalize(" ".join(tree.forms)).split())
    for original, *variants in sentences:
        assert all(sorted(v.text.split()) == sorted(original.text.split()) for v in variants)


@given(st.lists(any_trees(), max_size=8))
def test_any_tree_gives_capped_variants_whose_weights_sum_to_one(trees):
    for variants in enrich(trees, SpeechRecipe(variants=20)):
        assert len(variants) <= 21
        assert sum(variant.weight for variant in variants) == pytest.approx(1)
        assert all(line.split(" ") == line.split() for v in variants for line in v.text.split("\n"))


def test_real_variants_are_spelled_as_the_normaliser_spells(treebank):
    variants = [variant for sentence in enrich(treebank, SpeechRecipe()) for variant in sentence]
    words = {word for variant in variants for word in variant.text.split()}
    assert [word for word in words if normalize(word) != word] == []
