"""References and hypotheses from files: which field holds the text, and which the id."""

import re
from collections.abc import Callable, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

from asr.data.folders import folder_rows
from asr.data.manifest import read_manifest, row_id
from asr.errors import InputError
from asr.io import fields
from asr.io.files import PathLike
from asr.io.formats import SUBTITLES, WITH_COLUMNS
from asr.io.lookalikes import are_numbered
from asr.io.rows import Source, open_source
from asr.score.pairing import position_id
from asr.score.scorer import Transcript

Cells = dict[str, Any]

_KEY = re.compile(r"(?!-?\d*[.,]\d+$)(?:[!-~]+|\S*\d\S*)")  # no measurement, and no word
_WORDS = re.compile(r"[^\W\d] [^\W\d]")
_RIVAL_SHARE = 0.1  # A field with this much of the text's words is another transcript of it.


class TranscriptFile(NamedTuple):
    transcripts: list[Transcript]
    column: str | None = None  # the field that was read, if the file has fields
    nbest: Sequence[list[str]] = ()  # each row's alternatives, as `transcribe nbest=N` writes them
    rivals: Sequence[str] = ()  # other fields with words, if `column` is only a general name


class Layout(NamedTuple):
    encoding: str = "utf-8"
    column: str | None = None
    format: str | None = None
    id_column: str | None = None


def read_references(
    path: PathLike,
    encoding: str = "utf-8",
    column: str | None = None,
    format: str | None = None,
    id_column: str | None = None,
) -> list[Transcript]:
    """Read JSONL, CSV, TSV, trn, Kaldi text, subtitles, bare lines, or a folder."""
    return reference_file(path, Layout(encoding, column, format, id_column)).transcripts


def read_hypotheses(
    path: PathLike,
    encoding: str = "utf-8",
    column: str | None = None,
    format: str | None = None,
    id_column: str | None = None,
) -> list[Transcript]:
    """The same files. The text is in `column`, else in a field such as `pred_text`, or `text`."""
    return hypothesis_file(path, Layout(encoding, column, format, id_column)).transcripts


def reference_file(path: PathLike, layout: Layout) -> TranscriptFile:
    found = _read(path, layout, _reference_column)
    references = found.transcripts
    while not found.column and references[-1] == (position_id(len(references)), "", None):
        references.pop()  # Empty lines at the end of a file are no utterances.
        if not references:
            raise _no_transcripts(path)
    return found


def hypothesis_file(
    path: PathLike, layout: Layout, references: Sequence[Transcript] = ()
) -> TranscriptFile:
    """Lines that start with the ids of the `references` need no format."""
    found = _read(path, layout, _hypothesis_column, {each.id for each in references})
    sides = [[each.text for each in side] for side in (references, found.transcripts)]
    if found.rivals and sorted(sides[0]) == sorted(sides[1]):
        raise InputError(
            f"{path}: '{found.column}' is a copy of the references, and '{found.rivals[0]}' has "
            "words too; put the hypotheses in a field of their own, and name it with column="
        )
    if not (layout.format or found.column) and all(are_numbered(side, 2) for side in sides):
        raise InputError(
            f"{path}: its lines and the references' are numbered; add format=kaldi, "
            "or format=text if the numbers were said"
        )
    return found


def _read(
    path: PathLike,
    layout: Layout,
    choose_column: Callable[[PathLike, list[Cells]], str],
    ids: Set[str] = frozenset(),
) -> TranscriptFile:
    if Path(path, "text").is_file() and not Path(path, "wav.scp").exists():
        path, layout = Path(path, "text"), layout._replace(format="kaldi")
    if Path(path, "text").is_file():  # Its audio is not needed, and may come from commands.
        rows = [row for _, row in folder_rows(Path(path), layout.encoding, need_audio=False)]
        return TranscriptFile(_transcripts(path, list(enumerate(rows, 1)), "text", None))
    if Path(path).is_dir():
        clips = read_manifest(path, layout.encoding, need_text=True)
        return TranscriptFile([Transcript(c.id, c.text or "", c.speaker) for c in clips])
    source = open_source(path, layout.encoding, layout.format, layout.column, ids)
    if source.format in SUBTITLES:  # Two sets of subtitles seldom break their cues alike.
        text = " ".join(word for _, cue in source.texts() for word in cue.split())
        return TranscriptFile([Transcript(position_id(1), text)])
    if source.format not in WITH_COLUMNS:
        return TranscriptFile(_transcripts(path, list(source.rows()), "text", None))
    return _table(source, layout, choose_column)


