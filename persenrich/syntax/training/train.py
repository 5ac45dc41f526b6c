"""From treebanks to a model file and its accuracy."""

import logging
from collections.abc import Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING

from asr.errors import InputError
from asr.io.files import PathLike, about_to_write, format_suffix, read_lines
from asr.io.folders import text_files
from asr.io.outputs import atomic_path
from persenrich.syntax.training.accuracy import measure_accuracy
from persenrich.syntax.training.settings import TrainSettings
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.conventions import reconcile
from persenrich.syntax.treebank.ezafe import MarkedText, sentence_key
from persenrich.syntax.treebank.given import complete_tree, read_parsed, with_marked_ezafe
from persenrich.text import read_corpus, tokenize
from persenrich.text.tokens import MAX_SENTENCE_TOKENS

if TYPE_CHECKING:
    from persenrich.syntax.training.teaching import Lessons

_log = logging.getLogger(__name__)
_HELD_OUT_EVERY, _MOST_HELD_OUT = 10, 500
_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()


def train_syntax(settings: TrainSettings, out: PathLike) -> dict[str, dict[str, float]]:
    """Train the tagger, chunker and parser, and return their accuracy on each dev set.

    Sentences of the dev sets are left out of every training source.
    """
    from persenrich.syntax.models.builtin import load_builtin
    from persenrich.syntax.training.teaching import train_model

    settings.network.check()
    settings.teacher.check()
    if not settings.treebanks:
        raise InputError("no treebank to learn from; give treebanks=FILE.conllu")
    if settings.informal_text and not settings.informal_treebanks:
        raise InputError("informal_text= needs informal_treebanks=FILE; or give it as text=")
    if settings.encoder and not (settings.text or settings.informal_text):
        raise InputError("encoder= is for a teacher that labels raw text; give text=FILE too")
    with about_to_write(out):
        lessons, dev = _read_data(settings)
    with atomic_path(out) as scratch:  # Opened first, so that a bad path costs no training.
        train_model(lessons, settings).save(scratch)
        parser = load_builtin(scratch)
    return {
        name: measure_accuracy(trees, parser.parse([tree.forms for tree in trees]))
        for name, trees in dev.items()
    }


def _read_data(settings: TrainSettings) -> tuple["Lessons", dict[str, list[Tree]]]:
    """What to learn from, and the dev sets, whose sentences are kept out of it."""
    from persenrich.syntax.training.teaching import Lessons

    sources = settings.treebanks, settings.informal_treebanks, settings.other_treebanks
    *files, dev_files = map(text_files, (*sources, settings.dev))
    marked = MarkedText(read_lines(settings.marked, settings.encoding)) if settings.marked else None
    main, informal, others, dev_sets = (
        [read_treebank(path, marked, settings.encoding) for path in paths]
        for paths in (*files, dev_files)
    )
    if not all(trees[0].heads for trees in main + informal):
        raise InputError("only other_treebanks= takes a file of tags without trees; give it there")
    dev = dict(zip(map(str, dev_files), dev_sets, strict=True)) or _hold_out(main + informal)
    reserved = {sentence_key(tree.forms) for trees in dev.values() for tree in trees}

    def trees(key: str, treebanks: list[list[Tree]]) -> list[Tree]:
        usable = _usable(list(chain.from_iterable(treebanks)), reserved)
        if treebanks and not usable:
            raise InputError(f"every sentence of {key}= is in dev= too; give another dev file")
        return usable

    def text(paths: tuple[str, ...]) -> list[list[str]]:
        lines = read_corpus(paths, settings.encoding)
        sentences = [Tree(tokens) for line in lines for tokens in tokenize(line)]
        return [tree.forms for tree in _usable(sentences, reserved)]

    lessons = Lessons(
        trees("treebanks", main),
        trees("informal_treebanks", informal),
        [_usable(treebank, reserved) for treebank in others],
        text(settings.text),
        text(settings.informal_text),
    )
    return lessons, dev


def read_treebank(
    path: PathLike, marked: MarkedText | None = None, encoding: str = "utf-8"
) -> list[Tree]:
    """Sentences in PerDT's UD labels, with Ezafe and chunks as far as they can be had."""
    reader = _read_tagged if format_suffix(path) == ".tsv" else read_parsed
    trees = list(map(reconcile, reader(path, encoding)))
    if not trees:
        raise InputError(f"{path}: no sentence in it; check the file")
    if any(tree.ezafe for tree in trees):  # The file marks Ezafe, so no mark means none.
        for tree in trees:
            tree.ezafe = tree.ezafe or [False] * len(tree)
    elif marked:
        trees = list(with_marked_ezafe(trees, marked))
    labelled = [tree for tree in map(complete_tree, trees) if tree.ezafe]
    if not labelled:
        raise InputError(f"{path}: tags alone do not give Ezafe; add its vowels with marked=FILE")
    if skipped := len(trees) - len(labelled):
        _log.warning("%s: skipped %d sentences with neither a tree nor vowel marks", path, skipped)
    return labelled


def _read_tagged(path: PathLike, encoding: str) -> Iterator[Tree]:
    lines = enumerate(read_lines(path, encoding), 1)
    for blank, block in groupby(lines, key=lambda item: not item[1].strip()):
        tree = Tree([])
        for number, line in () if blank else block:
            cells = [cell.strip() for cell in line.strip().split("\t")]
            if len(cells) != 2 or cells[1].upper() not in _UPOS:
                raise InputError(f"{path}, line {number}: write a word, a tab and a tag like NOUN")
            tree.forms.append(cells[0])
            tree.upos.append(cells[1].upper())
        if tree:
            yield tree


def _hold_out(treebanks: list[list[Tree]]) -> dict[str, list[Tree]]:
    trees = [tree for trees in treebanks for tree in trees]
    every = max(_HELD_OUT_EVERY, len(trees) // _MOST_HELD_OUT)
    if len(trees) < every:
        _log.warning("too few sentences to hold any out; give dev=FILE to measure accuracy")
        return {}
    return {"held out": trees[every - 1 :: every]}


def _usable(trees: list[Tree], reserved: set[str]) -> list[Tree]:
    usable = [
        tree
        for tree in trees
        if len(tree) <= MAX_SENTENCE_TOKENS and sentence_key(tree.forms) not in reserved
    ]
    if left_out := len(trees) - len(usable):
        _log.info("left out %d sentences that are in a dev set or too long", left_out)
    return usable
