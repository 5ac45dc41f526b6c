from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persenrich.text import ZWNJ, lm_sentences, normalize, tokenize
from persenrich.text.letters import ALPHABET
from persenrich.text.number_words import cardinal
from persenrich.text.tokens import MAX_SENTENCE_TOKENS, cut_paragraph


def spelled(text):
    return text.replace("_", ZWNJ)


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("كتاب علي", "کتاب علی"),
        ("ﻛﺘﺎﺏ ﺧﻮﺏ", "کتاب خوب"),
        ("کتـــاب کِتابِ حتماً", "کتاب کتاب حتما"),
        ("خانۀ خانهٔ خانه_ی خانه ی", "خانه خانه خانه خانه"),
        ("ڪتاب", "کتاب"),
        ("می_روم می\u200eروم می روم میروم", "می_روم می_روم می_روم می_روم"),
        ("نمیدونم بر می دارد", "نمی_دونم برمی_دارد"),
        ("کتاب ها کتابها بندر ها بندر_ها", "کتاب_ها کتاب_ها بندرها بندرها"),
        ("رفته اند بزرگ تر خانه ای", "رفته_اند بزرگ_تر خانه_ای"),
        ("\u200fسلام\u200e \u202bدوست\u202c", "سلام دوست"),
        ("سلاممممم", "سلام"),
        (". قربان-", "قربان"),
        ("سلام 😀 https://example.com/a?b=1 a.b@example.org دوست", "سلام دوست"),
        ("12\n00:00:01,000 --> 00:00:02,500\n<i>سلام</i>{\\an8}", "سلام"),
        ("<s> سلام </s> <unk>", "سلام"),
        ("THERE'S iron", "there's iron"),
    ],
)
def test_one_spelling_for_every_way_of_typing(raw, clean):
    assert normalize(spelled(raw)) == spelled(clean)


@pytest.mark.parametrize(
    "text",
    [
        "میدان میوه میزان",
        "حرف_های حرفه_ای",
        "نهادهای بافت_های",
        "تنها اشتها دختر",
        "می ناب",
        "لیلی",
        "پسرو پس_رو همسرا بینیش",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert normalize(spelled(text)) == spelled(text)


@pytest.mark.parametrize(
    ("digits", "words"),
    [
        ("۱۲ ١٢ 12", "دوازده دوازده دوازده"),
        ("۱۲٫۵ 12.5 ۱۲/۵", "دوازده و نیم دوازده و نیم دوازده و نیم"),
        ("0.25", "بیست و پنج صدم"),
        ("۲۵٪ %25 25 %", "بیست و پنج درصد بیست و پنج درصد بیست و پنج درصد"),
        ("۱٬۲۰۰ 1,200", "هزار و دویست هزار و دویست"),
        ("2.000.001", "دو میلیون و یک"),
        ("۱۴۰۲/۰۳/۱۵", "پانزدهم خرداد هزار و چهارصد و دو"),
        ("2020-01-01", "اول ژانویه دو هزار و بیست"),
        ("۸:۳۰", "هشت و سی دقیقه"),
        ("۳ام ۲۳مین", "سوم بیست و سومین"),
        ("۹متر", "نه متر"),
        ("021", "صفر دو یک"),
    ],
)
def test_numbers_are_said(digits, words):
    assert normalize(digits) == words


@given(st.integers(0, 10**15 - 1), st.integers(0, 10**15 - 1))
def test_different_numbers_sound_different(a, b):
    assert (cardinal(a) == cardinal(b)) == (a == b)


def test_sentences_end_at_marks_but_not_inside_numbers_or_initials():
    text = "ع. کریمی «آمد.» دما 2.5 بود؟ نه"
    assert lm_sentences(text) == ["ع کریمی آمد", "دما دو و نیم بود", "نه"]


def test_a_mark_stored_first_closes_its_sentence():
    assert tokenize("! برو خانه") == [["برو", "خانه", "!"]]


def test_a_five_megabyte_line_is_cut_and_loses_nothing():
    sentences = tokenize("کتاب خوب " * 300_000)
    assert max(map(len, sentences)) == MAX_SENTENCE_TOKENS
    assert sum(map(len, sentences)) == 600_000


def test_letters_agree_with_hazm(shared_data):
    from hazm import Normalizer

    hazm = Normalizer(correct_spacing=False, decrease_repeated_chars=False, seperate_mi=False)
    for line in (shared_data / "text" / "formal_dev.txt").read_text("utf-8").splitlines()[:300]:
        arabic = line.replace("ی", "ي").replace("ک", "ك")
        assert normalize(arabic) == normalize(hazm.normalize(arabic))


PIECES = [*ALPHABET, *"می نمی ها های ای اند تر بر رود کتاب خانه 12 0 . ، : / ٪ ٔ ً ۀ ي a".split()]
persian = st.lists(st.sampled_from([*PIECES, *[" "] * 12, *[ZWNJ] * 4, "\n"])).map("".join)


@settings(max_examples=1500)
@given(persian | st.text())
def test_normalizing_never_raises_and_is_idempotent(text):
    once = normalize(text)
    assert normalize(once) == once
    for word in once.split(" "):
        assert word == word.strip(ZWNJ)
        assert not any(character.isdecimal() for character in word)


@pytest.mark.parametrize(
    "cue", ["<v علی>سلام دنیا</v>", "<c.yellow>سلام</c> دنیا", "سلام<00:00:02.000><c> دنیا</c>"]
)
def test_webvtt_tags_are_not_spoken(cue):
    assert normalize(cue) == "سلام دنیا"


@given(st.text("اب .؟", max_size=60))
def test_a_long_paragraph_is_cut_into_short_parts_that_lose_nothing(text):
    with mock.patch("persenrich.text.tokens.MAX_PARAGRAPH_CHARS", 7):
        parts = list(cut_paragraph(text))
    assert "".join(parts) == text
    assert max(map(len, parts)) <= 7


def test_words_between_two_inequalities_are_no_tag():
    assert normalize("x <c باشد و y> صفر") == "x c باشد و y صفر"


@pytest.mark.parametrize("text", ["فیلترش لوستر ریشتری شوشتری", "تنهام فقهای منتهای"])
def test_a_whole_word_is_not_cut_where_it_ends_like_a_suffix(text):
    assert normalize(text) == text


def test_true_suffixes_are_still_cut():
    assert normalize("سختتر گرانترین دستهای") == spelled("سخت_تر گران_ترین دست_های")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("برنامه بی.بی.سی. را دید", "برنامه بی بی سی را دید"),
        ("نتیجه ام. آر. آی. خوب بود", "نتیجه ام آر آی خوب بود"),
        ("ر.ک. فصل دوم", "ر ک فصل دوم"),
        ("Dr. Lee has a Ph.D. too", "dr lee has a ph d too"),
    ],
)
def test_an_abbreviation_ends_no_sentence(text, said):
    assert lm_sentences(text) == [said]


def test_a_stop_with_no_space_after_it_still_ends_a_sentence():
    assert lm_sentences("خوب است.وی رفت") == ["خوب است", "وی رفت"]