def _table(
    source: Source, layout: Layout, choose_column: Callable[[PathLike, list[Cells]], str]
) -> TranscriptFile:
    column, id_column = (
        name and fields.field_name(str(name)) for name in (layout.column, layout.id_column)
    )
    names = [column] if column else (*fields.TEXT, *fields.HYPOTHESIS, *fields.REFERENCE)
    numbered = [(number, fields.by_name(row)) for number, row in source.rows(names)]
    if not (rows := [row for _, row in numbered]):
        raise _no_transcripts(source.path)
    column = column or choose_column(source.path, rows)
    if id_column not in rows[0]:  # It may be the other file's name for its ids.
        id_column = _key(rows, column) if id_column is None or _has_ids(rows) else id_column
    transcripts = _transcripts(source.path, numbered, column, id_column)
    try:
        nbest = [[str(each["text"]) for each in row["nbest"]] for row in rows]
    except (KeyError, TypeError):
        nbest = []
    if column.isdecimal():  # Its name, which the other side may have used.
        header = [name for name in rows[0] if not name.isdecimal()]
        column = dict(enumerate(header, 1)).get(int(column), column)
    is_doubtful = column in fields.TEXT and not layout.column
    others = [name for name in _names(rows) if is_doubtful and name not in fields.KNOWN_FIELDS]
    rivals = [name for name in others if any(_WORDS.search(str(row.get(name))) for row in rows)]
    return TranscriptFile(transcripts, column, nbest, rivals)


def _transcripts(
    path: PathLike, rows: list[tuple[int, Cells]], column: str, id_column: str | None
) -> list[Transcript]:
    transcripts: dict[str, Transcript] = {}
    for position, (number, row) in enumerate(rows, 1):
        place = f"{path}, line {number}"
        for needed in [column] if id_column is None else [column, id_column]:
            if row.get(needed) is None:
                filled = (name for name in row if row[name] is not None)
                raise InputError(
                    f"{place}: has no '{needed}' among {', '.join(filled)[:200]}; "
                    "add it, with an empty text if nothing was said"
                )
        name = row_id(place, row if id_column is None else {"id": row[id_column]})
        if (name := name or position_id(position)) in transcripts:
            raise InputError(
                f"{place}: the id {name} is repeated; "
                "give each utterance one line, or choose other ids with id_column="
            )
        text, speaker = (fields.first_text(place, row, each) for each in ([column], fields.SPEAKER))
        transcripts[name] = Transcript(name, text or "", speaker or None)
    if not transcripts:
        raise _no_transcripts(path)
    return list(transcripts.values())


def _reference_column(path: PathLike, rows: list[Cells]) -> str:
    own, general = _present(fields.REFERENCE, rows), _present(fields.TEXT, rows)
    # Beside a field that is named as the reference, a general one may hold the hypotheses.
    choices = own + general[:1] if not own or _present(fields.HYPOTHESIS, rows) else own
    return _only_one(path, rows, choices or _present(("label", "labels"), rows), "references")


def _hypothesis_column(path: PathLike, rows: list[Cells]) -> str:
    choices = _present(fields.HYPOTHESIS, rows)
    if not choices and (choices := _present(fields.TEXT, rows)):
        others = (name for name in _names(rows) if name not in fields.KNOWN_FIELDS)
        choices += [name for name in others if _is_rival(rows, name, choices[0])]
    return _only_one(path, rows, choices, "hypotheses")


def _only_one(path: PathLike, rows: list[Cells], choices: list[str], what: str) -> str:
    if choices and all(row.get(name) == row.get(choices[0]) for name in choices for row in rows):
        return choices[0]
    others = [name for name in _names(rows) if name and name not in fields.KNOWN_FIELDS]
    settings = " or ".join(f"column={name}" for name in choices or others or ["NAME"])[:200]
    raise InputError(f"{path}: cannot tell which field holds the {what}; add {settings}")


def _is_rival(rows: list[Cells], name: str, column: str) -> bool:
    pairs = [(str(row.get(column)).split(), row.get(name)) for row in rows]
    shared = sum(len({*words} & {*cell.split()}) for words, cell in pairs if isinstance(cell, str))
    return shared > _RIVAL_SHARE * sum(len(words) for words, _ in pairs)


def _key(rows: list[Cells], column: str) -> str | None:
    """A field of an unusual name that tells the rows apart, if they have no usual id."""
    if len(rows) < 2 or _has_ids(rows):
        return None
    counting = [[str(start + at) for at in range(len(rows))] for start in (0, 1)]
    keys = {}
    for name in _names(rows):
        values = [str(row[name]) for row in rows if type(row.get(name)) in (str, int)]
        is_key = len(set(values)) == len(rows) and all(map(_KEY.fullmatch, values))
        is_index = values in counting
        if is_key and name not in (column, *fields.KNOWN_FIELDS) and (name or not is_index):
            keys[name] = is_index, all(map(str.isdecimal, values))
    return min(keys, key=keys.__getitem__, default=None)


def _has_ids(rows: list[Cells]) -> bool:
    return bool(_present((*fields.ID, *fields.AUDIO), rows))


def _names(rows: list[Cells]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _present(names: Sequence[str], rows: list[Cells]) -> list[str]:
    present = set(_names(rows))
    return [name for name in names if name in present]


def _no_transcripts(path: PathLike) -> InputError:
    return InputError(f"{path}: no transcripts; give JSONL, CSV, trn, Kaldi text or bare lines")
