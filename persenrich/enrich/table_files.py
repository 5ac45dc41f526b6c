"""Reading one table: `key: text` entries, checked, and put in the language model's spelling."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from asr.errors import InputError
from persenrich.enrich.choice import Choice
from persenrich.text import ZWNJ, normalize, spell
from persenrich.text.letters import ALPHABET, fold_letters
from persenrich.text.verbs import verb_named

LONGEST_KEY = 4

_COMMA = re.compile("[,،;؛]")
_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?|\.\d+")
_PERSIAN = re.compile(f"[{ALPHABET}][{ALPHABET}{ZWNJ} ]*")
_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ VERB".split()


class Piece(NamedTuple):
    """Some of a table's text, with the file and line to name if it is wrong."""

    place: str
    text: str

    def error(self, fault: str) -> InputError:
        return InputError(f"{self.place}: {fault}")


def entries(
    file: str, lines: Sequence[str], read_key: Callable[[Piece], str]
) -> dict[str, list[Piece]]:
    """Each key with its text, which goes on over indented lines that have no key."""
    found: dict[str, list[Piece]] = {}
    pieces: list[Piece] = []
    for number, line in enumerate(lines, 1):
        bare = fold_letters(line.partition("#")[0])
        whole = Piece(f"{file}, line {number}", bare.strip(f" \t{ZWNJ}"))
        key, colon, text = whole.text.partition(":")
        if colon:
            name = read_key(Piece(whole.place, key.strip(f" \t{ZWNJ}")))
            if name in found:
                first = found[name][0].place.rpartition(", ")[2]
                raise whole.error(f"{name} is also on {first}; join the two entries")
            pieces = found[name] = [Piece(whole.place, text)]
        elif whole.text:
            if not (pieces and bare[0].isspace()):
                raise whole.error("no colon; write `key: text`, or indent a line that goes on")
            pieces.append(whole)
    return found


def one_of(names: Sequence[str], piece: Piece) -> str:
    if piece.text not in names:
        likely = get_close_matches(piece.text, names, 1) or names
        raise piece.error(f"`{piece.text}` is unknown here; write {' or '.join(likely)}")
    return piece.text


def persian(piece: Piece) -> str:
    """Words as the language model spells them. `_` stands for a half-space."""
    text = " ".join(word.strip(ZWNJ) for word in piece.text.replace("_", ZWNJ).split())
    if not _PERSIAN.fullmatch(text):
        remedy = "spell out digits and Latin words, and put a comma after each weight"
        raise piece.error(f"`{piece.text.strip()}` is not in Persian letters; {remedy}")
    return normalize(text) if " " in text else spell(text)


def written_words(piece: Piece) -> str:
    """One word, perhaps with its part of speech as in در/ADP, or a phrase."""
    text, slash, tag = piece.text.partition("/")
    words = persian(piece._replace(text=text))
    if len(words.split()) > (1 if slash else LONGEST_KEY):
        raise piece.error(f"`{piece.text}` is too long; give up to four words, or one and its tag")
    return f"{words}/{one_of(_TAGS, piece._replace(text=tag.strip().upper()))}" if slash else words


def verb(piece: Piece) -> str:
    """A past stem, after any words that go with it."""
    words = persian(piece)
    if not verb_named(words.split()[-1]) or len(words.split()) > LONGEST_KEY:
        raise piece.error(
            f"`{piece.text}`: give up to four words that end in a past stem, as in ارسال کرد"
        )
    return words


def written_verb(piece: Piece) -> str:
    """A verb; or its stem after a tag, as in `ADJ ساخت`, or before که."""
    first, _, rest = piece.text.partition(" ")
    if first in _TAGS:
        return f"{first} {verb(piece._replace(text=rest))}"
    stem = piece.text.removesuffix(" که")
    return verb(piece._replace(text=stem)) + piece.text.removeprefix(stem)


def latin(piece: Piece) -> str:
    """A Latin word or name, as the normaliser leaves it: Wi-Fi is `wi fi`."""
    words = normalize(piece.text)
    if not re.search("[a-z]", words) or len(words.split()) > LONGEST_KEY:
        raise piece.error(f"`{piece.text}`: give a name in Latin letters, of up to four words")
    return words


def rate(pieces: list[Piece]) -> float:
    text = " ".join(piece.text for piece in pieces).strip()
    if (value := _number(text)) is None or value > 1:
        raise pieces[0].error(f"`{text}` is no rate; give a number from 0 to 1, such as 0.25")
    return value


def word_list(pieces: list[Piece], words: frozenset[str]) -> frozenset[str]:
    """`words` with those of the entry, less any that it marks with a minus."""
    changed = set(words)
    for piece in pieces:
        for text in _COMMA.sub(" ", piece.text).split():
            word = persian(piece._replace(text=text.strip("-") or text))
            if text == text.strip("-"):
                changed.add(word)
            elif word in changed:
                changed.remove(word)
            else:
                raise piece.error(f"{word} is not in this list, so it cannot be taken out")
    return frozenset(changed)


def choice(pieces: list[Piece], read_option: Callable[[Piece], str] = persian) -> Choice[str]:
    """`this way 3, that way 1`. With no weights at all, the ways are equally likely."""
    options = list(_options(pieces))
    weights: dict[str, float] = {}
    for piece, weight in options:
        if weight is None and any(other is not None for _, other in options):
            read_option(piece)
            raise piece.error(f"`{piece.text}` has no weight; give one to every option, or to none")
        if (option := read_option(piece)) in weights:
            raise piece.error(f"{option} is given twice; keep one, with the sum of the weights")
        weights[option] = 1.0 if weight is None else weight
    if not any(weights.values()):
        raise pieces[0].error("nothing to choose; give an option whose weight is over 0")
    return Choice(weights.items())


def _options(pieces: list[Piece]) -> Iterator[tuple[Piece, float | None]]:
    for piece in pieces:
        for words in filter(None, map(str.split, _COMMA.split(piece.text))):
            weight = _number(words[-1]) if words[1:] else None
            yield piece._replace(text=" ".join(words if weight is None else words[:-1])), weight


def _number(text: str) -> float | None:
    text = text.strip(ZWNJ).replace("٫", ".")
    return float(text) if _NUMBER.fullmatch(text) else None
