"""Reading corpora: plain text, JSONL, CSV, TSV, subtitles and CoNLL; files, folders, globs."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

from asr.errors import InputError
from asr.io.files import (
    STANDARD_STREAM,
    PathLike,
    format_suffix,
    parse_json_lines,
    read_lines,
    visible_files,
)
from asr.io.tables import read_table
from persenrich.text.subtitles import Lines, cue_lines, event_lines

TREEBANK_SUFFIXES = frozenset((".conllu", ".conll", ".conllx"))

_log = logging.getLogger(__name__)
_JSON_SUFFIXES = frozenset((".jsonl", ".ndjson", ".json"))
_TABLE_SUFFIXES = frozenset((".csv", ".tsv"))
_SUBTITLE_SUFFIXES = frozenset((".srt", ".vtt"))
_EVENT_SUFFIXES = frozenset((".ass", ".ssa"))
_READABLE = frozenset([".txt"]).union(
    _JSON_SUFFIXES, _TABLE_SUFFIXES, _SUBTITLE_SUFFIXES, _EVENT_SUFFIXES, TREEBANK_SUFFIXES
)
_NOT_TEXT = {
    **dict.fromkeys((".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a"), "an audio file"),
    **dict.fromkeys((".arpa", ".klm", ".binary"), "a language model"),
    **dict.fromkeys((".docx", ".doc", ".xlsx", ".xls", ".pdf"), "an office document"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".rar", ".7z"), "an archive"),
}
_TEXT_COLUMNS = ("text", "sentence", "متن")
_TOKEN_ROW = re.compile(r"\d+(?:-\d+)?\t(?:[^\t]*\t){8}")
_JSON_ROW = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_LEADING_ID = re.compile(r"^\s*(?=\S{0,200}[0-9])([!-~]{1,200})(?:\s|$)")
_TRN_ID = re.compile(r"\([^()\s]+\)\s*$")
_LINES_TO_IDENTIFY = 20
_GARBLED_LETTER = re.compile(r"[طظ][^\sآ-يپچژکگی]")
_SURE_LINES, _FEWEST_LETTERS = 5, 10


def corpus_files(sources: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files that paths, folders and globs name, in a fixed order."""
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    files = []
    for source in sources:
        path = Path(source).expanduser()
        if str(source) == STANDARD_STREAM or path.exists():
            matches = [path]
        else:
            matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"{source}: no such file or folder; check the path")
        found = chain.from_iterable(_folder_files(m) if m.is_dir() else [m] for m in matches)
        files += list(dict.fromkeys(found))
    return files


def read_corpus(
    sources: PathLike | Iterable[PathLike], encoding: str = "utf-8", column: str | None = None
) -> Iterator[str]:
    """The paragraphs of every source. `column` names the text in CSV, TSV and JSONL files."""
    for path in corpus_files(sources):
        for _, paragraph in read_paragraphs(path, encoding, column):
            yield paragraph


def read_paragraphs(path: PathLike, encoding: str = "utf-8", column: str | None = None) -> Lines:
    """The line number and text of each paragraph of one file that is not blank."""
    suffix = format_suffix(path)
    if suffix in _NOT_TEXT:
        raise InputError(f"{path}: this is {_NOT_TEXT[suffix]}; give a file of plain text")
    columns = (column.casefold(),) if column else _TEXT_COLUMNS
    if suffix in _TABLE_SUFFIXES:
        rows = read_table(path, columns, encoding, remedy=", or choose one with column=NAME")
        paragraphs = _named_cells(path, rows, columns)
    else:
        lines = enumerate(read_lines(path, encoding), 1)
        paragraphs = _text_paragraphs(path, suffix, lines, columns)
    return _refuse_garbled(path, ((number, text) for number, text in paragraphs if text.strip()))


def holds_bare_lines(path: Path, encoding: str = "utf-8") -> bool:
    """Whether the paragraphs of a file are simply its lines. A stream is not looked into."""
    suffix = format_suffix(path)
    if not path.is_file() or suffix in _NOT_TEXT or suffix in _TABLE_SUFFIXES:
        return False
    head = list(islice(read_lines(path, encoding), _LINES_TO_IDENTIFY))
    return _identify(path, suffix, head) == "plain"


def _folder_files(folder: Path) -> list[Path]:
    visible = visible_files(folder)
    files = [path for path in visible if path.is_file() and format_suffix(path) in _READABLE]
    if not files:
        kinds = ", ".join(sorted(_READABLE))
        raise InputError(f"{folder}: holds no corpus file ({kinds}); name the files with a glob")
    if skipped := len(visible) - len(files):
        _log.warning("%s: skipped %d files that have no corpus suffix", folder, skipped)
    return files


