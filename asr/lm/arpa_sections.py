"""The layout of an ARPA file: its header, its words, and its sections in pieces."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from lzma import LZMAError
from typing import IO, NamedTuple

import numpy as np

from asr.errors import InputError
from asr.io.files import PathLike, open_binary
from asr.lm.table import (
    SPECIAL_WORDS,
)
from asr.lm.word_index import NEWLINE, read_blocks

_MAX_ORDER = 20
_DATA_LINE = re.compile(rb"^[ \t]*\\data\\[ \t\r]*\n", re.MULTILINE | re.IGNORECASE)
_COUNT_LINE = re.compile(rb"\s*ngram\s+\+?(\d{1,12})\s*=\s*\+?(\d{1,18})(?!\d).*", re.IGNORECASE)
_PACKED = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_FEED_IN_WORD = re.compile(rb"(?<=[^\n\v\f])[\v\f]+|[\v\f]+(?=\S)")
_ESCAPED = re.compile(r"\\x[89a-f]")
_CAPITAL_UNKNOWN = re.compile(rb"(?<!\S)<UNK>(?!\S)")
_SECOND_FIELD = re.compile(rb"^[^\S\n]*+\S++[^\S\n]++(\S+).*", re.MULTILINE)


class Piece(NamedTuple):
    """Whole lines of one section. The header counts as order 0."""

    order: int
    first_line: int
    lines: int
    text: bytes


def damaged(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}; write or copy this ARPA file again")


@contextmanager
def open_arpa(path: PathLike) -> Iterator[IO[bytes]]:
    """KenLM knows a compressed file by its first bytes, whatever its name."""
    with open_binary(path) as stream:
        start = stream.peek(8) if hasattr(stream, "peek") else b""
        library = next((name for magic, name in _PACKED.items() if start.startswith(magic)), None)
        if library is None:
            yield stream
            return
        try:
            with import_module(library).open(stream) as unpacked:
                yield unpacked
        except (EOFError, LZMAError, zlib.error, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise InputError(f"{path}: damaged archive ({error}); copy or pack it again") from None


def open_sections(
    path: PathLike, stream: IO[bytes]
) -> tuple[list[int], list[str], Iterator[Piece]]:
    """The declared counts, the words, and every piece after the header."""
    pieces = _split_sections(path, stream)
    head = []
    for piece in pieces:
        head.append(piece)
        if piece.order > 1:
            break
    counts = _parse_header(path, [piece for piece in head if piece.order == 0])
    unigrams = b"".join(piece.text for piece in head if piece.order == 1)
    plain = _plain(unigrams)
    fields = map(bytes.decode, _SECOND_FIELD.findall(plain))
    words = list(dict.fromkeys(chain(SPECIAL_WORDS, fields)))
    body: Iterator[Piece] = chain((piece for piece in head if piece.order > 0), pieces)
    if plain == unigrams:  # Any other odd word is not among the unigrams.
        body = (piece._replace(text=_lower_unknown(piece.text)) for piece in body)
    elif 2 * sum(bool(_ESCAPED.search(word)) for word in words) > len(words):
        line = next(piece.first_line for piece in head if piece.order == 1)
        raise InputError(f"{path}, line {line} on: most words are not UTF-8; convert it with iconv")
    else:
        body = (piece._replace(text=_plain(piece.text)) for piece in body)
    return counts, words, _check_orders(path, body, len(counts))


def _split_sections(path: PathLike, stream: IO[bytes]) -> Iterator[Piece]:
    blocks = read_blocks(stream)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    order, line = 0, 1
    while not (data := _DATA_LINE.search(first)):
        if not first.startswith(b"#"):  # Only comments may go on for so long.
            raise InputError(
                f"{path}, line 1: no \\data\\ line follows; give an ARPA file in UTF-8"
            )
        line, first = line + first.count(b"\n"), next(blocks, b"")
    line += first.count(b"\n", 0, data.end())
    for block in chain([first[data.end() :]], blocks):
        for text, heading in _split_at_headings(block):
            lines = np.count_nonzero(np.frombuffer(text, np.uint8) == NEWLINE)
            yield Piece(order, line, lines, text)
            line += lines
            if heading == b"\\end\\" and order > 0:
                return
            if heading:
                order += 1
                if heading != b"\\%d-grams:" % order:
                    raise damaged(path, line, f"expected \\{order}-grams: or \\end\\")
                line += 1
    raise damaged(path, line - 1, "the file is cut short here, before \\end\\")


def _split_at_headings(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Stretches of lines, each with the heading that ends it, which for the last is empty."""
    start = end = 0
    while (mark := block.find(b"\\", end)) >= 0:
        line_start, end = block.rfind(b"\n", 0, mark) + 1, block.index(b"\n", mark) + 1
        if not block[line_start:mark].strip():
            yield block[start:line_start], block[mark:end].strip().lower()
            start = end
    yield block[start:], b""


def _check_orders(path: PathLike, pieces: Iterator[Piece], declared: int) -> Iterator[Piece]:
    for piece in pieces:
        if piece.order > declared:
            raise damaged(path, piece.first_line - 1, f"the header has no {piece.order}-grams")
        yield piece
    if piece.order < declared:
        line = piece.first_line + piece.lines
        raise damaged(path, line, f"the {piece.order + 1}-grams that the header lists are missing")


def _filled_lines(pieces: list[Piece]) -> Iterator[tuple[int, bytes]]:
    for piece in pieces:
        for number, line in enumerate(piece.text.split(b"\n"), piece.first_line):
            if line.strip():
                yield number, line


def _parse_header(path: PathLike, pieces: list[Piece]) -> list[int]:
    counts: list[int] = []
    for number, line in _filled_lines(pieces):
        match = _COUNT_LINE.fullmatch(line)
        if not match or int(match[1]) != len(counts) + 1:
            raise damaged(path, number, f"expected ngram {len(counts) + 1}=COUNT or \\1-grams:")
        if len(counts) == _MAX_ORDER:
            raise InputError(f"{path}, line {number}: orders above {_MAX_ORDER} are not read")
        counts.append(int(match[2]))
    if not counts:
        raise damaged(path, pieces[0].first_line, "expected ngram 1=COUNT")
    return counts


def _lower_unknown(text: bytes) -> bytes:
    return _CAPITAL_UNKNOWN.sub(b"<unk>", text) if b"U" in text and b"<UNK>" in text else text


def _plain(text: bytes) -> bytes:
    """With `<UNK>` as `<unk>`, and escapes for the bytes in words that only KenLM would take."""
    text = _lower_unknown(text)
    if b"\v" in text or b"\f" in text:
        text = _FEED_IN_WORD.sub(lambda feeds: feeds[0].decode().encode("unicode_escape"), text)
    return text.decode(errors="backslashreplace").encode()
