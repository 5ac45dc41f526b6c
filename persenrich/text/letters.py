"""One code point for each Persian letter, and the half-space."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

ZWNJ = "\u200c"
ALPHABET = "آابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهیئء"
# These never join the next letter, so a half-space after one is invisible.
NON_JOINING = "آادذرزژوء"
# The Latin letters as Persian spells them out, less those that are also everyday words.
LETTER_NAMES = frozenset("آر آی اچ اس اف ال ان ایکس تی جی دبلیو کیو".split())

_SAME_LETTER = dict(
    zip(
        "كيىۀۂةۃہھەأإٱؤ٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹’",
        "کییهههههههاااو" + "0123456789" * 2 + "'",
        strict=True,
    )
)
# Word processors and subtitle editors put these where a half-space is meant.
_HALF_SPACE_STAND_INS = "\u200b\u200e\u200f\u00ac\u00ad"
_FOLDS = {**_SAME_LETTER, **dict.fromkeys(_HALF_SPACE_STAND_INS, ZWNJ), "\u0640": ""}
_UNUSUAL = re.compile(f"[^{ALPHABET}{ZWNJ}\\x20-\\x7e\\t\\n]")
# NFKC would put a space before these lone vowel marks, and so break their word.
_SPACING_VOWELS = re.compile("[\ufc5e-\ufc63\ufe70-\ufe7f]")


def fold_letters(text: str) -> str:
    """Persian letters and ASCII digits, with no vowel marks, tatweel or direction marks."""
    if not _UNUSUAL.search(text):
        return text
    composed = unicodedata.normalize("NFKC", _SPACING_VOWELS.sub("", text))
    return _UNUSUAL.sub(lambda match: _fold(match[0]), composed)


@cache
def _fold(character: str) -> str:
    if character in _FOLDS:
        return _FOLDS[character]
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf"):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Lo" and "\u0600" <= character <= "\u077f":
        folded = _hazm_letters()(character)
        return folded if len(folded) == 1 and folded in ALPHABET else character
    return character


@cache
def _hazm_letters() -> Callable[[str], str]:
    """hazm's folding of Urdu, Kurdish and Sindhi letters, loaded only for text that has them."""
    from hazm import Normalizer

    normalizer = Normalizer(correct_spacing=False, decrease_repeated_chars=False, seperate_mi=False)
    return normalizer.normalize  # type: ignore[no-any-return]


def attach(stem: str, suffix: str) -> str:
    """Join with a half-space, where one would show."""
    return stem + suffix if stem[-1] in NON_JOINING else stem + ZWNJ + suffix
