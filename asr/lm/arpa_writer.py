"""Writing ARPA files."""

import numpy as np

from asr.files import PathLike, write_binary
from asr.jit import kernel
from asr.lm.table import LOG_ZERO, Bytes, Floats, Ints, NgramModel, NgramTable, Offsets, spell_nodes
from asr.lm.word_index import NEWLINE, SPACE, TAB
from asr.lm.workspace import Workspace
from asr.progress import track

_MINUS, _POINT, _ZERO = b"-.0"
_NUMBER_BYTES = 12
_STEP = 16  # Words are copied this many bytes at a time, which may overshoot.


def write_arpa(model: NgramModel, path: PathLike) -> None:
    """Write all or nothing, compressed if the name ends in `.gz`, `.xz` or `.bz2`.

    N-grams that can be contexts always get a backoff, as pyctcdecode skips unigrams without one.
    """
    spellings = np.frombuffer(" ".join([*model.words, " " * _STEP]).encode(), np.uint8)
    starts = np.append(0, np.flatnonzero(spellings == SPACE) + 1)
    space = Workspace()
    with write_binary(path) as stream:
        stream.write(b"\\data\\\n")
        for order, count in enumerate(model.counts, 1):
            stream.write(f"ngram {order}={count}\n".encode())
        for order in range(1, model.order + 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            blocks = space.blocks(
                _format, model.nodes(order), model.table, order, spellings, starts
            )
            for block in track(blocks, f"writing blocks of {order}-grams"):
                stream.write(block.data)
        stream.write(b"\n\\end\\\n")


def _format(
    start: int, stop: int, table: NgramTable, order: int, spellings: Bytes, starts: Offsets
) -> Bytes:
    rows = np.empty((stop - start, order), np.int32)
    spell_nodes(table, start, rows)
    text = np.empty(_room(rows, starts), np.uint8)
    log_probs, backoffs = table.log_prob[start:stop], table.backoff[start:stop]
    return text[: _write_lines(rows, log_probs, backoffs, spellings, starts, text)]


@kernel
def _room(rows: Ints, starts: Offsets) -> int:
    size = _STEP + 2 * _NUMBER_BYTES * len(rows)
    for word in rows.ravel():
        size += starts[np.uint32(word + 1)] - starts[np.uint32(word)]
    return size


@kernel
def _write_lines(
    rows: Ints, log_probs: Floats, backoffs: Floats, spellings: Bytes, starts: Offsets, text: Bytes
) -> int:
    at = 0
    for row in range(len(rows)):
        at = _write_number(log_probs[row], text, at)
        text[at] = TAB
        at += 1
        for column in range(rows.shape[1]):
            word = rows[row, column]
            start, length = (
                starts[np.uint32(word)],
                starts[np.uint32(word + 1)] - starts[np.uint32(word)],
            )
            done = 0
            while done < length:
                for byte in range(_STEP):
                    text[np.uint64(at + done + byte)] = spellings[np.uint64(start + done + byte)]
                done += _STEP
            at += length
        if len(backoffs):
            text[at - 1] = TAB
            at = _write_number(backoffs[row], text, at) + 1
        text[at - 1] = NEWLINE
    return at


@kernel
def _write_number(value: float, text: Bytes, at: int) -> int:
    """Six decimals, about all that a 32-bit float holds. Returns where the number ends."""
    rest = np.uint32(min(abs(value), -LOG_ZERO) * 1e6 + 0.5)
    if rest == 0:
        text[at] = _ZERO
        return at + 1
    text[at] = _MINUS
    at += (value < 0) + (rest >= 10_000_000)
    if rest >= 10_000_000:
        text[at - 1] = _ZERO + rest // np.uint32(10_000_000)
    for place in (7, 6, 5, 4, 3, 2, 0):
        text[np.uint64(at + place)] = _ZERO + rest % np.uint32(10)
        rest = np.uint32(rest // np.uint32(10))
    text[at + 1] = _POINT
    return at + 8
