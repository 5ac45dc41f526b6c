import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persenrich.text import ZWNJ, lm_sentences, normalize, spoken_words, tokenize
from persenrich.text.number_words import cardinal, ordinal

DIGIT_NAMES = "صفر یک دو سه چهار پنج شش هفت هشت نه".split()


def rows(table):
    return [tuple(line.strip().replace("_", ZWNJ).split(" = ")) for line in table.splitlines()[1:]]


SAID = """
    ۴۵.۰۰۰ تومان = چهل و پنج هزار تومان
    ۳/۵۰۰/۰۰۰ ریال = سه میلیون و پانصد هزار ریال
    ۸/۲۰۰ = هشت هزار و دویست
    1.001 نفر = هزار و یک نفر
    80 000 = هشتاد هزار
    1.200,5 = هزار و دویست و نیم
    1,200.5 = هزار و دویست و نیم
    ۴/۵ = چهار و نیم
    ۴ /۵ = چهار و نیم
    1.002 = یک و دو هزارم
    2.500 کیلو = دو و نیم کیلو
    ۲٫۵۰۰ = دو و نیم
    30.02 = سی ممیز دو صدم
    هوا -۱۲ بود = هوا منفی دوازده بود
    هوا \u200e-\u200e۱۲ بود = هوا منفی دوازده بود
    هوا ۱۲- درجه بود = هوا منفی دوازده درجه بود
    از −3 تا +4 = از منفی سه تا مثبت چهار
    ۹±۱ = نه مثبت منفی یک
    ۳-۸ روز = سه تا هشت روز
    ۳ – ۱۰۰ = سه تا صد
    با نتیجه 1-3 = با نتیجه یک سه
    -۴ نفر رفتند = چهار نفر رفتند
    ۲- مقدمه = دو مقدمه
    مریم -۹ ساله- آمد = مریم نه ساله آمد
    جنگنده اف -14 = جنگنده اف چهارده
    €40 و 50£ و ۶۰ $ = چهل یورو و پنجاه پوند و شصت دلار
    $3 میلیارد = سه میلیارد دلار
    $3 دلار = سه دلار
    ﷼۹۰۰ = نهصد ریال
    ۱۸°C = هجده درجه سانتی_گراد
    رشد % ۴ = رشد چهار درصد
    ۳¼ = سه و یک چهارم
    ۱ ½ = یک و نیم
    ¾ = سه چهارم
    1/2 پیمانه = نیم پیمانه
    10³ = ده به توان سه
    ۳ ام = سوم
    ۴۳ امین = چهل و سومین
    ۳۰ ام = سی_ام
    ۱۰۰ام = صدم
    ۱۰۰۰ام = هزارم
    11.0.22000 = یازده نقطه صفر نقطه بیست و دو هزار
    سه ام = سوم
    ۲ ام آر آی = دو ام آر آی
    1920م = هزار و نهصد و بیست میلادی
    ۳۰۰ ق.م = سیصد قبل از میلاد
    ۱۳۹۹.۰۷.۰۲ = دوم مهر هزار و سیصد و نود و نه
    2-7-1399 = دوم مهر هزار و سیصد و نود و نه
    ساعت 9.15 = ساعت نه و پانزده دقیقه
    4.0.12 = چهار نقطه صفر نقطه دوازده
    نسخه 3.10 = نسخه سه نقطه ده
    10.200.100.200 = ده نقطه دویست نقطه صد نقطه دویست
    به حساب ما 7000001 ریال = به حساب ما هفت میلیون و یک ریال
    نشانی a1-2@example.org = نشانی"""


@pytest.mark.parametrize(("written", "said"), rows(SAID))
def test_notation_is_said_as_a_reader_would(written, said):
    assert normalize(written) == said


@pytest.mark.parametrize(
    ("cue", "code"),
    [
        ("", "+98 935 100 2000"),
        ("", "+44 20 7946 0958"),
        ("", "00989351002000"),
        ("", "0935 100 2000"),
        ("", "(031) 3222-4500"),
        ("", "031-32224500"),
        ("", "5022-2910-4400-1000"),
        ("", "5022 2910 4400 1000"),
        ("", "5022291044001000"),
        ("", "207-8100-15500321-1"),
        ("", "5022 - 2910 - 4400 - 1000"),
        ("", "031-3222"),
        ("تلفن", "32224500"),
        ("کد پستی", "81746-73441"),
    ],
)
def test_numbers_that_name_are_read_digit_by_digit(cue, code):
    digits = [DIGIT_NAMES[int(each)] for each in code if each.isdigit()]
    assert normalize(f"{cue} {code}").split() == cue.split() + ["مثبت"] * ("+" in code) + digits


