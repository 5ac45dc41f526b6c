"""What the columns of a CTC model's output stand for."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asr.errors import InputError

BLANK = ""
SPACE = " "
WORD_START = "▁"

Probabilities = NDArray[np.float32]

_SPECIAL = re.compile(r"<.+>|\[.+\]|▁?⁇▁?")
_CONTINUATION = "##"


class Alphabet:
    """Labels in one form: letters with `SPACE` between words, or pieces led by `WORD_START`.

    Special labels such as `<pad>`, `<s>` and `[UNK]` write nothing, so all count as the blank.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        if not labels or not all(isinstance(label, str) for label in labels):
            raise InputError("the labels must be a list of strings, one for each column")
        self.labels = list(labels)
        self.tokens = _tokens(self.labels)
        if BLANK not in self.labels:
            self.tokens.append(BLANK)  # NeMo lists no blank, and gives it one more column.
        self.is_bpe = any(token.startswith(WORD_START) for token in self.tokens)
        self.letters = frozenset("".join(self.tokens)) - {SPACE, WORD_START}
        self.blank = self.tokens.index(BLANK)
        first: dict[str, int] = {}
        self._repeats = [
            (column, first[token])
            for column, token in enumerate(self.tokens)
            if first.setdefault(token, column) != column
        ]
        # A tokenizer may list special entries after the last column.
        written = max((at for at, token in enumerate(self.tokens) if token != BLANK), default=0)
        self._fewest_columns = max(written, self.blank) + 1

    def probabilities(self, emissions: ArrayLike) -> Probabilities:
        """Frames by `tokens`, from logits, log-probabilities or probabilities.

        Of columns that write the same thing, the first gets the probability of all.
        """
        scores = np.asarray(emissions, np.float32)
        if scores.ndim != 2 or not self._fewest_columns <= scores.shape[1] <= len(self.tokens):
            raise InputError(
                f"emissions of shape {scores.shape} do not fit {len(self.labels)} labels; give "
                'one row for each frame and one column for each label, with "" for the blank'
            )
        result = np.zeros((len(scores), len(self.tokens)), np.float32)
        if len(scores) == 0:
            return result
        if scores[0].min() >= 0 and scores.min() >= 0 and np.allclose(scores.sum(1), 1, atol=1e-2):
            result[:, : scores.shape[1]] = scores
        else:
            peaks = scores[np.arange(len(scores)), scores.argmax(axis=1)]
            if not np.isfinite(peaks).all():
                raise InputError("the emissions hold NaN or infinity; compute them again")
            np.exp(scores - peaks[:, None], out=result[:, : scores.shape[1]])
        for column, first in self._repeats:
            result[:, first] += result[:, column]
            result[:, column] = 0
        result /= np.einsum("ij->i", result)[:, None]
        return result


def starts_word(token: str) -> bool:
    return token.startswith((SPACE, WORD_START))


def spelling(token: str) -> str:
    """The letters that a token writes."""
    return token.lstrip(SPACE + WORD_START)


def _tokens(labels: list[str]) -> list[str]:
    tokens = [BLANK if _SPECIAL.fullmatch(label) else label for label in labels]
    if BLANK not in tokens:
        tokens = [BLANK if token == "_" else token for token in tokens]
    if any(token.startswith(_CONTINUATION) for token in tokens):
        tokens = [
            token[2:] if token.startswith(_CONTINUATION) else token and WORD_START + token
            for token in tokens
        ]
    bar_separates = not any(map(starts_word, tokens))
    tokens = [re.sub(r"^\s+", WORD_START, token) for token in tokens]
    tokens = [WORD_START if token == "|" and bar_separates else token for token in tokens]
    for token in tokens:
        if re.search(rf"[\s{WORD_START}]", token[1:]):
            raise InputError(f"the label {token!r} spans words; use a model whose labels do not")
    if any(token.startswith(WORD_START) and token != WORD_START for token in tokens):
        return tokens
    return [SPACE if token == WORD_START else token for token in tokens]
