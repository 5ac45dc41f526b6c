"""PerVallex, the Persian valency lexicon (Rasooli et al. 2011)."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError
from asr.io.files import read_lines
from persenrich.text import ZWNJ, normalize
from persenrich.text.letters import fold_letters

_COLUMNS = "past stem, present stem, prefix, non-verbal element, preposition, frame"
_SLOT = re.compile(r"(\()?\s*([^\s\[\]()،,<>]+)\s*(?:\[([^\]]*)\])?")
_FRAME = re.compile(r"<.*|\(?\s*(فا|مف|مس|مق|تم|بند).*")  # A few of PerVallex's lack their <>.
_HEADER = "بن ماضی"
_OBJECT, _PREPOSITIONAL = "مف", "مفح"
_MAX_TITLE_LINES = 3


class Slot(NamedTuple):
    kind: str  # فا subject, مف object, مفح prepositional object...
    markers: frozenset[str]  # its prepositions
    is_optional: bool


class Entry(NamedTuple):
    """One frame of one verb. `fixed` is what precedes the verb: از دست in از دست دادن 'lose'."""

    fixed: tuple[str, ...]
    slots: tuple[Slot, ...]

    def fits(self, has_object: bool, prepositions: set[str]) -> bool:
        """Whether a clause has each obligatory complement, and no object that the verb refuses."""
        if has_object and all(slot.kind != _OBJECT for slot in self.slots):
            return False
        required = [slot for slot in self.slots if not slot.is_optional]
        return all(
            has_object if slot.kind == _OBJECT else bool(slot.markers & prepositions)
            for slot in required
            if slot.kind == _OBJECT or (slot.kind == _PREPOSITIONAL and slot.markers)
        )


def read_valency(path: str) -> dict[str, list[Entry]]:
    """The entries of each verb, by its prefix and past stem."""
    file = Path(path)
    return _read(path, file.stat().st_mtime_ns if file.exists() else 0)


def _cells(line: str) -> list[str]:
    """A line's cells, less the empty ones that stray tabs make. Some copies have only spaces."""
    cells = [cell.strip().strip('"') for cell in line.strip().split("\t")]
    if len(cells) == 1:
        return line.split(maxsplit=5)
    is_in_place = len(cells) >= 6 and _FRAME.fullmatch(cells[5])
    filled = [cell for cell in cells if cell]
    if is_in_place or len(filled) < 6:
        return cells if filled else []
    # A stray dash may stand before the frame, too.
    return [*filled[:5], *(cell for cell in filled[5:] if cell != "-")]


@lru_cache(maxsize=2)
def _read(path: str, _version: int) -> dict[str, list[Entry]]:
    entries: dict[str, list[Entry]] = {}
    titles = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = _cells(fold_letters(line))
        if not cells or normalize(cells[0]).replace(ZWNJ, " ").startswith(_HEADER):
            continue
        if len(cells) < 6 or not _FRAME.fullmatch(cells[5]):
            titles += 1
            if not entries and titles <= _MAX_TITLE_LINES and "<" not in line:
                continue
            raise InputError(f"{path}, line {number}: expected six tab-separated cells: {_COLUMNS}")
        past, _, prefix, element, preposition = map(normalize, cells[:5])
        slots = tuple(
            Slot(kind, frozenset(normalize(markers).split()), bool(bracket))
            for bracket, kind, markers in _SLOT.findall(cells[5])
        )
        entry = Entry(tuple(f"{preposition} {element}".split()), slots)
        entries.setdefault(prefix + past, []).append(entry)
    if not entries:
        raise InputError(f"{path}: holds no verb; each line needs six cells: {_COLUMNS}")
    return entries
