"""Text or treebanks in, CoNLL-U out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import or_
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError
from asr.io.files import PathLike, about_to_write, claim_input, read_lines
from asr.io.folders import text_files
from asr.io.formats import format_of
from asr.io.outputs import write_binary
from asr.parallel import SERIAL, Executor, in_shards
from asr.runtime.progress import track
from persenrich.syntax.parsers import ParserSettings, load_parser
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.conll import format_conllu, read_trees
from persenrich.syntax.treebank.conventions import reconcile
from persenrich.syntax.treebank.ezafe import MarkedText, written_ezafe
from persenrich.syntax.treebank.given import complete_tree, read_parsed, with_marked_ezafe
from persenrich.text import read_paragraphs, tokenize
from persenrich.text.tokens import cut_paragraph

_STEP_COLUMNS = {
    "tag": ("lemmas", "upos", "feats", "ezafe"),
    "chunk": ("chunks",),
    "parse": ("heads", "relations", "deps", "empty_nodes", "confidence"),
}
_SHARD_WORDS = 40_000
_LETTERS_A_WORD = 5


@dataclass(frozen=True)
class ParseSettings:
    steps: tuple[str, ...] = ("tag", "chunk", "parse")  # the input keeps its other columns
    marked: str | None = None  # vowel-marked text from which to take a treebank's Ezafe
    treebank: bool = False  # read the input as CoNLL whatever its name, as for standard input
    encoding: str = "utf-8"
    column: str | None = None  # of the text, in CSV, TSV and JSONL
    format: str | None = None  # where the suffix does not say


class ParseSummary(NamedTuple):
    sentences: int
    words: int


class _Paragraph(NamedTuple):
    name: str
    text: str


def parse_files(
    sources: PathLike | Iterable[PathLike],
    out: PathLike,
    parser: ParserSettings | None = None,
    settings: ParseSettings | None = None,
    executor: Executor = SERIAL,
) -> ParseSummary:
    """Write every sentence as CoNLL-U. A treebank keeps its tokens and comments."""
    parser, settings = parser or ParserSettings(), settings or ParseSettings()
    if not settings.steps or set(settings.steps) - set(_STEP_COLUMNS):
        raise InputError(f"steps={list(settings.steps)}: choose among {', '.join(_STEP_COLUMNS)}")
    files = text_files(sources)
    if parser.name != "given":
        load_parser(parser).parse([["رفت", "."]])  # Forked workers then inherit it ready.
    if parser.name == "stanza":
        executor = SERIAL  # torch spreads over the cores itself, and does not survive a fork.
    work = partial(_parse_shard, parser, tuple(settings.steps))
    shards = in_shards(_read(files, parser, settings), _size, _SHARD_WORDS)
    sentences = words = 0
    with about_to_write(out), write_binary(out) as stream:
        if parser.path:
            claim_input(parser.path)  # It is loaded once in a process.
        for text, summary in track(executor.map(work, shards), "parsing shards"):
            stream.write(text)
            sentences, words = sentences + summary.sentences, words + summary.words
        if not sentences:
            raise InputError(f"{', '.join(map(str, files))}: no sentence in it; check the file")
    return ParseSummary(sentences, words)


def parse_paragraphs(paragraphs: Iterable[str], parser: ParserSettings) -> list[list[Tree]]:
    """The trees of each paragraph of raw text, as `parse_files` writes them."""
    groups = [list(_sentences(_Paragraph("", paragraph))) for paragraph in paragraphs]
    trees = [tree for group in groups for tree, _ in group]
    _annotate(
        trees, [written for group in groups for _, written in group], parser, ParseSettings.steps
    )
    for tree in trees:
        tree.comments = []
    return [[tree for tree, _ in group] for group in groups]


def _read(
    files: list[Path], parser: ParserSettings, settings: ParseSettings
) -> Iterator[Tree | _Paragraph]:
    marked = MarkedText(read_lines(settings.marked, settings.encoding)) if settings.marked else None
    for number, path in enumerate(files, 1):
        is_treebank = settings.treebank or format_of(path, settings.format) == "conllu"
        if parser.name == "given" or is_treebank:
            reader = read_parsed if parser.name == "given" else read_trees
            trees = reader(path, settings.encoding)
            yield from with_marked_ezafe(trees, marked) if marked else trees
        elif marked:
            raise InputError(f"{path}: marked= labels a treebank, not text; give a CoNLL file")
        else:
            prefix = f"{number}-" if len(files) > 1 else ""
            reading = settings.encoding, settings.column, settings.format
            for line, text in read_paragraphs(path, *reading, persian=True):
                for at, part in enumerate(cut_paragraph(text), 1):
                    yield _Paragraph(f"{prefix}{line}" + f".{at}" * (at > 1), part)


def _size(item: Tree | _Paragraph) -> int:
    return len(item) if isinstance(item, Tree) else 1 + len(item.text) // _LETTERS_A_WORD


def _parse_shard(
    parser: ParserSettings, steps: tuple[str, ...], shard: list[Tree | _Paragraph]
) -> tuple[bytes, ParseSummary]:
    sentences = [sentence for item in shard for sentence in _sentences(item)]
    trees = [tree for tree, _ in sentences]
    if parser.name == "given":
        trees = list(map(complete_tree, trees))
    else:
        _annotate(trees, [written for _, written in sentences], parser, steps)
    text = "".join(map(format_conllu, trees)).encode()
    return text, ParseSummary(len(trees), sum(map(len, trees)))


def _sentences(item: Tree | _Paragraph) -> Iterator[tuple[Tree, list[bool]]]:
    """Each sentence, with the Ezafe that its raw text shows, if any."""
    if isinstance(item, Tree):
        yield item, []
        return
    sentences = tokenize(item.text)
    shown = written_ezafe(item.text, sentences)
    for number, (tokens, written) in enumerate(zip(sentences, shown, strict=True), 1):
        comments = [f"# sent_id = {item.name}-{number}", f"# text = {' '.join(tokens)}"]
        yield Tree(tokens, comments=comments), written


def _annotate(
    trees: list[Tree], written: list[list[bool]], settings: ParserSettings, steps: tuple[str, ...]
) -> None:
    from persenrich.syntax.models.builtin import BuiltinParser

    parser = load_parser(settings)
    if isinstance(parser, BuiltinParser):
        hinted = list(map(_with_kasra, trees, written))
        if "tag" not in steps:
            results = parser.parse_tagged(list(map(reconcile, hinted)))
        else:
            label = parser.tag if set(steps) == {"tag"} else parser.parse
            results = label([tree.forms for tree in hinted])
    else:
        results = parser.parse([tree.forms for tree in trees])
    for result, marks in zip(results, written, strict=True):
        result.ezafe = list(map(or_, result.ezafe, marks)) or result.ezafe
    predicted = [column for step in steps for column in _STEP_COLUMNS[step]]
    for tree, result in zip(trees, results, strict=True):
        # Chunks and arcs rest on tags, so tags that the input lacks are written too.
        lacking = [column for column in _STEP_COLUMNS["tag"] if not getattr(tree, column)]
        for column in predicted + lacking:
            setattr(tree, column, getattr(result, column))


def _with_kasra(tree: Tree, written: list[bool]) -> Tree:
    """Put the mark back, since the tagger reads it."""
    if not any(written):
        return tree
    return Tree([form + "\u0650" * mark for form, mark in zip(tree.forms, written, strict=True)])
