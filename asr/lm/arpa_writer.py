"""Writing ARPA files."""

import numpy as np

from asr.io.files import PathLike
from asr.io.outputs import write_binary
from asr.lm.budget import Budget, block_count
from asr.lm.table import LOG_ZERO, Bytes, Floats, Ints, NgramModel, NgramTable, Offsets, spell_nodes
from asr.lm.word_index import NEWLINE, SPACE, TAB, Wide, wide
from asr.runtime.jit import bare_kernel, kernel
from asr.runtime.progress import track

_MINUS, _POINT, _ZERO = b"-.0"
_NUMBER_BYTES = 12
_STEP = 24  # Words are copied this many bytes at a time, which may overshoot.
_TRIPLES = np.array([int.from_bytes(b"%03d" % n, "little") for n in range(1000)], np.int64)


def write_arpa(model: NgramModel, path: PathLike) -> None:
    """Write all or nothing, compressed if the name ends in `.gz`, `.xz` or `.bz2`.

    N-grams that can be contexts always get a backoff, as pyctcdecode skips unigrams without one.
    """
    spellings = np.frombuffer(" ".join([*model.words, " " * _STEP]).encode(), np.uint8)
    starts = np.append(0, np.flatnonzero(spellings == SPACE) + 1)
    budget = Budget()
    with write_binary(path) as stream:
        stream.write(b"\\data\\\n")
        for order, count in enumerate(model.counts, 1):
            stream.write(f"ngram {order}={count}\n".encode())
        for order in range(1, model.order + 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            nodes = model.nodes(order)
            blocks = budget.blocks(_format, nodes, model.table, order, spellings, starts)
            for block in track(blocks, f"writing blocks of {order}-grams", block_count(nodes)):
                stream.write(block.data)
        stream.write(b"\n\\end\\\n")


def _format(
    start: int, stop: int, table: NgramTable, order: int, spellings: Bytes, starts: Offsets
) -> Bytes:
    rows = spell_nodes(start, stop, table, order)
    text = np.empty(_room(rows, starts), np.uint8)
    log_probs, backoffs = table.log_prob[start:stop], table.backoff[start:stop]
    return text[: _write_lines(rows, log_probs, backoffs, wide(spellings), starts, wide(text))]


@kernel
def _room(rows: Ints, starts: Offsets) -> int:
    size = _STEP + 2 * _NUMBER_BYTES * len(rows)
    for word in rows.ravel():
        size += starts[np.uint32(word + 1)] - starts[np.uint32(word)]
    return size


@kernel
def _write_lines(
    rows: Ints, log_probs: Floats, backoffs: Floats, spellings: Wide, starts: Offsets, text: Wide
) -> int:
    """Each store puts eight bytes, and what it puts too many the next one overwrites."""
    at = 0
    for row in range(len(rows)):
        at = _write_number(log_probs[row], text, at)
        text[np.uint64(at)] = TAB
        at += 1
        for column in range(rows.shape[1]):
            word = rows[row, column]
            source, stop = starts[np.uint32(word)], starts[np.uint32(word + 1)]
            while source < stop:
                for byte in range(0, _STEP, 8):
                    text[np.uint64(at + byte)] = spellings[np.uint64(source + byte)]
                at += min(_STEP, stop - source)
                source += _STEP
        if len(backoffs):
            text[np.uint64(at - 1)] = TAB
            at = _write_number(backoffs[row], text, at) + 1
        text[np.uint64(at - 1)] = NEWLINE
    return at


@bare_kernel
def _write_number(value: float, text: Wide, at: int) -> int:
    """Six decimals, about all that a 32-bit float holds. Returns where the number ends."""
    millionths = np.uint32(min(abs(value), -LOG_ZERO) * 1e6 + 0.5)
    if millionths == 0:
        text[at] = _ZERO
        return at + 1
    text[np.uint64(at)] = _MINUS
    at += value < 0
    whole = _TRIPLES[millionths // 1_000_000]
    text[np.uint64(at)] = whole >> 8
    at += int(millionths >= 10_000_000)
    decimals = _TRIPLES[millionths // 1000 % 1000] | _TRIPLES[millionths % 1000] << 24
    text[np.uint64(at)] = whole >> 16 | _POINT << 8 | decimals << 16
    return at + 8
