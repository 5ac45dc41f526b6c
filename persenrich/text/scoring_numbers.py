"""One wording for each number, for scores. A reference in digits does not say how it was read."""

from collections.abc import Iterator

from persenrich.text.number_words import SCALES, SPOKEN_VALUES, cardinal, ordinal, value_of
from persenrich.text.tokens import normalize, spoken_words

_WRITTEN = {
    shape(spoken): shape(cardinal(value))
    for spoken, value in SPOKEN_VALUES.items()
    for shape in (str, ordinal, lambda word: ordinal(word) + "ین")
}
_FRACTIONS = {"دهم": 10, "صدم": 100, "هزارم": 1000}
_PER_CENT = {"صددرصد": ["صد", "درصد"]}
_TELLING = frozenset((*_WRITTEN, *_PER_CENT, *SCALES, "صد"))
_LONGEST_COUNT = 5  # words, as in نهصد و نود و نه


def normalize_for_scoring(text: str) -> str:
    """`normalize`, and then پونصد is پانصد, and یک و نیم میلیون is یک میلیون و پانصد هزار."""
    text = normalize(text)
    if _TELLING.isdisjoint(words := text.split()):
        return text
    written = [part for word in words for part in _PER_CENT.get(word, [_WRITTEN.get(word, word)])]
    same = _spell_out_fractions(list(_join_per_cent(written)))
    return text if same == words else " ".join(spoken_words(same))


def _join_per_cent(words: list[str]) -> Iterator[str]:
    """پنج در صد -> پنج درصد; but پنج در صد و بیست is 5 by 120."""
    at = 0
    while at < len(words):
        is_counted = at and (_is_number(words[at - 1]) or words[at - 1] in ("چند", *_FRACTIONS))
        is_per_cent = is_counted and words[at : at + 2] == ["در", "صد"]
        if is_per_cent and not (_has_addend(words, at + 2, 100) or _is_scale(words, at + 2)):
            yield "درصد"
            at += 2
        else:
            yield words[at]
            at += 1


def _spell_out_fractions(words: list[str]) -> list[str]:
    """دو و سه دهم میلیون -> دو میلیون و سیصد هزار"""
    said: list[str] = []
    at = 0
    while at < len(words):
        word, at = words[at], at + 1
        size = SCALES.get(word)
        if size and words[at : at + 2] == ["و", "نیم"] and not _is_scale(words, at + 2):
            said += word, "و", *cardinal(size // 2).split()  # یک میلیون و نیم
            at += 2
        elif size and (fraction := _fraction(said, size)) and not _has_addend(words, at, size):
            start, value = fraction
            has_whole = start > 1 and said[start - 1] in ("و", "ممیز") and value_of(said[start - 2])
            said[start - bool(has_whole) :] = [word, "و"] * bool(has_whole) + cardinal(
                value
            ).split()
        else:
            said.append(word)
    return said


def _fraction(words: list[str], size: int) -> tuple[int, int] | None:
    """Where the fraction that ends these words starts, and what that much of `size` is."""
    end = len(words) - 1
    if words[-1:] == ["نیم"]:
        return end, size // 2
    parts = _FRACTIONS.get(words[-1], 0) if words else 0
    for start in range(max(end - _LONGEST_COUNT, 0), end):
        count = sum(map(value_of, words[start:end]))
        if 0 < count < parts and cardinal(count).split() == words[start:end]:
            return start, size * count // parts
    return None


def _is_number(word: str) -> bool:
    return bool(value_of(word)) or word in ("صفر", "نیم")


def _is_scale(words: list[str], at: int) -> bool:
    return at < len(words) and words[at] in SCALES


def _has_addend(words: list[str], at: int, value: int) -> bool:
    """Whether the words from here on add to the number that ends before them."""
    return at + 1 < len(words) and words[at] == "و" and 0 < value_of(words[at + 1]) < value
