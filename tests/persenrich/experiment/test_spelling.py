import pytest

from asr.decode import Word
from asr.decode.joining import rejoined
from persenrich.experiment.spelling import half_space_habit, joins_for, standard_labels
from persenrich.text import ZWNJ, normalize
from persenrich.text.letters import ALPHABET

PLAIN = ["", " ", *ALPHABET]


@pytest.mark.parametrize(
    ("labels", "transcripts", "expected"),
    [
        (PLAIN, ["من می روم", "کتاب ها را می خوانم", "میدان تنها"], "space"),
        (PLAIN, ["من میروم", "کتابها را میخوانم", "می رود"], "join"),
        ([*PLAIN, ZWNJ], ["من می‌روم", "کتاب‌ها", "میرود"], "keep"),
        ([*PLAIN, ZWNJ], ["من میروم", "کتابها را میخوانم"], "join"),
        ([*PLAIN, ZWNJ], [], "keep"),
        (PLAIN, ["سلام"], "join"),
        (["", "|", "A", "B"], ["AB BA"], "keep"),
    ],
)
def test_the_half_space_habit_is_read_from_the_models_own_output(labels, transcripts, expected):
    assert half_space_habit(labels, transcripts) == expected


def test_labels_take_the_normalisers_letters():
    assert standard_labels(["", "|", "ك", "ي", "َ", "▁كه"]) == ["", "|", "ک", "ی", "", "▁که"]
    assert standard_labels(["", "é", "’"]) == ["", "é", "’"]


@pytest.mark.parametrize(
    "heard",
    [
        *"می روم|نمی دونم|بر می‌گردم|کتاب ها|شهر های|خسته ام|کشتی اش|بیش تر".split("|"),
        *"می ناب|در می‌خندید|که ای|گل ام".split("|"),
    ],
)
def test_the_joins_that_travel_as_data_agree_with_the_normaliser(heard):
    parts = [Word(text, at, at + 1) for at, text in enumerate(heard.split())]
    assert [word.text for word in rejoined(parts, joins_for("space"))] == normalize(heard).split()
