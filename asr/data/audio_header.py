"""The length that an audio file promises, by which a file that was cut short is known."""

import re
import struct
from typing import IO, TYPE_CHECKING

from asr.data.utterance import Seconds
from asr.errors import InputError
from asr.io.files import PathLike

if TYPE_CHECKING:
    from av.container import InputContainer

_ID3 = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})", re.DOTALL)
_MP3_FRAME_COUNT = re.compile(
    rb"\xff.{12,37}?(?:(?:Xing|Info)\0\0\0[\1\3\5\7\x09\x0b\x0d\x0f]|VBRI.{10})(.{4})", re.DOTALL
)
_MP3_PADDING_SAMPLES = 2500  # An encoder's delay and padding, which are counted but not played.
# Programs that write a WAV to a pipe give it a size of 0, or of about 2 or 4 GiB.
_DUMMY_SIZES = (2**31, 2**32)
_NEAR_DUMMY = 2**20


def _wav_seconds(path: PathLike, file: IO[bytes]) -> Seconds:
    """What a WAV's header says, or 0. FFmpeg would correct it by the size of the file."""
    head, bytes_a_second, large_size = file.read(12), 0, 0
    if head[:4] not in (b"RIFF", b"RF64") or head[8:] != b"WAVE":
        return 0.0
    while len(chunk := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", chunk)
        start, body = file.tell(), file.read(16)
        if name == b"fmt ":
            bytes_a_second = int.from_bytes(body[8:12], "little")
        elif name == b"ds64":
            large_size = int.from_bytes(body[8:], "little")
        elif name == b"data":
            file.seek(8 + int.from_bytes(head[4:8], "little"))
            if size and re.match(rb"\0?RIFF....WAVE", file.read(13), re.DOTALL):
                raise InputError(f"{path}: is several WAV files in a row; list them apart")
            if any(abs(size - dummy) < _NEAR_DUMMY for dummy in _DUMMY_SIZES):
                size = large_size if large_size < 2**62 else 0
            return size / bytes_a_second if bytes_a_second else 0.0
        file.seek(start + size + size % 2)
    return 0.0


def _mp3_samples(file: IO[bytes], rate: int) -> int:
    """What an MP3's first frame says, or 0. FFmpeg would guess from the bit rate."""
    start = 0
    while True:
        file.seek(start)
        head = file.read(64)
        if not head.startswith(b"ID3") or not (size := id3_end(head)):
            break
        start += size
    count = _MP3_FRAME_COUNT.match(head)
    frame = 1152 if rate >= 32_000 else 576
    return max(0, int.from_bytes(count[1]) * frame - _MP3_PADDING_SAMPLES) if count else 0


def id3_end(data: bytes) -> int:
    """How far from the start of `data` its first ID3v2 tag ends, or 0 if it has none."""
    if not (tag := _ID3.search(data)):
        return 0
    return tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))


def declared_seconds(path: PathLike, file: IO[bytes], container: "InputContainer") -> Seconds:
    """The length in the header, or 0 if there is none to be trusted."""
    stream, kind, place = container.streams.audio[0], container.format.name, file.tell()
    file.seek(0)
    try:
        if kind == "wav":
            return _wav_seconds(path, file)
        if kind == "mp3":
            rate = stream.codec_context.sample_rate
            return _mp3_samples(file, rate) / rate if rate else 0.0
    finally:
        file.seek(place)  # FFmpeg reads on from there.
    if kind == "aac":
        return 0.0
    if stream.duration is None and len(container.streams) == 1:  # Matroska times the whole file.
        return ((container.duration or 0) - (container.start_time or 0)) / 1e6
    return float((stream.duration or 0) * (stream.time_base or 0))
