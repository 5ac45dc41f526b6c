"""Taking a noun or adjective apart into a stem that the lexicon knows and its suffixes."""

from itertools import product

from persenrich.text import lexicon

_PLURALS = ("ها", "ان", "یان", "گان", "ات", "ا")
_DEGREES = ("تر", "ترین")
_PRONOUNS = ("م", "ت", "ش", "مان", "تان", "شان", "مون", "تون", "شون")
_ENDINGS = ("", "ی", "یی", "یم", "ید", "ین", "ند", "ن", "ه", "ست", "و", "رو", *_PRONOUNS)
_GLIDES = ("", "ی", "ا")  # کتاب‌هایش، خانه‌اش
_SUFFIXES = frozenset(map("".join, product(("", *_PLURALS, *_DEGREES), _GLIDES, _ENDINGS))) | {
    pronoun + clitic for pronoun in _PRONOUNS for clitic in "وهم"
}
_LONGEST_SUFFIX = max(map(len, _SUFFIXES))


def split_suffix(letters: str, avoid_short: bool = False) -> tuple[str, str]:
    """The commonest listed stem and what follows it: کتابهایش -> کتاب، هایش (book, PL-his).

    A word with no such stem comes back whole, unless it plainly ends in the plural ها.
    With `avoid_short`, a stem of two letters is the last resort: مامانم is not ما + مانم.
    """
    spellings, entries = lexicon.spellings(), lexicon.words()
    best, split = -1, (letters, "")
    for cut in range(max(2, len(letters) - _LONGEST_SUFFIX), len(letters)):
        suffix = letters[cut:]
        if suffix not in _SUFFIXES:
            continue
        # Before گان the stem loses its silent heh: ستاره، ستارگان (stars).
        stem = spellings.get(letters[:cut] + "ه" * suffix.startswith("گان"))
        if stem:
            weight = entries[stem].frequency * 30 ** min(cut, 5)  # Short stems fit by chance.
            if weight > best or (avoid_short and len(split[0]) < 3):
                best, split = weight, (stem, suffix)
        elif suffix.startswith("ها") and best < 0:
            split = letters[:cut], suffix
    return split


def is_plural(suffix: str) -> bool:
    return suffix.startswith(("ها", "ان", "یان", "گان", "ات")) and not suffix.startswith("اند")
