"""What the beam searches read from emissions before they start, and which tokens they try."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.decode.alphabet import Probabilities
from asr.decode.beams import Rules
from asr.runtime.jit import bare_kernel

# A flat tail, such as label smoothing leaves, says nothing of its tokens, and trying them would
# let the language model rewrite clear speech. So a faint token must stand out from the faintest.
_STANDS_OUT = 4.0
_WEAK_GAIN = 200.0
_WEAK_CEILING = 0.1


class Doubt(NamedTuple):
    """The probability that goes to other tokens than the likeliest, for each frame that writes."""

    lost: float = 0.0
    written: float = 0.0

    @property
    def share(self) -> float:
        return self.lost / max(self.written, 1.0)

    def after(self, probabilities: Probabilities, blank: int, enough: float = math.inf) -> "Doubt":
        """With these frames too, up to the one by which `enough` has been written."""
        return Doubt(*_add_doubt(probabilities, blank, enough, *self))


def doubt_of(probabilities: Probabilities, blank: int) -> float:
    return Doubt().after(probabilities, blank).share


@bare_kernel
def _add_doubt(
    probabilities: Probabilities, blank: int, enough: float, lost: float, written: float
) -> tuple[float, float]:
    for frame in range(len(probabilities)):
        if written >= enough:
            break
        top = probabilities[frame, blank]
        for token in range(probabilities.shape[1] if top < 0.5 else 0):
            top = max(top, probabilities[frame, token])
        lost, written = lost + (1.0 - top), written + (1.0 - probabilities[frame, blank])
    return lost, written


@bare_kernel
def lift_weak_letters(probabilities: Probabilities, columns: NDArray[np.intp]) -> None:
    """Make a trace of these letters count as a doubtful one, for the language model to settle."""
    for frame in range(len(probabilities)):
        tail, added = _faintest(probabilities, frame), 0.0
        for column in columns:
            heard = probabilities[frame, column]
            lifted = min(_WEAK_GAIN * (heard - _STANDS_OUT * tail), _WEAK_CEILING)
            probabilities[frame, column] = max(heard, lifted)
            added += max(lifted - heard, 0.0)
        scale = np.float32(1 / (1 + added))
        for token in range(probabilities.shape[1] if added else 0):
            probabilities[frame, token] *= scale


@bare_kernel
def _faintest(probabilities: Probabilities, frame: int) -> float:
    """The least probability above 0."""
    faintest = np.float32(1)
    for token in range(probabilities.shape[1]):
        chance = probabilities[frame, token]
        faintest = min(faintest, chance if chance > 0 else np.float32(1))
    return float(faintest)


@bare_kernel
def survey(probabilities: Probabilities, frame: int, rules: Rules) -> tuple[int, int, float]:
    """The likeliest token, how many others are worth trying, and the probability that takes."""
    best, top = 0, np.float32(-1)
    for token in range(probabilities.shape[1]):
        if probabilities[frame, token] > top:
            best, top = token, probabilities[frame, token]
    least = _STANDS_OUT * _faintest(probabilities, frame)
    least = min(max(least, rules.faint_token), rules.likely_token)
    worthy = 0
    for token in range(probabilities.shape[1]):
        worthy += probabilities[frame, token] >= least
    return best, max(worthy - 1, 0), least


@bare_kernel
def mark_tried(probabilities: Probabilities, rules: Rules, tried: NDArray[np.bool_]) -> None:
    for frame in range(len(probabilities)):
        best, _, least = survey(probabilities, frame, rules)
        for token in range(probabilities.shape[1]):
            tried[frame, token] = token == best or probabilities[frame, token] >= least
