from dataclasses import replace

import pytest

from asr import InputError
from persenrich.enrich import PaperRecipe, enrich

ANY_LENGTH = PaperRecipe(min_words=1)
SAW = "من PRON 5 nsubj | دیروز NOUN 5 obl | علی PROPN 5 obj | را ADP 3 case | دیدم VERB 0 root"


def texts(tree, recipe=ANY_LENGTH):
    return [[variant.text for variant in clause] for clause in enrich([tree], recipe)]


def test_the_papers_example_has_six_orders_each_counted_once(tree):
    (variants,) = enrich([tree(SAW)], ANY_LENGTH)
    assert len({variant.text for variant in variants}) == 6
    assert all(v.weight == 1 and "علی را" in v.text and v.text.endswith("دیدم") for v in variants)


def test_complex_sentences_split_after_a_verb(tree):
    rows = "خواهم AUX 2 aux | رفت VERB 0 root | و CCONJ 4 cc | می_مانم VERB 2 conj"
    assert texts(tree(rows), PaperRecipe(permute=False)) == [["خواهم رفت"], ["و می\u200cمانم"]]


def test_auxiliaries_and_inseparable_light_verbs_stay_together(gift):
    (variants,) = texts(gift)
    assert len(variants) == 24
    assert all(text.endswith("نشان داده بود") and "کتاب خوب را" in text for text in variants)


def test_only_a_predicative_noun_leaves_its_light_verb(tree):
    rows = "به ADP 2 case | او PRON 4 obl:arg | {} NOUN 4 compound:lvc | {} VERB 0 root"
    assert texts(tree(rows.format("کمک", "کردم"))) == [["به او کمک کردم", "کمک به او کردم"]]
    assert texts(tree(rows.format("گوش", "دادم"))) == [["به او گوش دادم"]]


def test_the_three_filters(tree):
    assert len(texts(tree(SAW), PaperRecipe())[0]) == 1
    comma = tree("دیروز NOUN 4 obl | ، PUNCT 1 punct | من PRON 4 nsubj | رفتم VERB 0 root")
    assert len(texts(comma)[0]) == 1
    assert len(texts(comma, replace(ANY_LENGTH, skip_punctuated=False))[0]) == 2
    crossed = tree("من PRON 4 nsubj | زود ADV 4 advmod | خسته ADJ 1 amod | رفتم VERB 0 root")
    assert len(texts(crossed)[0]) == 1
    assert len(texts(crossed, replace(ANY_LENGTH, skip_misparsed=False))[0]) == 2


def test_no_sentence_explodes(tree):
    adverbs = " | ".join(f"{word} ADV 41 advmod" for word in ["زود", "دیر", "خوب", "بد"] * 10)
    (variants,) = texts(tree(f"{adverbs} | رفت VERB 0 root"), replace(ANY_LENGTH, max_variants=10))
    assert len(variants) == 10


HEADER = "بن ماضي\tبن مضارع\tپيشوند\tفعليار\tحرف اضافه\t<ساخت>"


def lexicon(tmp_path, *rows):
    path = tmp_path / "PerVallex.txt"
    path.write_bytes(("\ufeff" + "\r\n".join(rows)).encode())
    return replace(ANY_LENGTH, valency=str(path))


@pytest.mark.parametrize(
    ("frame", "orders"),
    [
        ("<فا،مف[را+/-]>", 6),
        ("<فا،مف[را+/-]،(مفح)[با]>", 6),
        ("<فا،مف[را+/-]،(مفح[با])>", 6),
        ("<فا،مف[را+/-]،مفح[با]>", 1),
        ("<فا>", 1),
        ("فا،مف[را+/-]", 6),
        ("فا،مف[را+/-]،مفح[با]>", 1),
        ("\t<فا،مف[را+/-]>\t\t-", 6),
        ("-\t<فا>", 1),
    ],
)
def test_a_clause_is_permuted_only_if_it_fits_a_frame(tmp_path, tree, frame, orders):
    recipe = lexicon(tmp_path, "past\tpresent", HEADER, f"ديد\tبين\t-\t-\t-\t{frame}", "")
    assert len(texts(tree(SAW), recipe)[0]) == orders


def test_the_lexicon_freezes_a_compound_that_the_tree_missed(tmp_path, tree):
    lost = tree("پول NOUN 5 obj | را ADP 1 case | از ADP 4 case | دست NOUN 5 obl | داد VERB 0 root")
    assert len(texts(lost)[0]) == 2
    assert len(texts(lost, lexicon(tmp_path, "داد\tده\t-\tدست\tاز\t<فا،مف[را+]>"))[0]) == 1


def test_a_broken_lexicon_is_refused_with_its_line(tmp_path, tree):
    with pytest.raises(InputError, match=r"PerVallex\.txt, line 2: expected six"):
        texts(tree(SAW), lexicon(tmp_path, "دید\tبین\t-\t-\t-\t<فا>", "رفت\tرو\t<فا>"))


def test_permuting_adds_no_word(treebank):
    def vocabulary(recipe):
        return {w for clause in enrich(treebank, recipe) for v in clause for w in v.text.split()}

    assert vocabulary(PaperRecipe()) == vocabulary(PaperRecipe(permute=False))
