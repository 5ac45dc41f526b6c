"""The page in Chromium."""

import shutil
import wave
from dataclasses import replace

import numpy as np
import pytest

from asr.errors import InputError
from asr.score import Score, Scorer, Transcript
from persenrich.experiment.report import write_report
from persenrich.experiment.results import Clip, Measurement, SystemResult, load_results
from persenrich.score import sort_errors
from tests.browser import Browser
from tests.persenrich.experiment.report.made_up import MARKUP, SAID

pytestmark = pytest.mark.slow

# Each utterance's id, speaker, and what the baseline and the enriched model heard.
HEARD = [
    ("same", "a", SAID, SAID),
    ("mended", "a", "ما کباب را خوردم", SAID),
    ("broken", "b", SAID, "من کتاب خوندم دیروز"),
    (MARKUP, MARKUP, f"من {MARKUP}", "من کتاب را خوردم"),
]
IDS = "[...document.querySelectorAll('.id > bdi:first-of-type')].map(each => each.textContent)"
STATUS = "document.querySelector('.status').textContent"
# Clicks an utterance's button, and gives where the sound started and stopped, and its length.
PLAY = """new Promise((done, fail) => {
  const sound = document.querySelector("audio"), button = document.querySelectorAll(".play")[%d];
  let start;
  sound.addEventListener("playing", () => (start = sound.played.length ? sound.played.start(0) : sound.currentTime));
  sound.addEventListener("pause", () => done([start, sound.currentTime, sound.duration, button.textContent]));
  sound.addEventListener("error", () => fail(sound.error.message));
  button.click();
})"""  # noqa: E501


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


