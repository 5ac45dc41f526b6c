"""The uncertainty of a rate that is summed over independent units, such as speakers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_FEWEST_UNITS = 3  # Two show next to nothing of how units vary.
_FULL_VOICES = 8  # So many of the largest units have an equal say in the spread.
# Student's t for 95%, by degrees of freedom. It is nearly straight in their reciprocal.
_T = {np.inf: 1.96, 30: 2.043, 10: 2.229, 7: 2.365, 5: 2.571, 4: 2.777, 3: 3.183, 2: 4.303}
_T_OF_TWO_VALUES = 12.706


class Spread(NamedTuple):
    variance: float  # Of the sum of the amounts, at the given total size.
    t: float  # Standard errors to each side of a 95% interval.


def spread(amounts: ArrayLike, sizes: ArrayLike, step: float = 0) -> Spread | None:
    """The cluster-robust variance behind `sum(amounts) / sum(sizes)`, if there are enough units.

    A unit that outweighs the rest pulls the rate to its own, and so hides its residual. The
    largest units are therefore scaled down to find how rates vary, and that is scaled back up.
    Amounts that come in whole `step`s may agree only because the units are too small to differ,
    so one more step of disagreement is allowed for.
    """
    lengths = np.asarray(sizes, float)
    largest = np.sort(lengths[lengths > 0])[-_FULL_VOICES:]
    if len(largest) < _FEWEST_UNITS:
        return None
    capped = np.minimum(lengths, largest[0])
    scaled = np.asarray(amounts, float) * largest[0] / np.maximum(lengths, largest[0])
    shares = capped / capped.sum()
    residuals = scaled - shares * scaled.sum()
    # The expected sum of their squares, if each unit's rate had a variance of one.
    expected = capped**2 @ (1 - 2 * shares + shares @ shares)
    freedom = (shares @ shares) ** 2 / np.sum(shares**4) - 1  # Satterthwaite's.
    variance = (residuals @ residuals + step**2) / expected * (lengths @ lengths)
    return Spread(float(variance), t_95(freedom))


def standard_error(repeats: ArrayLike) -> float:
    """Of the mean of a figure that was measured again with other seeds. For one seed it is 0."""
    values = np.asarray(repeats, float)
    return float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


def repeat_margin(repeats: ArrayLike) -> float:
    """Half the width of a 95% interval of that mean."""
    count = np.size(repeats)
    return standard_error(repeats) * (t_95(count - 1) if count > 2 else _T_OF_TWO_VALUES)


def gap_sources(first: ArrayLike, second: ArrayLike) -> list[ArrayLike]:
    """The independent repeats behind the gap between two means. As many of each are paired."""
    return [np.subtract(second, first)] if np.size(first) == np.size(second) else [first, second]


def t_95(freedom: float) -> float:
    """For two or more degrees of freedom. Importing SciPy would take longer than scoring."""
    return float(np.interp(1 / freedom, [1 / each for each in _T], list(_T.values())))
