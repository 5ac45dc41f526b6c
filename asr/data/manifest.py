"""Lists of utterances, in the formats that speech corpora come in."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from asr.data.audio import AUDIO_SUFFIXES
from asr.data.folders import PlacedRow, clip_row, folder_rows
from asr.data.utterance import Seconds, Utterance
from asr.errors import InputError
from asr.io.files import PathLike, format_suffix, read_json_lines
from asr.io.tables import read_table

# The names of each field, best first.
_AUDIO = (
    *("audio_filepath", "audio", "path", "wav", "wav_filename", "file_name", "filename", "file"),
    *("audio_path", "audio_file", "audio path", "audio file", "file name", "file path"),
)
TEXT_FIELDS = ("text", "sentence", "transcript", "transcription", "متن")
_SPEAKER = ("speaker", "speaker_id", "client_id")
_ID = ("id", "utt_id", "utterance_id")
KNOWN_FIELDS = frozenset((*_AUDIO, *TEXT_FIELDS, *_SPEAKER, *_ID))


def read_manifest(
    path: PathLike, encoding: str = "utf-8", *, need_text: bool = False, column: str | None = None
) -> list[Utterance]:
    """Read NeMo JSONL, Common Voice TSV, CSV, a Kaldi folder, a folder of clips, or one clip.

    An utterance without an id is named by its audio path as written, then `@offset` if it has one.
    A row that has the field `column` takes its transcript from there.
    """
    source = Path(path)
    rows, folder = _rows(source, encoding)
    text_fields = (column.casefold(), *TEXT_FIELDS) if column else TEXT_FIELDS
    utterances: dict[str, Utterance] = {}
    for place, row in rows:
        utterance = _utterance(place, row, folder, text_fields)
        if need_text and utterance.text is None:
            raise InputError(
                f"{place}: no transcript; add a 'text' field, or a .txt file beside a loose clip"
            )
        if utterances.setdefault(utterance.id, utterance) is not utterance:
            raise InputError(f"{place}: {utterance.id} is listed twice; remove one, or give ids")
    if not utterances:
        raise InputError(f"{path}: no utterances; give a manifest, or a folder with audio files")
    return list(utterances.values())


def _rows(source: Path, encoding: str) -> tuple[Iterable[PlacedRow], Path]:
    """The rows, and the folder from which their paths start."""
    suffix = format_suffix(source)
    numbered: Iterator[tuple[int, dict[str, Any]]]
    if source.name == "wav.scp":
        source = source.parent
    if source.is_dir():
        return folder_rows(source, encoding), source
    if suffix in AUDIO_SUFFIXES:
        return [clip_row(source, source.parent, encoding)], source.parent
    if suffix in (".csv", ".tsv", ".txt"):
        numbered = read_table(source, _AUDIO, encoding)
    else:
        numbered = read_json_lines(source, encoding)
    return ((f"{source}, line {number}", row) for number, row in numbered), source.parent


def describe_row(
    place: str, row: dict[str, Any], text_fields: Sequence[str] = TEXT_FIELDS
) -> tuple[str | None, str | None, str | None]:
    """A row's id, text and speaker, each None if the row does not give it."""
    fields = _fields(row)
    name = _string(place, fields, _ID)
    if not name and (name := _string(place, fields, _AUDIO)):
        offset, _ = _segment(place, fields)
        name += f"@{offset:.10g}" if offset else ""
    speaker = _string(place, fields, _SPEAKER)
    return name or None, _string(place, fields, text_fields), speaker or None


def _utterance(
    place: str, row: dict[str, Any], folder: Path, text_fields: Sequence[str]
) -> Utterance:
    fields = _fields(row)
    audio = _string(place, fields, _AUDIO)
    if not audio or "\0" in audio:
        raise InputError(f"{place}: no audio file; name one in 'audio_filepath' or 'path'")
    name, text, speaker = describe_row(place, row, text_fields)
    offset, duration = _segment(place, fields)
    return Utterance(name or audio, _locate(audio, folder), text, speaker, offset, duration, row)


def _fields(row: dict[str, Any]) -> dict[str, Any]:
    return {name.strip().casefold(): value for name, value in row.items()}


def _string(place: str, fields: dict[str, Any], names: Sequence[str]) -> str | None:
    for name in names:
        value = fields.get(name)
        if isinstance(value, dict | list | bool):
            raise InputError(f"{place}: '{name}' is not text; make it a string")
        if value is not None:
            return str(value).strip()
    return None


def _seconds(place: str, fields: dict[str, Any], name: str) -> Seconds | None:
    written = _string(place, fields, [name])
    if not written:
        return None
    try:
        seconds = float(written)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e7:
        raise InputError(f"{place}: {name} is {written[:40]!r}; write seconds, such as 12.5")
    return seconds


def _segment(place: str, fields: dict[str, Any]) -> tuple[Seconds, Seconds | None]:
    """The offset and duration of the part to read."""
    start = _seconds(place, fields, "offset")
    if start is None:
        start = _seconds(place, fields, "start")
    if start is None:
        return 0.0, None  # As in NeMo, a duration alone only describes the file.
    end = _seconds(place, fields, "end")
    if end is None:
        return start, _seconds(place, fields, "duration") or None
    if end <= start:
        raise InputError(f"{place}: ends at {end:g} s but starts at {start:g} s; fix the times")
    return start, end - start


def _locate(audio: str, folder: Path) -> Path:
    """Beside the manifest, in Common Voice's `clips`, or, as in Kaldi, from the current folder."""
    name = Path(os.path.expanduser(audio.replace("\\", "/")))  # noqa: PTH111
    places = (folder / name, folder / "clips" / name, name)
    return next(filter(os.path.exists, places), places[0])
