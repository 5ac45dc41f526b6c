"""Word errors when a word may be read as others: a spoken form as its written one, say.

Two stretches of words match if they have a reading in common. That is not transitive: a word with
two readings matches the words of both, and those do not match each other.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product
from math import prod

from asr.io.alternations import Choice, Wordings, first_words, plain_wording
from asr.score.align import CORRECT, AlignedWord, align_words, is_plain, word_graphs
from asr.score.lattice import closest_paths
from asr.score.wordings import Arc, joined

Reading = tuple[str, ...]  # A key for each of the words that it is read as.
Readings = Callable[[str], Collection[Reading]]
_Step = tuple[int, int, str]  # A word, between two places.
_Spans = dict[Reading, set[tuple[int, int]]]

_LONG = 300  # Words, from which an utterance is scored in parts.
_MOST_MATCHES = 500  # With more, searching the graphs is quicker than chaining the matches.
_LONGEST_RIVAL = 4
_PART, _ANCHOR = 30, 4  # A part is this long at least, and ends amid so many correct words.


def count_errors(
    reference: Wordings, hypothesis: Wordings, readings: Readings, joiner: str, sclite: bool
) -> int | None:
    """The word errors that readings leave. None means that they forgive nothing."""
    said, heard = first_words(reference), first_words(hypothesis)
    if max(len(said), len(heard)) > _LONG:
        parts = _parts(align_words(reference, hypothesis, joiner, sclite))
        return sum(_count_part(part, readings, joiner, sclite) for part in parts)
    if not sclite and is_plain(reference, hypothesis, joiner):
        steps = [[(at, at + 1, word) for at, word in enumerate(side)] for side in (said, heard)]
        if not (shared := _shared_spans(steps[0], steps[1], readings)):
            return None
        same = _places(said, joiner), _places(heard, joiner)
        shared += [(same[0][key], same[1][key]) for key in same[0].keys() & same[1].keys()]
        if sum(len(here) * len(there) for here, there in shared) <= _MOST_MATCHES:
            return _cheapest_chain(shared, len(said), len(heard))
    marked = tuple(_with_literals(choice, readings) for choice in reference)
    graphs = word_graphs(marked, hypothesis, joiner)
    steps = [
        [(arc.source, arc.target, arc.text) for arc in arcs if not isinstance(arc.text, _Literal)]
        for arcs in graphs
    ]
    if not (shared := _shared_spans(steps[0], steps[1], readings)):
        return None
    for number, sides in enumerate(shared):
        for arcs, spans in zip(graphs, sides, strict=True):
            arcs += [Arc(*span, f" {number}", "", must_match=True) for span in spans]
            arcs.sort(key=lambda arc: arc.target)
    return sum(not (a and b and a.key == b.key) for a, b in closest_paths(*graphs, sclite))


def read_alike(said: Sequence[str], heard: Sequence[str], readings: Readings) -> bool:
    """Whether two short runs of words have a reading in common."""
    first, second = (
        {sum(way, ()) for way in product(*map(readings, words))} for words in (said, heard)
    )
    return not first.isdisjoint(second)


@lru_cache(maxsize=100_000)
def plainest(choice: Choice, readings: Readings) -> Choice:
    """The alternatives, less those that read as another which has fewer readings.

    That other one shows which reading was meant, and the rest must not come in by the back door.
    """
    short = [option for option in choice if 0 < len(option) <= _LONGEST_RIVAL]
    short.sort(key=lambda option: prod(len(readings(word)) for word in option))
    vaguer = {b for a, b in combinations(short, 2) if read_alike(a, b, readings)}
    return tuple(option for option in choice if option not in vaguer)


class _Literal(str):
    """A word that matches by its letters alone."""


def _with_literals(choice: Choice, readings: Readings) -> Choice:
    kept = plainest(choice, readings) if choice[1:] else choice
    return tuple(option if option in kept else tuple(map(_Literal, option)) for option in choice)


def _shared_spans(
    said: list[_Step], heard: list[_Step], readings: Readings
) -> list[tuple[set[tuple[int, int]], set[tuple[int, int]]]]:
    """For each reading of both sides, where each has it; but not if only one word has it."""
    words = {word for _, _, word in (*said, *heard) if word}
    owners: dict[Reading, str] = {}
    wanted: set[Reading] = set()
    for word in words:
        for reading in readings(word):
            if owners.setdefault(reading, word) != word:
                wanted.add(reading)
    wanted.update(r for r in owners if r[1:] and (r[:1] in owners or r[:-1] in owners))
    if not wanted:
        return []
    first, second = (_spans(steps, readings, wanted) for steps in (said, heard))
    return [(first[reading], second[reading]) for reading in sorted(first.keys() & second.keys())]


def _spans(steps: list[_Step], readings: Readings, wanted: set[Reading]) -> _Spans:
    """The runs of words with a wanted reading. Steps come in order of where they end."""
    beginnings = {reading[:size] for reading in wanted for size in range(1, len(reading))}
    openers = wanted | beginnings
    found: _Spans = defaultdict(set)
    begun: dict[int, list[tuple[int, Reading]]] = defaultdict(list)
    for source, target, word in steps:
        if not word:
            begun[target] += begun[source]
            continue
        if source not in begun and openers.isdisjoint(readings(word)):
            continue
        for start, before in [(source, ()), *begun.get(source, ())]:
            for own in readings(word):
                if (reading := before + own) in wanted:
                    found[reading].add((start, target))
                if reading in beginnings:
                    begun[target].append((start, reading))
    return found


def _places(words: list[str], joiner: str) -> dict[str, set[tuple[int, int]]]:
    places = defaultdict(set)
    for at, word in enumerate(words):
        places[joined(word, joiner)].add((at, at + 1))
    return places


def _cheapest_chain(
    shared: Iterable[tuple[set[tuple[int, int]], set[tuple[int, int]]]], said: int, heard: int
) -> int:
    """The edit distance, given all that matches. Between matches, the longer side is the cost."""
    matches = sorted({pair for sides in shared for pair in product(*sides)})
    ends = [(0, 0, 0)]
    for (start, stop), (first, last) in [*matches, ((said, said), (heard, heard))]:
        least = said + heard
        for i, j, cost in reversed(ends):
            if cost < least and i <= start and j <= first:
                cost += start - i if start - i > first - j else first - j
                if cost < least:
                    least = cost
        ends.append((stop, last, least))
    return least


def _parts(alignment: Sequence[AlignedWord]) -> Iterator[Sequence[AlignedWord]]:
    start = correct = 0
    for at, word in enumerate(alignment):
        correct = correct + 1 if word.kind == CORRECT else 0
        if at - start >= _LONG or (at - start >= _PART and correct >= _ANCHOR):
            yield alignment[start : at - 1]
            start = at - 1
    yield alignment[start:]


def _count_part(part: Sequence[AlignedWord], readings: Readings, joiner: str, sclite: bool) -> int:
    errors = sum(word.kind != CORRECT for word in part)
    said, heard = (plain_wording(" ".join(word[side] for word in part)) for side in (1, 2))
    left = count_errors(said, heard, readings, joiner, sclite) if errors else None
    return errors if left is None else min(errors, left)
