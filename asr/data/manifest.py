"""Lists of utterances, in the formats that speech corpora come in."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from asr.data.audio import AUDIO_SUFFIXES
from asr.data.folders import PlacedRow, clip_row, folder_rows
from asr.data.segments import read_segment
from asr.data.utterance import Utterance
from asr.errors import InputError
from asr.io import fields
from asr.io.files import PathLike, claim_input, format_suffix
from asr.io.formats import WITH_COLUMNS, format_of
from asr.io.rows import open_source

_log = logging.getLogger(__name__)


def read_manifest(
    path: PathLike, encoding: str = "utf-8", *, need_text: bool = False, column: str | None = None
) -> list[Utterance]:
    """Read NeMo JSONL, Common Voice TSV, CSV, a Kaldi folder, a folder of clips, or one clip.

    An utterance without an id is named by its audio path as written, then `@offset` if it has one.
    A row that has the field `column` takes its transcript from there.
    """
    rows, folder = _rows(Path(path), encoding)
    chosen = [fields.field_name(str(column))] if column else []
    utterances: dict[str, Utterance] = {}
    stretches: dict[object, str] = {}
    for place, row in rows:
        clip = _utterance(place, row, folder, [*chosen, *fields.TEXT, *fields.REFERENCE])
        if need_text and clip.text is None:
            raise InputError(
                f"{place}: no transcript; add a 'text' field, name its field with column=, "
                "or put a .txt file beside a loose clip"
            )
        if need_text and not chosen and (rival := _rival_field(place, clip)):
            raise InputError(f"{place}: has two transcripts; choose one, as with column={rival}")
        if utterances.setdefault(clip.id, clip) is not clip:
            raise InputError(
                f"{place}: {clip.id} is listed twice; remove one, or give each its start and end"
            )
        stretch = os.path.normpath(clip.audio), clip.offset, round(clip.duration or 0, 6)
        if (first := stretches.setdefault(stretch, clip.id)) != clip.id:
            raise InputError(
                f"{place}: {clip.id} is the same stretch of {clip.audio.name} as {first}; "
                "remove one, or give each its start and end, in seconds"
            )
    if not utterances:
        raise InputError(f"{path}: no utterances; give a manifest, or a folder with audio files")
    clips = list(utterances.values())
    if rest := sum(name not in fields.by_name(clip.row) for name in chosen for clip in clips):
        _log.warning("%s: %d rows have no '%s', so their usual text is read", path, rest, column)
    return clips


def row_id(place: str, cells: Mapping[str, Any]) -> str | None:
    """Its id, or else its audio path and offset. `cells` are `by_name`."""
    name = fields.first_text(place, cells, fields.ID)
    if not name and (name := fields.first_text(place, cells, fields.AUDIO)):
        offset, _ = read_segment(place, cells)
        name += f"@{offset:.10g}" if offset else ""
    return name or None


def _rival_field(place: str, clip: Utterance) -> str | None:
    """Beside a field that is named as the reference, `transcription` may be what was heard."""
    cells = fields.by_name(clip.row)
    named = (name for name in fields.REFERENCE if name in cells and "text" not in cells)
    return next(
        (name for name in named if fields.first_text(place, cells, [name]) != clip.text), None
    )


def _rows(path: Path, encoding: str) -> tuple[Iterable[PlacedRow], Path]:
    """The rows, and the folder from which their paths start."""
    if path.name == "wav.scp":
        path = path.parent
    if path.is_dir():
        return folder_rows(path, encoding), path
    if format_suffix(path) in AUDIO_SUFFIXES:
        return [clip_row(path, path.parent, encoding)], path.parent
    format = format_of(path, "csv" if format_suffix(path) == ".txt" else "jsonl")
    if format not in WITH_COLUMNS:
        raise InputError(f"{path}: {format} names no audio; give JSONL, CSV, TSV or a folder")
    rows = open_source(path, encoding, format).rows(fields.AUDIO, remedy="")
    return ((f"{path}, line {number}", row) for number, row in rows), path.parent


def _utterance(
    place: str, row: dict[str, Any], folder: Path, text_fields: Sequence[str]
) -> Utterance:
    cells = fields.by_name(row)
    audio = fields.first_text(place, cells, fields.AUDIO)
    if not audio or "\0" in audio:
        raise InputError(f"{place}: no audio file; name one in 'audio_filepath' or 'path'")
    claim_input(path := _locate(audio, folder))  # It is never opened if its emissions are saved.
    text = fields.first_text(place, cells, text_fields)
    speaker = fields.first_text(place, cells, fields.SPEAKER) or None
    name = row_id(place, cells) or audio
    return Utterance(name, path, text, speaker, *read_segment(place, cells), row)


def _locate(audio: str, folder: Path) -> Path:
    """Beside the manifest, in Common Voice's `clips`, or, as in Kaldi, from the current folder."""
    name = Path(os.path.expanduser(audio.replace("\\", "/")))  # noqa: PTH111
    places = (folder / name, folder / "clips" / name, name)
    return next(filter(os.path.exists, places), places[0])
