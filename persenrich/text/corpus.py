"""Reading corpora: plain text, JSONL, CSV, TSV, SRT and CoNLL, from files, folders and globs."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path

from asr.errors import InputError
from asr.files import (
    STANDARD_STREAM,
    PathLike,
    format_suffix,
    parse_json_lines,
    read_lines,
    visible_files,
)
from asr.tables import read_table

TREEBANK_SUFFIXES = frozenset((".conllu", ".conll", ".conllx"))

_log = logging.getLogger(__name__)
_JSON_SUFFIXES = frozenset((".jsonl", ".ndjson", ".json"))
_TABLE_SUFFIXES = frozenset((".csv", ".tsv"))
_SUBTITLE_SUFFIXES = frozenset((".srt", ".vtt"))
_READABLE = {".txt", *_JSON_SUFFIXES, *_TABLE_SUFFIXES, *_SUBTITLE_SUFFIXES, *TREEBANK_SUFFIXES}
_NOT_TEXT = {
    **dict.fromkeys((".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a"), "an audio file"),
    **dict.fromkeys((".arpa", ".klm", ".binary"), "a language model"),
    **dict.fromkeys((".docx", ".doc", ".xlsx", ".xls", ".pdf"), "an office document"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".rar", ".7z"), "an archive"),
}
_TEXT_COLUMNS = ("text", "sentence", "متن")
_TOKEN_ROW = re.compile(r"\d+(?:-\d+)?\t(?:[^\t]*\t){8}")
_JSON_ROW = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_LINES_TO_IDENTIFY = 20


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


def read_paragraphs(
    path: PathLike, encoding: str = "utf-8", column: str | None = None
) -> Iterator[tuple[int, str]]:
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
    return ((number, text) for number, text in paragraphs if text.strip())


def _folder_files(folder: Path) -> list[Path]:
    visible = visible_files(folder)
    files = [path for path in visible if format_suffix(path) in _READABLE]
    if not files:
        kinds = ", ".join(sorted(_READABLE))
        raise InputError(f"{folder}: holds no corpus file ({kinds}); name the files with a glob")
    if skipped := len(visible) - len(files):
        _log.warning("%s: skipped %d files that have no corpus suffix", folder, skipped)
    return files


def _named_cells(
    path: PathLike, rows: Iterable[tuple[int, dict[str, str]]], columns: tuple[str, ...]
) -> Iterator[tuple[int, str]]:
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


def _text_paragraphs(
    path: PathLike, suffix: str, lines: Iterator[tuple[int, str]], columns: tuple[str, ...]
) -> Iterator[tuple[int, str]]:
    """Standard input and renamed files have no telling suffix, so their first lines decide."""
    head = list(islice(lines, _LINES_TO_IDENTIFY))
    lines = chain(head, lines)
    if any(line.strip() == "\\data\\" for _, line in head):
        raise InputError(
            f"{path}: this is an ARPA language model; give plain text, "
            "or use it with lm=external lm.path=FILE"
        )
    if suffix in _JSON_SUFFIXES or any(_JSON_ROW.fullmatch(line) for _, line in head[:1]):
        return _named_cells(path, parse_json_lines(path, lines), columns)
    if suffix in TREEBANK_SUFFIXES or any(_TOKEN_ROW.match(line) for _, line in head):
        return _treebank_sentences(path, lines)
    if suffix in _SUBTITLE_SUFFIXES:
        return _subtitle_lines(lines)
    return _without_cue_times(lines) if any("-->" in line for _, line in head) else lines


def _subtitle_lines(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """What follows the first cue's time, which leaves out a title or WebVTT's header."""
    head = list(islice(lines, _LINES_TO_IDENTIFY))
    first = next((at for at, (_, line) in enumerate(head) if "-->" in line), 0)
    return _without_cue_times(chain(head[first:], lines))


def _without_cue_times(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    held: list[tuple[int, str]] = []  # A bare number is a cue's only if a time follows it.
    for number, line in lines:
        if re.search(r"\d\s*-->\s*\d", line):
            held = []
        elif line.strip():
            yield from held
            held = [(number, line)]
            if not line.strip(" \t\u200e\u200f").isdecimal():
                yield held.pop()
    yield from held


def _treebank_sentences(
    path: PathLike, lines: Iterator[tuple[int, str]]
) -> Iterator[tuple[int, str]]:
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
