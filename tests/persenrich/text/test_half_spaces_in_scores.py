"""The scorer and the Persian normaliser together: a half-space never counts."""

from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import persenrich
from asr.score import Scorer, Transcript
from persenrich.text import ZWNJ, lexicon, normalize
from persenrich.text.verbs import analyze_verb, conjugate

DEMO = Path(persenrich.__file__).parent / "data" / "demo"


@cache
def real_texts():
    words = sorted(lexicon.words())
    stems = ["رفت", "خواند", "آورد", "گفت", "دید"]
    forms = [
        a + stem + b for a in ("می", "نمی", "") for stem in stems for b in ("م", "هاند", "هام")
    ]
    verbs = [conjugate(form) for each in forms for form in analyze_verb(each)]
    suffixed = [
        word + ZWNJ + end for word in words[::500] for end in ("ها", "ی", "تر", "اش", "مان")
    ]
    lines = [
        line for file in sorted(DEMO.glob("*.txt")) for line in file.read_text("utf-8").splitlines()
    ]
    return [[text for text in kind if ZWNJ in text] for kind in (words, verbs, suffixed, lines)]


def errors(reference, hypothesis):
    scorer = Scorer([Transcript("u", reference)], normalize, joiner=ZWNJ)
    score = scorer.score([hypothesis])
    assert scorer.wer([hypothesis]) == score.wer
    return score.words.errors, score.letters.errors


@st.composite
def two_spacings(draw):
    """One text twice, where each half-space stays on at least one side."""
    chance = draw(st.randoms(use_true_random=True))
    kinds = chance.choices(real_texts(), k=draw(st.integers(1, 3)))
    first, *parts = " ".join(map(chance.choice, kinds)).split(ZWNJ)
    sides = [first, first]
    for part in parts:
        gaps = chance.sample([ZWNJ, chance.choice(["", " "])], 2)
        sides = [side + gap + part for side, gap in zip(sides, gaps, strict=True)]
    return sides


@settings(max_examples=400, derandomize=True, deadline=None)
@given(two_spacings())
def test_a_half_space_on_either_side_never_counts(sides):
    reference, hypothesis = sides
    assert errors(reference, hypothesis) == (0, 0)
    assert errors(f"{{ چرا‌که / {reference} }} بله", f"{hypothesis} بله") == (0, 0)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(two_spacings())
def test_a_wrong_word_or_a_lost_boundary_beside_them_still_counts(sides):
    reference, hypothesis = sides
    assert errors(f"{reference} زرافه", f"{hypothesis} قطار")[0] == 1
    assert errors(f"{reference} زرافه دوید", f"{hypothesis} زرافهدوید") == (2, 1)


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("همين+جا، بنشين!", "همین جا بنشین", 0),
        ("نامهٔ+تان رسید", "نامه تان رسید", 0),
        ("کوچه+ی ما", "کوچهی ما", 0),
        ("روز+نامه آن+جا بود", "روز نامه آن جا بود", 0),
        ("آن+جا یا آن جا", "آن جا یا آن+جا", 0),
        ("به خانه", "بهخانه", 2),
        ("به+ خانه", "بهخانه", 2),
        ("دانش+جو آمد", "دان شجو آمد", 2),
        ("دانش+جو آمد", "دانش+جوآمد", 2),
        ("گل+دان", "گل+زار", 1),
    ],
)
def test_worked_pairs(one, other, count):
    one, other = (text.replace("+", ZWNJ) for text in (one, other))
    assert errors(one, other)[0] == errors(other, one)[0] == count
