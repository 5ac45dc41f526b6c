"""Persian names for a PDF figure, where Matplotlib sets each letter alone and left to right."""

import re
import unicodedata
from functools import cache

import matplotlib

from persenrich.experiment.report.markup import PERSIAN_PHRASE

_FORMS = {(0, 0): "<isolated>", (1, 0): "<final>", (0, 1): "<initial>", (1, 1): "<medial>"}


def as_drawn(text: str) -> str:
    """With each Persian phrase in its joined forms, from its last letter to its first."""
    if matplotlib.__version_info__ >= (3, 11):  # It shapes text itself.
        return text
    return PERSIAN_PHRASE.sub(lambda phrase: _reversed(_joined(phrase[0])), text)


@cache
def _shapes() -> dict[tuple[str, str], str]:
    shapes = {}
    for shape in map(chr, [*range(0xFB50, 0xFC00), *range(0xFE80, 0xFEFD)]):
        if parts := unicodedata.decomposition(shape).split():
            shapes["".join(chr(int(code, 16)) for code in parts[1:]), parts[0]] = shape
    return shapes


def _joined(phrase: str) -> str:
    shapes = _shapes()
    letters = re.findall("ل[اآأإ]|.", "".join(c for c in phrase if not unicodedata.combining(c)))
    links = [
        (first, "<initial>") in shapes and (second, "<final>") in shapes
        for first, second in zip(["", *letters], [*letters, ""], strict=True)
    ]
    forms = (_FORMS[links[at], links[at + 1]] for at in range(len(letters)))
    shaped = (shapes.get(pair, pair[0]) for pair in zip(letters, forms, strict=True))
    return "".join(shaped).replace("\u200c", "")


def _reversed(phrase: str) -> str:
    return "".join(reversed(re.findall(r"\d+|.", phrase)))
