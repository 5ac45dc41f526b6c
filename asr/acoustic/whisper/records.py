"""What Whisper's encoder makes of a recording."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[Any]  # Of `frame_type`: those of the sound, and then some of the padding.


def frame_type(width: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("state", np.float16, width),
            ("log_count", np.float32),  # Of the frames that it stands for.
            ("sounds", np.bool_),
        ]
    )


class Encoded(NamedTuple):
    """A recording's windows of speech. With a cache, each is read when it is used."""

    spans: list[tuple[int, int]]  # The first frame of each, and the one after its last.
    windows: Sequence[Frames]
