"""Test text as the LM sees it, with all the wordings of each `{ a / b }`."""

import re

from asr.io.alternations import ALTERNATION, find_wordings, first_words, format_wordings
from asr.io.tags import without_tags
from persenrich.text import lm_sentences, normalize

_ALTERNATION_OR_STOP = re.compile(rf"{ALTERNATION.pattern}|(?P<stop>[.!?؟۔…]+[»)\]”]*)")
_CONTEXT_CHARS = 200


def normalize_wordings(text: str) -> str:
    if "{" not in text:
        return normalize(text)
    return format_wordings(find_wordings(without_tags(text)[0], normalize))


def worded_sentences(line: str) -> list[str]:
    """`lm_sentences`, for a line that may have alternations. No sentence ends inside one."""
    if not ALTERNATION.search(line):
        return lm_sentences(line)
    parts, start = [], 0
    for mark in _ALTERNATION_OR_STOP.finditer(line):
        if mark["stop"] and _ends_sentence(line[start : mark.end()], line[mark.end() :]):
            parts.append(line[start : mark.end()])
            start = mark.end()
    return list(filter(None, map(normalize_wordings, [*parts, line[start:]])))


def _ends_sentence(before: str, after: str) -> bool:
    """A dot may also belong to initials, a number or an address."""
    before, after = (
        ALTERNATION.sub(lambda each: " ".join(first_words(find_wordings(each[0]))), text)
        for text in (before, after[:_CONTEXT_CHARS])
    )
    return lm_sentences(before + after) == lm_sentences(before) + lm_sentences(after)
