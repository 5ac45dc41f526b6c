"""Telling that a file which is to be read as plain text is something else.

This only ever leads to a refusal that names the right setting, so a false alarm loses nothing.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from asr.io.fields import KNOWN_FIELDS, field_name

LINES_TO_LOOK_AT = 50


class Lookalike(NamedTuple):
    what: str
    format: str | None = None  # that reads it
    remedy: str = ""  # if none does


_MOST = 0.8
_FEWEST_NUMBERS = 3
_YEARS = range(1000, 2200)
_LONGEST_LOOK = 2000

_IDS = Lookalike("lines that start with ids", "kaldi")
_TSV, _CSV = Lookalike("a table", "tsv"), Lookalike("a table", "csv")
_MARKUP = Lookalike("HTML or XML", remedy="extract its text first")
# One line that starts so is enough.
_SIGNS = {
    r"\\data\\$": Lookalike(
        "an ARPA language model", remedy="give text, or use it with lm=external lm.path=FILE"
    ),
    r"version https://git-lfs\.": Lookalike("a Git LFS pointer", remedy="run git lfs pull"),
    r"<doc id=": Lookalike("WikiExtractor's output", "wiki"),
    r"(?i:<!doctype|<\?xml|<html|<body)": _MARKUP,
    r'\[?\{\s*"[^"]*"\s*:': Lookalike("JSONL", "jsonl"),
    r"\d+(?:-\d+)?\t(?:[^\t]*\t){7}": Lookalike("a treebank", "conllu"),
    r"\[Script Info\]$": Lookalike("subtitles", "ass"),
    r"WEBVTT\b": Lookalike("subtitles", "vtt"),
    r"\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d": Lookalike("subtitles", "srt"),
}
_ELEMENT = re.compile(r"<(?!font\b)\w+\s+[\w:-]+\s*=[^<>]*>", re.IGNORECASE)
_TRN_ID = re.compile(r"\(([!-'*-~]+)(?: -?[\d.]+)?\)$")
_ID_MARK = re.compile(r"[0-9_/]|\w[-.]\w")
_EDGE_CELL = re.compile(r"^[\w./-]+\s*\||^[\w./-]*\d[\w./-]*[,;](?!\d{3}\b)|[,;|][\w./-]+$", re.A)
_TIME_FIRST = re.compile(r"[\[(]?\d+:\d\d[\d:.,]*\s*(?:[\])]|-+>)", re.ASCII)
_LINE_NUMBER = re.compile(r"(\d{1,9})[.):-]?(?:\s|$)")
_CODE = re.compile(r"(?:0\d{2,}|\d{7,}|\d+(?:[-_]\d+){2,}|\d+[-_]\d{3,})", re.ASCII)


def lookalike(head: Sequence[str]) -> Lookalike | None:
    """What a file that opens with these lines seems to be, if not plain text."""
    lines = [line.strip()[:_LONGEST_LOOK] for line in head if line.strip()]
    if not lines:
        return None
    for sign, found in _SIGNS.items():
        if any(re.match(sign, line) for line in lines):
            return found
    lines = [line for line in lines if not line.startswith(";;")]  # sclite's comments

    def mostly(flags: Sequence[object]) -> bool:
        return sum(map(bool, flags)) >= max(_MOST * len(lines), 1)

    if 4 * sum(bool(_ELEMENT.search(line)) for line in lines) > len(lines):
        return _MARKUP
    if mostly(list({m[1] for m in map(_TRN_ID.search, lines) if m and _ID_MARK.search(m[1])})):
        return Lookalike("lines that end in ids", "trn")
    if mostly([line.count("\t") > 1 for line in lines]) or _has_header(lines, "\t"):
        return _TSV
    if _has_header(lines, "[,;|]") or (len(lines) > 1 and mostly([*map(_EDGE_CELL.search, lines)])):
        return _CSV
    if mostly([*map(_TIME_FIRST.match, lines)]):
        return Lookalike("lines that start with times", remedy="take the times out")
    if mostly(_leading_ids(lines)):
        return _IDS
    return _TSV if len(lines) > 1 and mostly(["\t" in line for line in lines]) else None


def _has_header(lines: list[str], separator: str) -> bool:
    rows = ([field_name(cell) for cell in re.split(separator, line)] for line in lines[:3])
    return any(sum(cell in KNOWN_FIELDS for cell in row) > max(1, len(row) // 2) for row in rows)


def _leading_ids(lines: list[str]) -> list[str]:
    """Names such as utt_07, codes such as 31-207-0004, or numbers that count the lines."""
    parts = [line.split(maxsplit=1) for line in lines]
    firsts = [first for first, *_ in parts]
    is_series = len(lines) >= _FEWEST_NUMBERS
    numbers = [int(match[1]) for line in lines if (match := _LINE_NUMBER.match(line))]
    counts_up = len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
    if counts_up and numbers[0] not in _YEARS and (is_series or numbers[0] <= 1):
        return list(map(str, numbers))
    names = [
        first
        for first, *rest in parts
        if first.isascii()
        and re.search("[A-Za-z]", first)
        and first[0] not in "@#<[{!"
        and "://" not in first
        # A Latin word that stands before text in another script is out of place too.
        and (_ID_MARK.search(first) or (is_series and _is_other_script("".join(rest))))
    ]
    if not is_series:  # Then they must be alike, as u1 and u2 are and PS5 and A52 are not.
        are_alike = len({re.sub(r"\d+", "", name) for name in names}) == 1
        return names if are_alike and (len(lines) > 1 or not names[0].isupper()) else []
    codes = [first for first, *rest in parts if rest and _CODE.fullmatch(first)]
    return [*names, *codes] if len(set(firsts)) > 1 or _ID_MARK.search(firsts[0]) else []


def _is_other_script(text: str) -> bool:
    return not (text.isascii() or re.search("[A-Za-z]", text))