def _named_cells(
    path: PathLike, rows: Iterable[tuple[int, dict[str, str]]], columns: tuple[str, ...]
) -> Lines:
    empty = 0
    for number, row in rows:
        cells = {name.strip().casefold(): cell for name, cell in row.items()}
        name = next((name for name in columns if name in cells), None)
        if name is None or not isinstance(cells[name], str | None):
            raise InputError(
                f"{path}, line {number}: no text under {columns[0]!r}; "
                f"choose among {', '.join(row)[:200]} with column=NAME"
            )
        empty += not cells[name]
        yield number, cells[name] or ""
    if empty:
        _log.warning("%s: skipped %d rows with no text", path, empty)


def _text_paragraphs(path: PathLike, suffix: str, lines: Lines, columns: tuple[str, ...]) -> Lines:
    head = list(islice(lines, _LINES_TO_IDENTIFY))
    lines = chain(head, lines)
    match _identify(path, suffix, [line for _, line in head]):
        case "json":
            return _named_cells(path, parse_json_lines(path, lines), columns)
        case "treebank":
            return _treebank_sentences(path, lines)
        case "cues":
            return cue_lines(lines, has_header=suffix in _SUBTITLE_SUFFIXES)
        case "events":
            return event_lines(lines)
        case "trn":
            return ((number, _TRN_ID.sub("", line)) for number, line in lines)
        case "ids":
            _log.info("%s: each line starts with an id, which is left out", path)
            return ((number, _LEADING_ID.sub("", line)) for number, line in lines)
    return lines


def _identify(path: PathLike, suffix: str, head: list[str]) -> str:
    """Standard input and renamed files have no telling suffix, so their first lines decide."""
    filled = [line.strip() for line in head if line.strip()]
    if "\\data\\" in filled:
        raise InputError(
            f"{path}: this is an ARPA language model; give plain text, "
            "or use it with lm=external lm.path=FILE"
        )
    if suffix in _JSON_SUFFIXES or any(map(_JSON_ROW.fullmatch, filled[:1])):
        return "json"
    if suffix in TREEBANK_SUFFIXES or any(map(_TOKEN_ROW.match, head)):
        return "treebank"
    if "[Script Info]" in filled or suffix in _EVENT_SUFFIXES:
        return "events"
    if suffix in _SUBTITLE_SUFFIXES or any("-->" in line for line in filled):
        return "cues"
    if suffix == ".trn":
        return "trn"
    return "ids" if _start_with_ids(filled) else "plain"


def _start_with_ids(lines: list[str]) -> bool:
    """As in Kaldi's `text`, or in a corpus whose lines are numbered."""
    ids = [match[1] for line in lines if (match := _LEADING_ID.match(line))]
    if not ids or len(set(ids)) < len(lines) or "".join(lines).isascii():
        return False
    if all(map(str.isdecimal, ids)):
        steps = {int(second) - int(first) for first, second in pairwise(ids)}
        return steps == {1} and len(ids) >= _SURE_LINES
    is_series = len(ids) >= _SURE_LINES or (len(ids) > 1 and len({each[:3] for each in ids}) == 1)
    return is_series and all(any(map(str.isalpha, each)) or "_" in each for each in ids)


def _refuse_garbled(path: PathLike, paragraphs: Lines) -> Lines:
    """A letter in UTF-8 is two bytes, which Windows-1256 shows as ط or ظ and a sign."""
    head = list(islice(paragraphs, _LINES_TO_IDENTIFY))
    text = "".join(paragraph[:1000] for _, paragraph in head)
    if len(text) > _FEWEST_LETTERS and len(_GARBLED_LETTER.findall(text)) > len(text) / 4:
        raise InputError(
            f"{path}, line {head[0][0]}: garbled, as UTF-8 is when read as cp1256; "
            "save every file as UTF-8, and leave out encoding="
        )
    yield from chain(head, paragraphs)


def _treebank_sentences(path: PathLike, lines: Lines) -> Lines:
    """Surface tokens: a multiword token stands for the words that it spans."""
    for blank, block in groupby(lines, key=lambda item: not item[1].strip()):
        rows = [] if blank else [item for item in block if not item[1].startswith("#")]
        forms, covered = [], 0
        for number, line in rows:
            row = re.match(r"\s*(\d+)(?:([-.])(\d+))?\t([^\t]+)\t", line)
            if not row:
                raise InputError(
                    f"{path}, line {number}: not a CoNLL row; separate columns by tabs"
                )
            if row[2] != "." and int(row[1]) > covered:
                forms.append(row[4])
                covered = int(row[3] or row[1])
        if rows:
            yield rows[0][0], " ".join(forms)
