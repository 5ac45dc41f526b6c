"""The suffixes of nouns and adjectives, and how a word is taken apart into a stem and them.

Many a word merely ends like a suffix, so there are three readings, by how sure each must be:
`guess_suffix` is a hint for the parser, `part_suffix` changes a spelling, and `analyze_nominal`
gives parts that enrichment inflects again.
"""

from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from persenrich.text import lexicon
from persenrich.text.letters import NON_JOINING, ZWNJ, attach
from persenrich.text.person import Person


def _chains(*slots: Iterable[str]) -> frozenset[str]:
    """Every way to fill the slots in turn. An empty string lets a slot stay empty."""
    return frozenset(map("".join, product(*slots)))


# کتابم 'my book', کتابمان or کتابمون 'our book': one for each Person.
WRITTEN_CLITICS = ("م", "ت", "ش", "مان", "تان", "شان")
SPOKEN_CLITICS = ("م", "ت", "ش", "مون", "تون", "شون")
CLITICS = frozenset(WRITTEN_CLITICS + SPOKEN_CLITICS)
# کتاب‌هایی 'some books', کتاب‌هایش 'his books', کتاب‌هاشو 'his books' as an object
PLURALS = _chains(["ها"], ["", "ی", "یی", "ییم", "ییه", "یو", "ست", "رو"]) | _chains(
    ["ها"], _chains(["ی"], CLITICS) | _chains(CLITICS, ["", "و"])
)
# بزرگ‌ترین 'biggest', بزرگ‌تره 'it is bigger'
COMPARATIVES = _chains(["تر"], ["", "ی", "ین", "ه", "ند"])
# A silent ه is a vowel, so ا carries what follows: خانه‌ام 'my house', خسته‌اند 'they are tired'.
AFTER_SILENT_HEH = _chains(["ا"], "م ی یم ید ند ت ش یه مو تو شو".split())

# All that can follow a stem, and some that cannot.
_PLURAL_MARKS = ("ها", "ان", "یان", "گان", "ات")
_ANY_SUFFIX = _chains(
    ["", *_PLURAL_MARKS, "ا", "تر", "ترین"],
    ["", "ی", "ا"],  # the glides of کتاب‌هایش and خانه‌اش
    ["", *"ی یی یم ید ین ند ن ه ست و رو".split(), *CLITICS],
) - {""} | _chains(CLITICS, "وهم")
_LONGEST_SUFFIX = max(map(len, _ANY_SUFFIX))
_HEH_SUFFIXES = AFTER_SILENT_HEH | {*SPOKEN_CLITICS[Person.PL1 :]}
_PARTED_SUFFIXES = PLURALS | COMPARATIVES | _HEH_SUFFIXES
_AFTER_WHOLE_WORD = _chains(["", "ی"], ["", "ی", *CLITICS], ["", "و"]) | {
    *"ه ند ست رو یم یه".split()
}
# For a word that two suffixes fit: دستهای is far likelier دست‌های than دسته‌ای.
_PLURAL_ODDS = 10
# Hosts too short to trust the lexicon on, since many a word merely ends like their plural.
_SHORT_HOSTS = frozenset("آن این اون گل دل شب زن لب پل خط صف سگ حق".split())
# A final ی belongs to these words, and is no Ezafe.
_OWN_YEH = frozenset(("رای", "چای", "نای"))


class Nominal(NamedTuple):
    """کتاب‌هایشان is کتاب, plural, owned by PL3."""

    stem: str
    plural: bool = False
    ending: str = ""  # the ی of Ezafe or of the indefinite
    owner: Person | None = None


def _cuts(word: str, suffixes: Container[str]) -> Iterator[tuple[str, str]]:
    """Each stem of two letters or more that leaves one of `suffixes`, the shortest first."""
    for at in range(max(2, len(word) - _LONGEST_SUFFIX), len(word) + 1):
        if word[at:] in suffixes:
            yield word[:at], word[at:]


