from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import persenrich
from asr.acoustic.streaming import LOOK_AHEAD, stream_emissions
from asr.data import read_audio
from tests.level_model import LevelModel

SYNTHETIC_SPEECH = Path(persenrich.__file__).parent / "data/demo/synthetic_01.flac"


def whole(model, audio):
    [[emissions]] = model.run([[audio]])
    return emissions


@settings(max_examples=25)
@given(
    size=st.integers(0, 150_000),
    cuts=st.lists(st.integers(0, 150_000), max_size=5),
    step=st.sampled_from([0.5, 1.3, 3]),
)
def test_every_frame_comes_once_and_in_its_place(size, cuts, step):
    audio = np.random.default_rng(size).uniform(0, 0.3, size // 100 + 1).repeat(100)[:size]
    audio, model = audio.astype(np.float32), LevelModel()
    found = stream_emissions(model, np.split(audio, sorted(cuts)), step, detect_speech=False)
    assert np.array_equal(np.concatenate(list(found)), whole(model, audio))


@pytest.mark.parametrize("rate", [16000, 8000])
def test_speech_is_heard_soon_and_other_sound_not_at_all(rate):
    speech, model = read_audio(SYNTHETIC_SPEECH, rate), LevelModel(rate)
    noise = np.random.default_rng(0).normal(0, 0.03, 10 * rate).astype(np.float32)
    audio, given, now = np.concatenate([noise, *[speech] * 3, noise]), [], 0.0

    def blocks():
        nonlocal now
        for start in range(0, len(audio), rate // 10):
            now = start / rate + 0.1
            yield audio[start : start + rate // 10]

    ends = 10 + 3 * len(speech) / rate
    for emissions in stream_emissions(model, blocks(), step=2):
        behind = now - sum(map(len, given)) * model.frame_seconds
        assert behind < (2 + LOOK_AHEAD + 0.3 if 10 < now < ends + 1.2 else 0.7)
        given.append(emissions)
    assert max(model.windows) < 5.5
    assert sum(model.windows) < 3 * (ends - 10) + 5
    found, expected = np.concatenate(given).argmax(axis=1), whole(model, audio).argmax(axis=1)
    said = slice(500, int(ends * 50))
    assert np.array_equal(found[said], expected[said])
    assert expected[:470].all()
    assert not found[:470].any()
    assert not found[said.stop + 35 :].any()
