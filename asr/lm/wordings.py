"""Scoring all the wordings of a sentence at once, by dynamic programming.

The wordings become a graph in which each run of words has one path, so that none is counted twice.
Each node is then split by the model's state, so that each arc has one probability.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from asr.errors import InputError
from asr.io.alternations import Wordings, format_wordings
from asr.lm.shards import as_plain_text
from asr.lm.table import (
    END,
    SPECIAL_WORDS,
    UNKNOWN,
    Doubles,
    Flags,
    Ints,
    NgramModel,
    advance,
    look_up,
)
from asr.runtime.jit import kernel

# Telling wordings apart can take exponential time, if many neighbouring ones are optional.
MOST_ARCS = 500_000

_END = SPECIAL_WORDS[END]
_STEPS_KEPT = 200_000
_ROW = np.dtype([("log_prob", float), ("length", np.int32), ("unknown", bool)])

TokenScore = tuple[float, int, bool]
Places = frozenset[int]


class TokenScores(NamedTuple):
    """Per word and sentence end."""

    log_probs: Doubles
    lengths: Ints  # Of the longest n-gram that matched.
    unknown: Flags

    @classmethod
    def of(cls, scores: Iterable[TokenScore]) -> "TokenScores":
        rows: Any = np.fromiter(scores, _ROW)
        return cls(rows["log_prob"], rows["length"], rows["unknown"])


class Reader(NamedTuple):
    """A model that takes a word at a time."""

    start: Hashable
    step: Callable[[Any, str], tuple[TokenScore, Hashable]]

    @classmethod
    def of_model(cls, model: NgramModel) -> "Reader":
        last_nodes = np.cumsum(model.counts)

        def step(state: int, word: str) -> tuple[TokenScore, int]:
            number = model.word_ids.get(word, UNKNOWN)
            log_prob, node = look_up(model.table, state, number)
            score = log_prob, int(last_nodes.searchsorted(node)) + 1, number == UNKNOWN
            return score, advance(model.table, state, number)[1]

        return cls(model.begin_state, lru_cache(_STEPS_KEPT)(step))

    @classmethod
    def of_kenlm(cls, model: Any) -> "Reader":
        from kenlm import State

        def step(state: Any, word: str) -> tuple[TokenScore, Hashable]:
            found = model.BaseFullScore(state, word, after := State())
            return (found.log_prob, found.ngram_length, found.oov), after

        model.BeginSentenceWrite(start := State())
        return cls(start, step)


class Trellis(NamedTuple):
    """Sentences end to end. Every arc into a node comes before every arc out of it."""

    sources: Ints
    targets: Ints
    joints: Ints  # The node at which each sentence begins, and the last node.
    scores: list[TokenScores]  # Of the arcs, for each model.

    def sentence_log_probs(self, log_probs: Doubles) -> Doubles:
        """log10 of each sentence's probability, summed over its wordings."""
        return np.diff(self._forward(log_probs)[self.joints])

    def shares(self, log_probs: Doubles) -> Doubles:
        """The share of its sentence's probability that passes along each arc."""
        before, after = self._forward(log_probs), np.full(self.joints[-1] + 1, -np.inf)
        _sum_paths(
            self.targets[::-1].copy(), self.sources[::-1].copy(), log_probs[::-1].copy(), after
        )
        through: Doubles = before[self.sources] + log_probs + after[self.targets]
        return 10.0 ** (through - float(before[-1]))

    def best_wordings(self) -> TokenScores:
        """For the first model, the likeliest of the wordings with the fewest unknown words."""
        scores = self.scores[0]
        best = {0: (0, 0.0, -1)}  # Unknown words, cost, and the arc that leads here.
        columns = self.sources, self.targets, scores.unknown, scores.log_probs
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for arc, (source, target, is_unknown, log_prob) in enumerate(rows):
            way = best[source][0] + is_unknown, best[source][1] - log_prob, arc
            best[target] = min(way, best.get(target, way))
        path, node = [], self.joints[-1]
        while node:
            path.append(best[node][2])
            node = self.sources[path[-1]]
        return TokenScores(*(column[path[::-1]] for column in scores))  # type: ignore[arg-type]

    def _forward(self, log_probs: Doubles) -> Doubles:
        sums = np.full(self.joints[-1] + 1, -np.inf)
        _sum_paths(self.sources, self.targets, np.ascontiguousarray(log_probs), sums)
        return sums


