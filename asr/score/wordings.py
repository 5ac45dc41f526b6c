"""The ways in which a transcript may be worded, as a graph: alternations and optional joiners."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import combinations, product
from operator import itemgetter
from typing import NamedTuple

from asr.io.alternations import Wordings

_MAX_PARTS = 8  # A token with more joiners than this is no word, and is compared whole.


class Arc(NamedTuple):
    source: int
    target: int
    key: str  # What is compared. An empty key says nothing.
    text: str  # What is shown.
    must_match: bool = False  # A short cut, which cannot be substituted or left out.


_TARGET = itemgetter(1)
_arc = partial(tuple.__new__, Arc)  # Several times quicker than calling Arc.


def joined(word: str, joiner: str) -> str:
    return word.replace(joiner, "") if joiner else word


def spacings(text: str, joiner: str) -> list[str]:
    """The text with each joiner written as nothing or as a space, in every way."""
    first, *parts = text.split(joiner)
    return ["".join(each) for each in product([first], *((part, " " + part) for part in parts))]


def pieces(word: str, joiner: str, wanted: Collection[str]) -> list[Arc]:
    """Arcs for a word whole, and for each stretch between its joiners that is `wanted`."""
    if not (joiner and 0 < word.count(joiner) < _MAX_PARTS):
        return [Arc(0, 1, joined(word, joiner), word)]
    parts = word.split(joiner)
    arcs = [Arc(0, len(parts), joined(word, joiner), word)]
    for start, stop in combinations(range(len(parts) + 1), 2):
        if stop - start < len(parts) and (key := "".join(parts[start:stop])) in wanted:
            arcs.append(Arc(start, stop, key, joiner.join(parts[start:stop])))
    if len(arcs) > 1:  # Once one piece is heard, the rest may be wrong on its own.
        arcs += [Arc(at, at + 1, part, part) for at, part in enumerate(parts) if part not in wanted]
    return arcs


@lru_cache(maxsize=50_000)
def letters(word: str, joiner: str) -> Sequence[Arc]:
    """Arcs that spell a word and the space after it. A joiner is a space or nothing."""
    arcs = []
    for at, letter in enumerate(word + " "):
        keys = ("", " ") if letter == joiner else (letter,)
        arcs += [Arc(at, at + 1, key, key) for key in keys]
    return arcs


def graph(wordings: Wordings, spell: Callable[[str], Sequence[Arc]]) -> list[Arc]:
    """All the wordings as one graph, with the arcs that `spell` gives for each word."""
    arcs: list[Arc] = []
    entry = 0
    for choice in wordings:
        if len(choice) == 1 and choice[0]:  # Most text is plain, and its nodes come in turn.
            for word in map(spell, choice[0]):
                arcs += [
                    _arc((entry + a, entry + b, key, text, False)) for a, b, key, text, _ in word
                ]
                entry += max(map(_TARGET, word))
            continue
        options = [[spell(word) for word in option] or [[Arc(0, 1, "", "")]] for option in choice]
        spans = [[max(arc.target for arc in word) for word in option] for option in options]
        # Alternatives share their first and last nodes, and number the inner ones in turn.
        leave = entry + 1 + sum(sum(span) - 1 for span in spans)
        inner = entry + 1
        for option, span in zip(options, spans, strict=True):
            nodes = [entry, *range(inner, inner + sum(span) - 1), leave]
            inner += sum(span) - 1
            at = 0
            for word, width in zip(option, span, strict=True):
                arcs += [
                    Arc(nodes[at + a], nodes[at + b], key, text) for a, b, key, text, _ in word
                ]
                at += width
        entry = leave
    return sorted(arcs, key=_TARGET)
