"""Ezafe labels for a treebank: from its trees and spelling, or from a vowel-marked copy."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from persenrich.syntax.tree import Tree
from persenrich.text import ZWNJ, spell
from persenrich.text.letters import fold_letters

_MARK = f"(?:\u0650\u0651?|ۀ|ه\u0650?(?:\u0654+|{ZWNJ}?ء|{ZWNJ}[یي]))"
_WRITTEN, _WRITTEN_IN_TEXT = re.compile(f"{_MARK}$"), re.compile(rf"{_MARK}(?= +(\S{{1,9}}))")
_LONGEST_WORD = 60
_LINKED = frozenset(("nmod", "amod", "nummod", "obl:arg", "flat:name", "flat", "det"))
_HOSTS = frozenset(("NOUN", "PROPN", "ADJ", "NUM", "PRON", "DET"))
# The other prepositions come from nouns and keep their Ezafe: زیرِ میز (under the table).
_TRUE_PREPOSITIONS = frozenset(
    "به ب در از ز با بر تا جز بجز بی را رو و چون همچون مگر الا برا تو واسه واس بد اندر الی".split()
)
# همهٔ مردم (all the people), but هر روز (every day)
_LINKED_QUANTIFIERS = frozenset(
    "همه تمام تموم تمامی کلیه سایر بقیه بیشتر اکثر اغلب کل سراسر حدود نهایت".split()
)
# دکتر حسابی (Dr Hesabi), but آقای حسابی (Mr Hesabi)
_BARE_TITLES = frozenset(
    "دکتر مهندس امام سید حاج حاجی شیخ استاد شهید آیتالله حجتالاسلام سردار میرزا شاه ملا سرهنگ "
    "ژنرال پروفسور علامه خواجه سلطان عمو خاله دایی عمه بن ابن".split()
)


def has_written_ezafe(form: str) -> bool:
    """Whether a mark shows it: کتابِ، خانهٔ، خانه‌ی."""
    return _WRITTEN.search(form) is not None


def written_ezafe(text: str, sentences: list[list[str]]) -> list[list[bool]]:
    """Which tokens showed their Ezafe in the raw text, before spelling took the mark off.

    A token is known by its letters and by how the next word begins.
    """
    pairs = set()
    for match in _WRITTEN_IN_TEXT.finditer(text):
        word = text[max(0, match.start() - _LONGEST_WORD) : match.end()].split()[-1]
        if _is_marked(word):
            pairs.add((_key(spell(word)), _key(match[1])[:2]))
    return [
        [(_key(token), _key(after)[:2]) in pairs for token, after in pairwise([*tokens, ""])]
        if pairs
        else []
        for tokens in sentences
    ]


def _letters(form: str) -> str:
    return spell(form).replace(ZWNJ, "")


def _spells_ezafe(form: str) -> bool:
    letters = _letters(form)
    return (
        has_written_ezafe(form) or letters == "برای" or (form.endswith("های") and len(letters) > 4)
    )


def derive_ezafe(tree: Tree) -> list[bool]:
    """Ezafe falls on the word just before a modifier that follows its head with no preposition."""
    children = tree.children()
    labels = [False] * len(tree)
    for word, head in enumerate(tree.heads):
        relation = tree.relations[word].removesuffix(":poss")
        if 0 < head <= word and relation in _LINKED and tree.upos[head - 1] in _HOSTS:
            first = _first_word(word, children)
            if first >= head and _is_linked(tree, word, children[word]):
                host = _skip_quotes(tree, first - 1)
                labels[host] |= _can_host(tree, host, relation)
        elif head > word + 1 and tree.upos[word + 1] != "ADP" and not children[word]:
            letters = _letters(tree.forms[word])
            if relation == "case":
                labels[word] = letters not in _TRUE_PREPOSITIONS
            elif relation == "det":
                labels[word] = letters in _LINKED_QUANTIFIERS
        elif relation == "fixed" and word + 1 < len(tree) and tree.relations[head - 1] == "case":
            labels[word] = _letters(tree.forms[word]) not in _TRUE_PREPOSITIONS
    for span in tree.multiwords:  # Nothing comes between a word and its clitic.
        labels[span.first - 1 : span.last - 1] = [False] * (span.last - span.first)
    return [label or _spells_ezafe(form) for label, form in zip(labels, tree.forms, strict=True)]


def _first_word(word: int, children: list[list[int]]) -> int:
    while children[word] and children[word][0] < word:
        word = children[word][0]
    return word


def _is_linked(tree: Tree, word: int, children: list[int]) -> bool:
    if tree.relations[word].startswith("flat"):
        before = _letters(tree.forms[word - 1])
        if before in _BARE_TITLES or tree.upos[word] == "NUM" or len(tree.forms[word]) < 3:
            return False
    return tree.upos[word] != "ADP" and not any(
        child < word
        and tree.relations[child] in ("case", "cc", "mark")
        and tree.forms[child] != "مورد"  # افرادِ موردِ نظر (the people in question)
        for child in children
    )


def _skip_quotes(tree: Tree, word: int) -> int:
    return word - 1 if word and tree.forms[word] in ("«", '"') else word


def _can_host(tree: Tree, word: int, relation: str) -> bool:
    """An indefinite ی takes Ezafe's place (کتابی خوب), and a final ا or و would spell it with ی."""
    if tree.upos[word] not in _HOSTS:
        return False
    letters = _letters(tree.forms[word])
    lemma = _letters(tree.lemmas[word]) if tree.lemmas else letters
    if letters.endswith("ا") or letters == lemma + "یی" or letters.endswith("هایی"):
        return False
    if relation == "amod" and tree.upos[word] == "NOUN" and not lemma.endswith(("ی", "ا", "و")):
        return not letters.endswith("ی") or (letters.endswith("های") and letters != lemma + "ای")
    return not tree.forms[word].endswith(f"ه{ZWNJ}ای") or tree.upos[word] == "ADJ"


