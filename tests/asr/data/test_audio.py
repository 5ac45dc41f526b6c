import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from asr.data import Utterance, audio, check_audio, read_audio, stream_audio
from asr.errors import InputError


def sweep(seconds, rate):
    """A rising tone, in which any shift in time shows."""
    time = np.arange(round(seconds * rate)) / rate
    return (0.3 * np.sin(2 * np.pi * (200 + 60 * time) * time)).astype(np.float32)


def write(path, seconds, rate, channels=1):
    samples = np.tile(sweep(seconds, rate)[:, None], channels)
    if path.suffix != ".m4a":
        soundfile.write(path, samples, rate)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(samples.T.copy(), format="fltp", layout="stereo")
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


FORMATS = [
    ("a.wav", 8000, 1),
    ("a.wav", 44101, 2),
    ("A.WAV", 48000, 10),
    ("a.flac", 16000, 1),
    ("a.mp3", 48000, 2),
    ("صدا ۱:۲.ogg", 22050, 2),
    ("a.m4a", 44100, 2),
]


@pytest.mark.parametrize(("name", "rate", "channels"), FORMATS)
def test_every_format_gives_the_same_sound_and_segments(tmp_path, name, rate, channels):
    path = write(tmp_path / name, 5, rate, channels)
    samples, expected = read_audio(path), sweep(5, 16000)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(len(expected), abs=400)
    assert np.std(samples[:79000] - expected[:79000]) < 0.02
    segment = read_audio(path, offset=3.3, duration=1.25)
    np.testing.assert_allclose(segment, samples[52800:72800], atol=2e-3)


@pytest.fixture(scope="module")
def flac(tmp_path_factory):
    return write(tmp_path_factory.mktemp("audio") / "a.flac", 6, 16000)


@given(first=st.integers(0, 95_999), count=st.integers(1, 96_000))
def test_a_segment_is_exactly_what_libsndfile_reads(flac, first, count):
    expected, _ = soundfile.read(flac, count, first, dtype="float32")
    segment = read_audio(flac, offset=first / 16000, duration=len(expected) / 16000)
    np.testing.assert_array_equal(segment, expected)


def test_channels_are_averaged(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile([0.0, 0.5], (100, 1)), 16000)
    assert read_audio(tmp_path / "a.wav").tolist() == [0.25] * 100


def test_a_file_without_samples_is_empty(tmp_path):
    assert len(read_audio(write(tmp_path / "a.wav", 0, 16000))) == 0


def test_long_audio_streams_in_bounded_memory(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000 * 200, np.int16), 8000)
    tracemalloc.start()
    assert sum(map(len, stream_audio(tmp_path / "a.wav"))) == 16000 * 200
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000


def test_all_bad_clips_are_named_at_once(tmp_path, flac):
    (tmp_path / "text.wav").write_text("not audio")
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "cut.flac").write_bytes(flac.read_bytes()[:9000])
    soundfile.write(tmp_path / "nan.wav", np.full(900, np.nan), 16000, "FLOAT")
    names = ["text.wav", "empty.mp3", "cut.flac", "nan.wav", "gone.wav"]
    with pytest.raises(InputError, match=r"^5 clips .*" + ".*".join(names)):
        check_audio([Utterance(name, tmp_path / name) for name in [flac, *names]])


@pytest.mark.parametrize(("offset", "duration"), [(7, None), (5, 3), (3000, 500)])
def test_a_segment_past_the_end_is_refused(flac, offset, duration):
    with pytest.raises(InputError, match="ends before"):
        read_audio(flac, offset=offset, duration=duration)


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "real.wav", 1, 16000)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile real.wav\n")
    with pytest.raises(InputError, match="not WAV"):
        read_audio(tmp_path / "list.wav")


def test_an_overlong_clip_is_refused_from_its_header(flac, monkeypatch):
    monkeypatch.setattr(audio, "MAX_CLIP_HOURS", 0.001)
    with pytest.raises(InputError, match="longer than"):
        next(stream_audio(flac))
