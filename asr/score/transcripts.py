"""Transcripts from other systems' files, and matching them with references."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from asr.data.manifest import KNOWN_FIELDS, TEXT_FIELDS, describe_row, read_manifest
from asr.errors import InputError
from asr.io.files import PathLike, format_suffix, read_json_lines, read_lines
from asr.io.tables import read_table
from asr.score.scorer import Transcript

_PREDICTION_FIELDS = ("pred_text", "hypothesis", "prediction")
_ROW_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".ndjson")
_TRN = re.compile(r"(.*)\(([^()\s]+)\)")
_TRN_SPEAKER = re.compile(r"([^-_]+)[-_].")
_ID_MARK = re.compile(r"[0-9_/]|[^\W\d]\d|\w[-.]\w")
_POSITION = re.compile(r"row \d+")

Numbered = Iterator[tuple[int, Transcript]]


def read_references(path: PathLike, encoding: str = "utf-8") -> list[Transcript]:
    """Read JSONL, CSV or TSV with a `text` field, trn, Kaldi's `text`, bare lines, or a folder."""
    if Path(path, "text").is_file() and not Path(path, "wav.scp").exists():
        path = Path(path, "text")
    if Path(path).is_dir():
        clips = read_manifest(path, encoding, need_text=True)
        return [Transcript(clip.id, clip.text or "", clip.speaker) for clip in clips]
    references = _read(path, encoding, [TEXT_FIELDS])
    while format_suffix(path) not in _ROW_SUFFIXES and references and _is_blank(references[-1]):
        references.pop()
    if not references:
        raise _no_transcripts(path)
    return references


def read_hypotheses(
    path: PathLike, encoding: str = "utf-8", column: str | None = None
) -> list[Transcript]:
    """The same files. The text is in `column`, else in `pred_text` if any row has it, or `text`."""
    return _read(
        path, encoding, [[column.casefold()]] if column else [_PREDICTION_FIELDS, TEXT_FIELDS]
    )


def refuse_copied_references(
    path: PathLike, encoding: str, references: Sequence[Transcript], texts: Sequence[str]
) -> None:
    """A file of references with its hypotheses under an unknown name would score a WER of 0."""
    if [each.text for each in references] != list(texts):
        return
    rows = [row for _, row in _rows(path, encoding, [TEXT_FIELDS, _PREDICTION_FIELDS]) or ()]
    names = {name.strip().casefold(): name for row in rows for name in row}
    if not names.keys().isdisjoint(_PREDICTION_FIELDS):
        return
    letters = set(filter(str.isalpha, "".join(texts)))
    for name in (name for folded, name in names.items() if folded not in KNOWN_FIELDS):
        cells = [cell for row in rows if isinstance(cell := row.get(name), str)]
        if any(" " in cell and not letters.isdisjoint(cell) for cell in cells):
            raise InputError(
                f"{path}: its text is that of the references; "
                f"name the field that has the hypotheses, such as column={name}"
            )


def match_by_id(references: Sequence[Transcript], hypotheses: Sequence[Transcript]) -> list[str]:
    """The hypotheses' texts in the references' order. Each side must cover the other.

    If either side has no ids, they are paired by position.
    """
    return [hypotheses[at].text for at in matching_places(references, hypotheses)]


def matching_places(
    references: Sequence[Transcript], hypotheses: Sequence[Transcript]
) -> list[int]:
    """For each reference, the position of its hypothesis."""
    if _lack_ids(references) or _lack_ids(hypotheses):
        ids = {each.id for each in (*references, *hypotheses)}
        for side in (references, hypotheses):
            if _lack_ids(side) and all(each.text.partition(" ")[0] in ids for each in side):
                raise InputError("lines start with ids, of which one is repeated; remove its copy")
        spare = hypotheses[len(references) :]
        if len(hypotheses) < len(references) or not all(map(_is_blank, spare)):
            raise InputError(
                f"{len(hypotheses)} hypotheses for {len(references)} references, and no ids to "
                "match them by; give a line for each, empty where nothing was said"
            )
        return list(range(len(references)))
    wanted = dict.fromkeys(each.id for each in references)
    places = {each.id: at for at, each in enumerate(hypotheses)}
    for lacking, have, others in (("hypothesis", places, wanted), ("reference", wanted, places)):
        if missing := [name for name in others if name not in have]:
            raise InputError(
                f"no {lacking} for {len(missing)} of {len(others)} ids, such as {missing[0]}; "
                "list the same ids in both files, with empty text where nothing was said"
            )
    return [places[name] for name in wanted]


