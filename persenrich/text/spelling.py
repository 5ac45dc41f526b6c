"""One spelling for each word, whether its parts were written joined, apart or with a half-space."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from persenrich.text import lexicon
from persenrich.text.letters import ALPHABET, LETTER_NAMES, NON_JOINING, ZWNJ, attach, fold_letters
from persenrich.text.nouns import AFTER_SILENT_HEH, CLITICS, COMPARATIVES, PLURALS, part_suffix
from persenrich.text.verbs import all_verbs, analyze_verb, conjugate, conjugate_spoken

_BEFORE_CLITIC = re.compile(f"(?<![هی]){ZWNJ}(?=(?:{'|'.join(CLITICS)})و?$)")
# Frequent words that the lexicon lists either way: همین‌طور is parted, همینجا and بیشتر are not.
_SETTLED = re.compile(
    "(این|اون|آن|همین|همون|همان)(?:(طوری?ه?|جوری?ه?|قدر)|جا(?:ست|یی|م|رو)?|که)"
    f"|(?:بیش|کم|به)(?:{'|'.join(COMPARATIVES)})|(?:یک|سی|چهار|شش|هفت|هشت|نه)صد"
)
_FREE_SUFFIXES = PLURALS | {"تر", "تری", "ترین"}
_HEH_SUFFIXES = AFTER_SILENT_HEH | {"ی"}
_YEH_SUFFIXES = ("ام", "ات", "اش", "اند", "ایم", "اید")
# Its letters may be another word's: سه‌ام is not سهام 'shares'.
_HEH_AND_SUFFIX = re.compile(f"(?:ه{ZWNJ}(?:{'|'.join(AFTER_SILENT_HEH)})|{ZWNJ}ام)$")
_IDLE_HALF_SPACE = re.compile(f"(?<![{ALPHABET}]){ZWNJ}|(?<=[{NON_JOINING}]){ZWNJ}|{ZWNJ}+$")
_WRITTEN_EZAFE = re.compile(f"(?<=ه)(?:{ZWNJ}[یء]|ء)+$")
_STRETCHED = re.compile(f"([{ALPHABET}])\\1{{2,}}")
_HAMZA_FOR_YEH = re.compile("(?<=[او])(?<!اسرا)(?<!سو)ئ(?=ی)")
_DOUBLED_GLIDE = re.compile(f"می{ZWNJ}?ی(?=ا(?:ر?(?:م|ی|یم|ین|ید|ن)|د|ره)$)")  # می‌یاد for میاد
_RIVAL_HAMZAS = {"رییس": "رئیس", "مساله": "مسئله", "مسوول": "مسئول", "هیات": "هیئت"}
_RIVAL_HAMZA = re.compile("^(?:" + "|".join(_RIVAL_HAMZAS) + ")")
_MAY_BE_MISSPELT = re.compile(
    "|".join(each.pattern for each in (_STRETCHED, _HAMZA_FOR_YEH, _DOUBLED_GLIDE, _RIVAL_HAMZA))
)

_LIKE_VERBS = frozenset(("میدون",))  # 'square', far oftener than 'they run'
_PREVERBS = frozenset(("بر", "در", "باز", "فرا", "فرو", "وا", "ور"))
_DURATIVES = frozenset(("می", "نمی", *(p + m for p in _PREVERBS for m in ("می", "نمی"))))
# ای after these is the vocative 'O', and تر the adjective 'wet'.
_NO_SUFFIX = frozenset(("که", "به", "بی", "چه", "نه", "و", "از", "با", "را", "یا", "تا"))
_AFFIXES = _DURATIVES | _PREVERBS | _FREE_SUFFIXES | _HEH_SUFFIXES
_LONGEST_WORD = 40
_SPOKEN_ENDINGS = ("و", "ا", "ت", "ش")  # The object mark, the plural, 'your' and 'his'.
_HOST_ODDS = 100


@lru_cache(maxsize=1_000_000)
def spell(token: str) -> str:
    """One token in the spelling that the language model and the parser see."""
    word = fold_letters(token).lower()
    for _ in range(4):  # One change can expose another, as when a vowel mark hid a suffix.
        word, before = _respell(word), word
        if word == before:
            break
    return word


def _respell(word: str) -> str:
    if ZWNJ in word or "ء" in word:
        word = _WRITTEN_EZAFE.sub("", _IDLE_HALF_SPACE.sub("", word))
    if _MAY_BE_MISSPELT.search(word):
        word = _HAMZA_FOR_YEH.sub("ی", _STRETCHED.sub(r"\1", word))
        word = _DOUBLED_GLIDE.sub("می", word)
        word = _RIVAL_HAMZA.sub(lambda match: _RIVAL_HAMZAS[match[0]], word)
    letters = word.replace(ZWNJ, "")
    if not 2 < len(letters) <= _LONGEST_WORD or letters.isascii():
        return word
    if match := _SETTLED.fullmatch(letters):
        return match[1] + ZWNJ + match[2] if match[2] else letters
    listed = listed_spelling(word)
    may_be_verb = f"می{ZWNJ}" in word or not (listed or f"{ZWNJ}ها" in word)
    if may_be_verb and (verb := _spell_verb(letters)):
        return verb
    if listed and not _is_doubtful(listed) and not _HEH_AND_SUFFIX.search(word):
        return _IDLE_HALF_SPACE.sub("", listed)
    return _BEFORE_CLITIC.sub("", word) if ZWNJ in word else part_suffix(word)


def _is_doubtful(listed: str) -> bool:
    """Whether other words have these letters: حرفه‌ای and حرف‌های, لی‌لی and لیلی."""
    first, _, last = listed.rpartition(ZWNJ)
    return last in ("ای", "های", first)


def listed_spelling(word: str) -> str | None:
    """The lexicon's word with these letters, unless they far likelier spell another with an ending.

    پسرو is پسر 'boy' as an object, and hardly ever پس‌رو 'regressive'.
    """
    listed = lexicon.spellings().get(word.replace(ZWNJ, ""))
    if listed and ZWNJ in listed and ZWNJ not in word and word[3:].endswith(_SPOKEN_ENDINGS):
        host, compound = lexicon.words().get(word[:-1]), lexicon.words()[listed]
        if host and host.frequency > _HOST_ODDS * (compound.frequency + 1):
            return None
    return listed


def _spell_verb(letters: str) -> str | None:
    """The half-space after می, or before a perfect ending; but بافتهای is 'the tissues of'."""
    if "می" not in letters[:6] and not letters.endswith(("هام", "هایم", "هاید", "هاند")):
        return None
    if letters in _LIKE_VERBS:
        return None
    for form in analyze_verb(letters):
        for spelling in (conjugate(form), *(spoken for spoken, _ in conjugate_spoken(form))):
            is_sure = f"می{ZWNJ}" in spelling or (form.verb.everyday and ZWNJ in spelling)
            if is_sure and spelling.replace(ZWNJ, "") == letters:
                return spelling
    return None


def join_affixes(tokens: list[str]) -> list[str]:
    """Join prefixes and suffixes that were typed as words: می روم، کتاب ها، رفته اند."""
    if _AFFIXES.isdisjoint(tokens):
        return tokens
    joined: list[str] = []
    after_affix = False
    for at, token in enumerate(tokens):
        is_affix = token in _AFFIXES
        if (is_affix or after_affix) and not _is_letter(token, tokens[at + 1 : at + 3]):
            while joined and (word := _join(joined[-1], token)):
                joined.pop()
                token, is_affix = word, word in _AFFIXES
        joined.append(token)
        after_affix = is_affix
    return joined


def affix_patterns() -> Iterator[tuple[str, str, str]]:
    """What `join_affixes` does to two words, as data for a decoder that has no lexicon.

    Each is a regular expression for the left word, one for the right, and what stands between them.
    """

    def any_of(words: Iterable[str]) -> str:
        return f"(?:{'|'.join(sorted(words))})"

    letter, host = f"[{ALPHABET}]", f"(?!{any_of(_NO_SUFFIX)}$).*"
    yield any_of(_DURATIVES - {"می"}), f"{letter}.*", ZWNJ
    yield "می", f"{letter}.*[متدنهیش]", ZWNJ  # Only before the end of a verb, as it is 'wine' too.
    for preverb in sorted(_PREVERBS):
        verbs = [verb for verb in all_verbs() if verb.preverb == preverb]
        stems = {s for v in verbs for s in (v.past, v.present, *v.spoken_past, *v.spoken_present)}
        if stems:
            yield preverb, f"ن?می{ZWNJ}?{any_of(stems)}.{{0,5}}", ""
    yield "بیش|کم", any_of(_FREE_SUFFIXES & COMPARATIVES), ""
    yield f"{host}[{NON_JOINING}]", any_of(_FREE_SUFFIXES), ""
    yield host + letter, any_of(_FREE_SUFFIXES), ZWNJ
    yield f"{host}ه", any_of(AFTER_SILENT_HEH), ZWNJ
    yield f"{host}ی", any_of(_YEH_SUFFIXES), ZWNJ


def _is_letter(token: str, after: list[str]) -> bool:
    """دستگاه ام آر آی 'the MRI machine'"""
    return token in ("ام", "ای") and next((t for t in after if t != "."), "") in LETTER_NAMES


def _join(left: str, right: str) -> str | None:
    if left not in _AFFIXES and right not in _AFFIXES:
        return None
    if left[-1] not in ALPHABET or right[0] not in ALPHABET or len(left) > _LONGEST_WORD:
        return None
    if left in _DURATIVES:
        # On its own می is 'wine'.
        is_prefix = left != "می" or analyze_verb(left + right) or right not in lexicon.words()
        return spell(attach(left, right)) if is_prefix else None
    if left in _PREVERBS and right.startswith(("می", "نمی")):
        is_preverb = any(form.verb.preverb == left for form in analyze_verb(left + right))
        return spell(left + right) if is_preverb else None
    if left in _NO_SUFFIX:
        return None
    if right in _FREE_SUFFIXES or (left[-1] == "ه" and right in _HEH_SUFFIXES):
        return spell(attach(left, right))
    if left[-1] == "ی" and right in _YEH_SUFFIXES:
        return spell(attach(left, right))
    return None
