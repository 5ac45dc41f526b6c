"""Numbers as they are said, since a CTC alphabet has no digits."""

import re

_SMALL = (
    "صفر یک دو سه چهار پنج شش هفت هشت نه ده یازده دوازده سیزده چهارده پانزده شانزده هفده هجده نوزده"
).split()
_TENS = "- - بیست سی چهل پنجاه شصت هفتاد هشتاد نود".split()
_HUNDREDS = "- صد دویست سیصد چهارصد پانصد ششصد هفتصد هشتصد نهصد".split()
_SCALES = ((10**12, "تریلیون"), (10**9, "میلیارد"), (10**6, "میلیون"), (1000, "هزار"))
_FRACTIONS = ("دهم", "صدم", "هزارم")
_SOLAR_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()
_GREGORIAN_MONTHS = "ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر".split()
_LAST_SOLAR_YEAR = 1600
_LONGEST_CARDINAL = 15

_GROUPED = r"[1-9]\d{0,2}(?:[,٬،]\d{3})+(?!\d)|[1-9]\d{0,2}(?:\.\d{3}){2,}(?!\d)"
_DATE = r"\d{1,4}/\d{1,2}/\d{1,4}|\d{4}-\d\d-\d\d"
_TIME = r"\d{1,2}:[0-5]\d(?::[0-5]\d)?(?!\d)"
_AMOUNT = rf"(?:{_GROUPED}|\d+)(?:[.٫/]\d+)?"
_ORDINAL_SUFFIX = r"\u200c?(?:ا?مین|ا?م)(?![\w\u200c])"
NUMBER = rf"{_DATE}|{_TIME}|[%٪]{_AMOUNT}|\d+{_ORDINAL_SUFFIX}|{_AMOUNT}[%٪]?"


def say_number(token: str) -> str:
    """The words for a token that matches `NUMBER`, with ASCII digits."""
    if token != (bare := token.strip("%٪")):
        return f"{say_number(bare)} درصد"
    parts = re.findall(r"\d+", token)
    if token[-1] in "من":
        return ordinal(_say_digits(parts[0])) + "ین" * token.endswith("ین")
    if re.fullmatch(_DATE, token):
        return _say_date(parts)
    if ":" in token:
        hour, *rest = map(int, parts)
        units = [
            f"{cardinal(n)} {unit}" for n, unit in zip(rest, ("دقیقه", "ثانیه"), strict=False) if n
        ]
        return " و ".join([cardinal(hour), *units])
    if grouped := re.match(_GROUPED, token):
        token = re.sub(r"\D", "", grouped[0]) + token[grouped.end() :]
    whole, *fraction = re.findall(r"\d+", token)
    return _say_decimal(whole, fraction[0]) if fraction else _say_digits(whole)


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10], number % 10
    elif number < 1000:
        head, rest = _HUNDREDS[number // 100], number % 100
    else:
        size, name = next(scale for scale in _SCALES if number >= scale[0])
        count, rest = divmod(number, size)
        head = name if (count, size) == (1, 1000) else f"{cardinal(count)} {name}"
    return f"{head} و {cardinal(rest)}" if rest else head


def ordinal(words: str) -> str:
    if words.endswith("سه"):
        return words[:-1] + "وم"
    return words + ("\u200cام" if words.endswith("ی") else "م")


def _say_digits(digits: str) -> str:
    """A cardinal; but telephone numbers and codes are read digit by digit."""
    if len(digits) > _LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 2):
        return " ".join(_SMALL[int(digit)] for digit in digits)
    return cardinal(int(digits))


def _say_decimal(whole: str, fraction: str) -> str:
    fraction = fraction.rstrip("0")
    if not fraction:
        return _say_digits(whole)
    if len(fraction) > len(_FRACTIONS):
        return f"{_say_digits(whole)} ممیز {_say_digits(fraction)}"
    part = (
        "نیم" if fraction == "5" else f"{cardinal(int(fraction))} {_FRACTIONS[len(fraction) - 1]}"
    )
    return f"{_say_digits(whole)} و {part}" if whole.strip("0") else part


def _say_date(parts: list[str]) -> str:
    year, month, day = map(int, parts)
    if day > 31:
        year, day = day, year
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return " ".join(map(_say_digits, parts))
    months = _SOLAR_MONTHS if year <= _LAST_SOLAR_YEAR else _GREGORIAN_MONTHS
    return f"{ordinal(cardinal(day)) if day > 1 else 'اول'} {months[month - 1]} {cardinal(year)}"
