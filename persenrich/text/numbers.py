"""Numbers as they are said, since a CTC alphabet has no digits."""

import re

from persenrich.text.number_words import cardinal, ordinal

_FRACTIONS = ("دهم", "صدم", "هزارم")
_SOLAR_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()
_GREGORIAN_MONTHS = "ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر".split()
_LAST_SOLAR_YEAR = 1600
_LONGEST_CARDINAL = 15

_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IP = rf"{_BYTE}(?:\.{_BYTE}){{3}}(?!\.?\d)"
# A dot or slash may also be the decimal point, but nobody ends three decimals with a zero.
_GROUPED = (
    r"[1-9]\d{0,2}(?:(?:[,٬،']\d{3})+(?!\d)|(?:\.\d{3}){2,}(?!\.?\d)|(?:/\d{3}){2,}(?!\d)"
    r"|(?:٫\d{3}){2,}(?!\d)|(?:[./]\d\d0|٫000)(?![./]?\d))"
)
_YEAR = r"(?:1[2-9]|20)\d\d"
DATE = (
    r"(?:\d{1,4}/\d{1,2}/\d{1,2}|\d{1,2}/\d{1,2}/\d{4}|"
    + "|".join(
        rf"{_YEAR}{mark}\d\d?{mark}\d\d?|\d\d?{mark}\d\d?{mark}{_YEAR}"
        rf"|\d\d{mark}(?:0\d{mark}\d\d|1[0-2]{mark}0\d)|[6-9]\d{mark}1[0-2]{mark}[0-3]\d"
        for mark in (r"\.", "-")
    )
    + r")(?!\.?\d)"
)
_TIME = r"\d{1,2}:[0-5]\d(?::[0-5]\d)?(?!\d)"
_DIGIT_BY_DIGIT = r"\d(?:-\d){4,}(?!\d)"
_VERSION = r"\d+(?:\.\d+){2,}"
AMOUNT = rf"(?:{_GROUPED}|\d+)(?:[.٫/⁄]\d+)?"
_ORDINAL_SUFFIX = r"\u200c?(?:ا?مین|امی|ا?م)(?![\w\u200c])"
NUMBER = (
    rf"(?=[\d%٪])(?:{_IP}|{DATE}|{_TIME}|{_DIGIT_BY_DIGIT}|(?!{_GROUPED}){_VERSION}"
    rf"|[%٪]{AMOUNT}|(?:{_GROUPED}|\d+){_ORDINAL_SUFFIX}|{AMOUNT}[%٪]?)"
)


def say_number(token: str) -> str:
    """The words for a token that matches `NUMBER`, with ASCII digits."""
    if token != (bare := token.strip("%٪")):
        return f"{say_number(bare)} درصد"
    parts = re.findall(r"\d+", token)
    if suffix := re.search("م(ی?ن?)$", token):
        words = ordinal(_say_digits("".join(parts)))
        return (
            re.sub("^یک ?(?=(?:صد|هزار)م$)", "", words) + suffix[1]
        )  # With یک they are fractions.
    is_address = re.fullmatch(_IP, token)
    if re.fullmatch(DATE, token):
        return _say_date(parts)
    if ":" in token:
        return _say_time(*map(int, parts))
    if "-" in token:
        return " ".join(map(_say_digits, parts))
    if not is_address and (grouped := re.match(_GROUPED, token)):
        parts = [re.sub(r"\D", "", grouped[0]), *re.findall(r"\d+", token[grouped.end() :])]
    if len(parts) > 2:
        return " نقطه ".join(map(_say_digits, parts))
    if "⁄" in token:
        above, below = map(_say_digits, parts)
        return "نیم" if parts == ["1", "2"] else f"{above} {ordinal(below)}"
    return _say_decimal(*parts) if len(parts) == 2 else _say_digits(parts[0])


def _say_digits(digits: str) -> str:
    """A cardinal; but telephone numbers and codes are read digit by digit."""
    if len(digits) > _LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 2):
        return " ".join(cardinal(int(digit)) for digit in digits)
    words = cardinal(int(digits))
    # `spell_numbers` drops this یک unless it keeps two numbers apart, as in '7, 100'.
    return re.sub("^صد", "یکصد", re.sub("^هزار", "یک هزار", words))


def _say_decimal(whole: str, fraction: str) -> str:
    fraction = fraction.rstrip("0")
    if not fraction:
        return _say_digits(whole)
    if len(fraction) > len(_FRACTIONS) or len(whole) > _LONGEST_CARDINAL:
        zeros = len(fraction) - len(fraction.lstrip("0"))
        return f"{_say_digits(whole)} ممیز {'صفر ' * zeros}{_say_digits(fraction[zeros:])}"
    count, units = int(fraction), int(whole) % 10 ** len(fraction)
    part = "نیم" if fraction == "5" else f"{cardinal(count)} {_FRACTIONS[len(fraction) - 1]}"
    # With و, 20.05 would be the words of 0.25.
    runs_on = cardinal(units + count) == f"{cardinal(units)} و {cardinal(count)}"
    return f"{_say_digits(whole)} {'ممیز' if runs_on else 'و'} {part}" if int(whole) else part


def _say_time(hour: int, *rest: int) -> str:
    units = zip(rest, ("دقیقه", "ثانیه"), strict=False)
    return " و ".join([cardinal(hour), *(f"{cardinal(n)} {unit}" for n, unit in units if n)])


def _say_date(parts: list[str]) -> str:
    year, month, day = map(int, parts)
    if day > 31:
        year, day = day, year
        if month > 12 and year > _LAST_SOLAR_YEAR:
            month, day = day, month
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return " ".join(map(_say_digits, parts))
    months = _SOLAR_MONTHS if year <= _LAST_SOLAR_YEAR else _GREGORIAN_MONTHS
    return f"{ordinal(cardinal(day)) if day > 1 else 'اول'} {months[month - 1]} {cardinal(year)}"
