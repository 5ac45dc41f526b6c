import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.text import ZWNJ
from persenrich.text.nouns import (
    PLURALS,
    WRITTEN_CLITICS,
    Nominal,
    analyze_nominal,
    guess_suffix,
    part_suffix,
)
from persenrich.text.person import Person

NOUNS = st.sampled_from(["کتاب", "درخت", "ماشین"])


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("کتاب_هایی", Nominal("کتاب", plural=True, ending="یی")),
        ("خانه_ای", Nominal("خانه", ending=f"{ZWNJ}ای")),
        ("خانه_اش", Nominal("خانه", owner=Person.SG3)),
        ("سازمان", Nominal("سازمان")),
    ],
)
def test_a_spelled_word_gives_its_parts(word, parts):
    assert analyze_nominal(word.replace("_", ZWNJ)) == parts


@given(NOUNS, st.sampled_from(Person))
def test_the_three_readings_agree_on_an_owned_plural(noun, owner):
    suffix = "های" + WRITTEN_CLITICS[owner]
    assert guess_suffix(noun + suffix) == (noun, suffix)
    assert analyze_nominal(part_suffix(noun + suffix)) == Nominal(noun, plural=True, owner=owner)


@given(NOUNS, st.sampled_from(sorted(PLURALS)))
def test_every_plural_gets_its_half_space(noun, suffix):
    assert part_suffix(noun + suffix) == noun + ZWNJ + suffix


def test_an_unknown_stem_is_guessed_but_not_respelled():
    assert guess_suffix("ژکژها") == ("ژکژ", "ها")
    assert part_suffix("ژکژها") == "ژکژها"
