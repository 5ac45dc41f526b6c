import pytest
from hypothesis import given
from hypothesis import strategies as st

from persenrich.text import normalize, normalize_for_scoring
from persenrich.text.number_words import SCALES, cardinal


@pytest.mark.parametrize("spoken", ["هیفده", "هیجده", "هیژده", "هیفدهم", "صد و هیجده", "پونصد"])
def test_the_language_model_keeps_a_spoken_number(spoken):
    assert normalize(spoken) == spoken


@pytest.mark.parametrize(
    "wordings",
    [
        ["۱۷", "هفده", "هیفده"],
        ["۵۱۸ تا", "پونصد و هیجده تا", "پانصدوهیژده تا"],
        ["۱۶ام", "شونزدهم"],
        ["۶۰۰", "شیشصد", "شیش صد"],
        ["۲۰٪ سود", "بیست در صد سود", "بیست درصد سود"],
        ["۱۰۰٪", "صد در صد", "صددرصد"],
        ["۲٫۵ در صد", "دو و نیم درصد"],
        ["۱٫۵ میلیون تومان", "1500000 تومان", "یک میلیون و نیم تومان"],
        ["نیم میلیارد", "۵۰۰ میلیون"],
        ["۱٫۵ هزار", "۱۵۰۰"],
        ["۲٫۵ هزار میلیارد", "۲۵۰۰ میلیارد"],
    ],
)
def test_wordings_of_one_number_score_as_equal(wordings):
    assert len(set(map(normalize_for_scoring, wordings))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "در صد متری خانه",
        "پنج در صد و بیست",
        "دو در صد هزار",
        "ساعت هشت و نیم",
        "دو میلیون و پانصد",
        "روز دهم هزار نفر آمدند",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert normalize_for_scoring(text) == normalize(text)


@given(st.integers(0, 999), st.integers(1, 99), st.sampled_from(sorted(SCALES)))
def test_a_decimal_of_a_scale_equals_its_digits(whole, hundredths, scale):
    value = whole * SCALES[scale] + hundredths * SCALES[scale] // 100
    said = normalize_for_scoring(f"حدود {whole}٫{hundredths:02} {scale} نفر")
    assert said == f"حدود {cardinal(value)} نفر" == normalize_for_scoring(said)