class _Paths:
    """Sentences as one graph of words, read from a set of places to the next set."""

    def __init__(self, sentences: Iterable[Wordings]) -> None:
        self.starts: list[int] = []
        self._arcs: list[list[tuple[str, int]]] = []  # From each place; "" says nothing.
        for wordings in sentences:
            self.starts.append(len(self._arcs))
            for choice in wordings:
                self._add([as_plain_text(list(option)) or [""] for option in choice])
            self._add([[_END]])
            self._arcs.append([])

    def _add(self, options: list[list[str]]) -> None:
        leave = len(self._arcs) + 1 + sum(len(option) - 1 for option in options)
        entry: list[tuple[str, int]] = []
        self._arcs.append(entry)
        for *words, last in options:
            arcs = entry
            for word in words:
                arcs.append((word, len(self._arcs)))
                self._arcs.append(arcs := [])
            arcs.append((last, leave))

    def onward(self, places: Places) -> dict[str, Places]:
        """Where each word leads. The least place always grows."""
        found: dict[str, set[int]] = defaultdict(set)
        waiting = sorted(places)
        while waiting:
            for word, target in self._arcs[waiting.pop()]:
                if not word and target not in places and target not in found[word]:
                    waiting.append(target)
                found[word].add(target)
        return {word: frozenset(targets) for word, targets in found.items() if word}


def build_trellis(sentences: Sequence[Wordings], readers: Sequence[Reader]) -> Trellis:
    sources, targets, joints = [], [], [0]
    scores: list[tuple[TokenScore, ...]] = []
    for wordings in sentences:
        arcs = list(_arcs(wordings, readers))
        # Node 0 is the start, and the end, which is the last arc's target, must come last.
        end = arcs[-1][1]
        last = max(target for _, target, _ in arcs)
        swapped = {end: last, last: end}
        sources += [joints[-1] + swapped.get(source, source) for source, _, _ in arcs]
        targets += [joints[-1] + swapped.get(target, target) for _, target, _ in arcs]
        scores += [score for _, _, score in arcs]
        joints.append(joints[-1] + last)
    return Trellis(
        np.array(sources, np.int32),
        np.array(targets, np.int32),
        np.array(joints, np.int32),
        [TokenScores.of(row[at] for row in scores) for at in range(len(readers))],
    )


def _arcs(
    wordings: Wordings, readers: Sequence[Reader]
) -> Iterator[tuple[int, int, tuple[TokenScore, ...]]]:
    paths = _Paths([wordings])
    # By least place: each set of places, the models' states there, and the node that they make.
    waiting: dict[int, dict[Places, dict[Hashable, int]]] = defaultdict(lambda: defaultdict(dict))
    waiting[0][frozenset([0])][tuple(reader.start for reader in readers)] = 0
    nodes, arcs = 1, 0
    while waiting:
        for places, sources in waiting.pop(min(waiting)).items():
            for word, after in paths.onward(places).items():
                if (arcs := arcs + len(sources)) > MOST_ARCS:
                    raise InputError(
                        f"{format_wordings(wordings)[:60]!r}: too many wordings to tell apart; "
                        "cut the sentence into shorter ones"
                    )
                known = waiting[min(after)][after]
                for states, source in sources.items():
                    steps = zip(readers, states, strict=True)  # type: ignore[call-overload]
                    scores, states = zip(*(r.step(state, word) for r, state in steps), strict=True)
                    target = known.setdefault(() if word == _END else states, nodes)
                    nodes += target == nodes
                    yield source, target, scores


def said_in(sentences: Sequence[Wordings], lines: Iterable[str]) -> set[int]:
    """The numbers of the sentences that have a wording among `lines`."""
    paths = _Paths(sentences)
    onward, starts = cache(paths.onward), frozenset(paths.starts)
    ends: set[int] = set()
    for line in lines:
        places = starts
        for word in (*line.split(), _END):
            if not (places := onward(places).get(word, frozenset())):
                break
        ends |= places
    return {int(number) - 1 for number in np.searchsorted(paths.starts, list(ends))}


@kernel
def _sum_paths(sources: Ints, targets: Ints, log_probs: Doubles, sums: Doubles) -> None:
    sums[sources[0]] = 0.0
    for arc in range(len(sources)):
        way, others = sums[sources[arc]] + log_probs[arc], sums[targets[arc]]
        high, low = max(way, others), min(way, others)
        sums[targets[arc]] = high + math.log10(1 + 10 ** (low - high)) if low > -math.inf else high
