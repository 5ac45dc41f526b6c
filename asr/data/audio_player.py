"""Decoding as a player does: past tags, joins and damaged packets, with every sound at its time."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import IO

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from asr.data.audio_header import declared_seconds, id3_end
from asr.data.utterance import Seconds
from asr.errors import InputError
from asr.io.files import PathLike, open_file

# Without this list FFmpeg would also follow playlists to other files and to the network.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,aac,matroska,nistsphere,aiff"
_WITHOUT_TIMES = ("mp3", "aac")  # FFmpeg counts their packets, be they sound or not.
_JOINABLE = (*_WITHOUT_TIMES, "flac", "ogg", "matroska,webm")
# Lossy decoders need some frames after a seek before their output is right.
_PREROLL: Seconds = 1.0
_JITTER: Seconds = 0.015  # In the timestamps of a sound file.
_SHORTEST_GAP: Seconds = 0.05
_OGG_FIRST_PAGE = b"OggS\0\2"
_OGG_PAGES_BYTES = 2**18  # Four of the largest.


@dataclass(slots=True)
class _Sound:
    frame: av.AudioFrame
    stamp: Seconds  # The time that the file gives it.
    after: Seconds  # How much was lost just before it.

    @property
    def seconds(self) -> Seconds:
        return self.frame.samples / self.frame.rate


@contextmanager
def open_player(path: PathLike) -> Iterator["Player"]:
    with open_file(path) as file, open_container(file) as container:
        yield Player(path, file, container)


def open_container(file: IO[bytes], format: str | None = None, **options: str) -> InputContainer:
    return av.open(
        file, "r", format, container_options={"format_whitelist": format or _CONTAINERS, **options}
    )


class Player:
    """The first audio track of an open file. What is lost of it is played as silence."""

    def __init__(
        self, path: PathLike, file: IO[bytes], container: InputContainer, is_live: bool = False
    ) -> None:
        if not container.streams.audio:
            raise InputError(f"{path}: has no audio track; choose another file")
        self.path, self.file, self.container = path, file, container
        self.stream, self.kind = container.streams.audio[0], container.format.name
        self.origin = float((self.stream.start_time or 0) * (self.stream.time_base or 0))
        self.declared = 0.0 if is_live else declared_seconds(path, file, container)
        self._is_live = is_live  # Then nothing seeks, and no sound waits for the next.
        self.silenced: Seconds = 0.0  # So far; a recorder may also have left gaps on purpose.
        self.undecodable: Seconds = 0.0

    def play(self, rate: int, offset: Seconds) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Mono blocks that begin no later than `offset`, each with its first sample's index."""
        # Whole seconds keep the resampler in the phase that it has when it starts from zero.
        start = max(0, int(offset - _PREROLL / 2)) if self.stream.time_base else 0
        position = start * rate
        for file_rate, run in groupby(self._mono_blocks(start), lambda block: block[0]):
            blocks = (samples for _, samples in run)
            for block in blocks if file_rate == rate else _resample(blocks, file_rate, rate):
                yield position, block
                position += len(block)

    def _mono_blocks(self, start: int) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """The file's own rate and its samples from second `start` on, about a second at a time."""
        skip, breaks = None, 0

        def shape(placed: tuple[Seconds, _Sound]) -> tuple[int, str, str, int]:
            nonlocal breaks
            sound = placed[1]
            breaks += sound.after > 0
            return sound.frame.rate, sound.frame.layout.name, sound.frame.format.name, breaks

        for (rate, *_), run in groupby(self._sounds_from(start), shape):
            position, first = next(run)
            lead = first.after if skip is not None else position - start
            self.silenced += max(0.0, min(lead, first.after))
            silence, skip = max(0, round(lead * rate)), max(0, round(-lead * rate))
            for done in range(0, silence, rate):
                yield rate, np.zeros(min(rate, silence - done), np.float32)
            to_float = av.AudioResampler(format="flt", frame_size=None if self._is_live else rate)
            # None flushes the last block.
            for frame in chain([first.frame], (sound.frame for _, sound in run), [None]):
                for packed in to_float.resample(frame):
                    block = packed.to_ndarray().reshape(packed.samples, -1)
                    yield rate, block.mean(axis=1, dtype=np.float32)[skip:]
                    skip = max(0, skip - len(block))

    def _sounds_from(self, start: int) -> Iterator[tuple[Seconds, _Sound]]:
        """Each sound that ends after `start`, and the time at which it is played."""
        clock = _Clock.of(self.path, self.kind) if start else None
        if clock:
            stamp = clock.stamp_at(max(0, start - _PREROLL))
            unit = self.stream.time_base or 1
            self.container.seek(int((self.origin + stamp) / unit), stream=self.stream)
        position = 0.0
        for sound in self._sounds():
            position = clock.time_of(sound.stamp) if clock else position + sound.after
            end = position + sound.seconds
            if end > start:
                yield position, sound
            else:
                self.undecodable = 0.0
            position = end

    def _sounds(self) -> Iterator[_Sound]:
        timed, tag_end = self.kind not in _WITHOUT_TIMES, 0
        failed, expected, first_form = 0.0, None, None
        for packet in self._packets():
            if packet.pos is not None and packet.pos + packet.size <= tag_end:
                continue
            # Joined MP3s have tags between them, and bytes of a picture can look like sound.
            if self.kind == "mp3" and (size := id3_end(bytes(packet))):
                tag_end = (packet.pos or 0) + size
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if (packet.pos or 0) >= tag_end:
                    failed += float((packet.duration or 0) * (packet.time_base or 0))
                continue
            for frame in frames:
                form = frame.rate, frame.layout.nb_channels
                if self.kind == "flac" and form != (first_form := first_form or form):
                    raise av.PatchWelcomeError(0, "FFmpeg misreads the second of such files")
                stamp = (expected or 0.0) if frame.time is None else frame.time - self.origin
                if expected is None or (timed and stamp < expected - _SHORTEST_GAP):
                    expected = stamp  # A joined file starts its times again.
                gap = stamp - expected if timed and stamp > expected + _SHORTEST_GAP else 0.0
                sound = _Sound(frame, stamp, gap or failed)
                expected += sound.after + sound.seconds
                self.undecodable, failed = self.undecodable + failed, 0.0
                yield sound
        if timed or expected is None:  # After the last sound of an MP3 come tags and padding.
            self.undecodable += failed

    def _packets(self) -> Iterator["av.Packet[av.AudioStream]"]:
        """FFmpeg stops where a chain of Ogg streams changes its form, so it is opened there."""
        container, place = self.container, 0
        with ExitStack() as opened:
            while True:
                try:
                    for packet in container.demux(container.streams.audio[0]):
                        place = max(place, packet.pos or 0)
                        yield packet
                    return
                except av.PatchWelcomeError:
                    if self._is_live:
                        raise
                    self.file.seek(place + 1)
                    ahead = self.file.read(_OGG_PAGES_BYTES).find(_OGG_FIRST_PAGE)
                    if self.kind != "ogg" or ahead < 0:
                        raise
                place, self.declared = place + 1 + ahead, 0.0
                opened.close()
                self.file.seek(0)
                container = opened.enter_context(
                    open_container(self.file, skip_initial_bytes=str(place))
                )