@pytest.mark.parametrize(
    "text",
    [
        "صد در صد",
        "این نه صد در صد درست است",
        "نه صد تومان دارم نه دویست",
        "یک دل نه صد دل",
        "هر سه صد تومان دادند",
        "ساعت هشت صد نفر آمدند",
        "قهرمان دو صد متر",
        "بیست و یک هزار",
        "پونصد و یک هزار",
        "شیش و پونصد و دویست و پنجا",
        "هفت صدم ثانیه",
        "دوده دونه سیو سهام دوام",
        "یک امین",
    ],
)
def test_words_that_only_look_like_one_number_stay(text):
    assert normalize(text) == text


def test_no_before_a_hundred_is_no_nine():
    assert normalize("نه، صد تومان") == "نه صد تومان"


RIVALS = {
    "صد": ["یکصد", "یک صد", f"یک{ZWNJ}صد"],
    "دویست": ["دو صد"],
    "سیصد": ["سی صد", "سه صد"],
    "پانصد": ["پنج صد", "پنجصد"],
    **{f"{n}صد": [f"{n} صد", f"{n}{ZWNJ}صد"] for n in "چهار شش هفت هشت نه".split()},
    "هجده": ["هژده"],
}
ANDS = [" و ", "و", f"{ZWNJ}و", f"{ZWNJ} و{ZWNJ} ", " و", f"{ZWNJ}و{ZWNJ}"]
SCRIPTS = [str.maketrans("0123456789", d) for d in ("0123456789", "۰۱۲۳۴۵۶۷۸۹", "٠١٢٣٤٥٦٧٨٩")]
numbers = st.integers(1, 2000) | st.integers(1, 10**9) | st.integers(1, 999).map(lambda n: n * 1000)


def in_digits(draw, number):
    mark = draw(st.sampled_from(["", ",", "٬"]))
    return f"{number:,}".replace(",", mark).translate(draw(st.sampled_from(SCRIPTS)))


def in_words(draw, number):
    words = [draw(st.sampled_from([w, *RIVALS.get(w, [])])) for w in cardinal(number).split()]
    if words[0] == "هزار" and draw(st.booleans()):
        words[0] = draw(st.sampled_from(["یک هزار", "یکهزار"]))
    return " ".join(words).replace(" و ", draw(st.sampled_from(ANDS)))


@st.composite
def spellings(draw):
    number = draw(numbers)
    ways = [in_digits(draw, number), in_words(draw, number)]
    if number % 1000 == 0 and number < 10**6:
        ways.append(f"{in_digits(draw, number // 1000)} هزار")
    return number, draw(st.sampled_from(ways))


@settings(max_examples=1000, derandomize=True)
@given(spellings())
def test_any_spelling_of_a_number_equals_any_other(spelling):
    number, text = spelling
    assert normalize(f"دیروز {text} کتاب رسید") == f"دیروز {cardinal(number)} کتاب رسید"


@settings(max_examples=300, derandomize=True)
@given(st.data(), st.integers(2, 9999))
def test_any_spelling_of_an_ordinal_equals_any_other(data, number):
    digits = in_digits(data.draw, number) + data.draw(st.sampled_from(["امین", " امین", "مین"]))
    words = ordinal(in_words(data.draw, number)) + "ین"
    assert normalize(digits) == normalize(words) == ordinal(cardinal(number)) + "ین"


@settings(max_examples=300, derandomize=True)
@given(st.integers(1, 999), st.sampled_from([100, 150, 1000, 1200]), st.sampled_from(["، ", " "]))
def test_two_numbers_never_become_one(first, second, gap):
    size = 100 if second < 1000 else 1000
    assert normalize(f"شد {first}{gap}{second}") != normalize(f"شد {first * size + second - size}")


def test_decimals_differ_from_each_other():
    decimals = [f"{whole}.{part:02}" for whole in (0, 20, 100, 120) for part in range(1, 100)]
    assert len(set(map(normalize, decimals))) == len(decimals)


def test_words_said_one_by_one_are_spelt_as_in_the_sentence():
    text = "یک هزار و هفت صد نفر $۲ و بیست‌وپنج ریال دادند"
    alone = [word for token in tokenize(text)[0] for word in spoken_words([token])]
    assert [" ".join(alone)] == lm_sentences(text)


PIECES = "یک دو سه سی نه صد یکصد هزار بیست و هر ام امین م صدم آر ها 0 1 7 100 000 98 1400".split()
MARKS = [*"-+±$°%½²./٫،:", ZWNJ, *[" "] * 14]


@settings(max_examples=1500, derandomize=True)
@given(st.lists(st.sampled_from(PIECES + MARKS), max_size=14).map("".join))
def test_numbers_normalize_once_and_for_all(text):
    once = normalize(text)
    assert normalize(once) == once
    assert not any(map(str.isdigit, once))


@pytest.mark.parametrize("comma", ",،٬")
def test_a_comma_before_a_measure_is_a_decimal_point(comma):
    assert normalize(f"رشد ۷{comma}۵ درصد بود") == "رشد هفت و نیم درصد بود"
    assert normalize(f"۱{comma}۲{comma}۳ درصد") == "یک دو سه درصد"
