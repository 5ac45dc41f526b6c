import io
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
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


CODECS = {"mp3": "libmp3lame", "adts": "aac", "mp4": "aac", "flac": "flac", "wav": "pcm_s16le"}
CODECS |= {"ogg": "libopus", "webm": "libopus", "aiff": "pcm_s16be"}
BARE = {"write_xing": "0", "id3v2_version": "0"}
NOISE = np.random.default_rng(0).bytes(2**17)
PICTURE_TAG = b"ID3\3\0\0" + bytes([0, 3, 0, 0]) + NOISE[: 3 * 2**14]
OLD_TAG = b"TAG" + "آهنگ".encode("cp1256").ljust(125, b"\0")


def encode(kind, rate=48000, layout="stereo", seconds=4, **options):
    out = io.BytesIO()
    samples = np.tile(sweep(seconds, rate), (len(av.AudioLayout(layout).channels), 1))
    with av.open(out, "w", format=kind, options=options) as container:
        container.metadata["title"] = "xxxx"
        stream = container.add_stream(CODECS[kind], rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return out.getvalue()


@pytest.fixture
def play(tmp_path):
    def play(data, **segment):
        (tmp_path / "clip").write_bytes(data)
        return read_audio(tmp_path / "clip", **segment)

    return play


def pitch(samples, time):
    """The frequency around `time`; that of a sweep is 200 + 120 times its own time."""
    piece = samples[round((time - 0.05) * 16000) :][:1600]
    return np.abs(np.fft.rfft(piece * np.hanning(1600), 16000)).argmax()


@pytest.mark.parametrize(
    ("kind", "options", "between", "second"),
    [
        ("mp3", {}, b"", {}),
        ("mp3", {}, OLD_TAG + PICTURE_TAG, {}),
        ("mp3", {}, b"", {"rate": 16000, "layout": "mono"}),
        ("mp3", {"layout": "mono"}, b"", {"layout": "stereo"}),
        ("mp3", {"rate": 22050, **BARE}, PICTURE_TAG, {"rate": 48000}),
        ("adts", {}, b"", {"rate": 16000, "layout": "mono"}),
        ("adts", {"rate": 16000}, b"", {"rate": 44100}),
        ("ogg", {}, b"", {}),
        ("ogg", {}, b"", {"layout": "mono"}),
        ("flac", {}, b"", {}),
        ("webm", {}, b"", {}),
    ],
    ids=lambda value: str(len(value) if isinstance(value, bytes) else value),
)
def test_joined_files_play_in_turn_and_segments_keep_their_times(
    play, caplog, kind, options, between, second
):
    data = encode(kind, **options) + between + encode(kind, **options | second)
    whole = play(data)
    assert len(whole) / 16000 == pytest.approx(8.1, abs=0.15)
    assert [pitch(whole, 2), pitch(whole, 6)] == pytest.approx([440, 430], abs=20)
    for offset in (2.5, 3.5, 6.5):
        segment = play(data, offset=offset, duration=1.2)
        assert pitch(segment, 1) == pytest.approx(pitch(whole, offset + 1), abs=3)
    assert not caplog.records


def test_a_chain_of_ogg_streams_may_change_its_rate(play, tmp_path):
    links = [write(tmp_path / "a.ogg", 3, rate).read_bytes() for rate in (8000, 44100, 22050)]
    whole = play(b"".join(links))
    assert len(whole) / 16000 == pytest.approx(9, abs=0.1)
    assert [pitch(whole, time) for time in (1, 4, 7)] == pytest.approx([320] * 3, abs=10)
    segment = play(b"".join(links), offset=7, duration=1)
    np.testing.assert_allclose(segment, whole[112_000:128_000], atol=2e-3)


@pytest.mark.parametrize("kind", CODECS)
@pytest.mark.parametrize("tail", [bytes(3000), OLD_TAG, PICTURE_TAG, NOISE[:900]], ids=len)
def test_what_trails_the_sound_is_left_out(play, caplog, kind, tail):
    expected, found = play(encode(kind)), play(encode(kind) + tail)
    assert len(found) == pytest.approx(len(expected), abs=500)
    np.testing.assert_allclose(found[:60000], expected[:60000], atol=1e-6)
    assert not caplog.records


@pytest.mark.parametrize("kind", ["mp3", "wav", "flac"])
def test_a_tag_need_not_be_utf8(play, kind):
    assert len(play(encode(kind).replace(b"xxxx", "آهنگ".encode("cp1256")))) == 64000


@pytest.mark.parametrize("kind", ["mp3", "adts", "mp4", "flac", "ogg"])
def test_damage_is_named_and_what_follows_keeps_its_time(play, caplog, kind):
    data = bytearray(encode(kind, seconds=6))
    expected = play(data)
    data[len(data) // 2 : len(data) // 2 + 500] = NOISE[:500]
    found = play(data)
    assert len(found) == pytest.approx(len(expected), abs=1000)
    assert pitch(found, 5.5) == pytest.approx(pitch(expected, 5.5), abs=8)
    assert len(caplog.records) == 1
    assert "clip: " in caplog.text
    assert "heard as silence" in caplog.text
    assert pitch(play(data, offset=5.2), 0.3) == pytest.approx(pitch(found, 5.5), abs=3)


@pytest.mark.parametrize("kind", CODECS)
@settings(max_examples=25)
@given(place=st.floats(0, 1), size=st.integers(1, 3000), offset=st.sampled_from([0, 1.6]))
def test_any_damage_gives_sound_or_one_line(tmp_path_factory, kind, place, size, offset):
    data, path = bytearray(encode(kind, 16000, "mono", 2)), tmp_path_factory.mktemp("any") / "clip"
    start = int(place**3 * len(data))  # Often in the header.
    data[start : start + size] = NOISE[size : 2 * size]
    path.write_bytes(data)
    try:
        assert np.isfinite(read_audio(path, offset=offset)).all()
    except InputError as error:
        assert str(error).startswith(str(path))


def test_much_damage_is_refused(play):
    data = bytearray(encode("mp4"))
    data[2000:32000] = NOISE[:30000]
    with pytest.raises(InputError, match="clip: damaged"):
        play(data)


@pytest.mark.parametrize(
    ("kind", "second", "message"),
    [
        ("flac", {"layout": "mono"}, "different rates"),
        ("flac", {"rate": 16000}, "different rates"),
        ("wav", {}, "several WAV files"),
    ],
)
def test_a_join_that_would_lose_sound_is_refused(play, kind, second, message):
    with pytest.raises(InputError, match=message):
        play(encode(kind) + encode(kind, **second))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("wav", {}),
        ("wav", {"rf64": "always"}),
        ("mp3", {}),
        ("mp3", {"rate": 8000, "layout": "mono"}),
        ("flac", {}),
        ("aiff", {}),
        ("webm", {}),
    ],
)
def test_a_file_shorter_than_its_header_is_refused(play, kind, options):
    data = encode(kind, **options)
    assert len(play(data)) == pytest.approx(64000, abs=1200)
    cut = data[: len(data) * 3 // 4]
    with pytest.raises(InputError, match=r"clip: breaks off at [23]\.\d of [34]\.\d s"):
        play(cut)
    assert len(play(cut, offset=0.2, duration=0.5)) == 8000


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000])
def test_a_streamed_wav_with_a_dummy_length_is_read(play, size):
    data = bytearray(encode("wav", 8000, "mono"))
    struct.pack_into("<I", data, 4, min(size + 36, 0xFFFFFFFF))
    struct.pack_into("<I", data, data.index(b"data") + 4, size)
    assert len(play(data)) == 64000


@pytest.mark.parametrize("row", [{"duration": 7.5}, {"Duration ": "7.5"}])
def test_a_file_shorter_than_its_manifest_says_is_refused(flac, row):
    with pytest.raises(InputError, match=r"a\.flac: lasts 6\.0 s, but its manifest says 7\.5"):
        check_audio([Utterance("a", flac, row=row)])


@pytest.mark.parametrize("duration", [6.4, 2, "", None, "0:07"])
def test_other_durations_only_describe_a_file(flac, duration):
    assert check_audio([Utterance("a", flac, row={"duration": duration})]) == [6]
