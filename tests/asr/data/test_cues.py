from itertools import accumulate

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.data import Cue, TimedWord, break_cues, write_subtitles
from asr.data.cues import BETWEEN_PHRASES, INSIDE_PHRASE, MAX_CUE, MAX_LINE_CHARS


def texts(line):
    """The cues of words in which + is a bond inside a phrase, and each ~ a pause of 0.25 s."""
    words, bonds, time = [], [], 0.0
    for token in line.replace("+", "+ ").split():
        words.append(TimedWord(token.strip("+~"), time, time + 0.25))
        bonds.append(INSIDE_PHRASE if token.endswith("+") else BETWEEN_PHRASES)
        time += 0.25 * (1 + token.count("~"))
    return [cue.text for cue in break_cues(words, bonds[:-1])]


def test_cues_break_at_pauses_but_not_inside_a_phrase():
    assert texts("we left~~~~ at+noon") == ["we left", "at noon"]
    assert texts("we left at~~~~~~+noon") == ["we left at noon"]
    assert texts(f"we left at{'~' * 40}+noon") == ["we left at", "noon"]


def test_punctuation_comes_before_balance():
    said = "“It is late.” Nobody in the whole village was awake, and the lamps were out"
    assert texts(said) == [
        "“It is late.”",
        "Nobody in the whole village was awake,",
        "and the lamps were out",
    ]


def test_a_long_phrase_gets_a_second_line():
    phrase = "in+the+middle+of+the+longest+night+of+the+coldest+year"
    first, second = texts(f"they came back to the house {phrase}")[-1].split("\n")
    assert f"{first} {second}".endswith(phrase.replace("+", " "))


@given(
    st.lists(
        st.tuples(
            st.integers(1, 50),
            st.sampled_from([0, 0.02, 0.3, 1, 9]),
            st.sampled_from([0.02, 0.3, 2, 8]),
            st.sampled_from([0, BETWEEN_PHRASES, INSIDE_PHRASE]),
        ),
        max_size=30,
    ),
    st.sampled_from([-0.01, 0, 0.1, 5]),
)
def test_cues_are_readable_in_order_and_inside_the_audio(rows, spare):
    edges = list(accumulate(time for _, pause, length, _ in rows for time in (pause, length)))
    words = [TimedWord("w" * row[0], *edges[2 * n : 2 * n + 2]) for n, row in enumerate(rows)]
    end = max(edges, default=1) + spare
    cues = break_cues(words, [row[3] for row in rows[:-1]], end)
    assert [word for cue in cues for word in cue.text.split()] == [word.text for word in words]
    times = [0, *(time for cue in cues for time in cue[1:]), end]
    assert times == sorted(times)
    for cue in cues:
        assert 0 < cue.end - cue.start <= MAX_CUE + 1e-9
        assert len(lines := cue.text.split("\n")) <= 2
        assert all(len(line) <= MAX_LINE_CHARS or " " not in line for line in lines)


def test_a_short_cue_stays_long_enough_to_read():
    words = [TimedWord("no.", 1, 1.1), TimedWord("why?", 5, 5.2), TimedWord("so.", 5.5, 5.6)]
    assert [cue[1:] for cue in break_cues(words, end=6)] == [(1, 2), (5, 5.5), (5.5, 6)]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_files_are_read_back(tmp_path, suffix):
    cues = [Cue("سلام\nعلی", 0.58, 1.5), Cue("خوبی", 3661, 3661.2559)]
    write_subtitles(cues, path := tmp_path / f"a.{suffix}")
    found = pysubs2.load(str(path))
    assert found.format == suffix
    assert [(each.plaintext, each.start, each.end) for each in found] == [
        ("سلام\nعلی", 580, 1500),
        ("خوبی", 3661000, 3661255),
    ]


def test_webvtt_has_its_own_times_and_escapes(tmp_path):
    write_subtitles([Cue("R&D <b> -->", 0, 1)], path := tmp_path / "a.VTT")
    expected = "WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.000\nR&amp;D &lt;b&gt; --&gt;\n\n"
    assert path.read_text() == expected
