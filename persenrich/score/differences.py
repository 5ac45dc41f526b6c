"""What kind of difference lies between a few words and what was heard for them."""

import re
from functools import cache, lru_cache

from asr.score.readings import read_alike
from persenrich.score.register import verb_forms, written_readings, written_spellings
from persenrich.text import ZWNJ, lexicon
from persenrich.text.nouns import CLITICS
from persenrich.text.number_words import SCALES, cardinal, ordinal

Words = tuple[str, ...]

_SAME_SOUND = str.maketrans("صثذضظطحغعئءآ", "سسزززتهقاااا", ZWNJ)
_SILENT_VAV = re.compile("خو(?=[اردش])")  # خواب، خورد
_LEANING = frozenset(("را", "رو", "است", "ست", "ها", "های", "ی", "ای", "ام", "اش", "ش", "اند"))
_ENDINGS = re.compile(
    f"(?:تر(?:ین)?)?(?:ها|ا|ان)?(?:ا?ی?ی)?(?:ا?(?:{'|'.join(CLITICS)}))?"
    "(?:ه?ه|ا?ست?|و|ر[وا]?|م|ن|ند|ی[مدن])?"
)
_VERB_ENDING = re.compile("(?:ی[مدن]|ند|[میدهن])$")
# Tenses that differ in their endings alone.
_PLAINEST_TENSE = {
    "perfect": "past",
    "infinitive": "past",
    "imperfect_perfect": "imperfect",
    "imperative": "subjunctive",
    "bare_imperative": "bare",
}
_ALSO_OTHER_WORDS = frozenset(("یک", "یه", "نه", "یکم"))  # 'a', 'no' and 'a little'


@lru_cache(maxsize=500_000)
def difference(said: Words, heard: Words) -> str | None:
    """The first kind that accounts for all of it, or None. One side may have no words."""
    if not (said and heard):
        if is_number(*said):
            return "number"
        return "ending" if _LEANING.issuperset(said + heard) else None
    if _letters(said) == _letters(heard):
        return "spacing"
    if read_alike(said, heard, written_readings):
        return "register"
    if not _spacings(said).isdisjoint(_spacings(heard)):
        return "spacing"
    if not _sounds(said).isdisjoint(_sounds(heard)):
        return "sound"
    if len(said) == len(heard) == 1 and (is_number(*said) or _are_numerals(*said, *heard)):
        return "number"
    is_one_word = _LEANING.issuperset(said[1:] + heard[1:])
    if is_one_word and _share_a_stem(said[0], heard[0]):
        return "ending"
    return "ending" if len(said + heard) == 2 and _LEANING.issuperset(said + heard) else None


def is_number(*words: str) -> bool:
    return bool(words) and _are_numerals(*words) and _ALSO_OTHER_WORDS.isdisjoint(words)


def _are_numerals(*words: str) -> bool:
    return all(not _numerals().isdisjoint(written_readings(word)) for word in words)


@cache
def _numerals() -> frozenset[tuple[str]]:
    values = (*range(20), *range(20, 100, 10), *range(100, 1000, 100))
    cardinals = [*map(cardinal, values), *SCALES]
    words = cardinals + [ordinal(word) + ending for word in cardinals for ending in ("", "ین")]
    words += [f"{word}تا" for word in cardinals]
    return frozenset((word.replace(ZWNJ, ""),) for word in words)


def _letters(words: Words) -> str:
    return "".join(words).replace(ZWNJ, "")


def _spacings(words: Words) -> set[str]:
    """به loses its ه when it is joined: بخاطر."""
    return {
        _letters(words),
        *(["ب" + _letters(words[1:])] if words[0] == "به" and words[1:] else []),
    }


def _sounds(words: Words) -> set[str]:
    return {_SILENT_VAV.sub("خ", each).translate(_SAME_SOUND) for each in _spacings(words)}


def _share_a_stem(said: str, heard: str) -> bool:
    verbs = [
        {(form.verb, _PLAINEST_TENSE.get(form.tense, form.tense), form.negated) for form in forms}
        for forms in map(verb_forms, (said, heard))
    ]
    if all(verbs):
        return not verbs[0].isdisjoint(verbs[1])
    return not _stems(said, True).isdisjoint(_stems(heard, False))


@lru_cache(maxsize=500_000)
def _stems(word: str, is_said: bool) -> frozenset[str]:
    """What may be left of a word without its endings."""
    stems, is_verb, listed = set(), verb_forms(word), lexicon.spellings()
    for spelling in written_spellings(word):
        stems.add(letters := spelling.replace(ZWNJ, ""))
        if is_verb and len(letters) > 3:
            stems.add(_VERB_ENDING.sub("", letters))
        # A word of the dictionary that was said is whole: گلابی 'pear' is no گلاب 'rose water'.
        if is_said and (is_verb or letters in listed):
            continue
        for at in range(3 if letters in listed else 2, len(letters)):
            if _ENDINGS.fullmatch(letters[at:]) and (letters[:at] in listed or not is_said):
                stems.add(letters[:at])
    return frozenset(stems)
