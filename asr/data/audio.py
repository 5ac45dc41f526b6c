"""Audio files as mono samples at one rate, decoded a block at a time by FFmpeg's libraries."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from asr.data.utterance import Seconds, Utterance
from asr.errors import InputError, require_extra
from asr.io.files import PathLike
from asr.runtime.progress import track

_log = logging.getLogger(__name__)

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
MAX_CLIP_HOURS = 12
AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm", ".sph"}
)

# Manifests and recorders round their lengths, and encoders pad. Some headers count samples.
_TOLERANCE: Seconds = 0.5
_COUNTED_TOLERANCE: Seconds = 0.2
_COUNTED = ("wav", "flac", "mp3", "aiff", "nistsphere")
# A file is refused if more than this much of it, and this share, cannot be decoded.
_MAX_DAMAGE, _MAX_DAMAGED_SHARE = 0.5, 0.02
_MAX_NAMED_FAULTS = 5


def stream_audio(
    path: PathLike, rate: int = SAMPLE_RATE, offset: Seconds = 0.0, duration: Seconds | None = None
) -> Iterator[Samples]:
    """Consecutive blocks of the mean of all channels, from `offset` on for `duration`."""
    require_extra("speech", "av", "soxr")
    import av

    from asr.data.audio_player import open_player

    first = round(offset * rate)
    stop = None if duration is None else first + round(duration * rate)
    end = 0
    try:
        with open_player(path) as player:
            if stop is None:
                _check_length(path, player.declared - offset)
            for start, block in player.play(rate, offset):
                end = start + len(block)
                _check_length(path, (end - first) / rate)
                if not np.isfinite(block).all():
                    raise InputError(f"{path}: has samples that are not numbers; export it again")
                block = block[max(0, first - start) : None if stop is None else stop - start]
                if len(block):
                    yield block
                if stop is not None and end >= stop:
                    break
    except av.PatchWelcomeError:
        raise InputError(
            f"{path}: joins recordings of different rates or channels, or uses a rare feature "
            "of its format; export it again"
        ) from None
    except (av.FFmpegError, ValueError):
        raise _unreadable(path) from None
    except OSError as error:
        if Path(path).is_file() and Path(path).stat().st_size == 0:
            raise _unreadable(path) from None
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    length = end / rate
    declared = player.declared if stop is None or end < stop else 0.0
    tolerance = _COUNTED_TOLERANCE if player.kind in _COUNTED else _TOLERANCE
    if end and length + tolerance < declared:
        raise InputError(f"{path}: breaks off at {length:.1f} of {declared:.1f} s; copy it again")
    if (offset and end <= first) or length + _TOLERANCE < offset + (duration or 0):
        raise InputError(
            f"{path}: ends before {offset + (duration or 0):g} s; "
            "give the segment's offset and duration in seconds"
        )
    allowed = max(_MAX_DAMAGE, _MAX_DAMAGED_SHARE * (length - offset)) if end else 0.0
    if player.undecodable > allowed or (declared > tolerance and not end):
        raise _unreadable(path)
    if player.silenced:
        _warn_once(
            f"{path}: {player.silenced:.2f} s of it is damaged or missing, and is heard as silence"
        )


def read_audio(
    path: PathLike, rate: int = SAMPLE_RATE, offset: Seconds = 0.0, duration: Seconds | None = None
) -> Samples:
    """`stream_audio` as one array."""
    return np.concatenate([np.zeros(0, np.float32), *stream_audio(path, rate, offset, duration)])


def audio_seconds(utterance: Utterance) -> Seconds:
    """The true length, found by decoding it all."""
    blocks = stream_audio(utterance.audio, SAMPLE_RATE, utterance.offset, utterance.duration)
    length = sum(map(len, blocks)) / SAMPLE_RATE
    if fault := shortfall(utterance, length):
        raise InputError(fault)
    return length


def stated_seconds(utterance: Utterance) -> Seconds:
    """The length that a manifest gives for a whole file, or 0."""
    if utterance.offset or utterance.duration is not None:
        return 0.0
    fields = {str(name).strip().casefold(): value for name, value in utterance.row.items()}
    try:
        return float(fields.get("duration") or 0)
    except (TypeError, ValueError):
        return 0.0


def shortfall(utterance: Utterance, length: Seconds) -> str | None:
    """The fault, if a file that lasts `length` is shorter than its manifest says."""
    if (stated := stated_seconds(utterance)) > length + _TOLERANCE:
        return (
            f"{utterance.audio}: lasts {length:.1f} s, but its manifest says {stated:g}; "
            "copy it again, or correct its duration (in seconds)"
        )
    return None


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


@cache
def _warn_once(message: str) -> None:
    """A clip is read once to check it, and again to hear it."""
    _log.warning("%s", message)


def _check_length(path: PathLike, seconds: Seconds) -> None:
    if seconds > MAX_CLIP_HOURS * 3600:
        raise InputError(
            f"{path}: longer than {MAX_CLIP_HOURS} hours; split it, or list segments in a manifest"
        )


def _unreadable(path: PathLike) -> InputError:
    return InputError(f"{path}: damaged, or not WAV, FLAC, MP3, Ogg or M4A audio; export it again")
