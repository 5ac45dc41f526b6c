"""Raw text to sentences of tokens, and tokens to the words that are spoken."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from asr.io.tags import without_tags
from persenrich.text.letters import ALPHABET, LETTER_NAMES, ZWNJ, fold_letters
from persenrich.text.notation import expand_notation
from persenrich.text.number_words import spell_numbers
from persenrich.text.numbers import NUMBER, say_number
from persenrich.text.spelling import join_affixes, spell

MAX_SENTENCE_TOKENS = 200
MAX_PARAGRAPH_CHARS = 300_000
SENTENCE_ENDS = frozenset((".", "!", "؟", "..."))

_CLOSERS = frozenset(("»", ")", "]", "”"))
_PERSIAN_MARKS = {"?": "؟", ",": "،", ";": "؛", "۔": "."}
_MARKUP = re.compile(
    r"</?(?:br ?/?|font[^<>]{0,200}|(?:[ibuc]|ruby|rt)(?:\.[\w.-]{1,60})?|[\d:.]{9,12})>"
    r"|</?(?:v|lang)(?:[.\s][^<>]{0,60})?>"
    r"|\{\\[^{}]{0,200}\}|\x1b\[[\d;]{0,20}m"
    r"|(?:^\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d:\d\d[,.]\d+",
    re.IGNORECASE | re.MULTILINE,
)
_MAYBE_MARKUP = re.compile(r"[<{&\x1b]|-->")
_ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s«»()]*[^\s«»().،!؟]|(?<![a-z0-9._+-])[a-z0-9._+-]{0,64}@[a-z0-9._-]*[a-z0-9]"
    r"|(?<![a-z0-9.-])[a-z0-9.-]{1,64}\.(?:com|org|net|ir|info)\b[!-~]*",
    re.IGNORECASE,
)
_MAYBE_ADDRESS = re.compile(r"[.@][A-Za-z\d]")
_ARABIC_LETTER = f"[{ALPHABET}\u0620-\u064a\u066e-\u06d3]"
_OTHER_LETTER = r"[^\W\d_\u0600-\u06ff]"
_SPELT_LETTERS = LETTER_NAMES | frozenset("ای بی سی دی کی ام او پی یو وی وای زد".split())
_INITIAL = f"(?:{'|'.join(sorted(_SPELT_LETTERS))}|{_ARABIC_LETTER})"
_ABBREVIATIONS = frozenset(
    "صص رک dr mr mrs ms prof st jr vs inc ltd co corp vol pp fig etc".split()
)
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})"
    rf"|(?P<initials>(?:{_INITIAL}{ZWNJ}?\.){{1,8}}{_INITIAL}(?!{ZWNJ}?{_ARABIC_LETTER})"
    r"|[a-z]++(?:\.[a-z]{1,3}+(?![^\W\d]|'))+)"
    rf"|(?P<word>{_ARABIC_LETTER}(?:{ZWNJ}*{_ARABIC_LETTER})*+|{_OTHER_LETTER}+(?:'{_OTHER_LETTER}+)*)"
    r"|\.{2,}|\S"
)


def tokenize(text: str) -> list[list[str]]:
    """Sentences of tokens in one spelling, with punctuation and digits kept and clitics unsplit."""
    if _MAYBE_MARKUP.search(text):
        text = html.unescape(_MARKUP.sub(" ", text))
    sentences: list[list[str]] = []
    for line in without_tags(text)[0].splitlines():
        # Addresses go first, or the rules for digits would take them apart.
        bare = _ADDRESS.sub(" ", line) if _MAYBE_ADDRESS.search(line) else line
        pieces = expand_notation(bare).split()
        tokens = spell_numbers(join_affixes([token for piece in pieces for token in _split(piece)]))
        for sentence in _split_sentences(tokens):
            sentences.extend(_cut_to_limit(sentence))
    return sentences


def cut_paragraph(text: str) -> Iterator[str]:
    """Parts of a size that one worker can hold, cut between sentences if there are any."""
    start = 0
    while len(text) - start > MAX_PARAGRAPH_CHARS:
        limit = start + MAX_PARAGRAPH_CHARS
        after_stop = max(text.rfind(f"{mark} ", start, limit) for mark in ".!؟") + 1
        end = next(at for at in (after_stop, text.rfind(" ", start, limit), limit) if at > start)
        yield text[start:end]
        start = end
    yield text[start:]


def spoken_words(tokens: Iterable[str]) -> list[str]:
    """The words that a reader would say for these tokens."""
    tokens = list(tokens)
    if "صد" in tokens:
        # A mark keeps two numbers apart: هفت، صد is not هفتصد.
        tokens[1:] = ("یکصد" if b == "صد" and not say(a) else b for a, b in pairwise(tokens))
    words = join_affixes([word for token in tokens for word in say(token)])
    while (spelt := spell_numbers(words)) != words:
        words = join_affixes(spelt)
    return words


def lm_sentences(text: str) -> list[str]:
    """Each sentence exactly as the language model sees it."""
    return [" ".join(spoken_words(sentence)) for sentence in tokenize(text)]


def normalize(text: str) -> str:
    """The spoken words of `text` on one line."""
    return " ".join(spoken_words(token for sentence in tokenize(text) for token in sentence))


@lru_cache(maxsize=1_000_000)
def say(token: str) -> tuple[str, ...]:
    """The words for one token: none for punctuation, and perhaps several for a number."""
    words: list[str] = []
    for match in _TOKEN.finditer(fold_letters(expand_notation(token))):
        if match["number"]:
            words += map(spell, say_number(match[0]).split())
        elif match["initials"]:
            words += match[0].replace(ZWNJ, "").split(".")
        elif match["word"]:
            words.append(spell(match[0]))
        elif match[0] in "%٪":
            words.append("درصد")
    return tuple(words)


@lru_cache(maxsize=1_000_000)
def _split(piece: str) -> tuple[str, ...]:
    tokens = []
    for match in _TOKEN.finditer(_ADDRESS.sub(" ", fold_letters(fold_letters(piece).lower()))):
        token = match[0]
        if match["word"]:
            tokens.append(spell(token))
        elif match.lastgroup:
            tokens.append(token)
        elif token.startswith(".."):
            tokens.append("...")
        elif unicodedata.category(token).startswith("P"):
            tokens.append(_PERSIAN_MARKS.get(token, token))
    return tuple(tokens)


def _split_sentences(tokens: list[str]) -> Iterator[list[str]]:
    if SENTENCE_ENDS.isdisjoint(tokens[:-1]):
        yield tokens
        return
    sentence: list[str] = []
    stored_first: list[str] = []
    for token in tokens:
        if token in SENTENCE_ENDS and not sentence:
            stored_first = [token]  # Subtitles store the closing mark at the start of the line.
            continue
        if _has_ended(sentence, token) and token not in SENTENCE_ENDS and token not in _CLOSERS:
            yield sentence
            sentence = []
        sentence.append(token)
    yield sentence if _has_ended(sentence) else sentence + stored_first


def _has_ended(sentence: list[str], following: str = "") -> bool:
    if len(sentence) < 2:
        return False
    before, last = sentence[-2:]
    if last in _CLOSERS:
        return before in SENTENCE_ENDS
    return last in SENTENCE_ENDS and not (last == "." and _is_abbreviated(before, following))


def _is_abbreviated(token: str, following: str) -> bool:
    """Whether a dot after this token belongs to it: ع. کریمی، ق.م.، بی. بی. سی، Dr."""
    if token in _SPELT_LETTERS:
        return token in LETTER_NAMES - {"ان"} or following in _SPELT_LETTERS
    is_initials = token[0].isalpha() and (len(token) == 1 or "." in token)
    return is_initials or token in _ABBREVIATIONS


def _cut_to_limit(sentence: list[str]) -> Iterator[list[str]]:
    """Pieces of at most `MAX_SENTENCE_TOKENS` that hold a word, cut after a comma if possible."""
    start = 0
    while start < len(sentence):
        end = start + MAX_SENTENCE_TOKENS
        if end < len(sentence):
            pauses = (at for at in range(end, start + 1, -1) if sentence[at - 1] in "،؛:")
            end = next(pauses, end)
        if any(map(say, piece := sentence[start:end])):
            yield piece
        start = end
