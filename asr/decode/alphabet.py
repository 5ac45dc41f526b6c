"""What the columns of a CTC model's output stand for."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asr.acoustic.columns import (
    byte_of,
    check_blank,
    find_blank,
    is_special,
    may_omit_blank,
    probabilities_of,
)
from asr.errors import InputError

BLANK = ""
SPACE = " "
WORD_START = "▁"
GAP = "\ufdd0"  # Spells a space that was heard inside a word. Unicode keeps it for internal use.

Probabilities = NDArray[np.float32]

_CONTINUATION = "##"
_IN_WORDS = "'\u2019-"
_BYTES = 0xF700  # A byte piece writes this private letter plus its byte.
_BYTE_RUN = re.compile("[\uf780-\uf7ff]+")


class Alphabet:
    """Labels in one form: letters with `SPACE` between words, or pieces led by `WORD_START`.

    Special labels such as `<pad>`, `<s>` and `[UNK]` write nothing, so all count as the blank.
    Given a language model's `words`, punctuation only separates words, except for an apostrophe or
    hyphen that those words use.
    """

    def __init__(self, labels: Sequence[str], words: Collection[str] | None = None) -> None:
        if not labels or not all(isinstance(label, str) for label in labels):
            raise InputError("the labels must be a list of strings, one for each column")
        self.labels = list(labels)
        self.tokens = _tokens(self.labels)
        self.is_bpe = any(token.startswith(WORD_START) for token in self.tokens)
        # A tokenizer may list special entries after the last column.
        written = max((at for at, token in enumerate(self.tokens) if token != BLANK), default=0)
        self.marks = frozenset(() if words is None else _punctuation(self.tokens, words))
        self.tokens = [self._unmarked(token) for token in self.tokens]
        self._named_blank = find_blank(self.labels)
        if may_omit_blank(self.labels):
            self.tokens.append(BLANK)
        self.blank = self.tokens.index(BLANK)
        self._fewest_columns = max(written, self._named_blank or self.blank) + 1
        self.letters = frozenset("".join(self.tokens)) - {SPACE, WORD_START}
        pieces = (self.tokens[at] for at, label in enumerate(labels) if byte_of(label) is None)
        self.own_letters = self.letters.intersection("".join(pieces))  # Those that need no bytes.
        self.starts = [at for at, token in enumerate(self.tokens) if starts_word(token)]
        first: dict[str, int] = {}
        self._repeats = [
            (column, first[token])
            for column, token in enumerate(self.tokens)
            if first.setdefault(token, column) != column
        ]

    @property
    def gap_tokens(self) -> list[str]:
        """For each of `starts`, a token that is heard alike, but goes on with the word."""
        return [GAP + spelling(self.tokens[column]) for column in self.starts]

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, token in enumerate(self.tokens):
            columns.setdefault(spelling(token), []).append(column)
        return columns

    def columns_of(self, spellings: Iterable[str]) -> list[int]:
        """Those that write any of these, in order. The blank and separators write nothing."""
        return sorted([column for each in set(spellings) for column in self._columns.get(each, ())])

    def in_bytes(self, word: str) -> str:
        """The word with byte pieces for the letters that have no label; "" if there are none."""
        if self.letters == self.own_letters:
            return ""
        spelled = "".join(
            letter if letter in self.letters else "".join(map(_byte_letter, letter.encode()))
            for letter in word
        )
        return spelled if self.letters.issuperset(spelled) else ""

    def probabilities(self, emissions: ArrayLike, check: bool = True) -> Probabilities:
        """Frames by `tokens`, from logits, log-probabilities or probabilities.

        Of columns that write the same thing, the first gets the probability of all. `check`
        refuses labels that are shifted, which only a stretch of speech can show.
        """
        scores = np.asarray(emissions, np.float32)
        if scores.ndim != 2 or not self._fewest_columns <= scores.shape[1] <= len(self.tokens):
            raise InputError(
                f"emissions of shape {scores.shape} do not fit {len(self.labels)} labels; give "
                'one row for each frame and one column for each label, with "" for the blank'
            )
        columns = scores.shape[1]
        labels = [*self.labels, BLANK][:columns]
        blank = columns - 1 if columns > len(self.labels) else self._named_blank
        if blank is None:  # Then any special label may be it.
            labels, blank = self.tokens, self.blank
        result = probabilities_of(scores, blank)
        if check and 4 * result[:, blank].sum() < len(result):
            check_blank(labels, blank, result.argmax(axis=1))
        if columns < len(self.tokens):
            result = np.pad(result, ((0, 0), (0, len(self.tokens) - columns)))
        for column, first in self._repeats:
            result[:, first] += result[:, column]
            result[:, column] = 0
        return result

    def _unmarked(self, token: str) -> str:
        if self.marks.isdisjoint(token):
            return token
        letters = "".join(letter for letter in spelling(token) if letter not in self.marks)
        if not self.is_bpe:
            return letters or SPACE
        return WORD_START * (starts_word(token) or token[0] in self.marks) + letters


def starts_word(token: str) -> bool:
    return token.startswith((SPACE, WORD_START))


def spelling(token: str) -> str:
    """The letters that a token writes."""
    return token.lstrip(SPACE + WORD_START)


def join_bytes(spelled: str) -> str:
    """Turn what byte pieces wrote into letters. Bytes that make no letter are dropped."""
    return _BYTE_RUN.sub(lambda run: _bytes(run[0]).decode(errors="ignore"), spelled)


def name_bytes(spelled: str) -> str:
    """Turn what byte pieces wrote back into their labels."""
    return _BYTE_RUN.sub(lambda run: "".join(f"<0x{b:02X}>" for b in _bytes(run[0])), spelled)


def _bytes(letters: str) -> bytes:
    return bytes(ord(letter) - _BYTES for letter in letters)


def _byte_letter(byte: int) -> str:
    letter = chr(byte)
    if not letter.isascii():
        return chr(_BYTES + byte)
    return WORD_START if letter.isspace() else letter * letter.isprintable()


def _punctuation(tokens: list[str], words: Collection[str]) -> set[str]:
    marks = {each for each in set("".join(tokens)) if unicodedata.category(each).startswith("P")}
    return {
        mark
        for mark in marks
        if mark not in _IN_WORDS or not any(mark in word[1:-1] for word in words)
    }


def _tokens(labels: list[str]) -> list[str]:
    blank = find_blank(labels)
    tokens = [BLANK if at == blank or is_special(each) else each for at, each in enumerate(labels)]
    if any(token.startswith(_CONTINUATION) for token in tokens):
        tokens = [
            token[2:] if token.startswith(_CONTINUATION) else token and WORD_START + token
            for token in tokens
        ]
    bar_separates = not any(map(starts_word, tokens))
    tokens = [re.sub(r"^\s+", WORD_START, token) for token in tokens]
    tokens = [WORD_START if token == "|" and bar_separates else token for token in tokens]
    for column, label in enumerate(labels):
        if (byte := byte_of(label)) is not None:
            tokens[column] = _byte_letter(byte)
    for token in tokens:
        if re.search(rf"[\s{WORD_START}]", token[1:]):
            raise InputError(f"the label {token!r} spans words; use a model whose labels do not")
    if any(token.startswith(WORD_START) and token != WORD_START for token in tokens):
        return tokens
    return [SPACE if token == WORD_START else token for token in tokens]
