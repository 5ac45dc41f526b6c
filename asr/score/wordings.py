"""The ways in which a transcript may be worded: sclite alternations, and optional joiners."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import combinations, product
from typing import NamedTuple

from asr.errors import InputError

Choice = tuple[tuple[str, ...], ...]  # Alternatives, each some words. Plain text has just one.
Wordings = tuple[Choice, ...]

_ALTERNATION = re.compile(r"\{([^{}]*)\}")
_SPACED_SLASH = re.compile(r"(?<!\S)/(?!\S)")
_NO_WORD = "@"
_MAX_PARTS = 8  # A token with more joiners than this is no word, and is compared whole.


class Arc(NamedTuple):
    source: int
    target: int
    key: str  # What is compared. An empty key says nothing.
    text: str  # What is shown.


def parse_wordings(text: str, normalize: Callable[[str], str] = str) -> Wordings:
    """Read `a { b / c d / @ } e`, normalising inside the markup, which would not survive it."""
    if "{" not in text and "}" not in text:
        return plain_wording(normalize(text))
    choices: list[Choice] = []
    for index, piece in enumerate(_ALTERNATION.split(text)):
        if "{" in piece or "}" in piece:
            raise InputError("a brace is unpaired or nested; write alternatives as { a / b }")
        if index % 2 == 0:
            options = [piece]
        else:
            # Where slashes are spaced, one inside a word (a date, say) belongs to the word.
            options = (
                _SPACED_SLASH.split(piece) if _SPACED_SLASH.search(piece) else piece.split("/")
            )
            options = ["" if option.strip() == _NO_WORD else option for option in options]
        choices.append(tuple(dict.fromkeys(tuple(normalize(each).split()) for each in options)))
    return tuple(choice for choice in choices if any(choice))


def plain_wording(text: str) -> Wordings:
    return ((tuple(text.split()),),)


def first_wording(text: str) -> str:
    """The text with each alternation replaced by its first alternative."""
    return " ".join(first_words(parse_wordings(text)))


def first_words(wordings: Wordings) -> list[str]:
    if len(wordings) == 1:
        return list(wordings[0][0])
    return [word for choice in wordings for word in choice[0]]


def all_words(wordings: Wordings) -> list[str]:
    return [word for choice in wordings for option in choice for word in option]


def has_alternatives(wordings: Wordings) -> bool:
    return sum(map(len, wordings)) > len(wordings)


def joined(word: str, joiner: str) -> str:
    return word.replace(joiner, "") if joiner else word


def spacings(text: str, joiner: str) -> list[str]:
    """The text with each joiner written as nothing or as a space, in every way."""
    first, *parts = text.split(joiner)
    return ["".join(each) for each in product([first], *((part, " " + part) for part in parts))]


def pieces(word: str, joiner: str, wanted: Collection[str]) -> list[Arc]:
    """Arcs for a word whole, and for each stretch between its joiners that is `wanted`."""
    parts = word.split(joiner) if joiner and word.count(joiner) < _MAX_PARTS else [word]
    arcs = [Arc(0, len(parts), joined(word, joiner), word)]
    for start, stop in combinations(range(len(parts) + 1), 2):
        if stop - start < len(parts) and (key := "".join(parts[start:stop])) in wanted:
            arcs.append(Arc(start, stop, key, joiner.join(parts[start:stop])))
    if len(arcs) > 1:  # Once one piece is heard, the rest may be wrong on its own.
        arcs += [Arc(at, at + 1, part, part) for at, part in enumerate(parts) if part not in wanted]
    return arcs


def letters(word: str, joiner: str) -> list[Arc]:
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
                arcs += [Arc(nodes[at + a], nodes[at + b], key, text) for a, b, key, text in word]
                at += width
        entry = leave
    return sorted(arcs, key=lambda arc: arc.target)
