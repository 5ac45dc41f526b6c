"""Manifest rows from a Kaldi data folder, or from a folder of clips and their transcripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from asr.data.audio import AUDIO_SUFFIXES
from asr.errors import InputError
from asr.io.files import read_lines, visible_files

# Where a row comes from, for messages, and its fields.
PlacedRow = tuple[str, dict[str, Any]]


def folder_rows(folder: Path, encoding: str) -> Iterator[PlacedRow]:
    if (folder / "wav.scp").is_file():
        yield from _kaldi_rows(folder, encoding)
        return
    for clip in visible_files(folder):
        if clip.suffix.lower() in AUDIO_SUFFIXES:
            yield clip_row(clip, folder, encoding)


def clip_row(clip: Path, folder: Path, encoding: str) -> PlacedRow:
    """The row of `a.wav`, with the transcript in `a.txt` if there is one."""
    row = {"audio_filepath": clip.relative_to(folder).as_posix()}
    for suffix in (".txt", ".TXT", ".lab"):
        if (transcript := clip.with_suffix(suffix)).is_file():
            row["text"] = " ".join(" ".join(read_lines(transcript, encoding)).split())
            break
    return str(clip), row


def _kaldi_rows(folder: Path, encoding: str) -> Iterator[PlacedRow]:
    recordings, segments, texts, speakers = (
        _kaldi_table(folder / name, encoding) for name in ("wav.scp", "segments", "text", "utt2spk")
    )
    utterances = segments or recordings
    for name, (place, _) in texts.items():
        if name not in utterances:
            raise InputError(f"{place}: {name} has no audio; add it to wav.scp or segments")
    for name, (place, value) in utterances.items():
        row: dict[str, Any] = {"id": name}
        recording = name
        if segments:
            recording, *times = value.split() or [""]
            if recording not in recordings or len(times) < 2:
                raise InputError(f"{place}: write an id, a recording of wav.scp, a start, an end")
            row["start"] = times[0]
            if times[1] not in ("-1", "-1.0"):  # Kaldi's mark for the end of the recording.
                row["end"] = times[1]
        audio_place, row["audio_filepath"] = recordings[recording]
        if row["audio_filepath"].endswith("|"):
            raise InputError(f"{audio_place}: commands are never run; give the audio file's path")
        for field, table in (("text", texts), ("speaker", speakers)):
            if name in table:
                row[field] = table[name][1]
        yield place, row


def _kaldi_table(path: Path, encoding: str) -> dict[str, tuple[str, str]]:
    """The place and the rest of each line, by its first word; empty if there is no such file."""
    table: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(read_lines(path, encoding) if path.exists() else (), 1):
        if line.strip():
            name, *rest = line.strip().split(maxsplit=1)
            if name in table:
                raise InputError(f"{path}, line {number}: {name} is listed twice; remove one")
            table[name] = f"{path}, line {number}", "".join(rest)
    return table
