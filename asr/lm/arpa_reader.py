"""Reading ARPA files, ours and other toolkits'."""

import logging
from collections.abc import Iterator, Set
from functools import partial
from typing import NamedTuple

import numpy as np

from asr.io.files import PathLike
from asr.lm.arpa_lines import PROBLEMS, keep_wanted, parse_lines
from asr.lm.arpa_sections import Piece, damaged, open_arpa, open_sections
from asr.lm.budget import DEFAULT_MEMORY, Budget
from asr.lm.table import (
    BEGIN,
    LOG_ZERO,
    SPECIAL_WORDS,
    UNKNOWN,
    Flags,
    Floats,
    Ints,
    NgramModel,
    NgramTable,
    spell_nodes,
)
from asr.lm.trie import Run, Trie, build_trie, keep_run, make_run
from asr.lm.word_index import WordIndex, index_words
from asr.runtime.jit import kernel
from asr.runtime.progress import track

_log = logging.getLogger(__name__)


class _Parsed(NamedTuple):
    order: int
    first_line: int
    ngrams: int  # Wanted or not.
    run: Run  # Its last column is the line number.
    numbers: Floats  # Per line: the log-probability and the backoff.


def read_arpa(
    path: PathLike, *, memory: int | str = DEFAULT_MEMORY, only_words: Set[str] | None = None
) -> NgramModel:
    """The model in a plain or compressed ARPA file.

    A prefix or suffix that the file lacks, as after SRILM's pruning, is added with the probability
    that backing off gives it. A missing `<unk>`, `<s>` or `</s>` gets none.
    With `only_words` it is just the part that scores text of those words, which is quicker to read.
    """
    budget = Budget(memory)
    with open_arpa(path) as stream:
        counts, words, pieces = open_sections(path, stream)
        wanted = np.array([True, *(only_words is None or word in only_words for word in words)])
        wanted[: 1 + len(SPECIAL_WORDS)] = True
        parse = partial(_parse, path, len(counts), index_words(words), wanted)
        runs, numbers = [], {}
        found, end_lines = [0] * len(counts), [0] * len(counts)
        for piece in track(budget.threads.map(parse, pieces), f"reading blocks of {path}"):
            runs.append(keep_run(piece.run, budget))
            numbers[piece.first_line] = budget.keep(piece.numbers)
            found[piece.order - 1] += piece.ngrams
            end_lines[piece.order - 1] = piece.first_line + len(piece.numbers)
    for order, (declared, got, line) in enumerate(zip(counts, found, end_lines, strict=True), 1):
        if declared != got:
            raise damaged(path, line, f"the header promises {declared} {order}-grams, not {got}")

    trie = build_trie(runs.copy(), words, len(counts), budget)
    if missing := list(_missing_suffixes(trie.model, budget)):
        trie = build_trie(runs + missing, words, len(counts), budget)
    runs.clear()
    by_line = budget.zeros(2 * end_lines[-1], np.float32).reshape(-1, 2)
    while numbers:
        line, pairs = numbers.popitem()
        by_line[line : line + len(pairs)] = pairs
    _set_numbers(path, trie, by_line, budget)
    return trie.model


def read_arpa_counts(path: PathLike) -> list[int]:
    """The n-grams of each order, as the header gives them."""
    with open_arpa(path) as stream:
        return open_sections(path, stream)[0]


def read_arpa_words(path: PathLike) -> list[str]:
    """The vocabulary, from the head of the file alone."""
    with open_arpa(path) as stream:
        return open_sections(path, stream)[1][len(SPECIAL_WORDS) :]


def _parse(
    path: PathLike, top_order: int, index: WordIndex, wanted: Flags, piece: Piece
) -> _Parsed:
    rows = np.zeros((piece.lines, top_order + 1), np.int32)
    numbers = np.zeros((piece.lines, 2), np.float32)
    data = np.frombuffer(piece.text, np.uint8)
    order, first_line = piece.order, piece.first_line
    size, line, problem = parse_lines(data, index, order, first_line, rows, numbers)
    if problem:
        raise damaged(path, first_line + line, PROBLEMS[problem])
    kept = size if order == 1 or wanted.all() else keep_wanted(rows[:size], wanted)
    return _Parsed(order, first_line, size, make_run(rows[:kept]), numbers)


def _missing_suffixes(model: NgramModel, budget: Budget) -> Iterator[Run]:
    """Rows, with line number 0, for all suffixes of the n-grams that lack their longest."""

    def find(start: int, stop: int, order: int) -> Ints:
        lacking = model.table.suffix[start:stop] < model.nodes(order - 1).start
        if not lacking.any():
            return np.empty((0, order), np.int32)
        return spell_nodes(start, stop, model.table, order).compress(lacking, axis=0)

    for order in range(3, model.order + 1):
        for words in filter(len, budget.blocks(find, model.nodes(order), order)):
            for length in range(2, order):
                padding = (0, 0), (0, model.order + 1 - length)
                yield make_run(np.pad(words[:, -length:] + 1, padding))


def _set_numbers(path: PathLike, trie: Trie, by_line: Floats, budget: Budget) -> None:
    model, nodes, lines = trie
    table = model.table
    table.log_prob[model.nodes(1)] = LOG_ZERO
    table.log_prob[model.nodes(1).stop :] = np.nan
    if repeats := sum(
        budget.run(_fill_numbers, slice(0, len(nodes)), nodes, lines, by_line, table)
    ):
        _log.info("%s: %d lines repeat an n-gram, and are read as KenLM reads them", path, repeats)
    if table.log_prob[BEGIN + 1] == 0:  # As lmplz writes it, though <s> is never predicted.
        table.log_prob[BEGIN + 1] = LOG_ZERO
    for order in range(1, model.order):
        budget.run(_fill_missing, model.nodes(order), table)


@kernel
def _fill_numbers(
    start: int, stop: int, nodes: Ints, lines: Ints, by_line: Floats, table: NgramTable
) -> int:
    """Returns how many rows repeat an n-gram. As in KenLM the first stands, but the last <unk>."""
    repeats = 0
    for row in range(start, stop):
        node = nodes[row]
        if lines[row] == 0:
            continue
        is_repeat = row > 0 and node == nodes[row - 1]
        repeats += is_repeat
        if node == UNKNOWN + 1:
            is_repeat = row + 1 < len(nodes) and node == nodes[row + 1]
        if is_repeat:
            continue
        table.log_prob[node] = by_line[lines[row], 0]
        if node < len(table.backoff):
            table.backoff[node] = by_line[lines[row], 1]
    return repeats


@kernel
def _fill_missing(start: int, stop: int, table: NgramTable) -> None:
    for context in range(start, stop):
        for child in range(table.first_child[context], table.first_child[context + 1]):
            if np.isnan(table.log_prob[child]):
                lower = table.log_prob[table.suffix[child]]
                table.log_prob[child] = min(table.backoff[context] + lower, 0.0)
