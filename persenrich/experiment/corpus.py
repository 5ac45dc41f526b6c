"""Text files, cut into shards that depend on the text alone and never on the workers."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError
from asr.io.files import PathLike
from asr.io.folders import text_files
from asr.io.rows import open_source, settings_named
from asr.parallel import in_shards
from asr.runtime.progress import track
from persenrich.experiment.cache import Cache
from persenrich.text import lm_sentences, read_paragraphs
from persenrich.text.letters import fold_letters
from persenrich.text.tokens import cut_paragraph

# About 60,000 words: a second of parsing, which is all that a killed run loses.
SHARD_CHARS = 300_000

_log = logging.getLogger(__name__)
_SENTENCES_CHECKED = 200
_SHARD_FILE = "shard.txt"
_UNSPOKEN = re.compile(r"[^\w\s\u200c']|\d")
_ALTERNATION = re.compile(r"\{[^{}/\\]*/[^{}]*\}")


class Place(NamedTuple):
    file: str
    number: int  # a line of text, or a tree of a treebank


class Shard(NamedTuple):
    text: str  # paragraphs, one a line; or trees in CoNLL-U
    places: list[Place]  # where each came from
    words: int  # roughly: what stands between spaces


@dataclass(frozen=True)
class Text:
    """Files, folders or globs in any corpus format, and how to read them."""

    sources: PathLike | tuple[PathLike, ...]
    encoding: str = "utf-8"
    column: str | None = None  # holds the text in CSV, TSV and JSONL
    normalized: bool = False  # already one sentence a line, as the LM sees it
    format: str | None = None  # where the suffix does not say
    # What the user calls encoding=, column= and format= for these files.
    keys: Mapping[str, str] = field(default_factory=dict, compare=False)

    def files(self) -> list[Path]:
        return text_files(self.sources)

    def shards(self, persian: bool = False) -> Iterator[Shard]:
        """With `persian`, text in another language is refused."""
        return self._cut(
            (part, Place(str(path), number), len(part.split()))
            for path in self.files()
            for number, paragraph in self._paragraphs(path, persian)
            for line in paragraph.split("\n")
            for part in ([line] if self.normalized else cut_paragraph(line))
        )

    def tree_shards(self) -> Iterator[Shard]:
        from persenrich.syntax import format_conllu, read_surface_trees

        return self._cut(
            (format_conllu(tree), Place(str(path), number), len(tree))
            for path in self.files()
            for number, tree in enumerate(read_surface_trees(path, self.encoding), 1)
        )

    def sentences(self) -> list[str]:
        """The whole text as the LM sees it."""
        sentences = [
            s for shard in self.shards() for s in sentences_of(shard.text, self.normalized)
        ]
        if not sentences:
            raise self.no_words()
        sample = sentences[:_SENTENCES_CHECKED] if self.normalized else []
        if 2 * sum(map(_looks_raw, sample)) > len(sample):
            _log.warning(
                "%s does not look normalised, but normalized=true uses it as it is", self._names
            )
        return sentences

    def no_words(self) -> InputError:
        return InputError(f"{self._names}: holds no words; give a file with at least one sentence")

    @property
    def _names(self) -> str:
        return ", ".join(map(str, self.files()[:3]))

    def is_bare_lines(self) -> bool:
        """Whether its paragraphs are simply the lines of files that can be read again."""
        if not all(map(Path.is_file, files := self.files())):
            return False
        for path in files:
            next(self._paragraphs(path, persian=False), None)  # For the checks on its first lines.
        reading = self.encoding, self.format, self.column
        return all(open_source(path, *reading).format == "text" for path in files)

    def _paragraphs(self, path: Path, persian: bool) -> Iterator[tuple[int, str]]:
        with settings_named(**self.keys):
            reading = self.encoding, self.column, self.format
            for number, text in read_paragraphs(path, *reading, persian):
                yield number, text if self.normalized else _ALTERNATION.sub(_first_wording, text)

    def _cut(self, pieces: Iterable[tuple[str, Place, int]]) -> Iterator[Shard]:
        is_empty = True
        for shard in in_shards(pieces, lambda piece: len(piece[0]), SHARD_CHARS):
            texts, places, words = zip(*shard, strict=True)
            yield Shard("\n".join(texts), list(places), sum(words))
            is_empty = False
        if is_empty:
            raise self.no_words()


def _looks_raw(sentence: str) -> bool:
    return bool(_UNSPOKEN.search(sentence)) or fold_letters(sentence) != sentence


def _first_wording(alternation: re.Match[str]) -> str:
    from asr.score import first_wording  # Late, as few corpora have alternations.

    return first_wording(alternation[0])


def sentences_of(shard: str, normalized: bool) -> list[str]:
    lines = shard.split("\n")
    if normalized:
        return [" ".join(words) for line in lines if (words := line.split())]
    return [sentence for line in lines for sentence in lm_sentences(line)]


@dataclass(frozen=True)
class StoredShard:
    """A shard in the cache, named by its content: small enough to send to any worker."""

    cache: Cache
    key: str
    words: int

    @classmethod
    def store(cls, shard: Shard, cache: Cache) -> "StoredShard":
        content = shard.text.encode(errors="replace")
        key = hashlib.sha256(content).hexdigest()[:32]
        cache.folder("text", key, lambda folder: (folder / _SHARD_FILE).write_bytes(content))
        return cls(cache, key, shard.words)

    @property
    def path(self) -> Path:
        return self.cache.existing("text", self.key) / _SHARD_FILE

    def read(self) -> str:
        return self.path.read_bytes().decode()


@dataclass(frozen=True)
class Corpus:
    """Training text. It is copied to the cache when first needed, and later stages read the copy,
    so a key always stands for the text that was really used."""

    text: Text
    cache: Cache
    persian: bool = False  # whether text in another language is refused

    @cached_property
    def shards(self) -> list[StoredShard]:
        return self._store(self.text.shards(self.persian))

    @cached_property
    def tree_shards(self) -> list[StoredShard]:
        return self._store(self.text.tree_shards())

    @property
    def is_stored(self) -> bool:
        return "shards" in vars(self)

    def _store(self, shards: Iterable[Shard]) -> list[StoredShard]:
        return [StoredShard.store(s, self.cache) for s in track(shards, "reading shards")]
