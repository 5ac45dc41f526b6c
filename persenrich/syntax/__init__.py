"""Trees, and the Ezafe-aware tagger, chunker and parser that make them."""

from persenrich.syntax.parsers import Parser, ParserSettings, load_parser
from persenrich.syntax.pipeline import ParseSettings, ParseSummary, parse_files, parse_paragraphs
from persenrich.syntax.training.accuracy import measure_accuracy
from persenrich.syntax.training.settings import NetworkSettings, TrainSettings
from persenrich.syntax.training.train import train_syntax
from persenrich.syntax.tree import Multiword, Tree
from persenrich.syntax.treebank.chunks import chunk_spans, join_adpositions, tree_chunks
from persenrich.syntax.treebank.conll import format_conllu, read_trees
from persenrich.syntax.treebank.conventions import reconcile, surface_view
from persenrich.syntax.treebank.dadegan import to_universal
from persenrich.syntax.treebank.ezafe import MarkedText, derive_ezafe
from persenrich.syntax.treebank.given import complete_tree, read_surface_trees

__all__ = [
    "MarkedText",
    "Multiword",
    "NetworkSettings",
    "ParseSettings",
    "ParseSummary",
    "Parser",
    "ParserSettings",
    "TrainSettings",
    "Tree",
    "chunk_spans",
    "complete_tree",
    "derive_ezafe",
    "format_conllu",
    "join_adpositions",
    "load_parser",
    "measure_accuracy",
    "parse_files",
    "parse_paragraphs",
    "read_surface_trees",
    "read_trees",
    "reconcile",
    "surface_view",
    "to_universal",
    "train_syntax",
    "tree_chunks",
]
