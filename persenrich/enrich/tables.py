"""The words and rates that the rules use: ours in data/, and a user's laid over them.

Rules read the dictionaries below, which `using` fills. What a rule works out from them is kept
with `table_cache`, and so is forgotten when other tables come into use.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import lru_cache, partial
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

from asr.errors import InputError
from asr.io.files import PathLike, read_lines
from persenrich.enrich import table_files as read
from persenrich.enrich.choice import Choice
from persenrich.enrich.table_files import Piece
from persenrich.text.letters import ZWNJ
from persenrich.text.person import Person

F = TypeVar("F", bound=Callable[..., Any])
_File = tuple[str, str, tuple[str, ...]]  # a table's name, its path and its lines

_OURS = Path(__file__).parent / "data"


@dataclass(eq=False)
class Tables:
    """A field for each file, which is named after it."""

    rates: dict[str, float] = field(default_factory=dict)
    shares: dict[str, Choice[str]] = field(default_factory=dict)
    word_lists: dict[str, frozenset[str]] = field(default_factory=dict)
    discourse: dict[str, Choice[str]] = field(default_factory=dict)
    turns: dict[str, Choice[str]] = field(default_factory=dict)
    spoken_words: dict[str, Choice[str]] = field(default_factory=dict)
    spoken_verbs: dict[str, Choice[str]] = field(default_factory=dict)
    pronunciations: dict[str, Choice[str]] = field(default_factory=dict)


_NAMES = [each.name for each in fields(Tables)]
_OPEN_KEYS: dict[str, Callable[[Piece], str]] = {
    "turns": lambda piece: piece.text,
    "spoken_words": read.written_words,
    "spoken_verbs": read.written_verb,
    "pronunciations": read.latin,
}
_current = Tables()
RATES, SHARES, WORD_LISTS = _current.rates, _current.shares, _current.word_lists
PHRASES, SPOKEN_WORDS = _current.discourse, _current.spoken_words
SPOKEN_VERBS, PRONUNCIATIONS = _current.spoken_verbs, _current.pronunciations

_source: Tables | None = None
_caches: list[Callable[[], None]] = []
_lock = RLock()  # Threads of one worker may serve different jobs.


def read_tables(folder: PathLike | None = None) -> Tables:
    """Our tables, under those in `folder` as they are at this moment."""
    return _parse(_our_files() + (_files_in(Path(folder)) if folder else ()))


@contextmanager
def using(tables: Tables) -> Iterator[None]:
    """Every way into the rules passes through here. Never yield to a caller inside the block."""
    global _source
    with _lock:
        if tables is not _source:
            for name in _NAMES:
                getattr(_current, name).clear()
                getattr(_current, name).update(getattr(tables, name))
            for forget in _caches:
                forget()
            _source = tables
        yield


def table_cache(function: F) -> F:
    cached = lru_cache(maxsize=1_000_000)(function)
    _caches.append(cached.cache_clear)
    return cast(F, cached)


@table_cache
def persons_in(name: str) -> Choice[Person]:
    return Choice((Person[label], share) for label, share in SHARES[name].options)


@lru_cache(maxsize=1)
def _our_files() -> tuple[_File, ...]:
    return _files_in(_OURS)


def _files_in(folder: Path) -> tuple[_File, ...]:
    known = ", ".join(f"{name}.txt" for name in _NAMES)
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    paths = [path for path in paths if not path.name.lower().startswith((".", "readme"))]
    if not paths:
        raise InputError(f"lm.tables={folder}: name a folder that holds any of {known}")
    for path in paths:
        if path.suffix != ".txt" or path.stem not in _NAMES:
            raise InputError(f"{path}: not a table; move it away, or name it one of {known}")
    return tuple((path.stem, str(path), _lines(path)) for path in paths)


def _lines(path: Path) -> tuple[str, ...]:
    try:
        return tuple(read_lines(path))
    except InputError as error:  # encoding= is the corpus's, and is no remedy here.
        raise InputError(str(error).partition(", or name its encoding")[0]) from None


@lru_cache(maxsize=8)
def _parse(files: tuple[_File, ...]) -> Tables:
    tables = Tables()
    for name, path, lines in files:
        table = getattr(tables, name)
        for key, pieces in read.entries(path, lines, _key_reader(name, table)).items():
            if name == "turns" and Path(path).parent == _OURS:  # Spelling them would slow start-up.
                table[key] = read.choice(pieces, lambda piece: piece.text.replace("_", ZWNJ))
            else:
                table[key] = _value(name, pieces, table.get(key))
    return tables


def _key_reader(name: str, ours: dict[str, Any]) -> Callable[[Piece], str]:
    if name in _OPEN_KEYS:
        return _OPEN_KEYS[name]
    # The code asks for these keys by name, so a user's must be among ours.
    return partial(read.one_of, list(ours)) if ours else lambda piece: piece.text


def _value(name: str, pieces: list[Piece], ours: Any) -> object:
    if name == "rates":
        return read.rate(pieces)
    if name == "word_lists":
        return read.word_list(pieces, ours or frozenset())
    if name == "shares":
        labels = [label for label, _ in ours.options] if ours else []
        return read.choice(pieces, partial(read.one_of, labels) if ours else lambda p: p.text)
    return read.choice(pieces, read.verb if name == "spoken_verbs" else read.persian)