def guess_suffix(letters: str, avoid_short: bool = False) -> tuple[str, str]:
    """The commonest listed stem and what follows it: کتابهایش -> کتاب، هایش (book, PL-his).

    A word with no such stem comes back whole, unless it plainly ends in the plural ها.
    With `avoid_short`, a stem of two letters is the last resort: مامانم is not ما + مانم.
    """
    best, split = -1, (letters, "")
    for host, suffix in _cuts(letters, _ANY_SUFFIX):
        # Before گان the stem loses its silent heh: ستاره، ستارگان (stars).
        if stem := lexicon.spellings().get(host + "ه" * suffix.startswith("گان")):
            # Short stems fit by chance.
            weight = lexicon.words()[stem].frequency * 30 ** min(len(host), 5)
            if weight > best or (avoid_short and len(split[0]) < 3):
                best, split = weight, (stem, suffix)
        elif suffix.startswith("ها") and best < 0:
            split = host, suffix
    return split


def is_plural(suffix: str) -> bool:
    return suffix.startswith(_PLURAL_MARKS) and not suffix.startswith("اند")


def part_suffix(word: str) -> str:
    """کتابها -> کتاب‌ها, when what is left is a known word that takes the suffix."""
    splits = []
    for host, suffix in _cuts(word, _PARTED_SUFFIXES):
        stem = lexicon.spellings().get(host, host)
        if stem in _SHORT_HOSTS and suffix in PLURALS:
            return attach(stem, suffix)
        # After a letter that does not join, های is the plural as written: نهادهای, not نهاده‌ای.
        if suffix in _HEH_SUFFIXES and (host[-1] != "ه" or host[-2] in NON_JOINING):
            continue
        entry = lexicon.words().get(stem)
        if entry and len(stem) > 2 and _takes(stem, entry, suffix):
            odds = _PLURAL_ODDS if suffix in PLURALS else 1
            splits.append((entry.frequency * odds, attach(stem, suffix)))
    return max(splits)[1] if splits and not _extends_whole_word(word) else word


def _takes(stem: str, entry: lexicon.Entry, suffix: str) -> bool:
    if suffix not in COMPARATIVES:
        return bool(entry.tags & {"N", "AJ"})
    is_sure = "AJ" in entry.tags and (suffix == "ترین" or ZWNJ in stem or "N" not in entry.tags)
    return is_sure or stem.replace(ZWNJ, "") in lexicon.gradable()


def _extends_whole_word(word: str) -> bool:
    """Whether the suffix is only the end of a listed word: کلانتر in کلانتری, تنها in تنهام."""
    return any(
        host[1:].endswith(("تر", "ها")) and lexicon.spellings().get(host) == host
        for host, _ in _cuts(word, _AFTER_WHOLE_WORD)
    )


@lru_cache(maxsize=500_000)
def analyze_nominal(word: str) -> Nominal:
    """Split off only what leaves a known word, and never split a known word: سازمان is no ساز."""
    if word in lexicon.words():
        return Nominal(word)
    for host, clitic in _cuts(word, WRITTEN_CLITICS):
        owner = Person(WRITTEN_CLITICS.index(clitic))
        inner = _split_plural(without_ezafe(host.removesuffix(f"{ZWNJ}ا").rstrip(ZWNJ)))
        # دوستان is the plural of دوست 'friend', and has no تان.
        if _is_known(inner.stem) and not (owner.is_plural and word[:-2] in lexicon.words()):
            return inner._replace(owner=owner)
    for host, ending in _cuts(word, (f"{ZWNJ}ای", "یی", "ی")):
        inner = _split_plural(host)
        if inner.plural or (ending != "یی" and _is_known(inner.stem)):
            return inner._replace(ending=ending)
    return _split_plural(word)


def _split_plural(word: str) -> Nominal:
    if word.endswith("ها") and word not in lexicon.words() and len(word) > 3:
        return Nominal(word[:-2].rstrip(ZWNJ), plural=True)
    return Nominal(word)


def _is_known(stem: str) -> bool:
    if stem.endswith("ان") and len(stem) > 4 and stem[:-2] in lexicon.words():
        return True  # دختران 'girls'
    return len(stem) > 1 and stem in lexicon.words()


@lru_cache(maxsize=500_000)
def without_ezafe(word: str) -> str:
    """The word without the ی that Ezafe adds after a vowel: کتاب‌های -> کتاب‌ها, پای -> پا."""
    if not word.endswith(("ای", "وی")) or word in _OWN_YEH:
        return word
    is_plural = word.endswith("های") and word not in lexicon.words()
    is_vowel = word[:-1] in lexicon.words() and (word[-2] == "ا" or not lexicon.has_tag(word, "AJ"))
    return word[:-1] if (is_plural or is_vowel) and not word.endswith(f"{ZWNJ}ای") else word
