import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr.score import Transcript
from persenrich.score import SortedErrors, persian_scorer, sort_errors


def sorted_errors(said, heard, vocabulary=None):
    score = persian_scorer([Transcript("1", said)]).score([heard])
    found = sort_errors(score, [said], vocabulary)
    assert sum(found.counts().values()) == score.words.errors
    return found


@pytest.mark.parametrize(
    "said, heard, expected",
    [
        ("می‌خواهم به خانه بروم", "میخوام به خونه برم", "register register register"),
        ("دفتر را بست", "دفترو بست", "register register"),
        ("او رفته است", "او رفته", "register"),
        ("هواپیما نشست", "هوا پیما نشست", "spacing spacing"),
        ("به زودی", "بزودی", "spacing spacing"),
        ("صابون و غذا و خواب", "سابون و قزا و خاب", "sound sound sound"),
        ("سیزده نفر", "سی نفر", "number"),
        ("ساعت بیست", "ساعت بیست دو", "number"),
        ("یک مرد آمد", "مرد آمد", "other"),
        ("دفترش را دیدند", "دفتر دیدم", "ending ending ending"),
        ("می‌روم", "می‌ری", "ending"),
        ("می‌روم", "می‌رفتم", "other"),
        ("گلابی", "گلاب", "other"),
        # The alignment may pair these the other way round.
        ("بعد صابون خرید", "سابون باز هم خرید", "other sound other"),
        ("{ منزل / خانه }", "خونه", "register"),
        ("{ آن / اون }", "او", "other"),
        ("", "سلام", "other"),
        ("[noise] سلام", "", "other"),
    ],
)
def test_each_kind(said, heard, expected):
    found = [error.kind for error in sorted_errors(said, heard).errors]
    assert sorted(set(found)) == sorted(set(expected.split()))
    assert len(found) == len(expected.split())


def test_a_word_is_lacking_only_if_no_wording_avoids_it():
    said, heard = "زرافه و { شترمرغ / فیل } و صابون و می‌دود", "برگ و میز و سابون و لیوان"
    found = sorted_errors(said, heard, ["و", "فیل", "میدود"])
    assert [error.kind for error in found.errors] == ["unknown", "other", "sound", "other"]
    assert "unknown" not in sorted_errors(said, heard).counts()


def test_an_error_that_only_changes_its_kind_is_neither_mended_nor_broken():
    said = "صابون و { خانه / خونه } و دفترش و میز"
    old = sorted_errors(said, "سابون و لانه و دفتر و میز")
    new = sorted_errors(said, "صابون و خونش و لیوان و میزم")
    assert [(e.kind, e.hypothesis) for e in old.not_in(new)] == [("sound", "سابون")]
    assert [(e.kind, e.hypothesis) for e in new.not_in(old)] == [("ending", "میزم")]


WORDS = "دفتر دفترو را رو می‌روم می رم هوا پیما هواپیما سه صه رفته است خانه‌ها ها".split()
heard = st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)
said = st.lists(st.sampled_from([*WORDS, "{ را / رو / @ }", "{ هوا پیما / سه }"]), max_size=25)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(said.map(" ".join), heard, heard)
def test_kinds_and_changes_add_up(said, first, second):
    old, new = sorted_errors(said, first, WORDS[:5]), sorted_errors(said, second)
    assert len(old.errors) - len(old.not_in(new)) + len(new.not_in(old)) == len(new.errors)
    assert SortedErrors.from_json(json.loads(json.dumps(old.to_json()))) == old
