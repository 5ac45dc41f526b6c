"""Transcripts from other systems' files, and matching them with references."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from asr.data.manifest import TEXT_FIELDS, describe_row
from asr.errors import InputError
from asr.files import PathLike, format_suffix, read_json_lines, read_lines
from asr.score.scorer import Transcript
from asr.tables import read_table

_PREDICTION_FIELDS = ("pred_text", "hypothesis", "prediction")
_TRN = re.compile(r"(.*)\(([^()\s]+)\)")
_TRN_SPEAKER = re.compile(r"([^-_]+)[-_].")


def read_references(path: PathLike, encoding: str = "utf-8") -> list[Transcript]:
    """Read JSONL, CSV or TSV with a `text` field, sclite's trn, or Kaldi's `text`."""
    return _read(path, encoding, [TEXT_FIELDS])


def read_hypotheses(path: PathLike, encoding: str = "utf-8") -> list[Transcript]:
    """The same formats, in which `pred_text`, if any row has it, takes the place of `text`."""
    return _read(path, encoding, [_PREDICTION_FIELDS, TEXT_FIELDS])


def match_by_id(references: Sequence[Transcript], hypotheses: Sequence[Transcript]) -> list[str]:
    """The hypotheses' texts in the references' order. Each side must cover the other."""
    texts = {each.id: each.text for each in hypotheses}
    wanted = dict.fromkeys(each.id for each in references)
    for lacking, have, others in (("hypothesis", texts, wanted), ("reference", wanted, texts)):
        if missing := [name for name in others if name not in have]:
            raise InputError(
                f"no {lacking} for {len(missing)} of {len(others)} ids, such as {missing[0]}; "
                "list the same ids in both files, with empty text where nothing was said"
            )
    return [texts[name] for name in wanted]


def _read(path: PathLike, encoding: str, fields: Sequence[Sequence[str]]) -> list[Transcript]:
    transcripts: dict[str, Transcript] = {}
    for number, transcript in _numbered(path, encoding, fields):
        if transcripts.setdefault(transcript.id, transcript) is not transcript:
            raise InputError(
                f"{path}, line {number}: the id {transcript.id} is repeated; "
                "give each utterance one line, with an id of its own"
            )
    if not transcripts:
        raise InputError(f"{path}: no transcripts; give JSONL, CSV, trn or Kaldi text")
    return list(transcripts.values())


def _numbered(
    path: PathLike, encoding: str, fields: Sequence[Sequence[str]]
) -> Iterator[tuple[int, Transcript]]:
    suffix = format_suffix(path)
    if suffix in (".csv", ".tsv"):
        rows = list(read_table(path, list(chain(*fields)), encoding))
    elif suffix in (".jsonl", ".json", ".ndjson"):
        rows = list(read_json_lines(path, encoding))
    else:
        yield from _text_lines(path, encoding, suffix)
        return
    present = {name.strip().casefold() for _, row in rows for name in row}
    names = next((names for names in fields if present.intersection(names)), fields[0])
    for position, (number, row) in enumerate(rows, 1):
        place = f"{path}, line {number}"
        name, text, speaker = describe_row(place, row, names)
        if text is None:
            raise InputError(f"{place}: no '{names[0]}' field; add it, empty if nothing was said")
        yield number, Transcript(name or f"row {position}", text, speaker)


def _text_lines(path: PathLike, encoding: str, suffix: str) -> Iterator[tuple[int, Transcript]]:
    stripped = enumerate((line.strip() for line in read_lines(path, encoding)), 1)
    lines = [(number, line) for number, line in stripped if line and not line.startswith(";;")]
    matches = [_TRN.fullmatch(line) for _, line in lines]
    # Kaldi text may end some lines with a remark in brackets, but these repeat.
    is_trn = suffix == ".trn" or 2 * len({match[2] for match in matches if match}) > len(lines)
    for (number, line), match in zip(lines, matches, strict=True):
        if line.startswith('{"'):
            raise InputError(f"{path}, line {number}: this looks like JSONL; name the file .jsonl")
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
