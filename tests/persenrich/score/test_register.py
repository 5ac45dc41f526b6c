from itertools import combinations

import pytest

from asr.score import Transcript
from asr.score.readings import read_alike
from persenrich.score import persian_scorer, written_readings
from persenrich.text import ZWNJ, normalize
from persenrich.text.person import Person
from persenrich.text.verbs import VerbForm, conjugate, conjugate_spoken, verb_named


def errors(said, heard):
    return persian_scorer([Transcript("1", said)]).score([heard]).utterances[0].register_errors


def pairs(text):
    return [pair.strip().split(" = ") for pair in text.replace("\n", "|").split("|") if "=" in pair]


SAME = pairs("""
می‌خواهم به خانه بروم = میخوام به خونه برم | نمی‌توانند = نمی‌تونن | بیایید = بیاین
آمده‌اند = اومده‌ن | رفته است = رفته | رفته است = رفته‌س | بشود = بشه | شود = بشه | می‌افتد = میوفته
دیدمشان = دیدمشون | برداشتم = ورداشتم | نیست = نیس | آمدند = اومدند | بخوانید = بخوانین
دفترهایشان = دفتراشون | دفترهایشان را = دفترهاشونو | خیابان‌های = خیابونای | صدایش = صداش
همسایه‌اش = همسایش | خانه‌تان را = خونه‌تونو | تهران = تهرون | کوچک‌ترین = کوچیک‌ترین
این را هم = اینو هم | آن را هم = اون رم | من هم = منم | خوب است = خوبه | کجا است = کجاس
خسته هستید = خسته‌این | به شما = بهتون | برایشان = براشون | مرا = منو | چیست = چیه
خانه = خونه | خون است = خونه | برود = بره | بد است = بده | بدهد = بده | را = رو | روی = رو
ممکن است = ممکنه | درست است = درسته | دهد = بده | پسر را = پسرو
پانصد و شانزده تومان = پونصد و شونزده تومن | آن‌طور = اون طور | اونارو = اون‌ها رو
""")
DIFFERENT = pairs("""
خانه = خون است | خانه = خون | خواند = خونه | برود = ببرد | برد = بره | ببرد = بره | را = روی
بدهد = بد است | شد = شده | شود = شده | شد است = شده | رفتم = رفته‌ام | رفتند = رفته‌اند
می‌روم = می‌ری | می‌روم = برم | می‌روم = نمی‌رم | میاره = میاورد | بروی = برو | رفتم = رفت هم
به من = بهت | به او = بهشون | به او = به آن | دفترمان = دفترتون | دفترم = دفترام | دفتر = دفترو
گلابی‌اش = گلابی‌هایش | می‌رسونه = می‌رسوند
می‌آیند = میاین | ننشینند = نشینند | کلی‌گرا = کلی‌گو | خوام = خوایم
نامه = نام است | نامه‌اش = نامش | حال‌ها = حالا | دوستان = دوستتون
سازمان = سازمون | خانی = خونی | راند = روند | مرد هم = مردم | پسر = پسره | خوب هستم = خوبی
ماده = ماد است | پله = پل است | سوم = سو هم | چهلم = چهل هم | تورم = تور هم | دومینو = دومین را
جامعه = جامع است | ریشه = ریش است | بوس = بو است | ازم = از هم | خانه‌ام = خانه هم
منزل = خونه | اما = ولی | در = تو | برای = واسه | کودک = بچه | نمود = کرد | پیامک = پیام
""")


@pytest.mark.parametrize("written, spoken", SAME)
def test_forms_of_the_same_words_match_either_way(written, spoken):
    assert errors(written, spoken) == errors(spoken, written) == 0


@pytest.mark.parametrize("one, other", DIFFERENT)
def test_other_words_persons_and_tenses_do_not(one, other):
    assert errors(one, other) > 0
    assert errors(other, one) > 0


@pytest.mark.parametrize("lemma", "رفت آمد گفت خواست دانست گذاشت نشست برگشت رساند".split())
def test_a_spoken_verb_matches_its_own_cell_alone(lemma):
    tenses = ("present", "subjunctive", "past", "imperfect")
    verb = verb_named(lemma)
    forms = [VerbForm(verb, t, p, no) for t in tenses for p in Person for no in (False, True)]
    spellings = {f: {conjugate(f), *dict(conjugate_spoken(f))} for f in forms}
    for own in spellings.values():
        for one, other in combinations(own, 2):
            assert read_alike([normalize(one)], [normalize(other)], written_readings)
    for first, second in combinations(forms, 2):
        # Some cells are written alike: می‌رساند is 'delivers' and 'was delivering'.
        for spoken in spellings[first] if conjugate(first) != conjugate(second) else ():
            if not read_alike([normalize(spoken)], [conjugate(second)], written_readings):
                continue
            assert spoken.replace(ZWNJ, "") in {s.replace(ZWNJ, "") for s in spellings[second]}


def test_a_fused_word_gets_no_credit_for_a_part():
    assert errors("دفتر را آوردم", "مدادو آوردم") == 2


def test_any_alternative_may_be_the_one_that_matches():
    assert errors("{ منزل / خانه } را { دیدند / @ }", "خونه رو") == 0