def results(clips=None, copies=1):
    references = [Transcript(id, SAID, speaker) for id, speaker, *_ in HEARD]
    systems = []
    for lm, column in (("baseline", 2), ("enriched", 3)):
        heard = [row[column] for row in HEARD]
        scored = Scorer(references).score(heard).utterances
        if copies > 1:
            scored = [each._replace(id=f"{n}-{each.id}") for n in range(copies) for each in scored]
        texts = [SAID] * len(scored), heard * copies
        measured = Measurement(MARKUP, None, None, Score(scored), None, *texts)
        if copies == 1:
            measured = replace(measured, kinds=sort_errors(measured.score, measured.references))
        systems.append(SystemResult(lm, lm, 3, measurements=[measured]))
    origin = {"config": {"note": MARKUP, "corpus": "/home/someone/my texts/formal.txt"}}
    return [
        replace(systems[0], clips={MARKUP: clips} if clips else {}),
        replace(systems[1], baseline="baseline", provenance=origin),
        SystemResult("failed", "paper", 3, error="/home/someone/lm.arpa: no such file"),
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A report on a short recording, two parts of a long one, and a clip that is gone."""
    pytest.importorskip("av")
    folder = tmp_path_factory.mktemp("project")
    (audio := folder / "private صدا #1?").mkdir()
    for name, seconds in (("short.wav", 0.4), ("long.wav", 20)):
        with wave.open(str(audio / name), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes((3000 * np.sin(np.arange(8000 * seconds) / 3)).astype("<i2").tobytes())
    parts = [("short", 0, None), ("long", 2, 0.5), ("long", 9, 0.5), ("gone", 0, None)]
    clips = [Clip(str(audio / f"{name}.wav"), *span) for name, *span in parts]
    write_report(results(clips), folder / "out")
    return folder


def choose(browser, **values):
    for name, value in values.items():
        browser(
            f"{{const control = document.querySelector('[name={name}]'); control.value = {value!r};"
            "control.dispatchEvent(new Event('input', {bubbles: true}))}"
        )
    return browser(IDS)


@pytest.mark.parametrize("scripts", [True, False])
def test_errors_are_marked_right_to_left_and_markup_is_text(browser, project, scripts):
    browser.open(project / "out/report.html", scripts)
    assert browser(IDS)[-1] == "same"
    assert sorted(browser(IDS)) == sorted(row[0] for row in HEARD)
    marks = browser(
        "[...document.querySelectorAll('.utterance')[0].querySelectorAll('.words > span')].map("
        "each => [-each.getBoundingClientRect().left, each.className, each.textContent])"
    )
    assert [mark[1:] for mark in sorted(marks)] == [
        ["S", "من ما"],
        ["S", "کتاب کباب"],
        ["S", "خواندم خوردم"],
    ]
    joined, apart = browser(
        "['ببببب', 'ب'].map(text => { const word = document.querySelector('.words > span');"
        "word.textContent = text; return word.getBoundingClientRect().width - 9.6 })"
    )
    assert 0 < joined < 0.7 * 5 * apart
    assert browser("[...document.images].map(image => image.naturalWidth > 100)") == [True]
    assert browser("document.querySelectorAll('select, button').length > 0") == scripts
    assert browser.complaints() == []


def test_utterances_are_sorted_and_filtered(browser, project):
    browser.open(project / "out/report.html")
    assert choose(browser, sort="as in the test set") == [row[0] for row in HEARD]
    assert choose(browser, sort="most worsened")[0] == "broken"
    assert choose(browser, sort="most errors") == ["broken", MARKUP, "same", "mended"]
    assert choose(browser, show="worse") == ["broken"]
    assert browser(STATUS).startswith("1 of 4 utterances. Their WER is 50.0, against 0.0")
    assert choose(browser, show="all", speaker="a") == ["same", "mended"]
    assert choose(browser, speaker="", find="كباب") == ["mended"]  # with an Arabic kaf
    assert choose(browser, find="BROK") == ["broken"]
    assert choose(browser, find="", kind="1") == ["broken"]  # a spoken form
    assert len(choose(browser, kind="")) == 4
    assert choose(browser, find="", system="0", against="", show="with no errors") == [
        "same",
        "broken",
    ]
    assert browser.complaints() == []


def test_each_clip_plays_from_where_it_lies_after_the_project_moves(browser, project, tmp_path):
    browser.open(shutil.copytree(project, tmp_path / "moved") / "out/report.html")
    choose(browser, sort="as in the test set")
    assert browser("document.querySelectorAll('.play').length") == 3
    assert browser(PLAY % 0)[1:] == [0.4, 0.4, "▶ play"]
    start, end, *_ = browser(PLAY % 2)
    assert 9 <= start < 9.5 <= end < 15
    assert "/moved/" in browser("document.querySelector('audio').src")


def test_the_page_alone_has_no_sound_and_no_folders_and_still_works(browser, project, tmp_path):
    page = (project / "out/report.html").read_text("utf-8")
    assert "formal.txt" in page
    for secret in ("data:audio", "private", "short.wav", "someone", "my texts"):
        assert secret not in page
    assert not [p for p in (project / "out").rglob("*.*") if bytes(project) in p.read_bytes()]
    browser.open(shutil.copy(project / "out/report.html", tmp_path / "shared.html"))
    assert choose(browser, show="worse") == ["broken"]
    assert browser("document.querySelectorAll('.play').length") == 0


def test_embedded_audio_is_the_tested_part_alone(browser, project, tmp_path, monkeypatch):
    systems = load_results(project / "out")
    with pytest.raises(InputError, match=r"needs the recordings.*gone\.wav"):
        write_report(systems, tmp_path / "out", embed_audio=True)
    assert not (tmp_path / "out").exists()
    systems[0].clips[MARKUP][3] = systems[0].clips[MARKUP][0]
    write_report(systems, tmp_path / "out", embed_audio=True)
    browser.open(shutil.copy(tmp_path / "out/report.html", tmp_path / "shared.html"))
    choose(browser, sort="as in the test set")
    assert browser(PLAY % 1)[2] == pytest.approx(0.5, abs=0.15)
    assert browser.complaints() == []
    monkeypatch.setattr("persenrich.experiment.report.recordings.MAX_EMBEDDED_HOURS", 1e-4)
    with pytest.raises(InputError, match="that a page can hold"):
        write_report(systems, tmp_path / "out", embed_audio=True)


def test_ten_thousand_utterances_stay_quick_and_all_can_be_read_without_scripts(browser, tmp_path):
    write_report(results(copies=2500), tmp_path)
    browser.open(tmp_path / "report.html")
    assert browser("document.querySelectorAll('*').length") < 2000

    def busy_seconds():  # CPU time, which other programs on the machine do not change.
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    browser.call("Performance.enable", timeDomain="threadTicks")
    before = busy_seconds()
    assert choose(browser, sort="highest WER", find="دیروز")[0] == "0-broken"
    assert busy_seconds() - before < 1
    assert browser(STATUS).startswith("2,500 of 10,000 utterances")
    browser("document.querySelector('.pages button:last-child').click()")
    assert browser(IDS)[0] == "20-broken"

    browser.open(tmp_path / "report.html", scripts=False)
    assert len(set(browser(IDS))) == 10_000
