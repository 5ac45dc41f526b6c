"""Ezafe labels, chunks and label conventions, on worked examples."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.syntax import (
    MarkedText,
    Multiword,
    Tree,
    chunk_spans,
    complete_tree,
    derive_ezafe,
    join_adpositions,
    measure_accuracy,
    reconcile,
    surface_view,
    to_universal,
    tree_chunks,
)
from persenrich.syntax.tree import is_tree

# The paper's Figure 1: 'the book is on the black table' and 'the book on the table is black'.
BLACK_TABLE = "کتاب/NOUN/3/nsubj روی/ADP/3/case میز/NOUN/0/root سیاه/ADJ/3/amod است/AUX/3/cop"
BLACK_BOOK = "کتاب/NOUN/4/nsubj روی/ADP/3/case میز/NOUN/1/nmod سیاه/ADJ/0/root است/AUX/4/cop"
# 'Ali took his father's book to school and talked', in both label sets.
UNIVERSAL = (
    "علی/NOUN/7/nsubj کتاب/NOUN/7/obj پدر/NOUN/2/nmod را/ADP/2/case به/ADP/6/case "
    "مدرسه/NOUN/7/obl:arg برد/VERB/0/root و/CCONJ/10/cc حرف/NOUN/10/compound:lvc "
    "زد/VERB/7/conj"
)
DADEGAN = (
    "علی/N/7/SBJ کتاب/N/4/PREDEP پدر/N/2/MOZ را/POSTP/7/OBJ به/PREP/7/VPP مدرسه/N/5/POSDEP "
    "برد/V/8/PREDEP و/CONJ/10/VCONJ حرف/N/10/NVE زد/V/0/ROOT"
)


def marked(tree):
    return [form for form, ezafe in zip(tree.forms, derive_ezafe(tree), strict=True) if ezafe]


def brackets(tree, tags):
    return [(kind, " ".join(tree.forms[a:b])) for a, b, kind in chunk_spans(tags)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BLACK_TABLE, ["روی", "میز"]),
        (BLACK_BOOK, ["روی"]),
        ("کتاب/NOUN/0/root خوب/ADJ/1/amod من/PRON/1/nmod", ["کتاب", "خوب"]),
        ("کتابی/NOUN/0/root/کتاب خوب/ADJ/1/amod", []),
        ("سفر/NOUN/0/root به/ADP/3/case شیراز/PROPN/1/nmod", []),
        ("همه/DET/2/det مردم/NOUN/0/root", ["همه"]),
        ("دکتر/PROPN/0/root حسابی/PROPN/1/flat:name", []),
        ("خانهٔ/NOUN/0/root", ["خانهٔ"]),
    ],
)
def test_ezafe_follows_the_tree_and_the_spelling(tree, text, expected):
    assert marked(tree(text)) == expected


def test_no_ezafe_before_a_clitic(tree):
    book = tree("کتاب/NOUN/0/root ش/PRON/1/nmod")
    book.multiwords = [Multiword(1, 2, "کتابش")]
    assert marked(book) == []


def test_marks_are_found_however_the_text_is_spaced():
    text = MarkedText(["بَچه‌هایِ اینْ خانهٔ بُزُرْگْ بِهِ مَدرَسه می رَوَنْدْ."])
    forms = "بچه‌های این خانه بزرگ به مدرسه می‌روند .".split()
    assert text.labels(forms) == [True, False, True, False, False, False, False, False]
    assert text.labels(["رفت"]) is None


def test_ezafe_moves_the_chunk_boundary(tree):
    table, book = tree(BLACK_TABLE), tree(BLACK_BOOK)
    assert brackets(table, tree_chunks(table))[2:] == [("NP", "میز سیاه"), ("VP", "است")]
    assert brackets(book, tree_chunks(book))[2:4] == [("NP", "میز"), ("ADJP", "سیاه")]


@pytest.mark.parametrize("text", [UNIVERSAL, DADEGAN])
def test_both_label_sets_give_the_same_chunks(tree, text):
    tags = tree_chunks(sentence := tree(text))
    assert tags == "B-NP B-NP I-NP B-POSTP B-PP B-NP B-VP O B-VP I-VP".split()
    assert brackets(sentence, join_adpositions(tags))[1:3] == [
        ("PP", "کتاب پدر را"),
        ("PP", "به مدرسه"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("علی/PROPN/0/root و/CCONJ/3/cc رضا/PROPN/1/conj", "B-NP O B-NP"),
        ("پدر/NOUN/0/root و/CCONJ/3/cc مادر/NOUN/1/conj او/PRON/1/nmod", "B-NP I-NP I-NP I-NP"),
        ("گل/NOUN/0/root سرخ/ADJ/1/amod ،/PUNCT/4/punct زرد/ADJ/2/conj", "B-NP I-NP I-NP I-NP"),
        ("حرف/NOUN/3/compound:lvc بدی/ADJ/1/amod زد/VERB/0/root", "B-NP I-NP B-VP"),
        ("کاش/PSUS/2/ADV بیاید/V/0/ROOT", "B-ADVP B-VP"),
        ("کاش/PSUS/0/ROOT بیاید/V/1/VCL", "B-VP B-VP"),
    ],
)
def test_the_papers_other_rules(tree, text, expected):
    assert tree_chunks(tree(text)) == expected.split()


def test_dadegan_trees_become_universal(tree):
    converted, expected = to_universal(tree(DADEGAN)), tree(UNIVERSAL)
    assert converted.heads == expected.heads
    assert (converted.upos, converted.relations) == (expected.upos, expected.relations)
    copular = to_universal(tree("هوا/N/3/SBJ سرد/ADJ/3/MOS بود/V/0/ROOT/بود#باش"))
    assert (copular.heads, copular.relations) == ([2, 0, 2], ["nsubj", "root", "cop"])
    assert copular.lemmas[2] == "بود"


@st.composite
def dadegan_trees(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = [0] * len(order)
    for rank, word in enumerate(order[1:]):
        heads[word] = order[draw(st.integers(0, rank))] + 1
    tags = st.sampled_from("N V ADJ PREP POSTP CONJ SUBR PUNC".split())
    labels = st.sampled_from("SBJ MOZ MOS POSDEP PREDEP VCONJ NCONJ PRD NVE PUNC".split())
    return Tree(
        ["است"] * len(order),
        upos=[draw(tags) for _ in order],
        heads=heads,
        relations=[draw(labels) if head else "ROOT" for head in heads],
    )


@given(dadegan_trees())
def test_any_dadegan_tree_converts_to_a_tree_with_wellformed_chunks(source):
    assert is_tree(to_universal(source).heads)
    tags = complete_tree(source).chunks
    assert all(tags[start].startswith("B-") for start, _, _ in chunk_spans(tags))


def test_clitics_merge_into_the_word_that_heads_them(tree):
    words = tree("به/ADP/2/case ش/PRON/3/obl:arg گفتم/VERB/0/root")
    words.multiwords = [Multiword(1, 2, "بهش")]
    tokens = surface_view(words)
    assert (tokens.forms, tokens.upos) == (["بهش", "گفتم"], ["PRON", "VERB"])
    assert (tokens.heads, tokens.relations) == ([2, 0], ["obl:arg", "root"])


def test_other_treebanks_take_perdts_labels(tree):
    result = reconcile(tree("کتاب/NOUN/0/root من/PRON/1/nmod:poss رو/PART/1/case"))
    assert (result.upos[2], result.relations[1]) == ("ADP", "nmod")


def test_accuracy_worked_by_hand(tree):
    scores = measure_accuracy([complete_tree(tree(BLACK_TABLE))], [complete_tree(tree(BLACK_BOOK))])
    expected = {"UPOS": 100, "lemma": 100, "UAS": 20, "LAS": 20, "Ezafe F1": 200 / 3}
    assert scores == pytest.approx(expected | {"chunk F1": 200 * 3 / 9})
