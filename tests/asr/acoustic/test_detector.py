"""The speech here is the demo's, which is synthetic, as are the other sounds."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import persenrich
from asr.acoustic.detector import Detector, speech_spans
from asr.data import read_audio

RATE = 16000
TIME = np.arange(6 * RATE) / RATE
PITCHES = 220 * 2 ** (np.array([0, 3, 5, 7, 10, 12, 7, 5] * 3) / 12)[(4 * TIME).astype(int)]
SOUNDS = {
    "silence": np.zeros(len(TIME)),
    "noise": 0.03 * np.random.default_rng(0).standard_normal(len(TIME)),
    "hum": 0.2 * np.sin(2 * np.pi * 50 * TIME),
    "tune": sum(0.1 / k * np.sin(2 * np.pi * k * PITCHES * TIME) for k in (1, 2, 3, 4))
    * np.exp(-6 * (TIME % 0.25)),
}


@pytest.fixture(scope="module")
def speech():
    return read_audio(Path(persenrich.__file__).parent / "data/demo/synthetic_01.flac")


@pytest.mark.parametrize("name", SOUNDS)
@pytest.mark.parametrize("gain", [1, 0.01])
def test_speech_is_found_between_other_sounds(speech, name, gain):
    other, length = SOUNDS[name], len(speech) / RATE
    assert speech_spans(gain * other) == []
    spans = speech_spans(gain * np.concatenate([other, speech, other, speech]))
    expected = [(6, 6 + length), (12 + length, 12 + 2 * length)]
    assert np.array(spans) == pytest.approx(np.array(expected), abs=0.6)


def test_short_pauses_and_edges_are_kept(speech):
    pause = np.zeros(RATE // 2, np.float32)
    audio = np.concatenate([pause, speech, pause, speech, pause])
    assert speech_spans(audio) == [(0, len(audio) / RATE)]
    assert speech_spans(audio[:0]) == []
    assert speech_spans(pause) == [(0, 0.5)]


@pytest.mark.parametrize(("chance", "before", "found"), [(0.6, 0.01, 1), (0.6, 1, 0), (0.4, 0, 0)])
def test_a_likely_word_counts_if_it_stands_out(monkeypatch, chance, before, found):
    chances = np.repeat([0, chance, 0], [60, 10, 30])
    monkeypatch.setattr(Detector, "_chances", lambda *_: chances)
    gains = np.repeat([before, 1, before], [60 * 512, 10 * 512, 30 * 512])
    assert len(speech_spans(gains * SOUNDS["noise"][: len(gains)])) == found


@settings(max_examples=10)
@given(cuts=st.lists(st.integers(0, 8 * RATE), max_size=6))
def test_blocks_change_nothing(speech, cuts):
    audio = np.concatenate([SOUNDS["noise"][: 2 * RATE], speech, SOUNDS["tune"][: 2 * RATE]])
    assert speech_spans(np.split(audio, sorted(cuts))) == speech_spans(audio)


@pytest.mark.slow
def test_it_needs_no_torch():
    script = (
        "import sys, numpy; from asr.acoustic.detector import speech_spans\n"
        "speech_spans(numpy.zeros(16000)); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_few_seconds_between_speech_are_kept_since_it_may_have_missed_words(speech):
    audio = np.concatenate([speech, SOUNDS["noise"][: 3 * RATE], speech])
    assert speech_spans(audio) == [(0, len(audio) / RATE)]
