"""What speakers say, and what they never do, from the built-in parser's trees."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.enrich import SpeechRecipe, enrich
from persenrich.enrich.latin import readings, unspellable
from persenrich.syntax import ParserSettings, parse_paragraphs
from persenrich.text import ZWNJ, normalize
from persenrich.text.number_words import cardinal

MANY = SpeechRecipe(variants=1000, speech_weighting=False)


def variants_of(tree, recipe=MANY):
    if isinstance(tree, str):
        ((tree,),) = parse_paragraphs([tree.replace("_", ZWNJ)], ParserSettings())
    ((_, *variants),) = enrich([tree], recipe)
    return "\n".join(variant.text for variant in variants).replace(ZWNJ, "_")


@pytest.mark.parametrize(
    ("sentence", "said", "never"),
    [
        ("پرونده بسته گردید.", "بسته شد", "گردین"),
        ("فرم را ارسال نمایید.", "فرم رو بفرستید", "فرستید رو|ارسال بکن"),
        ("دمای هوا کاهش می_یابد.", "کم می_شه", "یابه"),
        ("مدیر افزود که کار تمام است.", "گفت", "فزا(یی|ی)ه|می_فزا"),
        ("دنبال کلید می_گردید؟", "می_گردی", "می_شد"),
        ("این کفش برای او تنگ است.", "براش تنگه", "تنگم|هستم|هستی|باشم"),
        ("ما از آن غذا بدمان آمد.", "بدمون اومد", "بدمون ن?(اومد[یمن]|میای)"),
        ("رمز ۶ رقمی است.", "شیش رقمیه", "تا رقم"),
        ("این چتر مال شما است.", "مال شماست", "مالتون"),
        ("آنچه را که خریدم آوردم.", "چیزی رو که خریدم", "که رو"),
        ("ما کنار هم نشستیم.", "کنار هم", "کنارم"),
        ("شعبه یک تعطیل است.", "شعبه یک", "شعبه یه"),
        ("نظر او را در نظر گرفتم.", "در نظر", "توی? نظر [نبمگ]"),
        ("به احترام قربانیان زلزله سکوت کرد.", "سکوت کردم", "احترام سکوت"),
        ("دختر سبد را برداشت.", "سبد رو برداشت", "دختر(م|ت|ش)? رو"),
        ("هم اکنون باران می_بارد.", "الان بارون", "هم الان"),
        ("پذیرفته شدن او مهم است.", "مهمه", "قبول کرده"),
        ("پنج شنبه می_آیم.", "پنج شنبه میام", "تا شنبه"),
        ("جمع آوری زباله مهم است.", "جمع آوری", "بیاری| آری"),
        ("من پول ندارم.", "پول نداری", "چشم"),
        ("نام شما چیست؟", "اسمتون چیه", "چرا نام"),
        ("دزد دستگیر شد.", "دزده رو دستگیر کردن", "دزد رو دستگیر شد"),
        ("این فیلم را دیدی؟", "این فیلمه رو دیدیش", "دیدیشون"),
        ("پنجره را ببندید.", "می_شه پنجره رو ببندید", "فکر کنم پنجره"),
        ("مودم VDSL را خاموش کن.", "وی_دی_اس_ال رو", "vdsl"),
        ("ساعت ۱۹:۴۵ می_رسم.", "یه ربع به هشت", "یه ربع به (نوزده|بیست)"),
        ("۵۱۶ تومان دادم.", "پونصد و شونزده تومن", r"\d"),
    ],
)
def test_what_is_said_and_what_never_is(sentence, said, never):
    variants = variants_of(sentence)
    assert said in variants
    assert not re.findall(never, variants)


@pytest.mark.parametrize(
    ("rows", "said", "never"),
    [
        ("17 NUM 2 nummod | سال NOUN 3 obj | دارم VERB 0 root", "هیفده سال", "هیفده تا"),
        ("به ADP 2 case | میدان NOUN 3 obl:arg | رسیدم VERB 0 root", "میدون", "می_دون( |$)"),
        ("بال_هایی NOUN 2 obj | داشت VERB 0 root", "بال_هایی", "بالایی"),
        ("خانه_ام NOUN 2 nsubj | سوخت VERB 0 root", "خونه_ام", "خانم سوخت"),
        (
            "ساختمان NOUN 3 nsubj | سه NUM 3 nummod | واحده NOUN 0 root | است AUX 3 cop",
            "سه واحده",
            "تا واحده|هستم",
        ),
        (
            "صد NUM 6 nsubj | در ADP 4 case | صد NUM 4 nummod | پول NOUN 6 obl"
            " | پرداخت NOUN 6 compound:lvc | شد VERB 0 root",
            "صد درصد پول",
            "توی? صد|صد رو",
        ),
        (
            "قیمت NOUN 3 nsubj | 9 NUM 3 nummod | دلار NOUN 0 root | نیست AUX 3 cop",
            "چرا قیمت",
            "چقدر نیس",
        ),
        (
            "کیفیت+ NOUN 4 obj | کالا NOUN 1 nmod | رشد NOUN 4 compound:lvc | کرد VERB 0 root",
            "رشد کرد",
            "رشد (کردم|می_کنم|کن)",
        ),
        (
            "باد+ NOUN 4 obj | آن PRON 1 nmod | را ADP 1 case | برد VERB 0 root",
            "باد اونو برد",
            "بادش|بردم",
        ),
        (
            "شاگردان NOUN 4 obj | او PRON 1 nmod | را ADP 1 case | دیدم VERB 0 root",
            "شاگردان اونو",
            "شاگرد_?ه?ا اون",
        ),
        (
            "رفت VERB 4 nsubj | و CCONJ 3 cc | آمد VERB 1 conj | سخت ADJ 0 root | است AUX 4 cop",
            "رفت و آمد سخته",
            "و اومد",
        ),
        ("باید AUX 2 aux | بریم VERB 0 root", "باید بری", "ببر"),
        ("لیوان_ها NOUN 2 nsubj | افتاد VERB 0 root", "اون افتاد", "(اونا|اون_ها) افتاد( |$)"),
        ("مرا PRON 2 obj | دیدی VERB 0 root", "منو دیدی", "منو ن?(می_بینم|دیدم)"),
        ("در ADP 2 case | مدرسه NOUN 3 obl | ماندم VERB 0 root", "اینجا موندم", "(توی|در) اینجا"),
        ("نوبت+ NOUN 0 root | تو PRON 1 nmod | است AUX 1 cop", "نوبت توئه", "توس"),
        ("به ADP 2 case | او PRON 3 obl:arg | نگریستم VERB 0 root", "نگاه کردم", "گریه"),
    ],
)
def test_what_is_said_of_a_given_tree(tree, rows, said, never):
    variants = variants_of(tree(rows))
    assert said in variants
    assert not re.findall(never, variants, re.MULTILINE)


def test_a_report_is_not_made_a_question_or_parted_from_its_words(tree):
    rows = "مدیر NOUN 2 nsubj | گفت VERB 0 root | برق NOUN 4 nsubj | رفت VERB 2 ccomp"
    variants = variants_of(tree(rows))
    assert "گفت\nبرق" in variants
    assert not re.findall(
        r"(باید|چرا|کی) [^\n]*گ(فت|و|ی)\S*\n\S*برق|گفت\n(آره|باشه)\nبرق", variants
    )


def test_a_pronoun_stays_off_a_phrase_that_it_cannot_belong_to(tree):
    rows = (
        "با ADP 2 case | حرف+ NOUN 6 obl | تند+ ADJ 2 amod | او PRON 2 nmod | را ADP 2 case"
        " | رنجاند VERB 0 root"
    )
    assert "تندش" not in variants_of(tree(rows))


def test_a_clause_that_the_parser_doubts_gets_only_word_forms(tree):
    home = tree("به ADP 2 case | خانه NOUN 3 obl:arg | رفتم VERB 0 root")
    recipe = replace(MANY, discourse=False)
    assert "رفتم خونه" in variants_of(replace(home, confidence=[99, 90, 99]), recipe)
    assert variants_of(replace(home, confidence=[99, 30, 99]), recipe) == "به خونه رفتم"


def test_a_statement_gives_the_question_that_it_answers(tree):
    rows = (
        "قیمت+ NOUN 4 nsubj | بلیت NOUN 1 nmod | 9 NUM 4 nummod | دلار NOUN 0 root | است AUX 4 cop"
    )
    variants = variants_of(tree(rows))
    assert "قیمتش چقدره" in variants and "کجاست" not in variants


def test_a_thing_is_never_called_he(tree):
    variants = variants_of(tree("لیوان NOUN 2 nsubj | افتاد VERB 0 root"))
    assert "اون افتاد" in variants and "ایشون" not in variants


def test_a_heading_gets_no_fillers(tree):
    assert variants_of(tree("نقشه+ NOUN 0 root | خیابان NOUN 1 nmod")) == "نقشه خیابون"


@pytest.fixture(scope="module")
def same_numbers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "rates.txt").write_text("other_number: 0")
    steps = {name: name == "numbers" for name, on in vars(MANY).items() if isinstance(on, bool)}
    return SpeechRecipe(**steps, variants=30, tables=str(folder))


@given(digits=st.text("0123456789", min_size=5, max_size=16))
def test_a_code_is_said_in_groups_that_keep_its_digits(tree, same_numbers, digits):
    variants = variants_of(tree(f"{'-'.join(digits)} NUM 0 root"), same_numbers)
    values = {cardinal(number): number for number in range(1000)} | {"یکصد": 100}
    for line in variants.splitlines():
        assert normalize(line) == line
        if "هزار" not in line:
            groups = re.split("(?<! و) (?!و )", line)
            read = (sum(values[part] for part in group.split(" و ")) for group in groups)
            assert "".join(map(str, read)) == digits


def test_a_mobile_number_has_its_usual_groups(tree, same_numbers):
    variants = variants_of(tree("0-9-3-5-2-1-0-0-4-7-7 NUM 0 root"), same_numbers)
    assert variants == "صفر نهصد و سی و پنج دویست و ده صفر چهار هفتاد و هفت"


def test_an_amount_stands_for_others_but_a_model_number_does_not(tree):
    amounts = variants_of(tree("40 NUM 2 nummod | دلار NOUN 0 root"))
    assert len(set(amounts.splitlines())) > 50
    assert variants_of(tree("گلکسی+ NOUN 0 root | 40 NUM 1 nmod")) == ""


def test_latin_words_are_spelled_listed_or_reported(tmp_path):
    assert readings("کابل hdmi") == [f"کابل اچ{ZWNJ}دی{ZWNJ}ام{ZWNJ}آی", "کابل اچ دی ام آی"]
    assert readings(normalize("Wi-Fi")) == [f"وای{ZWNJ}فای"]
    assert unspellable(["مودم zyxel و usb", "light"]) == ["zyxel", "light"]
    (tmp_path / "pronunciations.txt").write_text("ZyXEL: زایکسل", "utf-8")
    assert readings("مودم zyxel", str(tmp_path)) == ["مودم زایکسل"]
    assert unspellable(["مودم zyxel"], str(tmp_path)) == []
