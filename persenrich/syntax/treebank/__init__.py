"""Treebank formats and conventions, and what follows from a tree: its chunks and Ezafe."""
