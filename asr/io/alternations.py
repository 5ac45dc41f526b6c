"""References that allow several wordings, in sclite's notation: `a { b / c d / @ } e`."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

from asr.errors import InputError

Choice = tuple[tuple[str, ...], ...]  # Alternatives, each some words. Plain text has just one.
Wordings = tuple[Choice, ...]

# In running text, where other braces are punctuation or subtitle markup.
ALTERNATION = re.compile(r"\{([^{}/\\]*/[^{}]*)\}")

_BRACES = re.compile(r"\{([^{}]*)\}")
_SPACED_SLASH = re.compile(r"(?<!\S)/(?!\S)")
_NO_WORD = "@"
_REACH = 4  # How many words on each side of a brace a normaliser may look at together.
_MOST_MERGED = 1000


def parse_wordings(text: str, normalize: Callable[[str], str] = str) -> Wordings:
    """Read `a { b / c d / @ } e`, normalising inside the markup, which would not survive it."""
    if "{" not in text and "}" not in text:
        return plain_wording(normalize(text))
    if not {"{", "}"}.isdisjoint(_BRACES.sub("", text)):
        raise InputError("a brace is unpaired or nested; write alternatives as { a / b }")
    return _normalized(list(_options(text, _BRACES)), normalize)


def find_wordings(text: str, normalize: Callable[[str], str] = str) -> Wordings:
    """The wordings of running text, each with the words that `normalize` gives it as a whole.

    A normaliser may join or respell words across a brace. The alternatives then take in their
    neighbours.
    """
    spell = cache(lambda words: normalize(" ".join(words)).split())
    pieces = [each for each in _options(text, ALTERNATION) if any(map(str.strip, each))]
    merged: list[list[str]] = []
    for at, options in enumerate(pieces):
        endings = {tuple(each.split()[-_REACH:]) for each in merged[-1]} if at else ()
        pairs = product(endings, _openings(pieces[at:]) if normalize is not str else ())
        if all(spell(left + right) == spell(left) + spell(right) for left, right in pairs):
            merged.append(options)
        elif len(merged[-1]) * len(options) <= _MOST_MERGED:
            merged[-1] = [f"{left} {right}" for left, right in product(merged[-1], options)]
        else:
            raise InputError(
                f"{text[:60]!r}: over {_MOST_MERGED:,} spellings of one phrase; "
                "write it as one { a / b } with fewer alternatives"
            )
    return _normalized(merged, normalize)


def format_wordings(wordings: Wordings) -> str:
    choices = ([" ".join(option) or _NO_WORD for option in choice] for choice in wordings)
    return " ".join(f"{{ {' / '.join(each)} }}" if each[1:] else each[0] for each in choices)


def _options(text: str, braces: re.Pattern[str]) -> Iterator[list[str]]:
    for index, piece in enumerate(braces.split(text)):
        if index % 2 == 0:
            yield [piece]
            continue
        # Where slashes are spaced, one inside a word (a date, say) belongs to the word.
        options = _SPACED_SLASH.split(piece) if _SPACED_SLASH.search(piece) else piece.split("/")
        yield ["" if option.strip() == _NO_WORD else option for option in options]


def _normalized(pieces: list[list[str]], normalize: Callable[[str], str]) -> Wordings:
    choices = (dict.fromkeys(tuple(normalize(o).split()) for o in options) for options in pieces)
    return tuple(tuple(choice) for choice in choices if any(choice))


def _openings(pieces: list[list[str]]) -> Iterator[tuple[str, ...]]:
    """The words that these pieces may begin with."""
    for options in pieces:
        yield from (tuple(each.split()[:_REACH]) for each in options)
        if all(map(str.strip, options)):
            return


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
