"""What stands around digits and decides how they are said: signs, units, groupings and cues.

Each rule rewrites a line into words and into numbers that can be said on their own.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from persenrich.text.letters import ALPHABET, LETTER_NAMES, ZWNJ, fold_letters
from persenrich.text.number_words import SCALES
from persenrich.text.numbers import AMOUNT, DATE

_CURRENCIES = {
    **{"$": "دلار", "€": "یورو", "£": "پوند", "¥": "ین", "¢": "سنت", "₹": "روپیه"},
    **{"₺": "لیر", "₽": "روبل", "₩": "وون", "؋": "افغانی", "¤": "ریال"},
}
_UNITS = {**_CURRENCIES, "°": "درجه", "‰": "در هزار"}
_SIGNS = {"-": "منفی", "–": "منفی", "−": "منفی", "+": "مثبت", "±": "مثبت منفی"}
_OPERATORS = {"+": "به علاوه", "×": "در", "*": "در", "÷": "تقسیم بر", "=": "مساوی", "−": "منهای"}
_SHORT_SCALES = {"k": "هزار", "m": "میلیون", "b": "میلیارد", "bn": "میلیارد"}
_ERAS = {"هش": "هجری شمسی", "هق": "هجری قمری", "هخ": "هجری خورشیدی", "قم": "قبل از میلاد"}

_END = f"(?![{ALPHABET}{ZWNJ}])"
_START = r"(?<![\d.٫/,٬:-])"
_SCALE = "|".join(SCALES)
_MONEY = "|".join(("توما?ن", *_CURRENCIES.values()))
_COUNTED = f"(?:{_MONEY}|نفر|عدد|دستگاه|نسخه|رای|واحد|جلد|مورد|سهم|خانوار)(?:ی|ه)?{_END}"
_MEASURED = f"(?:{_SCALE}|درصد|کیلو|کیلوگرم|ثانیه|درجه)ی?{_END}|[%٪°]"
_PORTIONS = "لیوان|پیمانه|فنجان|قاشق|اینچ"
_UNIT = f"[{''.join(_UNITS)}]"
_QUANTITY = rf"{AMOUNT}(?: تا {AMOUNT})?(?: ?(?:{_SCALE}){_END})*"

_HAS_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]")
# NFKC would turn 2½ into 21⁄2, 10² into 102, and the rial sign into a word on the wrong side.
_BEFORE_FOLDING = re.compile(r"[¼-¾⅐-⅞﷼º˚]|[⁰¹²³⁴-⁹]+")
_DIGITS = re.compile(r"\d(?:\D{0,80}\d)*+\D{0,40}\S*")
_CONTEXT = 40
# Most numbers are a few digits between two words, and no rule is for those.
_MAY_NEED_RULE = re.compile(
    rf"[^{ALPHABET}{ZWNJ}0-9 .،«»؛؟]"
    rf"|[0-9](?:[0-9]{{4}}|[.{ZWNJ}م]| [0-9.{ZWNJ}]|،[0-9]| ام| ?[هق]\W)|{ZWNJ}[0-9]"
)

_CODE_CUE = re.compile(
    f"(?<![{ALPHABET}])(?:شماره|تلفن|موبایل|تماس|فکس|فاکس|نمابر|دورنگار|کارت|حساب|شبا|شناسه|کد"
    rf"|کدپستی|کدملی|پیامک|واتساپ|tel|phone|fax)(?:{ZWNJ}?(?:ی|های|ا?م|ا?ش|ا?ت))?{_END}"
    r"(?:\W+\w+){0,3}\W*$"
)
_CALL = re.compile(" (?:تماس|زنگ|پیامک)")
_SCORE_CUE = re.compile(
    r"\b(?:نتیجه|حساب|پیروزی|شکست|برد|باخت|تساوی|بند|ماده|جدول|شکل|بخش|سیستم)\W+$"
)
_WIN = re.compile(r"(?: \S+){0,3} (?:برد|بردند|باخت|باختند|شکست|پیروز|مغلوب|برنده)\b")
_AMOUNT_UNIT = re.compile(f" ?(?:{_COUNTED}|{_MEASURED}|{_UNIT})")


def expand_notation(line: str) -> str:
    """دما -۷° -> دما منفی 7 درجه"""
    if not _HAS_NUMBER.search(line):
        return line
    line = " ".join(map(_fold_piece, _BEFORE_FOLDING.sub(_protect, line).split()))
    # The rules read only the stretches around digits, since a line may be a whole article.
    pieces: list[str] = []
    done = 0
    for digits in _DIGITS.finditer(line):
        start = max(done, line.rfind(" ", done, max(done, digits.start() - _CONTEXT)))
        pieces += line[done:start], _rewrite(line[start : digits.end()])
        done = digits.end()
    return "".join(pieces) + line[done:]


def _rewrite(stretch: str) -> str:
    if _MAY_NEED_RULE.search(stretch):
        for needed, pattern, replacement in _RULES:
            if needed.search(stretch):
                stretch = pattern.sub(replacement, stretch)
    return stretch


@lru_cache(maxsize=200_000)
def _fold_piece(piece: str) -> str:
    return fold_letters(piece).lower()


def _protect(match: re.Match[str]) -> str:
    text, before = match[0], _before(match)
    if text in "﷼º˚":
        return "¤" if text == "﷼" else "°"
    if "⁄" in fold_letters(text):
        return f" و {text} " if before.rstrip()[-1:].isdecimal() else f" {text}"
    if before[-1:].isdecimal():
        return f" به توان {text}"
    if text in "²³" and before.endswith(("متر", "m")):
        return " مربع" if text == "²" else " مکعب"
    return text


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _CONTEXT) : match.start()]


def _code(match: re.Match[str]) -> str:
    """A number that names and does not count, as one token that is read digit by digit."""
    if _AMOUNT_UNIT.match(match.string, match.end()):
        return match[0]
    return f" {'مثبت ' * ('+' in match[0])}{'-'.join(re.findall(r'[0-9]', match[0]))} "


def _code_by_cue(match: re.Match[str]) -> str:
    is_other = re.match(rf"{DATE}|[1-9]\d*000$|\d{{1,3}}(?: 000)+$|\d-\d-", match[0])
    has_cue = _CODE_CUE.search(_before(match)) or _CALL.match(match.string, match.end())
    return _code(match) if has_cue and not is_other else match[0]


def _swap_marks(match: re.Match[str]) -> str:
    """1.234,5"""
    return f"{match[1]}{match[2].replace('.', '٬')}٫{match[3]}"


def _clock(match: re.Match[str]) -> str:
    hour, minute = match[1], match[2]
    if int(hour) > 24:
        hour, minute = minute, hour  # Typed in the order in which it is shown.
    return f"{hour}:{minute}" if int(hour) <= 24 and int(minute) < 60 else match[0]


def _range(match: re.Match[str]) -> str:
    low, high = (
        [(len(part), part) for part in re.split("[.٫/:]", re.sub("[,٬%٪]", "", side).lstrip("0"))]
        for side in (match[1], match[2])
    )
    is_score = _SCORE_CUE.search(_before(match)) or _WIN.match(match.string, match.end())
    is_season = re.fullmatch(r"\d\d (?:1[349]|20)\d\d(?<!00)", f"{match[1]} {match[2]}")  # 72-1371
    return f"{match[1]} تا {match[2]}" if low < high and not (is_score or is_season) else match[0]


def _sign(match: re.Match[str]) -> str:
    """A dash is a minus after a word, unless it opens an aside; at the start it marks a list."""
    before, after = _before(match).rstrip(), match.string[match.end() : match.end() + _CONTEXT]
    if match[0] in "-–":
        is_measure = re.match(rf"{_UNIT}?{AMOUNT}(?: ?(?:درجه|درصد|[°%٪])|$)", after)
        opens_item = not before or before[-1] in ".!؟?-–"
        opens_aside = re.match(rf"[^-–]*[{ALPHABET}][-–](?!\w)", after)
        is_model = before.rpartition(" ")[2] in (*LETTER_NAMES, "سی", "بی")  # اف -16
        if before[-1:].isdecimal() or is_model or ((opens_item or opens_aside) and not is_measure):
            return match[0]
    return f" {_SIGNS[match[0]]} "


def _unit_first(match: re.Match[str]) -> str:
    scale = _SHORT_SCALES.get(match[3], "")
    return f" {match[2]} {scale}{match[1]}"


def _era(match: re.Match[str]) -> str:
    if "ماده" in _before(match):
        return match[0]  # There ق.م is the civil code.
    return f" {_ERAS.get(match[1] + match[2], match[0])} "


_FOUR_YEARS = r"(?:(?:1[349]|20)\d\d\W{0,3}){4}"
_GAP = r"[ ().-]{0,2}"
_NOT_LETTER_NAME = rf"(?!\.[{ALPHABET}]|\.? (?:{'|'.join(sorted(LETTER_NAMES))}){_END})"
_Replacement = str | Callable[[re.Match[str]], str]
# In order: a quick test for what the rule needs, its pattern, and what it writes.
_RULE_TEXTS: tuple[tuple[str, str, _Replacement], ...] = (
    # Direction marks, folded to half-spaces, and stray spaces: 2 /5, 08 : 30
    (ZWNJ, rf"{ZWNJ}(?:(?<![{ALPHABET}]{ZWNJ})|(?![{ALPHABET}]))", ""),
    ("/", r"(?<=\d)(?: /|/ )(?=\d)", "/"),
    (" : ", rf"{_START}(\d\d?) : ([0-5]\d)(?!\d)", r"\1:\2"),
    # IBANs, then telephones: +98 912 345 6789, 0912 345 6789, (021) 8888-1234
    ("ir", r"(?<=ir) ?\d(?:[ -]?\d){23}(?!\d)", _code),
    (r"\+|00", rf"(?<!\d)(?:\+ ?|00)(?:98(?:{_GAP}0)?(?:{_GAP}\d){{10}})(?!\d)", _code),
    (r"\+", r"(?<!\d)\+[1-9](?:[ ()-]{0,2}\d){9,13}(?<!000)(?!\d)", _code),
    (r"0\d\d", rf"(?<![\d.٫/,٬])0[1-9]\d(?:(?:{_GAP}\d){{8}}|-\d{{4,}})(?!\d)", _code),
    (r"9\d\d", r"(?<!\d)(?:(?:98 )?9\d\d[ -]\d{3}[ -]\d{4}|989\d{9}(?<!000))(?!\d)\+?", _code),
    # Cards and accounts: 6037-9911-2233-4455, 849-800-1234567-1
    (r"\d{4}[ .-]", rf"(?<!\d)(?!{_FOUR_YEARS})\d{{4}}(?:[ .-]{{1,3}}\d{{4}}){{3}}(?!\d)", _code),
    (
        r"\d{5}",
        rf"{_START}(?!\d\d?\.)(?=[\d.-]{{0,20}}\d{{5}})\d+(?:(?:[.-]\d+){{2,}}|-0\d+)",
        _code,
    ),
    (r"\d{13}", rf"{_START}\d{{13,}}(?<!000)(?![.٫/]?\d)", _code),
    (r"\d{3}", rf"{_START}(?=(?:[ -]?\d){{7}})\d+(?:[ -]\d\d+)*+(?![.٫/,٬]\d)", _code_by_cue),
    # Thousands or decimals, by what is counted: 120 000, 12.345 تومان, 3.750 کیلو, 2,5 درصد
    (" 000", rf"{_START}[1-9]\d{{0,2}}(?: \d{{3}})* 000(?!\d)", lambda m: m[0].replace(" ", "٬")),
    (r"[./]\d{3}", rf"{_START}([1-9]\d{{0,2}})[./](\d{{3}})(?= ?{_COUNTED})", r"\1٬\2"),
    (r"[./]\d{3}", rf"{_START}(\d+)[./](?!000)(\d{{3}})(?= ?(?:{_MEASURED}))", r"\1٫\2"),
    (r"\d[,،٬]\d", rf"{_START}(?<!،)(\d+)[,،٬](\d\d?)(?= ?(?:{_MEASURED}|لیتر|متر))", r"\1٫\2"),
    (r"\.\d{3},", rf"{_START}(\d+)((?:\.\d{{3}})+),(\d\d?)(?!\d)", _swap_marks),
    # Other dots and slashes: ساعت 8.30, نسخه 2.10, 1/2 لیوان
    ("ساعت", r"(?<=ساعت )(\d\d?)[./](\d\d)(?![./]?\d)", _clock),
    (r"\.\d", r"\b(نسخه|ورژن|version|v) ?(\d+)\.(\d\d?)(?![./]?\d)", r"\1 \2 نقطه \3"),
    ("/", rf"{_START}(?=1/[2348]|2/3|3/4)(\d)/(\d)(?= ?(?:{_PORTIONS}))", r"\1⁄\2"),
    ("⁄", r"(?<=\d) (?=\d+⁄)", " و "),
    # Eras and ordinals: 500 ق.م, 1990م, 25 ام
    (r"[هق] ?\.", rf"(?<=\d) ?([هق]) ?\. ?([شقخم]){_END}(?:\.(?!$))?", _era),
    (r"\dم", rf"(?<!\d)(1\d{{3}}(?<!00)|20[0-4]\d)م{_END}(?:\.(?!$))?", r"\1 میلادی"),
    (r"\d.ام", rf"(?<=\d)[ -](?=ام(?:ین|ی)?{_END}{_NOT_LETTER_NAME})", ""),
    # Ranges, sums and signs: 5-7, 5+1, -7, 7- درجه
    (
        "[-–—~]",
        rf"{_START}(\d[\d.٫/,٬:]*+[%٪]?) ?[-–—~] ?(\d+(?:[.٫/,٬:]\d+)*+)(?![-–])",
        _range,
    ),
    ("[+×*÷=−]", r"(?<=\d)(?: ?[+×*÷=] ?|−| − )(?=\d)", lambda m: f" {_OPERATORS[m[0].strip()]} "),
    (r"\+", r"\+/?-(?= ?\d)", "±"),
    (
        r"\d[-+−]",
        rf"(?<=[{ALPHABET}] )({AMOUNT})([-+−])(?= ?(?:درجه|درصد|°))",
        r"\2\1",
    ),
    ("[-–−+±]", rf"(?<![\w%٪)])[-–+](?={_UNIT}?\d)|[−±](?= ?{_UNIT}?\d)", _sign),
    # Units, which are said last: $2 میلیون, 25°C, % 25
    (_UNIT, rf"(?<!\d)(?<!\d (?=. ))({_UNIT}) ?({_QUANTITY})(?:(k|m|bn?)\b)?", _unit_first),
    ("°", r"° ?([cf])\b", lambda m: "° " + ("سانتیگراد" if m[1] == "c" else "فارنهایت")),
    (_UNIT, rf"({_UNIT})(?: ?(?:{_MONEY}|درجه){_END})?", lambda m: f" {_UNITS[m[1]]} "),
    ("[%٪]", r"(?<!\d)(?<!\d )([%٪]) (?=\d)", r"\1"),
    ("[%٪]", rf"[%٪]({_QUANTITY})?(?= ?درصد)", r"\1"),
)
_RULES = [(re.compile(needed), re.compile(pattern), to) for needed, pattern, to in _RULE_TEXTS]
