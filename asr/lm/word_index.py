"""Numbering the words of UTF-8 text without making a Python string of each."""

from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.io.files import MAX_LINE_CHARS
from asr.lm.table import Bytes, Ints, Offsets
from asr.runtime.jit import bare_kernel, kernel

SPACE, TAB, NEWLINE, RETURN = b" \t\n\r"
_BLOCK_BYTES = 1 << 22
_MAX_LINE_BYTES = 4 * MAX_LINE_CHARS


Wide = NDArray[np.int64]


class WordIndex(NamedTuple):
    """An open-addressing hash table of words."""

    slots: Ints  # A word's number, or -1.
    spellings: Bytes  # The words in order, each followed by a space.
    starts: Offsets  # Of each word in `spellings`, and one more.


class CodedLines(NamedTuple):
    words: list[str]  # In order of first use.
    tokens: Ints
    line_starts: Offsets  # In `tokens`, and one more.
    word_index: WordIndex


def code_lines(text: bytes) -> CodedLines:
    """Number the words of `text`, in which every line ends with a newline."""
    data = np.frombuffer(text, np.uint8)
    tokens = np.empty(len(data) // 2, np.int32)
    line_starts = np.zeros(np.count_nonzero(data == NEWLINE) + 1, np.int64)
    spellings = np.empty(len(data), np.uint8)
    size, word_count = min(1 << 18, 2 << len(data).bit_length()), -1
    while word_count < 0:
        index = WordIndex(np.full(size, -1, np.int32), spellings, np.zeros(size // 2 + 1, np.int64))
        word_count = _code(data, index, tokens, line_starts)
        size *= 4
    words = spellings[: index.starts[word_count]].tobytes().decode().split(" ")[:-1]
    return CodedLines(words, tokens[: line_starts[-1]].copy(), line_starts, index)


def index_words(words: Sequence[str]) -> WordIndex:
    """An index in which distinct `words` have their positions as numbers."""
    return code_lines(" ".join([*words, "\n"]).encode()).word_index


def wide(data: Bytes) -> Wide:
    """A view whose item `i` is the eight bytes from byte `i` on, the first being the lowest."""
    return np.ndarray(len(data) - 7, "<i8", data, strides=(1,))


def read_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """A few megabytes of whole lines at a time. A line too long to be text is cut."""
    while block := stream.read(_BLOCK_BYTES):
        block += stream.readline(_MAX_LINE_BYTES)
        yield block if block.endswith(b"\n") else block + b"\n"


@bare_kernel
def is_space(byte: int) -> bool:
    """ASCII white space, which alone separates words for KenLM."""
    return byte <= SPACE and (byte == SPACE or TAB <= byte <= RETURN)


@bare_kernel
def find_word(index: WordIndex, data: Bytes, start: int) -> tuple[int, int]:
    """The slot that holds, or would hold, the word at `start`; and where the word ends."""
    slots, spellings, starts = index
    first = end = np.uint64(start)  # Unsigned indices spare Numba's test for negative ones.
    one = np.uint64(1)
    code = np.uint64(0)
    while not is_space(data[end]):
        code = code * np.uint64(257) + data[end]
        end += one
    mask = np.uint64(len(slots) - 1)
    slot = (code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32) & mask
    while slots[slot] >= 0:
        number = np.uint64(slots[slot])
        here, there = first, np.uint64(starts[number])
        if np.uint64(starts[number + one]) - there == end - first + one:
            while here < end and data[here] == spellings[there]:
                here += one
                there += one
            if here == end:
                break
        slot = (slot + one) & mask
    return np.int64(slot), np.int64(end)  # type: ignore[return-value]


@kernel
def _code(data: Bytes, index: WordIndex, tokens: Ints, line_starts: Offsets) -> int:
    """The number of distinct words, or -1 if they do not fit the index."""
    slots, spellings, starts = index
    word_count = token_count = line = at = 0
    while at < len(data):
        if is_space(data[at]):
            if data[at] == NEWLINE:
                line += 1
                line_starts[line] = token_count
            at += 1
            continue
        slot, end = find_word(index, data, at)
        if slots[slot] < 0:
            if word_count + 1 == len(starts):
                return -1
            slots[slot] = word_count
            shift = starts[word_count] - at
            for byte in range(at, end):
                spellings[shift + byte] = data[byte]
            spellings[shift + end] = SPACE
            word_count += 1
            starts[word_count] = shift + end + 1
        tokens[token_count] = slots[slot]
        token_count += 1
        at = end
    return word_count
