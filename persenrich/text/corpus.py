"""Reading corpora, in any format that `asr.io` reads."""

from collections.abc import Iterator
from itertools import chain

from asr.io.files import Lines, PathLike
from asr.io.folders import Sources, text_files
from asr.io.rows import open_source
from asr.io.tags import note_tags, without_tags
from persenrich.text.language import SAMPLE_CHARS, check_words


def read_corpus(
    sources: Sources, encoding: str = "utf-8", column: str | None = None, format: str | None = None
) -> Iterator[str]:
    """The paragraphs of files, folders or globs.

    `column` is the name or number of the text in CSV, TSV and JSONL. `format` says what a file is
    where its suffix does not.
    """
    for path in text_files(sources):
        for _, paragraph in read_paragraphs(path, encoding, column, format):
            yield paragraph


def read_paragraphs(
    path: PathLike,
    encoding: str = "utf-8",
    column: str | None = None,
    format: str | None = None,
    persian: bool = False,
) -> Lines:
    """The line number and text of each paragraph that is not blank. `persian` demands Persian."""
    paragraphs = _untagged(path, open_source(path, encoding, format, column).texts(column))
    head, size = [], 0
    while size < SAMPLE_CHARS and (paragraph := next(paragraphs, None)):
        head.append(paragraph)
        size += len(paragraph[1])
    check_words(path, (text for _, text in head), persian)
    return chain(head, paragraphs)


def _untagged(path: PathLike, paragraphs: Lines) -> Lines:
    tags = 0
    for number, tagged in paragraphs:
        text, count = without_tags(tagged)
        tags += count
        if text.strip():
            yield number, text
    note_tags(path, tags)
