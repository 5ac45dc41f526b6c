import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.text import ZWNJ
from persenrich.text.person import Person
from persenrich.text.verbs import all_verbs, analyze_verb, conjugate, conjugate_spoken, forms_of


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("بخواهیم", "بخوایم"),
        ("می_خواهد", "می_خواد"),
        ("می_روند", "می_رن"),
        ("نمی_گویید", "نمی_گین"),
        ("می_آید", "میاد"),
        ("بیاورم", "بیارم"),
        ("نیامدند", "نیومدن"),
        ("برمی_دارد", "برمی_داره"),
        ("نگذاشت", "نذاشت"),
        ("بنشین", "بشین"),
        ("برو", "برو"),
        ("نمی_ایستد", "وانمیسه"),
        ("بیندازد", "بندازه"),
        ("رسانده_اند", "رسوندن"),
        ("نیستند", "نیستن"),
    ],
)
def test_the_likeliest_spoken_form(written, spoken):
    forms = conjugate_spoken(analyze_verb(written.replace("_", ZWNJ))[0])
    assert max(forms, key=lambda form: form[1])[0] == spoken.replace("_", ZWNJ)


def test_a_reading_names_tense_person_and_negation():
    form = analyze_verb("نرفتند")[0]
    assert (form.verb.lemma, *form[1:]) == ("رفت", "past", Person.PL3, True, False)
    assert analyze_verb("کتاب") == ()


def test_each_person_takes_its_ending():
    forms = [analyze_verb(word)[0] for word in "رفتم رفتی رفت رفتیم رفتید رفتند".split()]
    assert [form.person for form in forms] == list(Person)
    assert [form.person.ordinal for form in forms] == [1, 2, 3, 1, 2, 3]
    assert [form.person.is_plural for form in forms] == [False] * 3 + [True] * 3


@given(st.sampled_from([verb for verb in all_verbs() if verb.everyday]))
def test_analysis_inverts_conjugation(verb):
    for form in forms_of(verb):
        assert form in analyze_verb(conjugate(form))
        assert sum(share for _, share in conjugate_spoken(form)) == pytest.approx(1)
        for spoken, _ in conjugate_spoken(form):
            assert form in [found._replace(colloquial=False) for found in analyze_verb(spoken)]


def test_written_forms_agree_with_hazm():
    from hazm import Conjugation

    verb = analyze_verb("دید")[0].verb
    for tense, expected in {
        "past": Conjugation().perfective_past("دید"),
        "imperfect": Conjugation().imperfective_past("دید"),
        "present": Conjugation().imperfective_present("بین"),
        "subjunctive": Conjugation().subjunctive_perfective_present("بین"),
    }.items():
        ours = {conjugate(f) for f in forms_of(verb) if f.tense == tense and not f.negated}
        assert ours == set(expected)