def fill_unmarked(forms: list[str], marked: list[bool], guessed: list[bool]) -> list[bool]:
    """Vowel-marked text often leaves Ezafe out after ه, ی and و, so there a guess is better."""
    return [
        mark or (guess and form.endswith(("ه", "ی", "و")))
        for form, mark, guess in zip(forms, marked, guessed, strict=True)
    ]


class MarkedText:
    """A text with its vowels written, a sentence a line, where a final kasra or hamza is Ezafe."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = {sentence_key(line.split()): line for line in lines}

    def labels(self, forms: Sequence[str]) -> list[bool] | None:
        """Ezafe for each word of the line with the same letters, or None if there is no such line.

        Spelling that can only be Ezafe (های، برای) counts as a mark, since writers leave it bare.
        """
        line = self._lines.get(sentence_key(forms))
        if line is None:
            return None
        pieces = line.split()
        marked = {
            end for piece, end in zip(pieces, _ends(pieces), strict=True) if _is_marked(piece)
        }
        return [
            bool(_key(form)) and (end in marked or _spells_ezafe(form))
            for form, end in zip(forms, _ends(forms), strict=True)
        ]


def sentence_key(forms: Iterable[str]) -> str:
    """The letters alone, by which a sentence is known however it is spaced and tokenised."""
    return "".join(map(_key, forms))


@lru_cache(maxsize=200_000)
def _key(form: str) -> str:
    return "".join(filter(str.isalpha, fold_letters(form))).replace("ئ", "ی").replace("ء", "")


def _ends(forms: Sequence[str]) -> Iterator[int]:
    return accumulate(len(_key(form)) for form in forms)


def _is_marked(piece: str) -> bool:
    word = piece.rstrip('.،؛:!؟»)]"')
    return has_written_ezafe(word) and _key(word) not in ("به", "که", "و")  # بِهِ is a slip
