"""The steps that hypotheses took, from which their text and word times are read."""

import numpy as np
from numpy.typing import NDArray

from asr.runtime.jit import bare_kernel

NO_STEP = -1

STEP = np.dtype(
    [
        ("previous", np.int32),  # Always an earlier step.
        ("token", np.int32),
        ("frame", np.int32),
        ("previous_end", np.int32),  # The frame after the last letter before this token.
    ]
)


@bare_kernel
def read_back(
    trail: NDArray[np.void],
    step: int,
    end: int,
    tokens: NDArray[np.void],
    path: NDArray[np.int32],
    frames: NDArray[np.int32],
) -> tuple[int, int]:
    """Fill in the tokens and each word's frames, last first, and return how many there are."""
    length, words, inside_word = 0, 0, False
    while step != NO_STEP:
        record = trail[step]
        piece = tokens[record["token"]]
        path[length] = record["token"]
        length += 1
        if piece["stop"] > piece["first"]:
            words += not inside_word
            inside_word = True
            frames[words - 1, 0], frames[words - 1, 1] = record["frame"], end
        if piece["starts_word"]:
            end, inside_word = record["previous_end"], False
        step = record["previous"]
    return length, words


@bare_kernel
def last_shared_start(
    trail: NDArray[np.void], heads: NDArray[np.int32], tokens: NDArray[np.void]
) -> int:
    """The last step that starts a word and that leads to all of `heads`, or NO_STEP."""
    shared: int = heads[0]
    for head in heads:
        step = head
        while step != shared:
            if step > shared:
                step = trail[step]["previous"]
            else:
                shared = trail[shared]["previous"]
    while shared != NO_STEP and not tokens[trail[shared]["token"]]["starts_word"]:
        shared = trail[shared]["previous"]
    return shared


@bare_kernel
def compact(trail: NDArray[np.void], heads: NDArray[np.int32], moved: NDArray[np.int32]) -> int:
    """Keep only the steps that lead to `heads`, which are updated, and return how many there are.

    `moved` is scratch space, full of NO_STEP, with one place more than the trail has.
    """
    for head in heads:
        step = head
        while step != NO_STEP and moved[step] == NO_STEP:
            moved[step] = 0
            step = trail[step]["previous"]
    kept = 0
    for step in range(len(trail)):
        if moved[step] != NO_STEP:
            trail[kept] = trail[step]
            trail[kept]["previous"] = moved[trail[kept]["previous"]]
            moved[step] = kept
            kept += 1
    for place in range(len(heads)):
        heads[place] = moved[heads[place]]
    return kept
