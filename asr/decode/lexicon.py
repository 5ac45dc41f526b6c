"""A trie of the known words' letters, with what the search needs to know of each prefix."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.decode.letter_model import BOUNDARY, SpellingModel, fit_spelling
from asr.lm.table import UNKNOWN
from asr.runtime.jit import bare_kernel

ROOT, OUTSIDE = 0, -1  # The empty prefix, and any that begins no known word.
_LAST_BIT = 63  # Letters from this one up share a bit.

NODE = np.dtype(
    [
        ("letters", np.uint64),  # A bit for each letter that may follow.
        ("first_child", np.int32),  # Children are adjacent, in the order of their letters.
        ("word", np.int32),  # The language model's id, or UNKNOWN.
        ("look_ahead", np.float32),  # log10 of the unigram probability of the words it begins.
        ("hotword", np.float32),  # What share it is of the shortest hotword that it begins.
        ("spelled", np.float32),  # log10 of its probability in the spelling model.
        ("letter", np.int32),
    ],
    align=True,
)


class Lexicon(NamedTuple):
    nodes: NDArray[np.void]  # Breadth first, and then one more that ends the last one's children.
    spelling: SpellingModel


def encode_letters(text: str, letters: Sequence[str]) -> NDArray[np.int64]:
    """Each letter's place among the sorted `letters`, from 1, and BOUNDARY for a space."""
    codes = np.full(max(map(ord, [" ", *letters])) + 1, BOUNDARY, np.int64)
    codes[list(map(ord, letters))] = np.arange(1, len(letters) + 1)
    return codes[np.frombuffer(text.encode("utf-32-le"), np.uint32)]


def build_lexicon(
    letters: Sequence[str],
    words: Mapping[str, int],
    unigram_log_probs: NDArray[np.float32],
    hotwords: Sequence[str],
    examples: int,
) -> Lexicon:
    """`words` leads from a spelling to its id, which is its place in `unigram_log_probs`.

    The spelling model learns from the first `examples` of them.
    """
    spellings = [*words, *hotwords]
    text = encode_letters(" ".join([*spellings, ""]), letters)
    ends = np.flatnonzero(text == BOUNDARY)
    lengths = np.diff(ends, prepend=-1) - 1
    ids = np.fromiter(words.values(), np.int32, len(words))
    chances = np.pad(10.0 ** unigram_log_probs[ids].astype(np.float64), (0, len(hotwords)))
    spelling = fit_spelling(text[: lengths[:examples].sum() + examples], len(letters) + 1)
    owners = np.append(ids, np.full(len(hotwords), -1))

    size = len(letters) + 1
    levels, parents = [np.zeros(1, NODE)], [np.zeros(0, np.int64)]
    place = np.zeros(len(spellings), np.int64)  # The node that each spelling has reached.
    contexts = np.zeros(1, np.int64)
    first, count = ROOT, 1  # Of the last level, and of all nodes so far.
    active = np.argsort(owners, kind="stable")
    while len(active := active[lengths[active] >= (depth := len(levels))]):
        letter = text[ends[active] - lengths[active] + depth - 1]
        edges, edge_of = np.unique(place[active] * size + letter, return_inverse=True)
        parent, letter = np.divmod(edges, size)
        level = np.zeros(len(edges), NODE)
        level["letter"] = letter
        # A word counts once, however many of its spellings begin alike.
        is_new = (np.diff(edge_of, prepend=-1) != 0) | (np.diff(owners[active], prepend=-1) != 0)
        level["look_ahead"] = np.log10(np.bincount(edge_of, chances[active] * is_new) + 1e-99)
        hot = active >= len(words)
        np.maximum.at(level["hotword"], edge_of[hot], depth / lengths[active[hot]])
        contexts = contexts[parent - first] * size + letter
        level["spelled"] = levels[-1]["spelled"][parent - first] + spelling.log_prob[contexts]
        contexts %= spelling.contexts
        place[active] = count + edge_of
        first, count = count, count + len(edges)
        levels.append(level)
        parents.append(parent)

    nodes = np.concatenate([*levels, np.zeros(1, NODE)]).astype(NODE)
    parent = np.concatenate(parents)
    nodes["first_child"] = 1 + parent.searchsorted(np.arange(len(nodes)))
    bits = np.uint64(1) << np.minimum(nodes["letter"][1:-1], _LAST_BIT).astype(np.uint64)
    np.bitwise_or.at(nodes["letters"], parent, bits)
    nodes["word"] = UNKNOWN
    nodes["word"][place[: len(words)]] = ids
    return Lexicon(nodes, spelling)


@bare_kernel
def follow(nodes: NDArray[np.void], node: int, letter: int) -> int:
    """The prefix that is one letter longer."""
    if node == OUTSIDE:
        return OUTSIDE
    bit = np.uint64(1) << np.uint64(min(letter, _LAST_BIT))
    letters = nodes[node]["letters"]
    if not letters & bit:
        return OUTSIDE
    child: int = nodes[node]["first_child"] + _count_bits(letters & (bit - np.uint64(1)))
    if letter < _LAST_BIT:
        return child
    for other in range(child, nodes[node + 1]["first_child"]):
        if nodes[other]["letter"] == letter:
            return other
    return OUTSIDE


@bare_kernel
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction.
        bits &= bits - np.uint64(1)
        count += 1
    return count