@dataclass(frozen=True)
class _Clock:
    """The times at which timestamps are played. Joins and tags make the two drift apart."""

    stamps: list[Seconds]  # Of the sounds at which the drift changes.
    times: list[Seconds]

    @staticmethod
    def of(path: PathLike, kind: str) -> "_Clock | None":
        if kind not in _JOINABLE:
            return _Clock([0.0], [0.0])
        stat = Path(path).stat()
        return _survey(Path(path).absolute(), stat.st_size, stat.st_mtime_ns)

    def time_of(self, stamp: Seconds) -> Seconds:
        place = max(0, bisect_right(self.stamps, stamp) - 1)
        return stamp + (self.times[place] - self.stamps[place])

    def stamp_at(self, time: Seconds) -> Seconds:
        place = max(0, bisect_right(self.times, time) - 1)
        stamp = time + (self.stamps[place] - self.times[place])
        return min([stamp, *self.stamps[place + 1 : place + 2]])


@cache
def _survey(path: Path, *_version: int) -> _Clock | None:
    """Play the file once for all of its segments. None if its times repeat, which foils a seek."""
    clock, last = _Clock([0.0], [0.0]), 0.0
    # A fault is reported with the segment that it lies in.
    with suppress(av.FFmpegError), open_player(path) as player:
        for time, sound in player._sounds_from(0):
            if sound.stamp < last - _SHORTEST_GAP:
                return None
            if abs(clock.time_of(last := sound.stamp) - time) > _JITTER:
                clock.stamps.append(sound.stamp)
                clock.times.append(time)
    return clock


def _resample(
    blocks: Iterator[NDArray[np.float32]], file_rate: int, rate: int
) -> Iterator[NDArray[np.float32]]:
    resampler = soxr.ResampleStream(file_rate, rate, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
