"""Telling that a file which is to be read as plain text is something else.

This only ever leads to a refusal that names the right setting, so a false alarm loses nothing.
"""

import re
from collections import Counter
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
_SERIES = 5  # Fewer lines may count up, or start alike, by chance.
_LONG_SERIES = 10
_FEWEST_WORDS = 3
_YEARS = range(1000, 2200)
_LONGEST_LOOK = 2000

IDS = Lookalike("lines that start with ids", "kaldi")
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
_TRN_ID = re.compile(r"\((?!1\d{3}\)|20\d\d\))([!-'*-~]+)(?: -?[\d.]+)?\)$")
_ID_MARK = re.compile(r"[0-9_/]|\w[-.]\w")
_EDGE_CELL = re.compile(
    r"^[\w./-]+\s*\||^[\w./-]*\d[\w./-]*[,;](?!\d{3}\b|\d* )|[,;|][\w./-]+$", re.A
)
_TIME_FIRST = re.compile(
    r"[\[(]?(?:\d+:\d\d[\d:.,]*\s*(?:[\])]|-+>)|00:\d\d|[\d/]{6,},? \d+:\d\d"
    r"|\d+\.\d+s?[\s>-]+\d+\.\d+s?\]?\s)",
    re.A,
)
_LINE_NUMBER = re.compile(r"(\d{1,9})[.):-]?\s+(\S+)")
# Dates, telephone numbers and round sums are words.
_CODE = re.compile(
    r"(?!\d{4}-\d\d?-\d\d?$|\d\d?-\d\d?-\d{4}$|0[1-9]\d{9}$|[1-9]\d{1,9}000$)"
    r"(?:0\d{2,}|\d{7,}|\d+(?:[-_]\d+){2,}|\d+[-_]\d{3,})",
    re.ASCII,
)
_NAME = re.compile(r"(?![@#<\[{!\"']|.*://).*[^\W\d_].*")
_WORD = re.compile(r"\d[\d.,]{0,5}[^\W\d_]{1,6}|[\w.-]+\.(?:com|org|net|ir|me)\b.*")  # 5kg, 2nd
# What ids have and the names of things lack
_MADE_UP = re.compile(
    r"^(?=[!-~]+$).*(?:^[a-z][a-z.-]*\d[a-z\d]*$|_|\\|/.*[/\d]|\d\D+\d|\d{5}|\D0\d|\.(?:wav|mp3|flac|ogg)$)"
)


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
    if are_numbered(lines) or mostly(_leading_ids(lines)):
        return IDS
    return _TSV if len(lines) > 1 and mostly(["\t" in line for line in lines]) else None


def _has_header(lines: list[str], separator: str) -> bool:
    rows = ([field_name(cell) for cell in re.split(separator, line)] for line in lines[:3])
    return any(sum(cell in KNOWN_FIELDS for cell in row) > max(1, len(row) // 2) for row in rows)


def are_numbered(lines: Sequence[str], fewest: int = _SERIES) -> bool:
    """Whether the lines start with numbers that count them, and not years, days or amounts."""
    found = [match for line in lines if (match := _LINE_NUMBER.match(line))]
    numbers = [int(match[1]) for match in found]
    if len(found) < max(fewest, _MOST * len(lines)) or numbers[0] in _YEARS:
        return False
    units = {match[2] for match in found}  # They count something if one word follows them all.
    return len(units) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def may_be_ids(lines: Sequence[str]) -> bool:
    """Whether each line opens with its own ASCII word, with a digit or before another script."""
    parts = [line.split(maxsplit=1) for line in lines]
    return len({first for first, *_ in parts}) == len(lines) > 0 and all(
        first.isascii() and (re.search(r"\d", first) or _is_other_script("".join(rest)))
        for first, *rest in parts
    )


def _leading_ids(lines: list[str]) -> list[str]:
    """Names such as utt_07, and codes such as 31-207-0004."""
    parts = [line.split(maxsplit=1) for line in lines]
    named = [each for each in parts if _NAME.fullmatch(each[0]) and not _WORD.fullmatch(each[0])]
    names = [first for first, *_ in named]
    coded = [name for name in names if re.search(r"\d", name)]
    # A Latin word that stands before text in another script is out of place too.
    latin = [first for first, *rest in named if first.isascii() and _is_other_script("".join(rest))]
    if _are_alike(names):
        return names
    lower = [name for name in latin if name.islower() or len(name) == 1]  # as no brand is written
    if len(set(lower)) >= _FEWEST_WORDS:
        return [name for name in names if name in coded + lower]
    if len({*coded, *latin}) >= _LONG_SERIES:
        return [name for name in names if name in coded + latin]
    stems = Counter(re.sub(r"\d+", "0", name) for name in set(coded))
    ids = [name for name in coded if stems[re.sub(r"\d+", "0", name)] > 1]  # u1 and u2
    ids += [name for name in names if name not in ids and _MADE_UP.search(name)]
    codes = [first for first, *rest in parts if rest and _CODE.fullmatch(first)]
    return ids + codes if len(lines) > 1 else ids


def _are_alike(names: list[str]) -> bool:
    """As utta, uttb and so on are."""
    shapes = {(name[:3], len(name)) for name in names}
    return len(set(names)) >= _SERIES and len(shapes) == 1 and names[0].isascii()


def _is_other_script(text: str) -> bool:
    return not (text.isascii() or re.search("[A-Za-z]", text))
