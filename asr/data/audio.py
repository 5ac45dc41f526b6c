"""Audio files as mono samples at one rate, decoded a block at a time by FFmpeg's libraries."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from asr.data.utterance import Seconds, Utterance
from asr.errors import InputError, require_extra
from asr.io.files import PathLike
from asr.runtime.progress import track

if TYPE_CHECKING:
    from av.container import InputContainer

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
MAX_CLIP_HOURS = 12
AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm", ".sph"}
)

# Without this list FFmpeg would also follow playlists to other files and to the network.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,aac,matroska,nistsphere,aiff"
# The length in an MP3 or AAC header may be a guess from the bit rate.
_GUESSED_LENGTH = ("mp3", "aac")
# Lossy decoders need some frames after a seek before their output is right.
_PREROLL: Seconds = 1.0
# Manifests and headers round their lengths, and encoders pad.
_LENGTH_TOLERANCE: Seconds = 0.5
_MAX_NAMED_FAULTS = 5


def stream_audio(
    path: PathLike, rate: int = SAMPLE_RATE, offset: Seconds = 0.0, duration: Seconds | None = None
) -> Iterator[Samples]:
    """Consecutive blocks of the mean of all channels, from `offset` on for `duration`."""
    require_extra("speech", "av", "soxr")
    import av

    first = round(offset * rate)
    stop = None if duration is None else first + round(duration * rate)
    end = 0
    try:
        with (
            Path(path).open("rb") as file,
            av.open(file, "r", container_options={"format_whitelist": _CONTAINERS}) as container,
        ):
            if not container.streams.audio:
                raise InputError(f"{path}: has no audio track; choose another file")
            declared = _declared_seconds(container)
            if stop is None:
                _check_length(path, declared - offset)
            for start, block in _decode(container, rate, offset):
                end = start + len(block)
                _check_length(path, (end - first) / rate)
                if not np.isfinite(block).all():
                    raise InputError(f"{path}: has samples that are not numbers; export it again")
                block = block[max(0, first - start) : None if stop is None else stop - start]
                if len(block):
                    yield block
                if stop is not None and end >= stop:
                    return
    except (av.FFmpegError, ValueError):
        raise _unreadable(path) from None
    except OSError as error:
        if Path(path).is_file() and Path(path).stat().st_size == 0:
            raise _unreadable(path) from None
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    length = end / rate
    if (offset and end <= first) or length + _LENGTH_TOLERANCE < offset + (duration or 0):
        raise InputError(
            f"{path}: ends before {offset + (duration or 0):g} s; "
            "give the segment's offset and duration in seconds"
        )
    if length + _LENGTH_TOLERANCE < declared:
        raise InputError(f"{path}: breaks off at {length:.1f} of {declared:.1f} s; copy it again")


def read_audio(
    path: PathLike, rate: int = SAMPLE_RATE, offset: Seconds = 0.0, duration: Seconds | None = None
) -> Samples:
    """`stream_audio` as one array."""
    return np.concatenate([np.zeros(0, np.float32), *stream_audio(path, rate, offset, duration)])


def audio_seconds(utterance: Utterance) -> Seconds:
    """The true length, found by decoding it all."""
    blocks = stream_audio(utterance.audio, SAMPLE_RATE, utterance.offset, utterance.duration)
    return sum(map(len, blocks)) / SAMPLE_RATE


def check_audio(utterances: Iterable[Utterance]) -> list[Seconds]:
    """The length of each utterance, or one error that names those that cannot be decoded."""
    require_extra("speech", "av", "soxr")
    lengths, faults = [], []
    for utterance in track(utterances, "checking audio"):
        try:
            lengths.append(audio_seconds(utterance))
        except InputError as error:
            faults.append(str(error))
    refuse_clips(faults)
    return lengths


def refuse_clips(faults: Iterable[str]) -> None:
    """Raise the faults, if there are any, as one line."""
    distinct = list(dict.fromkeys(faults))
    if len(distinct) > 1:
        named = " | ".join(distinct[:_MAX_NAMED_FAULTS])
        raise InputError(f"{len(distinct)} clips cannot be used, among them {named}")
    if distinct:
        raise InputError(distinct[0])


def _decode(
    container: "InputContainer", rate: int, offset: Seconds
) -> Iterator[tuple[int, Samples]]:
    """Blocks that begin no later than `offset`, each with the index of its first sample."""
    stream = container.streams.audio[0]
    unit = stream.time_base or 0
    origin = stream.start_time or 0
    # Whole seconds keep the resampler in the phase that it has when it starts from zero.
    start = max(0, int(offset - _PREROLL / 2)) if unit else 0
    if start:
        container.seek(origin + int(max(0, start - _PREROLL) / unit), stream=stream)
    position = start * rate
    for block in _resample(_mono_blocks(container, start), rate):
        yield position, block
        position += len(block)


def _mono_blocks(container: "InputContainer", start: int) -> Iterator[tuple[int, Samples]]:
    """The file's own rate and its samples from second `start` on, in blocks of about a second."""
    import av

    stream = container.streams.audio[0]
    origin = float((stream.start_time or 0) * (stream.time_base or 0))
    to_float = av.AudioResampler(
        format="flt", frame_size=stream.codec_context.sample_rate or SAMPLE_RATE
    )
    skip = None if start else 0
    for frame in chain(container.decode(stream), [None]):  # None flushes the last block.
        if skip is None and frame is not None:
            skip = max(0, round((start + origin - (frame.time or 0)) * frame.rate))
        for packed in to_float.resample(frame):
            block = packed.to_ndarray().reshape(packed.samples, -1).mean(axis=1, dtype=np.float32)
            yield packed.rate, block[skip:]
            skip = max(0, (skip or 0) - len(block))


def _resample(blocks: Iterable[tuple[int, Samples]], rate: int) -> Iterator[Samples]:
    import soxr

    resampler = None
    for file_rate, block in blocks:
        if file_rate != rate:
            resampler = resampler or soxr.ResampleStream(file_rate, rate, 1)
            block = resampler.resample_chunk(block)
        yield block
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _declared_seconds(container: "InputContainer") -> Seconds:
    """The length in the header, or 0 if there is none to be trusted."""
    stream = container.streams.audio[0]
    if container.format.name in _GUESSED_LENGTH:
        return 0.0
    return float((stream.duration or 0) * (stream.time_base or 0))


def _check_length(path: PathLike, seconds: Seconds) -> None:
    if seconds > MAX_CLIP_HOURS * 3600:
        raise InputError(
            f"{path}: longer than {MAX_CLIP_HOURS} hours; split it, or list segments in a manifest"
        )


def _unreadable(path: PathLike) -> InputError:
    return InputError(f"{path}: damaged, or not WAV, FLAC, MP3, Ogg or M4A audio; export it again")
