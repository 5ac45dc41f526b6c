"""Numbers as people say them. The normaliser gives each one reading, and speech has several.

An amount, date, time or phone number is also often swapped for another of its kind, since the next
speaker's will not be the corpus's.
"""

import re
from random import Random

from persenrich.enrich.tables import RATES, SHARES, WORD_LISTS
from persenrich.enrich.words import Word, make_word
from persenrich.text import spoken_words
from persenrich.text.number_words import SCALES, cardinal

_CODE = re.compile(r"\d(?:-\d)*|0\d{3,}")
_AMOUNT = re.compile(r"[1-9]\d{0,11}|[1-9]\d{0,2}(?:[,٬،]\d{3}){1,3}")
_TIME = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)")
_SOLAR_DATE = re.compile(r"(1[34]\d\d)/(0?[1-9]|1[0-2])/(0?[1-9]|[12]\d|3[01])")
_SHORTEST_CODE = 5


def say_numbers(words: list[Word], random: Random, rules: set[str]) -> list[Word]:
    """۸:۳۰ -> هشت و نیم 'half past eight'; ۰۹۱۲۳۴۵۶۷۸۹ -> صفر نهصد و دوازده سیصد و چهل و پنج..."""
    said: list[Word] = []
    at = 0
    while at < len(words):
        word, end = words[at], at + 1
        text = word.text
        if word.digits:
            while end < len(words) and _is_code(words[at:end]) and "-" in words[end].digits:
                end += 1
            if _is_code(words[at:end]) and len(code := _digits(words[at:end])) >= _SHORTEST_CODE:
                text = _code(code, random)
            else:
                end = at + 1
                is_part = at > 0 and (
                    words[at - 1].upos == "NUM" or words[at - 1].text in ("و", "تا")
                )
                unit = words[end].text if end < len(words) and not is_part else ""
                text = _reading(word.digits, unit, random) or text
        if text != word.text:
            word = make_word(text, "NUM", words[end - 1].ezafe)
            rules.add("number")
        said.append(word)
        at = end
    return said


def _is_code(words: list[Word]) -> bool:
    return all(_CODE.fullmatch(word.digits) for word in words)


def _digits(words: list[Word]) -> str:
    return "".join(word.digits for word in words).replace("-", "")


def _reading(digits: str, unit: str, random: Random) -> str | None:
    is_swapped = random.random() < RATES["other_number"]
    if time := _TIME.fullmatch(digits):
        hour, minute = map(int, time.groups())
        if is_swapped:
            hour, minute = random.randint(1, 23), random.randrange(0, 60, random.choice((5, 15)))
        return _time(hour, minute, random)
    if date := _SOLAR_DATE.fullmatch(digits):
        year, month, day = map(int, date.groups())
        if is_swapped:
            year, month, day = year + random.randint(-5, 5), *map(random.randint, (1, 1), (12, 29))
        return _date(year, month, day, random)
    if not _AMOUNT.fullmatch(digits) or unit == "و":
        return None
    value = int(re.sub(r"\D", "", digits))
    if unit in WORD_LISTS["months"]:
        return cardinal(random.randint(2, 29)) if is_swapped and value <= 31 else None
    if unit not in WORD_LISTS["amount_units"]:
        return None
    if is_swapped and value > 1:
        value = _similar(value, random)
    return cardinal(value) if unit in SCALES else _amount(value, random)


def _similar(value: int, random: Random) -> int:
    """A number of as many digits, and about as round."""
    size = len(str(value))
    step: int = 10 ** max(size - max(len(str(value).rstrip("0")), 2), 0)
    return max(random.randrange(10 ** (size - 1), 10**size, step), 2)


def _amount(value: int, random: Random) -> str:
    """دو میلیون و پانصد هزار is also دو و نیم میلیون, and دو میلیون و پانصد."""
    millions, rest = divmod(value, 10**6)
    way = SHARES["amount"].draw(random)
    if 0 < millions < 1000 and rest == 500_000 and way == "half":
        return f"{cardinal(millions)} و نیم میلیون"
    if millions and rest >= 100_000 and not rest % 1000 and way == "short":
        return cardinal(value).removesuffix(" هزار")
    return cardinal(value)


def _time(hour: int, minute: int, random: Random) -> str:
    way = SHARES["time"].draw(random)
    if way != "full":
        hour = (hour - 1) % 12 + 1
    if not minute:
        return cardinal(hour)
    if way == "everyday" and minute in (15, 30):
        return f"{cardinal(hour)} و {'ربع' if minute == 15 else 'نیم'}"
    if way == "everyday" and minute >= 40:
        left = "یه ربع" if minute == 45 else f"{cardinal(60 - minute)} دقیقه"
        return f"{left} به {cardinal(hour % 12 + 1)}"
    return f"{cardinal(hour)} و {cardinal(minute)}" + " دقیقه" * (way != "short" or hour >= 20)


def _date(year: int, month: int, day: int, random: Random) -> str:
    full = " ".join(spoken_words([f"{year}/{month}/{day}"]))
    way = SHARES["date"].draw(random)
    if way == "full":
        return full
    name = full.removesuffix(cardinal(year)).split()[-1]
    short_year = year % 100 if year < 1400 and year % 100 else year % 1000
    start = f"{cardinal(day) if day > 1 else 'اول'} {name}"
    return f"{start} {cardinal(short_year if way == 'short_year' else year)}"


def _code(digits: str, random: Random) -> str:
    if random.random() < RATES["other_number"]:
        kept = 3 if digits[0] == "0" else 1  # The area or operator code.
        digits = digits[:kept] + "".join(random.choices("0123456789", k=len(digits) - kept))
    way = SHARES["code"].draw(random)
    if way == "digits":
        sizes = [1] * len(digits)
    elif digits.startswith("09") and len(digits) == 11:
        sizes = [4, 3, 2, 2]
    elif way == "fours" and not len(digits) % 4:
        sizes = [4] * (len(digits) // 4)
    else:
        sizes = [3] * (len(digits) % 2) + [2] * (len(digits) // 2 - len(digits) % 2)
    tokens = []
    for size in sizes:
        group, digits = digits[:size], digits[size:]
        for part in filter(None, [*group[: size - len(group.lstrip("0"))], group.lstrip("0")]):
            tokens += [part, "،"]  # The mark keeps هفت، صد from becoming هفتصد.
    return " ".join(spoken_words(tokens))
