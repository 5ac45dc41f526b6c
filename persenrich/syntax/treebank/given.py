"""Trees that the input already has."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from asr.errors import InputError
from asr.io.files import PathLike
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.chunks import tree_chunks
from persenrich.syntax.treebank.conll import read_trees
from persenrich.syntax.treebank.conventions import reconcile, surface_view
from persenrich.syntax.treebank.dadegan import to_universal
from persenrich.syntax.treebank.ezafe import MarkedText, derive_ezafe, fill_unmarked

_log = logging.getLogger(__name__)


def complete_tree(tree: Tree) -> Tree:
    """The tree with the Ezafe labels and chunks that it lacks, derived by rule."""
    if not tree.heads:
        return tree
    ezafe = tree.ezafe or derive_ezafe(to_universal(tree))
    return replace(tree, ezafe=ezafe, chunks=tree.chunks or tree_chunks(tree))


def read_parsed(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """The trees of a file in which every sentence must have tags, heads and relations."""
    for number, tree in enumerate(read_trees(path, encoding), 1):
        if not (tree.upos and tree.heads and tree.relations):
            raise InputError(
                f"{path}, sentence {number}: has no tags, heads or relations; "
                "give a parsed file, or parse this one with parser=builtin"
            )
        yield tree


def read_surface_trees(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """A treebank as the built-in parser would give it: spelled tokens, PerDT's UD labels, Ezafe."""
    for tree in read_parsed(path, encoding):
        tree = reconcile(tree)
        tree.ezafe = tree.ezafe or derive_ezafe(tree)
        tree.lemmas = tree.lemmas or list(tree.forms)
        yield complete_tree(surface_view(tree))


def with_marked_ezafe(trees: Iterable[Tree], marked: MarkedText) -> Iterator[Tree]:
    """Take Ezafe from the vowel-marked text wherever it has the sentence.

    A tree, if there is one, settles the words after which the text's writers often leave it out.
    """
    found = total = 0
    for tree in trees:
        total += 1
        if labels := marked.labels(tree.forms):
            found += 1
            if tree.heads:
                labels = fill_unmarked(tree.forms, labels, derive_ezafe(to_universal(tree)))
            tree = replace(tree, ezafe=labels)
        yield tree
    _log.info("the vowel-marked text has %d of %d sentences", found, total)
