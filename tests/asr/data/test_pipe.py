import io
import os
import struct
import threading

import numpy as np
import pytest
import soundfile

from asr.data.pipe import AudioPipe, RawAudio
from asr.errors import InputError

TONE = (0.3 * np.sin(np.arange(48000) * 2 * np.pi * 440 / 16000)).astype(np.float32)


def encoded(samples=TONE, rate=16000, format="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=format)
    return file.getvalue()


@pytest.fixture
def pipe(tmp_path):
    """Opens a pipe that gets these bytes. With `stays_open`, its writer goes quiet."""
    done = threading.Event()

    def open_pipe(data, raw=None, stays_open=False):
        def write():
            with path.open("wb") as file:
                file.write(data)
                file.flush()
                done.wait(20 * stays_open)

        os.mkfifo(path := tmp_path / "sound")
        threading.Thread(target=write, daemon=True).start()
        return AudioPipe(path, raw)

    yield open_pipe
    done.set()


def heard(pipe, rate=16000):
    return np.concatenate(list(pipe.blocks(rate)))


@pytest.mark.parametrize("length", [0, 100, 2**31 - 1, 2**32 - 1])
def test_a_wav_header_may_have_any_length(pipe, length):
    data = bytearray(encoded())
    data[4:8] = data[40:44] = struct.pack("<I", length)
    assert heard(pipe(data)) == pytest.approx(TONE, abs=1e-4)


@pytest.mark.parametrize("format", ["WAV", "FLAC", "OGG", "MP3"])
def test_formats_are_mixed_down_and_resampled(pipe, format):
    found = heard(pipe(encoded(np.stack([2 * TONE, 0 * TONE], 1), 32000, format)))
    assert len(found) == pytest.approx(len(TONE) / 2, abs=1200)
    assert found[3000:-3000].std() == pytest.approx(TONE.std(), rel=0.05)


@pytest.mark.parametrize(
    ("encoding", "subtype"),
    [("s16le", "PCM_16"), ("f32le", "FLOAT"), ("mulaw", "ULAW"), ("alaw", "ALAW")],
)
def test_raw_samples(pipe, encoding, subtype):
    data = encoded(np.stack([TONE, TONE], 1), 8000, "RAW", subtype)
    assert heard(pipe(data, RawAudio(8000, encoding, 2)), 8000) == pytest.approx(TONE, abs=0.01)


@pytest.mark.parametrize("raw", [None, RawAudio(16000)])
def test_sound_comes_while_the_pipe_is_open_and_stopping_ends_it(pipe, raw):
    source = pipe(encoded(format="RAW" if raw else "WAV", subtype="PCM_16"), raw, stays_open=True)
    late, total = threading.Timer(10, source.stop), 0
    late.start()
    for block in source.blocks(16000):
        total += len(block)
        if total > len(TONE) - 3200:
            assert late.is_alive()
            source.stop()
    late.cancel()
    assert total == len(TONE)


@pytest.mark.parametrize(
    ("data", "raw", "message"),
    [
        (b"", None, "is empty"),
        (encoded()[:20], None, "not a stream of WAV"),
        (encoded(format="RAW", subtype="PCM_16"), None, "pipe.rate=16000"),
        (b'{"audio_filepath": "a.wav"}\n', None, "save a manifest to a file"),
        (b"ID3\4\0" + bytes(99), RawAudio(16000), "has a header"),
        (b"\0\0\0\x1cftypisom", RawAudio(16000), "has a header"),
        (encoded(), RawAudio(16000), "has a header"),
        (np.full(999, np.nan, "<f4").tobytes(), RawAudio(16000, "f32le"), "not numbers"),
    ],
    ids=range(8),
)
def test_what_is_no_audio_is_refused(pipe, data, raw, message):
    with pytest.raises(InputError, match=f"sound: .*{message}"):
        heard(pipe(data, raw))
