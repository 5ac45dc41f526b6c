"""The kernels that parse the n-gram lines of an ARPA file."""

import numpy as np

from asr.lm.table import LOG_ZERO, Bytes, Flags, Floats, Ints
from asr.lm.word_index import NEWLINE, WordIndex, find_word, is_space
from asr.runtime.jit import bare_kernel, kernel

PROBLEMS = (
    "",
    "the log-probability is not a number",
    "the log-probability is above 0",
    "too few words for this section",
    "a word is not among the unigrams",
    "too many words for this section, or a backoff that is not a number",
)
_FINE, _NO_NUMBER, _POSITIVE, _TOO_FEW, _UNLISTED, _TOO_MANY = range(len(PROBLEMS))

_PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"+-.09e"
_LOWER_CASE = 0x20
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_MAX_EXPONENT = 200.0
_ROUNDING = 1e-4  # Some toolkits write a probability of one as slightly more.


@kernel
def parse_lines(
    data: Bytes, index: WordIndex, order: int, first_line: int, rows: Ints, numbers: Floats
) -> tuple[int, int, int]:
    """Fill a row per n-gram, ending in its line number, and a pair of `numbers` per line.

    Returns the rows filled, the lines read, and the entry of `PROBLEMS` that stopped it.
    """
    at = size = line = 0
    while at < len(data):
        at = _skip_blanks(data, at)
        if data[at] != NEWLINE:
            log_prob, at = _parse_number(data, at)
            if not log_prob <= _ROUNDING:
                return size, line, _POSITIVE if log_prob > 0 else _NO_NUMBER
            for column in range(order):
                at = _skip_blanks(data, at)
                if data[at] == NEWLINE:
                    return size, line, _TOO_FEW
                slot, at = find_word(index, data, at)
                if index.slots[slot] < 0:
                    return size, line, _UNLISTED
                rows[size, column] = index.slots[slot] + 1
            at = _skip_blanks(data, at)
            backoff = 0.0
            if data[at] != NEWLINE:
                backoff, at = _parse_number(data, at)
                at = _skip_blanks(data, at)
                if data[at] != NEWLINE or not backoff < np.inf:
                    return size, line, _TOO_MANY
            numbers[line, 0] = min(max(log_prob, LOG_ZERO), 0.0)
            numbers[line, 1] = min(max(backoff, LOG_ZERO), -LOG_ZERO)
            rows[size, -1] = first_line + line
            size += 1
        at += 1
        line += 1
    return size, line, _FINE


@kernel
def keep_wanted(rows: Ints, wanted: Flags) -> int:
    """Move the rows whose words are all `wanted` to the front, and return how many there are."""
    size = 0
    for row in range(len(rows)):
        is_wanted = True
        for column in range(rows.shape[1] - 1):
            is_wanted &= wanted[rows[row, column]]
        for column in range(rows.shape[1]):
            rows[size, column] = rows[row, column]
        size += is_wanted
    return size


@bare_kernel
def _skip_blanks(data: Bytes, at: int) -> int:
    while data[at] != NEWLINE and is_space(data[at]):
        at += 1
    return at


@bare_kernel
def _parse_number(data: Bytes, at: int) -> tuple[float, int]:
    """The decimal number or infinity that fills the field at `at`, or NaN; and where it ends."""
    sign = -1.0 if data[at] == _MINUS else 1.0
    at += data[at] == _MINUS or data[at] == _PLUS
    value, scale, start = 0.0, 1.0, at
    while _ZERO <= data[at] <= _NINE:
        value = 10 * value + (data[at] - _ZERO)
        at += 1
    if data[at] == _POINT:
        start += 1
        at += 1
        while _ZERO <= data[at] <= _NINE:
            value = 10 * value + (data[at] - _ZERO)
            scale *= 10
            at += 1
    if at == start:
        while at - start < len(_INFINITY) and data[at] | _LOWER_CASE == _INFINITY[at - start]:
            at += 1
        value = np.inf if at - start in (3, len(_INFINITY)) else np.nan
    elif data[at] | _LOWER_CASE == _E:
        step = 10.0 if data[at + 1] == _MINUS else 0.1
        at += 1 + (data[at + 1] == _MINUS or data[at + 1] == _PLUS)
        exponent, start = 0.0, at
        while _ZERO <= data[at] <= _NINE:
            exponent = 10 * exponent + (data[at] - _ZERO)
            at += 1
        scale *= step ** min(exponent, _MAX_EXPONENT) if at > start else np.nan
    return sign * value / scale if is_space(data[at]) else np.nan, at
