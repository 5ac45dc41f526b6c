import pytest

from asr.data import TimedWord, break_cues
from asr.data.cues import BETWEEN_PHRASES, INSIDE_PHRASE
from persenrich.experiment.phrases import phrase_bonds


def timed(text, pause_after=None):
    words, time = [], 0.0
    for place, word in enumerate(text.split()):
        words.append(TimedWord(word, time, time + 0.3))
        time += 1.6 if place == pause_after else 0.3
    return words


@pytest.mark.parametrize(
    "said",
    [
        "او آواز می‌خواند در+حالی+که ظرف‌ها+را می‌شست",
        "بعد+از+اینکه باران بند آمد بیرون رفتیم",
        "دیر رسیدم به+خاطر+این+که راه بسته بود",
        "پسر+همسایه به+ما کمک+کرد",
        "ما بیست+و+سه+درخت کاشتیم",
        "راجع+به+سفر با+هم حرف+زدیم",
        "نامه فردا خواهد+رسید",
        "دوچرخه+رو برداشت و رفت",
        "بچه+ها دارن می+رن",
    ],
)
def test_the_words_of_a_phrase_hold_together(said):
    inside = [mark == "+" for mark in said if mark in " +"]
    bonds = phrase_bonds(timed(said.replace("+", " ")))
    assert all(bond >= INSIDE_PHRASE for bond, is_in in zip(bonds, inside, strict=True) if is_in)
    assert min(bonds) <= BETWEEN_PHRASES


@pytest.mark.parametrize("padding", range(8))
@pytest.mark.parametrize("pause", [None, 0, 1])
def test_a_conjunction_is_whole_wherever_the_line_fills(padding, pause):
    before = "آره " * padding + "مرد از نردبان بالا رفت"
    text = f"{before} در حالی که پسرک سبد را از روی زمین برمی‌داشت"
    words = timed(text, None if pause is None else len(before.split()) + pause)
    cues = break_cues(words, phrase_bonds(words))
    assert any("در حالی که" in cue.text for cue in cues)
    assert len(cues) > 1


def test_punctuation_and_other_languages_are_taken():
    words = timed("«سلام!» - او به ۱۲ نفر گفت: کجا می‌روید؟ OK")
    assert len(bonds := phrase_bonds(words)) == len(words) - 1
    assert bonds[3] >= INSIDE_PHRASE
    assert phrase_bonds(timed("to the house")) == [BETWEEN_PHRASES] * 2
    assert phrase_bonds(timed("سلام")) == phrase_bonds([]) == []
