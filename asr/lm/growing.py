"""Writing a blend out as a backoff model, one order at a time.

The model lists the n-grams of the blend's first part, and the unseen ones that matter most: those
whose context is common, and whose probability in another part is far from that one order down.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asr.lm.backoffs import set_backoffs
from asr.lm.blending import Contexts, Part, blend, read_contexts, total_mass
from asr.lm.budget import Budget, release_pages
from asr.lm.table import (
    BEGIN,
    END,
    LN_10,
    LOG_ZERO,
    ROOT,
    Doubles,
    Floats,
    Ints,
    NgramModel,
    NgramTable,
    Offsets,
    find_child,
    spell_nodes,
)
from asr.lm.trie import blank_model
from asr.runtime.jit import kernel
from asr.runtime.progress import track

_BLOCKS, _BLOCK_CONTEXTS = 64, 1 << 16  # Common contexts have many n-grams, so blocks are by rate.
_WORD_BITS = 32
_LEAST_REACH = 20  # A context whose rate is not this far over the floor could get next to nothing.


class Grown(NamedTuple):
    model: NgramModel
    rates: Floats  # Per node: how often text ends in it.


class _Offers(NamedTuple):
    """The n-grams that a part would add."""

    surprises: Floats  # Per node: how far its probability is from that of its suffix.
    greatest: Floats  # Per context: the highest surprise times share among its words.
    members: Ints  # The words, class by class, the likeliest first.
    first_member: Offsets  # Per class, and one more.
    order: int


class _Children(NamedTuple):
    sizes: Ints  # Per context.
    words: Ints
    probs: Floats
    suffixes: Ints


def grow(
    words: Sequence[str],
    parts: list[Part],
    unigrams: Doubles,
    frequencies: Doubles,
    floors: Sequence[float],
    budget: Budget,
) -> Grown:
    """`floors` has, from bigrams up, the rate times surprise that an unseen n-gram needs."""
    offers = [_offers(part, budget) for part in parts[1:]]
    model = blank_model(words, (len(words),), budget)
    model.table.log_prob[1:] = np.log10(unigrams.clip(10.0**LOG_ZERO))
    rates = np.append(1, frequencies).astype(np.float32)
    rates[BEGIN + 1] = rates[END + 1]
    grown = Grown(model, rates)
    for floor in floors:
        extend = partial(_children, grown=grown, parts=parts, offers=offers, floor=floor)
        spans, blocks = _spans(grown), []
        for block in track(budget.threads.map(extend, spans), "adding n-grams", len(spans)):
            blocks.append(_Children(*map(budget.keep, block)))  # type: ignore[arg-type]
        grown = _with_children(grown, blocks, budget)
    set_backoffs(grown.model, budget)
    return grown


def _offers(part: Part, budget: Budget) -> _Offers:
    table = part.table
    members = np.lexsort((-part.shares, part.classes)).astype(np.int32)
    first_member = np.searchsorted(part.classes[members], np.arange(table.first_child[1]))
    likeliest = np.zeros(len(first_member) - 1, np.float32)
    np.maximum.at(likeliest, part.classes, part.shares)
    surprises, greatest = (budget.zeros(len(a), np.float32) for a in (table.word, table.backoff))
    budget.run(_measure_surprises, slice(1, len(greatest)), table, likeliest, surprises, greatest)
    order, node = 0, ROOT
    while node < len(greatest):
        order, node = order + 1, table.first_child[node]
    return _Offers(surprises, greatest, members, first_member, order)


def _spans(grown: Grown) -> list[tuple[int, int]]:
    nodes = grown.model.nodes(grown.model.order)
    cuts = [nodes.stop]
    for start in range(nodes.start, nodes.stop, _BLOCK_CONTEXTS):
        rates = grown.rates[start : min(start + _BLOCK_CONTEXTS, nodes.stop)]
        steps = np.diff(np.floor(np.cumsum(rates, dtype=float) * _BLOCKS))
        cuts += [start, *(start + 1 + np.flatnonzero(steps)).tolist()]
    return list(pairwise(sorted(cuts)))


def _children(
    span: tuple[int, int], grown: Grown, parts: list[Part], offers: list[_Offers], floor: float
) -> _Children:
    """The n-grams that extend these nodes of the top order."""
    table, (start, stop) = grown.model.table, span
    length = grown.model.order
    rows, reach = spell_nodes(start, stop, table, length), grown.rates[start:stop] / floor
    reach[(rows[:, -1] == END) | (reach < _LEAST_REACH)] = 0
    seen = _seen(parts[0].table, rows)
    is_live = (reach > 0) & any(length < offer.order for offer in offers)
    is_live[seen >> _WORD_BITS] = True
    live = np.flatnonzero(is_live)  # Most contexts get no children, and are not looked up.
    keys = [seen - (np.cumsum(~is_live)[seen >> _WORD_BITS] << _WORD_BITS)]
    contexts = [read_contexts(part, rows[live]) for part in parts]
    reach = reach[live] / total_mass(parts, contexts)
    for part, states, offer in zip(parts[1:], contexts[1:], offers, strict=True):
        keys.append(_unseen(part, offer, states, length, reach * part.weight))
    pairs = np.unique(np.concatenate(keys))
    places, words = (pairs >> _WORD_BITS).astype(np.int32), pairs.astype(np.int32)
    suffixes = _find_suffixes(table, start + live[places], words)
    places, words, suffixes = (each[suffixes >= 0] for each in (places, words, suffixes))
    probs = blend(parts, contexts, places, words).astype(np.float32)
    sizes = np.bincount(live[places], minlength=len(rows)).astype(np.int32)
    return _Children(sizes, words, probs, suffixes)


def _with_children(grown: Grown, blocks: list[_Children], budget: Budget) -> Grown:
    old, added = grown.model, sum(len(block.words) for block in blocks)
    model = blank_model(old.words, (*old.counts, added), budget)
    table, rates = model.table, budget.zeros(model.size + 1, np.float32)
    for source, target in zip((*old.table, grown.rates), (*table, rates), strict=True):
        target[: len(source)] = source
        release_pages()
    context, node = old.nodes(old.order).start, old.size + 1
    for sizes, words, probs, suffixes in blocks:
        contexts, nodes = slice(context, context + len(sizes)), slice(node, node + len(words))
        table.first_child[contexts] = node + np.cumsum(sizes) - sizes
        table.word[nodes], table.suffix[nodes] = words, suffixes
        table.log_prob[nodes] = np.log10(probs.clip(np.finfo(np.float32).tiny, 1))
        rates[nodes] = np.repeat(rates[contexts], sizes) * probs
        context, node = contexts.stop, nodes.stop
        release_pages()
    return Grown(model, rates)


@kernel
def _measure_surprises(
    start: int, stop: int, table: NgramTable, likeliest: Floats, surprises: Floats, greatest: Floats
) -> None:
    """The squared Hellinger distance, which unlike relative entropy cannot exceed either side."""
    for context in range(start, stop):
        for child in range(table.first_child[context], table.first_child[context + 1]):
            here = math.exp(table.log_prob[child] * LN_10 / 2)
            below = math.exp(table.log_prob[table.suffix[child]] * LN_10 / 2)
            surprises[child] = (here - below) ** 2
            most = surprises[child] * likeliest[table.word[child]]
            greatest[context] = max(greatest[context], most)


@kernel
def _seen(table: NgramTable, rows: Ints) -> Offsets:
    """The words that `table` lists after each row, each with its row in the high bits."""
    keys = [np.int64(0)][:0]
    for row in range(len(rows)):
        node = ROOT
        for column in range(rows.shape[1]):
            node = find_child(table, node, rows[row, column]) if node >= 0 else node
        if node >= 0:
            for child in range(table.first_child[node], table.first_child[node + 1]):
                keys.append(row << _WORD_BITS | table.word[child])
    return np.array(keys)


@kernel
def _unseen(
    part: Part, offers: _Offers, contexts: Contexts, length: int, reach: Doubles
) -> Offsets:
    """As `_seen`, the words whose surprise, times their share and their row's reach, passes 1."""
    table, shares = part.table, part.shares
    surprises, greatest, members, first_member, _ = offers
    shortest = ROOT  # A state before this has forgotten the context's first word.
    for _ in range(length):
        shortest = table.first_child[min(shortest, len(greatest))]
    keys = [np.int64(0)][:0]
    for row, state in enumerate(contexts.states):
        if state < shortest or reach[row] * greatest[state] < 1:
            continue
        for child in range(table.first_child[state], table.first_child[state + 1]):
            home = table.word[child]
            for at in range(first_member[home], first_member[home + 1]):
                if reach[row] * surprises[child] * shares[members[at]] < 1:
                    break
                keys.append(row << _WORD_BITS | members[at])
    return np.array(keys)


@kernel
def _find_suffixes(table: NgramTable, contexts: Offsets, words: Ints) -> Ints:
    suffixes = np.empty(len(words), np.int32)
    for at in range(len(words)):
        suffixes[at] = find_child(table, table.suffix[contexts[at]], words[at])
    return suffixes
