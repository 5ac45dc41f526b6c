import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from asr.acoustic.pauses import HOP
from asr.acoustic.whisper.cuts import cut_speech

RATE = 16_000


@settings(max_examples=10)
@given(st.integers(1, 100), st.integers(1, 40))
def test_windows_hold_every_sample_and_end_in_pauses(seconds, blocks):
    sound = np.random.default_rng(seconds).normal(0, 0.1, seconds * RATE).astype(np.float32)
    in_pause = np.arange(len(sound)) / RATE % 7 > 6.4
    sound[in_pause] *= 0.01
    windows = list(cut_speech(np.array_split(sound, blocks), detect=False))
    assert np.array_equal(np.concatenate([samples for _, samples in windows]), sound)
    assert all(len(samples) <= 30 * RATE for _, samples in windows)
    assert all(in_pause[first * HOP] for first, _ in windows[1:])
    assert all(sound[first * HOP] == samples[0] for first, samples in windows)


def test_silence_gives_no_window_and_noise_none_with_the_detector():
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * RATE).astype(np.float32)
    assert list(cut_speech([0 * noise], detect=False)) == []
    assert list(cut_speech([], detect=False)) == []
    assert list(cut_speech([noise], detect=True)) == []