def _lack_ids(transcripts: Sequence[Transcript]) -> bool:
    return all(each.id == f"row {at}" for at, each in enumerate(transcripts, 1))


def _is_blank(transcript: Transcript) -> bool:
    """An empty line, which at the end of a file is no utterance."""
    return not transcript.text and bool(_POSITION.fullmatch(transcript.id))


def _no_transcripts(path: PathLike) -> InputError:
    return InputError(f"{path}: no transcripts; give JSONL, CSV, trn, Kaldi text or bare lines")


def _read(path: PathLike, encoding: str, fields: Sequence[Sequence[str]]) -> list[Transcript]:
    transcripts: dict[str, Transcript] = {}
    for number, transcript in _numbered(path, encoding, fields):
        if transcripts.setdefault(transcript.id, transcript) is not transcript:
            raise InputError(
                f"{path}, line {number}: the id {transcript.id} is repeated; "
                "give each utterance one line, with an id of its own"
            )
    if not transcripts:
        raise _no_transcripts(path)
    return list(transcripts.values())


def _rows(
    path: PathLike, encoding: str, fields: Sequence[Sequence[str]]
) -> list[tuple[int, dict[str, Any]]] | None:
    if (suffix := format_suffix(path)) not in _ROW_SUFFIXES:
        return None
    if suffix in (".csv", ".tsv"):
        return list(read_table(path, list(chain(*fields)), encoding))
    return list(read_json_lines(path, encoding))


def _numbered(path: PathLike, encoding: str, fields: Sequence[Sequence[str]]) -> Numbered:
    if (rows := _rows(path, encoding, fields)) is None:
        yield from _text_lines(path, encoding)
        return
    present = {name.strip().casefold() for _, row in rows for name in row}
    names = next((names for names in fields if present.intersection(names)), fields[0])
    for position, (number, row) in enumerate(rows, 1):
        place = f"{path}, line {number}"
        name, text, speaker = describe_row(place, row, names)
        if text is None:
            raise InputError(f"{place}: no '{names[0]}' field; add it, empty if nothing was said")
        yield number, Transcript(name or f"row {position}", text, speaker)


def _text_lines(path: PathLike, encoding: str) -> Numbered:
    every = list(enumerate((line.strip() for line in read_lines(path, encoding)), 1))
    lines = [(number, line) for number, line in every if line and not line.startswith(";;")]
    for number, line in lines:
        if line.startswith('{"'):
            raise InputError(f"{path}, line {number}: this looks like JSONL; name the file .jsonl")
    matches = [_TRN.fullmatch(line) for _, line in lines]
    # Kaldi text may end some lines with a remark in brackets, but these repeat.
    is_trn = 2 * len({match[2] for match in matches if match}) > len(lines)
    is_trn |= format_suffix(path) == ".trn"
    if not is_trn and _start_with_words([line for _, line in lines]):
        yield from ((number, Transcript(f"row {number}", line)) for number, line in every)
        return
    for (number, line), match in zip(lines, matches, strict=True):
        if not is_trn:
            name, *text = line.split(maxsplit=1)
            yield number, Transcript(name, "".join(text))
        elif match:
            speaker = _TRN_SPEAKER.match(match[2])
            yield number, Transcript(match[2], match[1].strip(), speaker[1] if speaker else None)
        else:
            raise InputError(
                f"{path}, line {number}: no id; end each line with (speaker-utterance)"
            )


def _start_with_words(lines: list[str]) -> bool:
    """Ids have digits or separators. Latin letters alone are a word if they recur in Latin text."""
    firsts = [line.split(maxsplit=1)[0] for line in lines]
    words = [first for first in firsts if not _ID_MARK.search(first)]
    is_repeated = len(set(words)) < len(words)
    is_text = not "".join(words).isascii() or (is_repeated and _is_latin("".join(lines)))
    return 2 * len(words) >= len(firsts) and (is_text or not lines)


def _is_latin(text: str) -> bool:
    return 2 * len(text.encode("ascii", "ignore").replace(b" ", b"")) > len(text.replace(" ", ""))
