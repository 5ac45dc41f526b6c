"""A backoff n-gram model as flat arrays, and the look-up that everything else shares.

The n-grams form a trie, numbered breadth first. Node 0 is the empty n-gram, word `w` is node
`w + 1`, and the children of a node are adjacent and sorted by word. So each order is one range of
nodes, and the nodes below the top order, which alone can be contexts, come first.
The prefix and the suffix of every n-gram are in the table too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.runtime.jit import bare_kernel, kernel

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Offsets = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)
ROOT = 0
LOG_ZERO = -99.0  # How ARPA files spell an impossible event.
LN_10 = math.log(10)
MAX_NGRAMS = 2**31 - 2
KENLM_ORDERS = range(2, 7)


class NgramTable(NamedTuple):
    """The arrays of a model, in a form that Numba kernels take. Logarithms are to base 10."""

    word: Ints  # Per node: its last word.
    log_prob: Floats  # Per node: of that word after the others.
    suffix: Ints  # Per node: the n-gram less its first word.
    backoff: Floats  # Per context.
    first_child: Ints  # Per context, and one more: children end where the next node's begin.


@dataclass(frozen=True, eq=False, repr=False)
class NgramModel:
    """A table with its words, which begin with `SPECIAL_WORDS`."""

    words: Sequence[str]
    counts: tuple[int, ...]  # N-grams of each order, unigrams first.
    table: NgramTable

    def __repr__(self) -> str:
        return f"NgramModel(counts={self.counts})"

    @property
    def order(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> int:
        return sum(self.counts)

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @property
    def begin_state(self) -> int:
        """The state at the start of a sentence."""
        return BEGIN + 1 if self.order > 1 else ROOT

    def nodes(self, order: int) -> slice:
        """The nodes of one order; order 0 is the root."""
        if order == 0:
            return slice(ROOT, ROOT + 1)
        return slice(1 + sum(self.counts[: order - 1]), 1 + sum(self.counts[:order]))

    def log_prob(self, word: str, context: Sequence[str] = ()) -> float:
        """log10 p(word | context), where the context may open with `<s>`."""
        state, log_prob = ROOT, 0.0
        for each in (*context, word):
            log_prob, state = advance(self.table, state, self.word_ids.get(each, UNKNOWN))
        return log_prob


@bare_kernel
def find_child(table: NgramTable, context: int, word: int) -> int:
    """The node that extends `context` by `word`, or -1."""
    if context == ROOT:
        return word + 1
    low = np.int64(table.first_child[context])
    size = table.first_child[context + 1] - low
    if size == 0:
        return -1
    while size > 1:
        half = size >> 1
        low += half * (table.word[low + half] <= word)
        size -= half
    return int(low) if table.word[low] == word else -1


@bare_kernel
def look_up(table: NgramTable, state: int, word: int) -> tuple[float, int]:
    """log10 p(word | state), and the node of the longest n-gram that matched."""
    penalty = 0.0
    node = find_child(table, state, word)
    while node < 0:
        penalty += table.backoff[state]
        state = table.suffix[state]
        node = find_child(table, state, word)
    return penalty + table.log_prob[node], node


@bare_kernel
def advance(table: NgramTable, state: int, word: int) -> tuple[float, int]:
    """log10 p(word | state), and the next state: the shortest context that predicts the same."""
    log_prob, node = look_up(table, state, word)
    while node != ROOT and (
        node >= len(table.backoff)
        or (table.first_child[node] == table.first_child[node + 1] and table.backoff[node] == 0)
    ):
        node = table.suffix[node]
    return log_prob, node


@kernel
def take_logs(start: int, stop: int, values: Floats) -> None:
    """Turn plain probabilities into the table's logarithms."""
    for at in range(start, stop):
        value = np.float64(values[at])
        values[at] = min(math.log(value) / LN_10, 0.0) if value > 0 else LOG_ZERO


def spell_nodes(start: int, stop: int, table: NgramTable, order: int) -> Ints:
    """A row of words for each of these nodes, which are all of one order."""
    rows = np.empty((stop - start, order), np.int32)
    path = np.full(order, start, np.int32)
    for column in range(order - 2, -1, -1):
        path[column] = np.searchsorted(table.first_child, path[column + 1], side="right") - 1
    _spell(table, path, rows)
    return rows


@kernel
def _spell(table: NgramTable, path: Ints, rows: Ints) -> None:
    """`path` is the first node and its prefixes, and moves along with the nodes."""
    order, start = len(path), path[-1]
    for row in range(len(rows)):
        node = start + row
        rows[row, order - 1] = table.word[node]
        for column in range(order - 2, -1, -1):
            while table.first_child[path[column] + 1] <= node:
                path[column] += 1
            node = path[column]
            rows[row, column] = table.word[node]
