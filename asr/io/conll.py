"""The lines of CoNLL-U and CoNLL-X files, a sentence at a time."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from asr.errors import InputError
from asr.io.files import Lines, PathLike

MAX_SENTENCE_WORDS = 100_000
UNSET = "_"

_COLUMNS = 10
_FEWEST_COLUMNS = 8  # CoNLL-X files often leave out the two projective columns.
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


class Sentence(NamedTuple):
    line: int
    comments: list[str]
    words: list[list[str]]  # the ten cells of each
    ranges: list[tuple[int, int, list[str]]]  # multiword tokens: first and last word, and cells
    empty_nodes: list[tuple[int, str]]  # the word before, and the line

    def tokens(self) -> list[str]:
        """As written: a multiword token stands for the words that it spans."""
        tokens = [cells[1] for cells in self.words]
        for first, last, cells in reversed(self.ranges):
            tokens[first - 1 : last] = [cells[1]]
        return tokens


def sentences(path: PathLike, lines: Lines) -> Iterator[Sentence]:
    comments: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in chain(lines, [(0, "")]):
        if line.startswith("#"):
            comments += [] if rows else [line.rstrip()]
        elif line.strip():
            if len(rows) >= MAX_SENTENCE_WORDS:
                raise InputError(
                    f"{path}, line {number}: a sentence of over {MAX_SENTENCE_WORDS:,} words; "
                    "put an empty line after each sentence"
                )
            rows.append((number, _cells(line, path, number)))
        elif rows:
            yield _sentence(rows, comments, path)
            comments, rows = [], []


def _cells(line: str, path: PathLike, number: int) -> list[str]:
    cells = [cell.strip() or UNSET for cell in line.rstrip().split("\t")]
    if not _FEWEST_COLUMNS <= len(cells) <= _COLUMNS:
        raise InputError(
            f"{path}, line {number}: {len(cells)} column(s), not {_COLUMNS}; "
            "a CoNLL-U or CoNLL-X line has ten cells separated by tabs"
        )
    return cells + [UNSET] * (_COLUMNS - len(cells))


def _sentence(rows: list[tuple[int, list[str]]], comments: list[str], path: PathLike) -> Sentence:
    line, _, words, ranges, empty_nodes = sentence = Sentence(rows[0][0], comments, [], [], [])
    for number, cells in rows:
        match = _ID.fullmatch(cells[0])
        if match and match[2] == ".":
            empty_nodes.append((len(words), "\t".join(cells)))
        elif not match or int(match[1]) != len(words) + 1:
            raise InputError(
                f"{path}, line {number}: the ID is {cells[0][:20]!r}, not {len(words) + 1}; "
                "number words from 1, with an empty line after each sentence"
            )
        elif match[2]:
            ranges.append((int(match[1]), int(match[3]), cells))
        else:
            words.append(cells)
    edges = [0, *(edge for first, last, _ in ranges for edge in (first, last)), len(words) + 1]
    if edges != sorted(set(edges)) or not words:
        raise InputError(
            f"{path}, sentence at line {line}: a range such as 3-4 does not match the words; "
            "correct its ID"
        )
    return sentence
