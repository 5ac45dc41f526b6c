"""Reading ARPA files, ours and other toolkits'."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from asr.errors import InputError
from asr.files import PathLike, open_binary
from asr.jit import kernel
from asr.lm.arpa_lines import PROBLEMS, parse_lines
from asr.lm.table import (
    BEGIN,
    LOG_ZERO,
    SPECIAL_WORDS,
    Floats,
    Ints,
    NgramModel,
    NgramTable,
    spell_nodes,
)
from asr.lm.trie import Run, Trie, build_trie, keep_run, make_run
from asr.lm.word_index import NEWLINE, WordIndex, index_words, read_blocks
from asr.lm.workspace import DEFAULT_MEMORY, Workspace
from asr.progress import track

_MAX_ORDER = 20
_DATA_LINE = re.compile(rb"^[ \t]*\\data\\[ \t\r]*\n", re.MULTILINE | re.IGNORECASE)
_COUNT_LINE = re.compile(rb"\s*ngram\s+(\d{1,12})\s*=\s*(\d{1,18})\s*", re.IGNORECASE)


class _Piece(NamedTuple):
    """Whole lines of one section. The header counts as order 0."""

    order: int
    first_line: int
    lines: int
    text: bytes


class _Parsed(NamedTuple):
    order: int
    first_line: int
    run: Run  # Its last column is the line number.
    numbers: Floats  # Per line: the log-probability and the backoff.


def read_arpa(path: PathLike, *, memory: int | str = DEFAULT_MEMORY) -> NgramModel:
    """The model in a plain or compressed ARPA file.

    A prefix or suffix that the file lacks, as after SRILM's pruning, is added with the probability
    that backing off gives it. A missing `<unk>`, `<s>` or `</s>` gets none.
    """
    space = Workspace(memory)
    with open_binary(path) as stream:
        counts, words, pieces = _open_sections(path, stream)
        parse = partial(_parse, path, len(counts), index_words(words))
        runs, numbers = [], {}
        found, end_lines = [0] * len(counts), [0] * len(counts)
        for piece in track(space.threads.map(parse, pieces), f"reading blocks of {path}"):
            runs.append(keep_run(piece.run, space))
            numbers[piece.first_line] = space.keep(piece.numbers)
            found[piece.order - 1] += len(piece.run.rows)
            end_lines[piece.order - 1] = piece.first_line + len(piece.numbers)
    for order, (declared, got, line) in enumerate(zip(counts, found, end_lines, strict=True), 1):
        if declared != got:
            raise _error(path, line, f"the header promises {declared} {order}-grams, not {got}")

    words = [*SPECIAL_WORDS, *words[len(SPECIAL_WORDS) :]]
    trie = build_trie(runs.copy(), words, len(counts), space)
    if missing := list(_missing_suffixes(trie.model, space)):
        trie = build_trie(runs + missing, words, len(counts), space)
    runs.clear()
    by_line = space.zeros(2 * end_lines[-1], np.float32).reshape(-1, 2)
    while numbers:
        line, pairs = numbers.popitem()
        by_line[line : line + len(pairs)] = pairs
    _set_numbers(path, trie, by_line, space)
    return trie.model


def read_arpa_words(path: PathLike) -> list[str]:
    """The vocabulary, from the head of the file alone."""
    with open_binary(path) as stream:
        return _open_sections(path, stream)[1][len(SPECIAL_WORDS) :]


def _error(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}; write or copy this ARPA file again")


def _open_sections(
    path: PathLike, stream: IO[bytes]
) -> tuple[list[int], list[str], Iterator[_Piece]]:
    """The declared counts, the words, and every piece after the header."""
    pieces = _split_sections(path, stream)
    head = []
    for piece in pieces:
        head.append(piece)
        if piece.order > 1:
            break
    counts = _parse_header(path, [piece for piece in head if piece.order == 0])
    words = _list_words(path, [piece for piece in head if piece.order == 1])
    body = chain((piece for piece in head if piece.order > 0), pieces)
    return counts, words, _check_orders(path, body, len(counts))


def _split_sections(path: PathLike, stream: IO[bytes]) -> Iterator[_Piece]:
    blocks = read_blocks(stream)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    if not (data := _DATA_LINE.search(first)):
        raise InputError(f"{path}, line 1: no \\data\\ line follows; give an ARPA file in UTF-8")
    order, line = 0, first.count(b"\n", 0, data.end()) + 1
    for block in chain([first[data.end() :]], blocks):
        for text, heading in _split_at_headings(block):
            lines = np.count_nonzero(np.frombuffer(text, np.uint8) == NEWLINE)
            yield _Piece(order, line, lines, text)
            line += lines
            if heading == b"\\end\\" and order > 0:
                return
            if heading:
                order += 1
                if heading != b"\\%d-grams:" % order:
                    raise _error(path, line, f"expected \\{order}-grams: or \\end\\")
                line += 1
    raise _error(path, line - 1, "the file is cut short here, before \\end\\")


def _split_at_headings(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Stretches of lines, each with the heading that ends it, which for the last is empty."""
    start = end = 0
    while (mark := block.find(b"\\", end)) >= 0:
        line_start, end = block.rfind(b"\n", 0, mark) + 1, block.index(b"\n", mark) + 1
        if not block[line_start:mark].strip():
            yield block[start:line_start], block[mark:end].strip().lower()
            start = end
    yield block[start:], b""


