"""hazm's word and verb lists, read from its data files because importing it takes two seconds."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError
from asr.io.tables import read_table
from persenrich.text.letters import ZWNJ, fold_letters

# Four fifths of words.dat end so. They are dictionary curios and misspellings.
_UNTAGGED = "\t0\t0"


class Entry(NamedTuple):
    frequency: int
    tags: frozenset[str]  # Bijankhan's: N, AJ, ADV, P, PRO...


def hazm_lines(name: str) -> list[str]:
    """The lines of one of hazm's data files, in our letters."""
    spec = find_spec("hazm")
    if spec is None or spec.origin is None:
        raise InputError("hazm is missing; run pip install . in the persenrich checkout")
    text = (Path(spec.origin).parent / "data" / name).read_text(encoding="utf-8")
    return [fold_letters(line) for line in text.splitlines() if not line.endswith(_UNTAGGED)]


@cache
def words() -> dict[str, Entry]:
    """Each uninflected word with its frequency and parts of speech."""
    tag_sets: dict[str, frozenset[str]] = {}
    entries = {}
    for line in hazm_lines("words.dat"):
        word, frequency, tags = line.split("\t")
        if tags not in tag_sets:
            tag_sets[tags] = frozenset(tags.split(","))
        entries[word] = Entry(int(frequency), tag_sets[tags])
    return entries


@cache
def spellings() -> dict[str, str]:
    """The commonest placing of half-spaces in each word, by its letters alone."""
    by_frequency = sorted(words().items(), key=lambda item: item[1].frequency)
    return {word.replace(ZWNJ, ""): word for word, _ in by_frequency}


@cache
def gradable() -> frozenset[str]:
    """The letters of adjectives that take تر. hazm's tags cannot tell: فیل has AJ among them."""
    rows = read_table(Path(__file__).parent / "data" / "gradable.tsv", ["stem"])
    return frozenset(row["stem"] for _, row in rows)


def has_tag(word: str, tag: str) -> bool:
    entry = words().get(word)
    return entry is not None and tag in entry.tags
