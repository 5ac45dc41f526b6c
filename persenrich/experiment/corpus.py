"""Text files, cut into shards that depend on the text alone and never on the workers."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from asr.errors import InputError
from asr.io.alternations import ALTERNATION, first_wording
from asr.io.files import PathLike
from asr.io.folders import text_files
from asr.io.rows import open_source, settings_named
from asr.parallel import in_shards
from persenrich.experiment.wordings import worded_sentences
from persenrich.text import lm_sentences, read_paragraphs
from persenrich.text.letters import fold_letters
from persenrich.text.tokens import cut_paragraph

Paths = Any  # One path, a list of them, or null: a union that OmegaConf cannot declare.

# About 60,000 words: a second of parsing, which is all that a killed run loses.
SHARD_CHARS = 300_000

_log = logging.getLogger(__name__)
_SENTENCES_CHECKED = 200
_UNSPOKEN = re.compile(r"[^\w\s\u200c']|\d")


def as_sources(value: Paths) -> tuple[str, ...]:
    """An input setting, which may be one path, a list of them or null."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str | dict)
    values = list(value) if is_several else [] if value is None else [value]
    if any(isinstance(item, list | tuple | dict) or item == "" for item in values):
        raise InputError(f"{value!r} is not a path; give one path, or a list such as [a,b]")
    return tuple(os.fspath(item) if isinstance(item, os.PathLike) else str(item) for item in values)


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

    sources: PathLike | Sequence[PathLike]
    encoding: str = "utf-8"
    column: str | None = None  # holds the text in CSV, TSV and JSONL
    normalized: bool = False  # already one sentence a line, as the LM sees it
    format: str | None = None  # where the suffix does not say
    # What the user calls encoding=, column= and format= for these files.
    keys: Mapping[str, str] = field(default_factory=dict, compare=False)

    def files(self) -> list[Path]:
        return text_files(self.sources)

    def shards(self, persian: bool = False, wordings: bool = False) -> Iterator[Shard]:
        """With `persian`, text in another language is refused."""
        return self._cut(
            (part, Place(str(path), number), len(part.split()))
            for path in self.files()
            for number, paragraph in self._paragraphs(path, persian, wordings)
            for line in paragraph.split("\n")
            for part in (
                [line]
                if self.normalized or (wordings and ALTERNATION.search(line))
                else cut_paragraph(line)
            )
        )

    def tree_shards(self) -> Iterator[Shard]:
        from persenrich.syntax import format_conllu, read_surface_trees

        return self._cut(
            (format_conllu(tree), Place(str(path), number), len(tree))
            for path in self.files()
            for number, tree in enumerate(read_surface_trees(path, self.encoding), 1)
        )

    def sentences(self, wordings: bool = False) -> list[str]:
        """The whole text as the LM sees it. `wordings` keeps all of `{ a / b }`, for scoring."""
        split = worded_sentences if wordings else lm_sentences
        shards = self.shards(wordings=wordings)
        sentences = [s for each in shards for s in sentences_of(each.text, self.normalized, split)]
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

    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return not all(map(Path.is_file, self.files()))

    def is_bare_lines(self) -> bool:
        """Whether its paragraphs are simply the lines of files that can be read again."""
        if self.is_stream():
            return False
        for path in (files := self.files()):
            next(self._paragraphs(path, persian=False), None)  # For the checks on its first lines.
        reading = self.encoding, self.format, self.column
        return all(open_source(path, *reading).format == "text" for path in files)

    def _paragraphs(
        self, path: Path, persian: bool, wordings: bool = False
    ) -> Iterator[tuple[int, str]]:
        with settings_named(**self.keys):
            reading = self.encoding, self.column, self.format
            for number, text in read_paragraphs(path, *reading, persian):
                is_kept = self.normalized or wordings
                yield number, text if is_kept else ALTERNATION.sub(_first_wording, text)

    def _cut(self, pieces: Iterable[tuple[str, Place, int]]) -> Iterator[Shard]:
        is_empty = True
        for shard in in_shards(pieces, lambda piece: len(piece[0]), SHARD_CHARS):
            texts, places, words = zip(*shard, strict=True)
            yield Shard("\n".join(texts), list(places), sum(words))
            is_empty = False
        if is_empty:
            raise self.no_words()


def _looks_raw(sentence: str) -> bool:
    return (
        bool(_UNSPOKEN.search(ALTERNATION.sub("", sentence))) or fold_letters(sentence) != sentence
    )


def _first_wording(alternation: re.Match[str]) -> str:
    return first_wording(alternation[0])


def sentences_of(
    shard: str, normalized: bool, split: Callable[[str], list[str]] = lm_sentences
) -> list[str]:
    lines = shard.split("\n")
    if normalized:
        return [" ".join(words) for line in lines if (words := line.split())]
    return [sentence for line in lines for sentence in split(line)]
