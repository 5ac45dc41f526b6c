"""Contexts in which a rule must leave a word or a clause alone, beside ones in which it acts."""

import pytest

from persenrich.enrich import SpeechRecipe, enrich

WORDS_ALONE = SpeechRecipe(
    reorder=False, persons=False, moods=False, pronouns=False, discourse=False, variants=60
)


def words_said(tree, recipe=WORDS_ALONE):
    (variants,) = enrich([tree], recipe)
    return {word for variant in variants for word in variant.text.split()}


def after_dar(phrase):
    words = phrase.split()
    rows = [f"{word} DET {len(words) + 1} det" for word in words[:-1]]
    rows += [f"{words[-1]} NOUN {len(words) + 2} obl", "نوشتند VERB 0 root"]
    return " | ".join([f"در ADP {len(words) + 1} case", *rows])


@pytest.mark.parametrize("phrase", ["موردش", "حقتون", "این باره", "همین راستا", "بیرون"])
def test_dar_stays_in_set_phrases(tree, phrase):
    assert not words_said(tree(after_dar(phrase))) & {"تو", "توی"}


@pytest.mark.parametrize("phrase", ["دفتر", "این دفتر", "کارش"])
def test_dar_is_spoken_elsewhere(tree, phrase):
    assert {"تو", "توی"} <= words_said(tree(after_dar(phrase)))


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        ("علایم NOUN 2 obj | دارد VERB 0 root", "علام"),
        ("همه NOUN 4 obj | را ADP 1 case | فرامی NOUN 4 compound | گیرد VERB 0 root", "بگیره"),
        ("دنبال+ ADP 2 case | کار NOUN 3 compound:lvc | می_گردد VERB 0 root", "می\u200cشه"),
        ("قند+ NOUN 3 obj | کمی ADV 3 advmod | دارد VERB 0 root", "یکم"),
        ("حرف+ NOUN 3 nsubj | v NOUN 1 nmod | افتاد VERB 0 root", "اون"),
        ("آینده NOUN 2 obl | نگری VERB 0 root", "گریه"),
        ("توانا ADJ 0 root | هستند AUX 1 cop", "توانان"),
        ("جهان NOUN 3 obj | بینی NOUN 1 nmod | دارد VERB 0 root", "دنیا"),
        ("سینما NOUN 0 root | آزادی PROPN 1 nmod | یک NUM 4 nummod | سالن NOUN 1 conj", "یه"),
        (
            "سکوهای+ NOUN 6 nsubj | دو NUM 1 nummod | و CCONJ 4 cc | سه NUM 2 conj"
            " | قطار NOUN 1 nmod | ریخت VERB 0 root",
            "تا",
        ),
    ],
)
def test_no_form_is_invented(tree, rows, wrong):
    assert wrong not in words_said(tree(rows))


@pytest.mark.parametrize(
    "rows",
    [
        "سیل+ NOUN 4 obj | پل NOUN 1 nmod | را ADP 1 case | برد VERB 0 root",
        "سرباز+ NOUN 4 obj | دزد NOUN 1 nmod | را ADP 1 case | برد VERB 0 root",
        "این DET 2 det | دختر+ NOUN 5 obj | سبد NOUN 2 nmod | را ADP 2 case | برد VERB 0 root",
        "مرد+ NOUN 5 obj | پیر+ ADJ 1 amod | سبد NOUN 1 nmod | را ADP 1 case | برد VERB 0 root",
    ],
)
def test_a_subject_read_into_the_object_is_not_rebuilt(tree, rows):
    (variants,) = enrich([tree(rows)], SpeechRecipe(variants=60))
    assert not {rule for variant in variants for rule in variant.rules} & {"person", "pronoun"}


def test_a_plain_object_is_rebuilt(tree):
    rows = "سبد+ NOUN 4 obj | بزرگ ADJ 1 amod | را ADP 1 case | برد VERB 0 root"
    (variants,) = enrich([tree(rows)], SpeechRecipe(variants=60))
    assert any("person" in variant.rules for variant in variants)
