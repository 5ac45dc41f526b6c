"""The one check on a file's content: is it words, and are they Persian?"""

import re
from collections import Counter
from collections.abc import Iterable

from asr.errors import InputError
from asr.io.files import PathLike
from persenrich.text import lexicon
from persenrich.text.letters import ALPHABET, ZWNJ, fold_letters

SAMPLE_CHARS = 20_000

_CORE = re.compile(r"[^\W\d_](?:.*[^\W\d_])?")  # from a token's first letter to its last
_PERSIAN = re.compile(
    f"(?:[A-Za-z]{{2,}}{ZWNJ}?)?[{ALPHABET}][{ALPHABET}{ZWNJ}.,:!?()،؛؟«»0-9_/-]*"
)
# Bytes of another script that are read as Latin-1 give accented letters with no plain ones.
_OTHER = re.compile(
    r"(?![À-ɏ]{2,}$)[^\W\d_\u0600-\u06ff]+(?:['’.-][^\W\d_\u0600-\u06ff]+)*"
    r"|[A-Za-z]+(?:[.,!?&/–—'-]+[A-Za-z]+)+"
)
_LOST_LETTERS = re.compile(r"[?\ufffd]{2,}")  # what a program writes for those that it cannot
_LEAST_WORDS, _LEAST_PERSIAN, _LEAST_LISTED = 0.5, 0.3, 0.2
_ENOUGH_TO_JUDGE = 100
_SHORTEST_TELLING = 4  # Most shorter strings of letters are some word.


def check_words(path: PathLike, texts: Iterable[str], persian: bool = False) -> None:
    """Refuse a file that opens with `texts`, unless they are words and, if asked, Persian ones."""
    sample = ""
    for text in texts:
        sample += f" {text[:SAMPLE_CHARS]}"
        if len(sample) > SAMPLE_CHARS:
            break
    tokens = [
        fold_letters(core[0])
        for token in sample.split()
        if "://" not in token and token[0] != "@" and (core := _core(token))
    ]
    ours = list(filter(_PERSIAN.fullmatch, tokens))
    strange = [
        token for token in tokens if not (_PERSIAN.fullmatch(token) or _OTHER.fullmatch(token))
    ]
    if len(strange) > _LEAST_WORDS * len(tokens):
        example = Counter(strange).most_common(1)[0][0][:30]
        raise InputError(
            f"{path}: garbled, or not text, as it holds {example!r} in place of words; "
            "check encoding=, or save the original again as UTF-8"
        )
    if persian and not (len(ours) >= _LEAST_PERSIAN * len(tokens) and _are_listed(ours)):
        raise InputError(
            f"{path}: its words are not Persian, and only Persian is parsed and enriched; "
            "check the file and encoding=, or use lm=baseline"
        )


def _core(token: str) -> re.Match[str] | None:
    is_lost = token.count("\ufffd") > 1 or token.startswith("??")
    return _LOST_LETTERS.search(token) if is_lost else _CORE.search(token)


def _are_listed(words: list[str]) -> bool:
    """Whether enough are in the lexicon, as those of Urdu or of reversed Persian are not."""
    telling = [word.replace(ZWNJ, "") for word in words if len(word) >= _SHORTEST_TELLING]
    if len(telling) < _ENOUGH_TO_JUDGE:
        return True
    return sum(word in lexicon.spellings() for word in telling) >= _LEAST_LISTED * len(telling)
