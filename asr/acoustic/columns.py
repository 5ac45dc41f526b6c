"""The columns of a CTC model's output: which is the blank, and what their numbers mean."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError

_SPECIAL = re.compile(r"<.+>|\[.+\]|▁?⁇▁?")
_BYTE_PIECE = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_BLANKS, _PADS = ("<blank>", "<blk>", "[blank]"), ("<pad>", "[pad]")
_MAY_BE_BLANK = ("", "_", "<s>", "<eps>", *_BLANKS, *_PADS)  # fairseq's blank is <s>.

# A blank wins many frames, in many separate runs. No letter does both.
_BLANK_FRAMES, _BLANK_RUNS, _FEWEST_RUNS = 0.4, 0.25, 5


def byte_of(label: str) -> int | None:
    """The byte that a piece such as `<0xDA>` writes."""
    return int(match[1], 16) if (match := _BYTE_PIECE.fullmatch(label)) else None


def is_special(label: str) -> bool:
    """Whether a label is a mark such as `<s>` or `[UNK]`, which writes nothing."""
    return bool(_SPECIAL.fullmatch(label)) and byte_of(label) is None


def find_blank(labels: Sequence[str], name: str | None = None) -> int | None:
    """The place of the label called `name`, or else of the one with a usual name for the blank."""
    if name in labels:
        return labels.index(name)
    last_resort = () if any(map(is_special, labels)) else ("_",)
    for names in (("",), _BLANKS, _PADS, last_resort):
        for column, label in enumerate(labels):
            if label.lower() in names:
                return column
    return None


def may_omit_blank(labels: Sequence[str]) -> bool:
    """Whether the blank may be one more column after these, as in NeMo.

    A tokenizer's own padding is no blank there, but it comes before the letters, not after them.
    """
    blank = find_blank(labels)
    if blank is None or labels[blank] == "_":
        return True
    return labels[blank].lower() in _PADS and not all(map(is_special, labels[blank:]))


def probabilities_of(scores: NDArray[np.float32], blank: int) -> NDArray[np.float32]:
    """Rows that sum to one, from logits, log-probabilities or probabilities.

    A row that holds one number throughout is padding, and becomes the `blank`.
    """
    padding = scores[:, 0] == scores[:, -1]
    if padding.any() and (padding := (scores == scores[:, :1]).all(axis=1)).any():
        result = np.zeros(scores.shape, np.float32)
        result[padding, blank] = 1
        result[~padding] = probabilities_of(scores[~padding], blank)
        return result
    if len(scores) == 0:
        return scores.copy()
    if scores[0].min() >= 0 and scores.min() >= 0 and np.allclose(scores.sum(1), 1, atol=1e-2):
        result = np.array(scores, order="C")
    else:
        peaks = scores[np.arange(len(scores)), scores.argmax(axis=1)]
        if not np.isfinite(peaks).all():
            raise InputError("the emissions hold NaN or infinity; compute them again")
        result = np.subtract(scores, peaks[:, None], order="C")
        np.exp(result, out=result)
    result /= np.einsum("ij->i", result)[:, None]
    return result


def check_blank(labels: Sequence[str], blank: int, winners: NDArray[np.intp]) -> None:
    """Refuse labels that are shifted against the columns, given each frame's likeliest column."""
    frames = np.bincount(winners, minlength=len(labels))
    top = int(frames.argmax())
    if top == blank or frames[top] < _BLANK_FRAMES * len(winners):
        return
    # Where the blank is last, as when it was not listed, a second one means a missing label.
    if labels[top].lower() in _MAY_BE_BLANK and (blank < len(labels) - 1 or not labels[top]):
        return
    runs = np.bincount(winners[np.diff(winners, prepend=-1) != 0], minlength=len(labels))
    if runs[top] >= max(_FEWEST_RUNS, _BLANK_RUNS * runs.sum(), 3 * runs[blank]):
        raise InputError(
            f"the labels do not fit the emissions: column {top} behaves as the blank, but is "
            f"labelled {labels[top]!r}; list one label for each column, in the columns' order"
        )
