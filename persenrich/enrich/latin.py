"""Latin words in Persian letters, which are all that an acoustic model for Persian can write."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from random import Random

from persenrich.enrich.choice import Choice
from persenrich.enrich.table_files import LONGEST_KEY
from persenrich.enrich.tables import PRONUNCIATIONS, RATES, read_tables, table_cache, using
from persenrich.enrich.words import Word, make_word
from persenrich.text import ZWNJ, spell
from persenrich.text.letters import NON_JOINING

LATIN = re.compile("[a-zà-ɏ]")

_LONGEST_ACRONYM = 5
_MOST_READINGS = 8
# The consonants that can open and close an English word. Letters with others are spelled out.
_PRONOUNCEABLE = re.compile(
    "(?:[^aeiou]?|[bcfgps]l|[bcdfgpt]r|[cgkprstwz]h|s[ckmnptw]|s[cpt]r|spl|[cpt]hr|sch|[dt]w|kn|wr)"
    "[aeiouy](?:.*[aeiouy])?"
    r"(?:[^aeiou]?|([^aeiou])\1|[lr][^aeiou]|n[cdgktz]|m[bp]|[cgpst]h|[cs]k|[cfpsx]t|w[dkln]"
    "|[lnrt][ct]h|ght|rst|rld)s?"
)


def say_latin(words: list[Word], random: Random, rules: set[str]) -> list[Word]:
    """مودم adsl -> مودم ای‌دی‌اس‌ال. A word whose sound is not known stays."""
    said = []
    for start, end, ways in _runs([word.text for word in words]):
        word = words[end - 1]
        if ways:
            text = ways.draw(random)
            # As names, the letters او and وی are not taken for pronouns.
            is_name = word.upos == "PROPN" or len(word.text) == 1
            said.append(make_word(text, "PROPN" if is_name else "NOUN", word.ezafe))
            rules.add("latin")
        else:
            said.append(words[start])
    return said


def readings(phrase: str, tables: str | None = None) -> list[str]:
    """The ways to say a normalised phrase, with its Latin words in Persian letters."""
    if not LATIN.search(phrase):
        return [phrase]
    words = phrase.split()
    with using(read_tables(tables)):
        parts = [
            [text for text, _ in ways.options] if ways else [words[start]]
            for start, _, ways in _runs(words)
        ]
    return [" ".join(way) for way in islice(product(*parts), _MOST_READINGS)]


def unspellable(texts: Iterable[str], tables: str | None = None) -> list[str]:
    """Each use of a Latin word that has no pronunciation."""
    with using(read_tables(tables)):
        return [
            words[start]
            for words in map(str.split, filter(LATIN.search, texts))
            for start, _, ways in _runs(words)
            if not ways and LATIN.match(words[start])
        ]


def _runs(texts: list[str]) -> Iterator[tuple[int, int, Choice[str] | None]]:
    """Each word or listed name, as its start and end, with the ways to say it if it is Latin."""
    start = 0
    while start < len(texts):
        ends = range(min(start + LONGEST_KEY, len(texts)), start, -1)
        end = next((end for end in ends if " ".join(texts[start:end]) in PRONUNCIATIONS), start + 1)
        text = " ".join(texts[start:end])
        yield start, end, PRONUNCIATIONS.get(text) or _spelled_out(text)
        start = end


@table_cache
def _spelled_out(text: str) -> Choice[str] | None:
    letters = text.replace(" ", "")
    if not re.fullmatch(f"[a-z]{{2,{_LONGEST_ACRONYM}}}", letters):
        return None
    if " " not in text and _PRONOUNCEABLE.fullmatch(letters):
        return None
    names = [PRONUNCIATIONS[letter].options[0][0] for letter in letters]
    joined = "".join(name + ZWNJ * (name[-1] not in NON_JOINING) for name in names).rstrip(ZWNJ)
    rate = RATES["letters_apart"]
    return Choice([(spell(joined), 1 - rate), (" ".join(names), rate)])
