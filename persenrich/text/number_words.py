"""The words of numbers, and one spelling for each number however its words were typed."""

import re
from functools import lru_cache

from persenrich.text.letters import LETTER_NAMES, ZWNJ

_SMALL = (
    "صفر یک دو سه چهار پنج شش هفت هشت نه ده یازده دوازده سیزده چهارده پانزده شانزده هفده هجده نوزده"
).split()
_TENS = "- - بیست سی چهل پنجاه شصت هفتاد هشتاد نود".split()
_HUNDREDS = "- صد دویست سیصد چهارصد پانصد ششصد هفتصد هشتصد نهصد".split()
SCALES = {"تریلیون": 10**12, "میلیارد": 10**9, "میلیون": 10**6, "هزار": 1000}


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10], number % 10
    elif number < 1000:
        head, rest = _HUNDREDS[number // 100], number % 100
    else:
        name, size = next(scale for scale in SCALES.items() if number >= scale[1])
        count, rest = divmod(number, size)
        head = name if (count, size) == (1, 1000) else f"{cardinal(count)} {name}"
    return f"{head} و {cardinal(rest)}" if rest else head


def ordinal(words: str) -> str:
    if words.endswith("سه"):
        return words[:-1] + "وم"
    return words + (f"{ZWNJ}ام" if words.endswith("ی") else "م")


# Spoken forms are parts of numbers too, though they keep their spelling for the recogniser's sake.
SPOKEN_VALUES = {
    **{"چار": 4, "شیش": 6, "چارده": 14, "پونزده": 15, "شونزده": 16, "هیفده": 17, "هیجده": 18},
    **{"هیژده": 18, "پنجا": 50, "چارصد": 400, "پونصد": 500, "شیشصد": 600, "هفصد": 700, "هشصد": 800},
}
_VALUES: dict[str, int] = {
    **{cardinal(n): n for n in (*range(20), *range(20, 100, 10), *range(100, 1000, 100))},
    **SCALES,
    "یکصد": 100,
    **SPOKEN_VALUES,
}
_RIVALS = {
    **{"هژده": "هجده", "ملیارد": "میلیارد"},
    **{"دوصد": "دویست", "سهصد": "سیصد", "پنجصد": "پانصد"},
}
# What each word makes with a صد after it.
_TIMES_HUNDRED = {
    **{_SMALL[n]: _HUNDREDS[n] for n in range(2, 10)},
    **{"یک": "یکصد", "سی": "سیصد", "پان": "پانصد", "پون": "پونصد", "شیش": "شیشصد", "چار": "چارصد"},
}
# The number after these names something, so صد begins another: ساعت هفت صد نفر آمدند.
_LABELS = frozenset("ساعت کلاس منطقه".split())
_HUNDRED_ENDINGS = {"صد": "", "صدمین": "مین"}  # هفت صدم is 0.07.

_CARDINALS = {**{word: word for word in _VALUES}, **_RIVALS}
# Each ordinal by its letters, with its cardinal and its spelling.
_ORDINALS = {
    (ordinal(typed) + ending).replace(ZWNJ, ""): (word, ordinal(word) + ending)
    for typed, word in _CARDINALS.items()
    for ending in ("", "ین")
}
_ANY_CARDINAL = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_MAY_BE_NUMBER = re.compile(f"و?(?:{_ANY_CARDINAL}|سوم|ملیون)")
_ORDINAL_WORDS = ("ام", "امین")
_LONGEST_GLUED = 120


def spell_numbers(words: list[str]) -> list[str]:
    """یک هزار و هفت صد و بیست‌وپنج -> هزار و هفتصد و بیست و پنج"""
    while any(map(_may_change, words)):
        words, before = _join_parts(_part_words(words)), words
        if words == before:
            break
    return words


@lru_cache(maxsize=1_000_000)
def _may_change(word: str) -> bool:
    return word.startswith(("صد", "یکصد", "هزار")) or word in _ORDINAL_WORDS or bool(_parts(word))


@lru_cache(maxsize=100_000)
def _parts(word: str) -> tuple[str, ...]:
    """The words of a number typed as one word; none if it is no number, or is well spelt."""
    if len(word) > _LONGEST_GLUED or not _MAY_BE_NUMBER.match(letters := word.replace(ZWNJ, "")):
        return ()
    if letters in ("یکصدم", "دوصدم", "سهصدم", "پنجصدم"):
        return letters[:-3], "صدم"  # Hundredths: 200th is دویستم.
    if letters == "ملیون":
        return ("میلیون",)
    stem, _, suffix = word.rpartition(ZWNJ)
    if suffix in _ORDINAL_WORDS and not stem.endswith("سی"):
        parts = _segment(stem.replace(ZWNJ, ""))  # None without the half-space: سهام is 'shares'.
        return (*parts[:-1], ordinal(parts[-1]) + suffix[2:]) if parts else ()
    lead = ("و",) if letters[0] == "و" else ()
    parts = _segment(letters[len(lead) :])
    return () if not parts or lead + parts == (word,) else lead + parts


def _segment(letters: str) -> tuple[str, ...]:
    """Cut only where the grammar of numbers allows, so that دوده 'soot' is not two and ten."""
    if letters in _CARDINALS:
        return (_CARDINALS[letters],)
    if letters in _ORDINALS:
        return (_ORDINALS[letters][1],)
    for end in range(min(len(letters), 8), 1, -1):
        if (first := _CARDINALS.get(letters[:end])) is None:
            continue
        rest = letters[end:]
        if rest == "ونیم":
            return first, "و", "نیم"
        if rest == "و" and _VALUES[first] >= 20:
            return first, "و"
        is_sum = rest[0] == "و"
        if after := _segment(rest[is_sum:]):
            value, next_value = _VALUES[first], value_of(after[0])
            if is_sum and _can_add(value, next_value):
                return first, "و", *after
            is_fraction = after[0] not in _VALUES and value < 10 and value < next_value
            if not is_sum and (is_fraction or next_value >= max(1000, value + 1)):
                return first, *after
    return ()


def value_of(word: str) -> int:
    """Of a cardinal or an ordinal; 0 for any other word."""
    if word in _VALUES:
        return _VALUES[word]
    found = _ORDINALS.get(word.replace(ZWNJ, ""))
    return _VALUES[found[0]] if found else 0


def _can_add(value: int, next_value: int) -> bool:
    return value >= 20 and next_value > 0 and len(str(next_value)) < len(str(value))


def _part_words(words: list[str]) -> list[str]:
    parted: list[str] = []
    for at, word in enumerate(words):
        parts = _parts(word)
        if parts:
            previous = _VALUES.get(parted[-1], 0) if parted else 0
            following = words[at + 1] if at + 1 < len(words) else ""
            # Away from other numbers, سیو is 'save', بیستو 'the twenty' and ملیون 'nationalists'.
            if (
                (parts[0] == "و" and not _can_add(previous, value_of(parts[1])))
                or (parts[-1] == "و" and not _begins_addend(following, value_of(parts[-2])))
                or (word == "ملیون" and not previous and parted[-1:] != ["نیم"])
            ):
                parts = ()
        parted += parts or (word,)
    return parted


def _begins_addend(word: str, value: int) -> bool:
    return _can_add(value, value_of((_parts(word) or (word,))[0]))


def _join_parts(words: list[str]) -> list[str]:
    joined: list[str] = []
    for at, word in enumerate(words):
        if not _may_change(word) or any(each[0].isdigit() for each in joined[-3:]):
            joined.append(word)  # What stands near digits waits until they have been said.
            continue
        last, after = joined[-1] if joined else "", words[at + 1 : at + 6]
        if word in _HUNDRED_ENDINGS and _multiplies_hundred(joined, after):
            word = _TIMES_HUNDRED[joined.pop()] + _HUNDRED_ENDINGS[word]
        elif word in ("یکصد", "یکصدمین") and not _multiplies_hundred(joined, after):
            word = word.removeprefix("یک")
        elif word in ("هزار", "هزارمین") and last == "یک" and not _continues(joined[-8:-1]):
            joined.pop()
        elif word in _ORDINAL_WORDS and last in _VALUES:
            is_trustee = (last, word) == ("یک", "امین") and joined[-2:-1] != ["و"]
            if not is_trustee and LETTER_NAMES.isdisjoint(after[:1]):  # یک ام آر آی 'an MRI'
                word = ordinal(joined.pop()) + word[2:]
        joined.append(word)
    return joined


def _continues(before: list[str]) -> bool:
    """Whether هزار after these would be read with them: 21,000 and '7, 1000' keep their یک."""
    if before[-1:] == ["و"]:
        return len(before) > 1 and 20 <= _VALUES.get(before[-2], 0) < 1000
    if not before or not 0 < _VALUES.get(before[-1], 0) < 1000:
        return False
    while before[-2:-1] == ["و"] and 0 < _VALUES.get(before[-1], 0) < 1000:
        before = before[:-2]
    return before[-1:] != ["هزار"]  # A number that has its thousands takes no more.


def _multiplies_hundred(before: list[str], after: list[str]) -> bool:
    """Whether a صد between these words makes one number with the word before it."""
    if not before or before[-1] not in _TIMES_HUNDRED:
        return False
    third, second, unit = ["", "", *before[-3:]][-3:]
    if second == "و" and 20 <= _VALUES.get(third, 0) < 100 and unit != "سی":
        return False  # بیست و یک صد تومانی: twenty-one notes
    goes_on = after[:1] == ["و"] and len(after) > 1 and _can_add(100, value_of(after[1]))
    if goes_on or (after and after[0] in SCALES) or (second == "و" and third in SCALES):
        return True
    if second in _LABELS or (second == "هر" and unit in ("دو", "سه", "چهار")):
        return False
    if unit != "نه":
        return (unit, *after[:1]) != ("دو", "متر")  # دو صد متر is the 100 m race.
    # نه is also 'no', which opens a reply, and 'neither' or 'not', which has a partner:
    # نه صد نه دویست, یک دل نه صد دل.
    is_reply = bool(after) and (not second or second.startswith("گفت"))
    has_partner = not {"نه", "بلکه"}.isdisjoint([*before[-6:-1], *after]) or after[:1] == [second]
    return not (is_reply or has_partner or after[:2] == ["در", "صد"] or after[:1] == ["درصد"])