def _check_orders(path: PathLike, pieces: Iterator[_Piece], declared: int) -> Iterator[_Piece]:
    for piece in pieces:
        if piece.order > declared:
            raise _error(path, piece.first_line - 1, f"the header has no {piece.order}-grams")
        yield piece
    if piece.order < declared:
        line = piece.first_line + piece.lines
        raise _error(path, line, f"the {piece.order + 1}-grams that the header lists are missing")


def _filled_lines(pieces: list[_Piece]) -> Iterator[tuple[int, bytes]]:
    for piece in pieces:
        for number, line in enumerate(piece.text.split(b"\n"), piece.first_line):
            if line.strip():
                yield number, line


def _parse_header(path: PathLike, pieces: list[_Piece]) -> list[int]:
    counts: list[int] = []
    for number, line in _filled_lines(pieces):
        match = _COUNT_LINE.fullmatch(line)
        if not match or int(match[1]) != len(counts) + 1:
            raise _error(path, number, f"expected ngram {len(counts) + 1}=COUNT or \\1-grams:")
        if len(counts) == _MAX_ORDER:
            raise InputError(f"{path}, line {number}: orders above {_MAX_ORDER} are not read")
        counts.append(int(match[2]))
    if not counts:
        raise _error(path, pieces[0].first_line, "expected ngram 1=COUNT")
    return counts


def _list_words(path: PathLike, pieces: list[_Piece]) -> list[str]:
    """The unigrams' words as the file spells them, special ones first."""
    words: dict[str, None] = {}
    for number, line in _filled_lines(pieces):
        try:
            words.update((word.decode(), None) for word in line.split()[1:2])
        except UnicodeError:
            raise InputError(f"{path}, line {number}: not UTF-8; convert it with iconv") from None
    unknown = "<UNK>" if "<UNK>" in words and "<unk>" not in words else "<unk>"
    return list({**dict.fromkeys([unknown, *SPECIAL_WORDS[1:]]), **words})


def _parse(path: PathLike, top_order: int, index: WordIndex, piece: _Piece) -> _Parsed:
    rows = np.zeros((piece.lines, top_order + 1), np.int32)
    numbers = np.zeros((piece.lines, 2), np.float32)
    data = np.frombuffer(piece.text, np.uint8)
    size, line, problem = parse_lines(data, index, piece.order, piece.first_line, rows, numbers)
    if problem:
        raise _error(path, piece.first_line + line, PROBLEMS[problem])
    return _Parsed(piece.order, piece.first_line, make_run(rows[:size]), numbers)


def _missing_suffixes(model: NgramModel, space: Workspace) -> Iterator[Run]:
    """Rows, with line number 0, for all suffixes of the n-grams that lack their longest."""

    def find(start: int, stop: int, order: int) -> Ints:
        lacking = model.table.suffix[start:stop] < model.nodes(order - 1).start
        if not lacking.any():
            return np.empty((0, order), np.int32)
        return spell_nodes(start, stop, model.table, order).compress(lacking, axis=0)

    for order in range(3, model.order + 1):
        for words in filter(len, space.blocks(find, model.nodes(order), order)):
            for length in range(2, order):
                padding = (0, 0), (0, model.order + 1 - length)
                yield make_run(np.pad(words[:, -length:] + 1, padding))


def _set_numbers(path: PathLike, trie: Trie, by_line: Floats, space: Workspace) -> None:
    model, nodes, lines = trie
    table = model.table
    table.log_prob[model.nodes(1)] = LOG_ZERO
    table.log_prob[model.nodes(1).stop :] = np.nan
    for row in space.run(_fill_numbers, slice(0, len(nodes)), nodes, lines, by_line, table):
        if row:
            raise _error(path, lines[row], f"the n-gram of line {lines[row - 1]} is listed again")
    if table.log_prob[BEGIN + 1] == 0:  # As lmplz writes it, though <s> is never predicted.
        table.log_prob[BEGIN + 1] = LOG_ZERO
    for order in range(1, model.order):
        space.run(_fill_missing, model.nodes(order), table)


@kernel
def _fill_numbers(
    start: int, stop: int, nodes: Ints, lines: Ints, by_line: Floats, table: NgramTable
) -> int:
    """Returns the first row that repeats the one before it, or 0."""
    for row in range(start, stop):
        node = nodes[row]
        if lines[row] == 0:
            continue
        if row > 0 and node == nodes[row - 1]:
            return row
        table.log_prob[node] = by_line[lines[row], 0]
        if node < len(table.backoff):
            table.backoff[node] = by_line[lines[row], 1]
    return 0


@kernel
def _fill_missing(start: int, stop: int, table: NgramTable) -> None:
    for context in range(start, stop):
        for child in range(table.first_child[context], table.first_child[context + 1]):
            if np.isnan(table.log_prob[child]):
                lower = table.log_prob[table.suffix[child]]
                table.log_prob[child] = min(table.backoff[context] + lower, 0.0)
