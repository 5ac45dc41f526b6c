"""Manifest rows from a Kaldi data folder, or from a folder of clips and their transcripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from asr.data.audio import AUDIO_SUFFIXES
from asr.errors import InputError
from asr.io.files import read_lines
from asr.io.folders import claim_kaldi_folder, files_in
from asr.io.rows import open_source

# Where a row comes from, for messages, and its fields.
PlacedRow = tuple[str, dict[str, Any]]

_TRANSCRIPT_SUFFIXES = (".txt", ".lab")


def folder_rows(folder: Path, encoding: str, need_audio: bool = True) -> Iterator[PlacedRow]:
    if (folder / "wav.scp").is_file():
        yield from _kaldi_rows(folder, encoding, need_audio)
        return
    suffixes = AUDIO_SUFFIXES.union(_TRANSCRIPT_SUFFIXES)
    unwanted = "files that are hidden, or neither clips nor transcripts"
    for clip in files_in(folder, lambda path: path.suffix.lower() in suffixes, unwanted):
        if clip.suffix.lower() in AUDIO_SUFFIXES:
            yield clip_row(clip, folder, encoding)


def clip_row(clip: Path, folder: Path, encoding: str) -> PlacedRow:
    """The row of `a.wav`, with the transcript in `a.txt` if there is one."""
    row = {"audio_filepath": clip.relative_to(folder).as_posix()}
    for suffix in (*_TRANSCRIPT_SUFFIXES, ".TXT"):
        if (transcript := clip.with_suffix(suffix)).is_file():
            row["text"] = " ".join(" ".join(read_lines(transcript, encoding)).split())
            break
    return str(clip), row


def _kaldi_rows(folder: Path, encoding: str, need_audio: bool) -> Iterator[PlacedRow]:
    claim_kaldi_folder(folder)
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
        if need_audio and row["audio_filepath"].endswith("|"):
            raise InputError(f"{audio_place}: commands are never run; give the audio file's path")
        for field, table in (("text", texts), ("speaker", speakers)):
            if name in table:
                row[field] = table[name][1]
        yield place, row


def _kaldi_table(path: Path, encoding: str) -> dict[str, tuple[str, str]]:
    """The place and the rest of each line, by its first word; empty if there is no such file."""
    table: dict[str, tuple[str, str]] = {}
    for number, row in open_source(path, encoding, "kaldi").rows() if path.exists() else ():
        if row["id"] in table:
            raise InputError(f"{path}, line {number}: {row['id']} is listed twice; remove one")
        table[row["id"]] = f"{path}, line {number}", row["text"]
    return table
