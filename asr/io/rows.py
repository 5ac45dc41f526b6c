"""The one reader: any file of text, in any format, as numbered rows."""

import logging
import re
from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path

from asr.errors import InputError
from asr.io import conll, fields, subtitles
from asr.io.files import Lines, PathLike, Rows, json_rows, read_lines
from asr.io.folders import claim_kaldi_folder, is_kaldi_folder
from asr.io.formats import WITH_COLUMNS, format_of
from asr.io.lookalikes import IDS, LINES_TO_LOOK_AT, lookalike, may_be_ids
from asr.io.tables import has_column, numbered_rows, table_rows

_log = logging.getLogger(__name__)
_TRN = re.compile(r"(.*)\(([^()\s]+)(?:\s+-?[\d.]+)?\s*\)")  # Sphinx puts a score after the id.
_TRN_SPEAKER = re.compile(r"([^-_]+)[-_].")
_WIKI_MARKUP = re.compile(r"<doc .*>|</doc>")
_CHOOSE = ", or choose one with column=NAME or column=NUMBER"
_SETTING = re.compile(r"\b(encoding|column|id_column|format)=")


@dataclass(frozen=True)
class Source:
    """A file that is open. Its lines, or else its rows, can be read once."""

    path: PathLike
    format: str
    lines: Lines

    def rows(self, names: Collection[str] = fields.TEXT, remedy: str = _CHOOSE) -> Rows:
        """A table's header has one of `names`; if that is a number, columns go by their numbers.

        Other formats give `text`, and `id` and `speaker` if they have them.
        """
        match self.format:
            case "csv" | "tsv" if all(map(str.isdecimal, names)):
                return numbered_rows(self.path, self.lines, int(min(names)), self.format == "tsv")
            case "csv" | "tsv":
                return table_rows(self.path, self.lines, names, remedy)
            case "jsonl":
                return json_rows(self.path, self.lines)
            case "kaldi":
                return _kaldi_rows(self.lines)
            case "trn":
                return _trn_rows(self.path, self.lines)
        return ((number, {"text": text}) for number, text in self.texts())

    def texts(self, column: str | None = None) -> Lines:
        """The text of each row. `column` says which holds it, where there are several."""
        match self.format:
            case "text":
                return self.lines
            case "srt" | "vtt" | "ass":
                return subtitles.cues(self.path, self.lines, self.format)
            case "conllu":
                found = conll.sentences(self.path, self.lines)
                return ((sentence.line, " ".join(sentence.tokens())) for sentence in found)
            case "wiki":
                return _wiki_texts(self.path, self.lines)
        has_choice = column and self.format in WITH_COLUMNS
        names = (fields.field_name(str(column)),) if has_choice else fields.TEXT
        return _named_texts(self.path, self.rows(names), names)


def open_source(
    path: PathLike,
    encoding: str = "utf-8",
    format: str | None = None,
    column: str | None = None,
    ids: Set[str] = frozenset(),
) -> Source:
    """The file in the format that its name or `format` gives, and otherwise as plain text.

    Plain text that looks like something else is refused, unless the user has said as much in
    another way: by choosing a `column`, by Kaldi's name `text`, or by a file that has these `ids`.
    """
    lines: Lines = enumerate(read_lines(path, encoding), 1)
    if Path(path).name == "text" and is_kaldi_folder(Path(path).parent):
        claim_kaldi_folder(Path(path).parent)
        format = "kaldi"
    if named := format_of(path, format):
        return Source(path, named, lines)
    lines, ahead = tee(lines)
    head = list(islice((line for _, line in ahead if line.strip()), LINES_TO_LOOK_AT))
    firsts = [line.split(maxsplit=1)[0] for line in head]
    seems = lookalike(head)
    has_kaldis_name = Path(path).name == "text"
    if (has_kaldis_name and seems == IDS) or (firsts and set(firsts) <= ids):
        return Source(path, "kaldi", lines)
    if has_kaldis_name and may_be_ids(head):
        seems = seems or IDS
    if column and seems and seems.format in ("csv", "tsv"):
        return Source(path, seems.format, lines)
    if column and seems in (None, IDS) and has_column(head, str(column)):
        return Source(path, "csv", lines)
    if seems is None:
        return Source(path, "text", lines)
    remedy = f"add format={seems.format}" if seems.format else seems.remedy
    raise InputError(
        f"{path}: looks like {seems.what}; {remedy}, or format=text if it is plain text"
    )


@contextmanager
def settings_named(**names: str) -> Iterator[None]:
    """Make a reader's advice name the settings that apply, such as column="text_column"."""
    try:
        yield
    except InputError as error:
        advice = _SETTING.sub(lambda match: f"{names.get(match[1], match[1])}=", str(error))
        raise InputError(advice) from None


def _named_texts(path: PathLike, rows: Rows, names: tuple[str, ...]) -> Lines:
    empty = 0
    for number, row in rows:
        cells = fields.by_name(row)
        name = next((name for name in names if name in cells), None)
        if name is None or isinstance(cells[name], dict | list | bool):
            raise InputError(
                f"{path}, line {number}: no text under {names[0]!r}; "
                f"choose among {', '.join(row)[:200]} with column=NAME"
            )
        text = "" if cells[name] is None else str(cells[name])
        empty += not text
        yield number, text
    if empty:
        _log.warning("%s: skipped %d rows with no text", path, empty)


def _kaldi_rows(lines: Lines) -> Rows:
    for number, line in lines:
        if line.strip():
            name, *text = line.strip().split(maxsplit=1)
            yield number, {"id": name, "text": "".join(text)}


def _trn_rows(path: PathLike, lines: Lines) -> Rows:
    for number, line in lines:
        if not line.strip() or line.startswith(";;"):
            continue
        if not (match := _TRN.fullmatch(line.strip())):
            raise InputError(
                f"{path}, line {number}: no id; end each line with (speaker-utterance)"
            )
        speaker = _TRN_SPEAKER.match(match[2])
        yield number, {"id": match[2], "text": match[1].strip(), "speaker": speaker and speaker[1]}


def _wiki_texts(path: PathLike, lines: Lines) -> Lines:
    """WikiExtractor puts each article between <doc> lines or, with --json, in one object."""
    for number, line in lines:
        if line.startswith('{"'):
            yield number, str(next(json_rows(path, iter([(number, line)])))[1].get("text", ""))
        elif not _WIKI_MARKUP.fullmatch(line.strip()):
            yield number, line
