"""Audio from a pipe, decoded as it comes."""

import io
import logging
import math
import queue
import re
import threading
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import numpy as np

from asr.data.audio import Samples
from asr.errors import InputError, check_ranges, require_extra
from asr.io.files import STANDARD_STREAM, PathLike, open_file

_log = logging.getLogger(__name__)

ENCODINGS = ("s16le", "s16be", "s24le", "s32le", "f32le", "mulaw", "alaw")

_READ_BYTES, _BYTES_AHEAD = 2**14, 2**26
_LAST_BYTES = 2**18  # Of those that had come when it was stopped, so many are still heard.
_POLL_SECONDS = 0.1
# WAV, FLAC, Ogg, WebM, MP4 and a tagged MP3. A bare MP3 frame may as well be a raw sample.
_HEADER = re.compile(rb"RIFF|RF64|fLaC|OggS|\x1aE\xdf\xa3|....ftyp|ID3[\2-\4]\0", re.DOTALL)
# FFmpeg would wait for seconds of sound before it gave any.
_PROMPT = {
    "probesize": "32",
    "analyzeduration": "1",
    "max_probe_packets": "1",
    "formatprobesize": str(2**16),
}


@dataclass(frozen=True)
class RawAudio:
    """Samples with no header."""

    rate: int
    encoding: str = "s16le"
    channels: int = 1

    def __post_init__(self) -> None:
        check_ranges(self, rate=(4000, 384_000), channels=(1, 8))
        if self.encoding not in ENCODINGS:
            raise InputError(f"encoding={self.encoding} is unknown; choose {', '.join(ENCODINGS)}")


def is_pipe(path: PathLike) -> bool:
    return str(path) == STANDARD_STREAM or Path(path).is_fifo()


class AudioPipe:
    """Reads ahead from the start, so that a recorder need not wait while a model loads or runs."""

    def __init__(self, path: PathLike = STANDARD_STREAM, raw: RawAudio | None = None) -> None:
        require_extra("speech", "av", "soxr")
        self._name, self._raw = "standard input" if str(path) == STANDARD_STREAM else path, raw
        file = open_file(path)
        if file.isatty():
            raise InputError(f"{self._name}: is a terminal; pipe audio in, as ffmpeg -f wav - does")
        self._bytes = _ReadAhead(file)

    def stop(self) -> None:
        """End the audio here. A signal's handler or another thread may call it."""
        self._bytes.stop()

    def blocks(self, rate: int) -> Iterator[Samples]:
        """Consecutive blocks of the mean of all channels, until the pipe closes."""
        import av

        from asr.data.audio_player import Player, open_container

        raw, file, heard = self._raw, cast(IO[bytes], self._bytes), 0
        if not (head := self._bytes.peek()):
            if self._bytes.is_stopped:
                return
            raise InputError(f"{self._name}: is empty; check the program that writes to it")
        if not raw and head.removeprefix(BOM_UTF8).startswith(b"{"):
            raise InputError(f"{self._name}: a pipe is for sound; save a manifest to a file")
        if raw and _HEADER.match(head):
            raise InputError(f"{self._name}: has a header, so it is not raw; leave out its rate")
        # A recorder cannot know the length that it puts in a WAV header.
        form = {"ignore_length": "1"} if head.startswith(b"R") else {}
        if raw:
            form = {"sample_rate": str(raw.rate), "ch_layout": f"{raw.channels}c"}
        try:
            with open_container(file, raw.encoding if raw else None, **_PROMPT, **form) as source:
                player = Player(self._name, file, source, is_live=True)
                for _, block in player.play(rate, 0.0):
                    if not np.isfinite(block).all():
                        raise InputError(f"{self._name}: has samples that are not numbers")
                    heard += len(block)
                    yield block
        except (av.FFmpegError, ValueError):
            if not self._bytes.is_stopped:
                raise self._unreadable(heard / rate) from None
        else:
            if player.undecodable > heard / rate / 2:
                raise self._unreadable(0)
            if player.silenced:
                note = "%s: %.2f s of it was damaged or missing, and was heard as silence"
                _log.warning(note, self._name, player.silenced)
        if fault := self._bytes.fault:
            raise InputError(f"{self._name}: {fault.strerror}; check the program that writes to it")

    def _unreadable(self, after: float) -> InputError:
        if after:
            return InputError(
                f"{self._name}: cannot be decoded after {after:.1f} s; pipe it as WAV"
            )
        return InputError(
            f"{self._name}: not a stream of WAV, FLAC, MP3, AAC, Ogg or WebM audio; pipe it "
            "through ffmpeg -f wav -, or give raw samples their rate, such as pipe.rate=16000"
        )


class _ReadAhead(io.RawIOBase):
    """What a thread has read from a file so far."""

    def __init__(self, file: IO[bytes]) -> None:
        self.fault: OSError | None = None
        self._queue: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._given, self._most = 0, math.inf
        self._held, self._has_ended = b"", False
        threading.Thread(target=self._fill, args=[file], daemon=True).start()

    @property
    def is_stopped(self) -> bool:
        return self._most < math.inf

    def stop(self) -> None:
        self._most = min(self._most, self._given + _LAST_BYTES)

    def _fill(self, file: IO[bytes]) -> None:
        # Past the buffer, whose lock a waiting thread would hold as the program exits.
        read, got = getattr(file, "raw", file).read, 0
        try:
            for block in iter(lambda: read(_READ_BYTES), b""):
                self._queue.put(block)
                got += len(block)
                while got - self._given > _BYTES_AHEAD:
                    time.sleep(_POLL_SECONDS)
        except OSError as error:
            self.fault = error
        self._queue.put(b"")

    def peek(self) -> bytes:
        while not (self._held or self._has_ended):
            self._has_ended = self._given >= self._most or (self.is_stopped and self._queue.empty())
            with suppress(queue.Empty):
                if not self._has_ended:
                    self._held = self._queue.get(timeout=_POLL_SECONDS)
                    self._has_ended = not self._held
        return self._held

    def readable(self) -> bool:
        return True

    def read(self, size: int = _READ_BYTES, /) -> bytes:
        block = self.peek()[:size]
        self._held = self._held[size:]
        self._given += len(block)
        return block
