"""The closest pair of paths through two graphs of words or letters."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from asr.runtime.jit import Kernel, bare_kernel
from asr.score.wordings import Arc

_NOTHING = -1  # The symbol of an arc that says nothing, and the partner of an unpaired arc.
_UNREACHABLE = 2**30
# Of a substitution, of an insertion or deletion, and of an arc that says nothing.
_EVEN_PRICES = (1, 1, 0)
_SCLITE_PRICES = (4000, 3000, 1)
_START = Arc(-1, 0, "", "")
# Loading Numba takes several times as long as Python takes over this many cells.
_cells_for_python = 15_000


class _Graph(NamedTuple):
    """Arc 0 leads to the start, and the last arc, which says nothing, leaves the end."""

    symbol: NDArray[np.int32]
    first: NDArray[np.int32]  # Arc i may follow the arcs from first[i] to stop[i] - 1.
    stop: NDArray[np.int32]
    must_match: NDArray[np.bool_]


def closest_paths(
    reference: Sequence[Arc], hypothesis: Sequence[Arc], sclite: bool = False
) -> list[tuple[Arc | None, Arc | None]]:
    """The cheapest alignment over all paths. Arcs come sorted by the node that they lead to."""
    global _cells_for_python
    symbols = {"": _NOTHING}
    graphs = _graph(reference, symbols), _graph(hypothesis, symbols)
    costs = np.empty((len(reference) + 2, len(hypothesis) + 2), np.int32)
    steps = np.empty((sum(costs.shape), 2), np.int32)
    _cells_for_python -= costs.size
    align = cast(Kernel, _align).py_func if _cells_for_python >= 0 else _align
    count = align(*graphs, _SCLITE_PRICES if sclite else _EVEN_PRICES, costs, steps)
    return [
        (reference[i - 1] if i > 0 else None, hypothesis[j - 1] if j > 0 else None)
        for i, j in steps[:count][::-1].tolist()
    ]


def _graph(arcs: Sequence[Arc], symbols: dict[str, int]) -> _Graph:
    sources, targets, keys, _, must_match = zip(_START, *arcs, strict=True)
    for key in set(keys).difference(symbols):
        symbols[key] = len(symbols)
    ends, starts = np.array(targets), np.array([*sources, targets[-1]])
    return _Graph(
        np.array([*map(symbols.__getitem__, keys), _NOTHING], np.int32),
        ends.searchsorted(starts, "left").astype(np.int32),
        ends.searchsorted(starts, "right").astype(np.int32),
        np.array([*must_match, False]),
    )


@bare_kernel
def _align(
    reference: _Graph,
    hypothesis: _Graph,
    prices: tuple[int, int, int],
    costs: NDArray[np.int32],
    steps: NDArray[np.int32],
) -> int:
    """Fill `steps` with pairs of arcs, last first, and return how many there are."""
    rows, columns = costs.shape
    substitution, gap, silence = prices

    def best_step(i: int, j: int) -> tuple[int, int, int]:
        # As in sclite, a tie goes to a pairing, then to an insertion, then to a deletion.
        said, heard = reference.symbol[i], hypothesis.symbol[j]
        best, from_i, from_j = _UNREACHABLE, 0, 0
        is_bound = reference.must_match[i] or hypothesis.must_match[j]
        if said == heard or not (is_bound or said == _NOTHING or heard == _NOTHING):
            price = 0 if said == heard else substitution
            for a in range(reference.first[i], reference.stop[i]):
                for b in range(hypothesis.first[j], hypothesis.stop[j]):
                    if costs[a, b] + price < best:
                        best, from_i, from_j = costs[a, b] + price, a, b
        price = silence if heard == _NOTHING else gap
        for b in range(hypothesis.first[j], hypothesis.stop[j]):
            if costs[i, b] + price < best and not hypothesis.must_match[j]:
                best, from_i, from_j = costs[i, b] + price, i, b
        price = silence if said == _NOTHING else gap
        for a in range(reference.first[i], reference.stop[i]):
            if costs[a, j] + price < best and not reference.must_match[i]:
                best, from_i, from_j = costs[a, j] + price, a, j
        return best, from_i, from_j

    costs[0, 0] = 0
    for i in range(rows):
        for j in range(1 if i == 0 else 0, columns):
            costs[i, j] = best_step(i, j)[0]

    i, j, count = rows - 1, columns - 1, 0
    while i > 0 or j > 0:
        _, from_i, from_j = best_step(i, j)
        says = from_i != i and reference.symbol[i] != _NOTHING
        hears = from_j != j and hypothesis.symbol[j] != _NOTHING
        if says or hears:
            steps[count, 0] = i if says else _NOTHING
            steps[count, 1] = j if hears else _NOTHING
            count += 1
        i, j = from_i, from_j
    return count
