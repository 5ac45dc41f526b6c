"""Trees, and the Ezafe-aware tagger, chunker and parser that make them."""

from persenrich.syntax.conll import format_conllu, read_trees
from persenrich.syntax.tree import Multiword, Tree

__all__ = ["Multiword", "Tree", "format_conllu", "read_trees"]
