"""Putting together words that were heard in parts, by rules that a language gives as data."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from asr.decode.hypothesis import Word

JOINED_WITHIN = 20  # Frames. Words that lie further apart are never parts of one.


class Join(NamedTuple):
    """Two neighbours that match these regular expressions in full are one word."""

    left: str
    right: str
    joint: str  # What is written between them.


def rejoined(parts: Iterable[Word], joins: Sequence[Join]) -> tuple[Word, ...]:
    """From left to right, by the first rule that fits. So only the last word can still change."""
    if not joins:
        return tuple(parts)
    words: list[Word] = []
    for word in parts:
        if words and (joint := _joint(words[-1], word, joins)) is not None:
            head = words.pop()
            sure = [each.confidence for each in (head, word) if each.confidence is not None]
            word = Word(
                head.text + joint + word.text, head.start, word.end, min(sure, default=None)
            )
        words.append(word)
    return tuple(words)


def _joint(left: Word, right: Word, joins: Sequence[Join]) -> str | None:
    if right.start - left.end < JOINED_WITHIN:
        for join in joins:
            if re.fullmatch(join.right, right.text) and re.fullmatch(join.left, left.text):
                return join.joint
    return None
