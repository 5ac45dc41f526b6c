"""Reading CoNLL-U and CoNLL-X, and writing CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import chain

from asr.errors import InputError
from asr.io.files import PathLike, read_lines
from persenrich.syntax.tree import UNSET, Multiword, Tree, reaches_root

MAX_SENTENCE_WORDS = 100_000

_COLUMNS = 10
_FEWEST_COLUMNS = 8  # CoNLL-X files often leave out the two projective columns.
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_EZAFE = "Ezafe=Yes"
_CHUNK = "Chunk="


def read_trees(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """Each sentence with the file's own labels; `to_universal` converts PerDT's original ones."""
    comments: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(chain(read_lines(path, encoding), [""]), 1):
        if line.startswith("#") and not rows:
            comments.append(line.rstrip())
        elif line.strip():
            if len(rows) >= MAX_SENTENCE_WORDS:
                raise InputError(
                    f"{path}, line {number}: a sentence of over {MAX_SENTENCE_WORDS:,} words; "
                    "put an empty line after each sentence"
                )
            if not line.startswith("#"):
                rows.append((number, _cells(line, path, number)))
        elif rows:
            yield _build_tree(rows, comments, path)
            comments, rows = [], []


def _cells(line: str, path: PathLike, number: int) -> list[str]:
    cells = [cell.strip() or UNSET for cell in line.rstrip().split("\t")]
    if not _FEWEST_COLUMNS <= len(cells) <= _COLUMNS:
        raise InputError(
            f"{path}, line {number}: {len(cells)} column(s), not {_COLUMNS}; "
            "a CoNLL-U or CoNLL-X line has ten cells separated by tabs"
        )
    return cells + [UNSET] * (_COLUMNS - len(cells))


def _build_tree(rows: list[tuple[int, list[str]]], comments: list[str], path: PathLike) -> Tree:
    words: list[list[str]] = []
    multiwords: list[Multiword] = []
    empty_nodes: list[tuple[int, str]] = []
    for number, cells in rows:
        match = _ID.fullmatch(cells[0])
        if match and match[2] == ".":
            empty_nodes.append((len(words), "\t".join(cells)))
        elif not match or int(match[1]) != len(words) + 1:
            raise InputError(
                f"{path}, line {number}: the ID is {cells[0][:20]!r}, not {len(words) + 1}; "
                "number words from 1, with an empty line after each sentence"
            )
        elif match[2]:
            multiwords.append(Multiword(int(match[1]), int(match[3]), cells[1], cells[5], cells[9]))
        else:
            words.append(cells)
    place = f"{path}, sentence at line {rows[0][0]}"
    edges = [0, *(edge for span in multiwords for edge in (span.first, span.last)), len(words) + 1]
    if edges != sorted(set(edges)) or not words:
        raise InputError(f"{place}: a range such as 3-4 does not match the words; correct its ID")
    _, forms, lemmas, upos, xpos, feats, heads, relations, deps, misc = map(
        list, zip(*words, strict=True)
    )
    tree = Tree(forms, _known(lemmas), _known(upos), feats, _heads(heads, place), _known(relations))
    tree.xpos, tree.deps = _known(xpos), _known(deps)
    tree.multiwords, tree.empty_nodes, tree.comments = multiwords, empty_nodes, comments
    _read_misc(tree, misc)
    return tree


def _known(column: list[str]) -> list[str]:
    return [] if column.count(UNSET) == len(column) else column


def _heads(cells: list[str], place: str) -> list[int]:
    if not _known(cells):
        return []
    heads = [int(cell) if cell.isdecimal() and len(cell) < 10 else -1 for cell in cells]
    if not reaches_root(heads):
        raise InputError(
            f"{place}: the HEAD column has a cycle, a gap or a number past the last word; "
            "correct it, or set the whole column to _"
        )
    return heads


def _read_misc(tree: Tree, cells: list[str]) -> None:
    joined = "".join(cells)
    if _EZAFE in joined or _CHUNK in joined:
        items = [cell.split("|") for cell in cells]
        chunks = [next((i for i in item if i.startswith(_CHUNK)), "O") for item in items]
        tree.ezafe = [_EZAFE in item for item in items]
        if _CHUNK in joined:
            tree.chunks = [chunk.removeprefix(_CHUNK) for chunk in chunks]
        cells = [
            "|".join(i for i in item if i != _EZAFE and not i.startswith(_CHUNK)) or UNSET
            for item in items
        ]
    tree.misc = _known(cells)


def format_conllu(tree: Tree) -> str:
    """The sentence's lines and the empty line after them, with Ezafe and chunks in MISC."""
    unset = [UNSET] * len(tree)
    columns = (
        map(str, range(1, len(tree) + 1)),
        tree.forms,
        tree.lemmas or unset,
        tree.upos or unset,
        tree.xpos or unset,
        tree.feats or unset,
        map(str, tree.heads) if tree.heads else unset,
        tree.relations or unset,
        tree.deps or unset,
        _format_misc(tree),
    )
    lines = list(map("\t".join, zip(*columns, strict=True)))
    inserted = tree.empty_nodes + [
        (span.first - 1, _format_multiword(span)) for span in tree.multiwords
    ]
    for position, line in sorted(inserted, key=lambda item: item[0], reverse=True):
        lines.insert(position, line)
    return "\n".join([*tree.comments, *lines, "\n"])


def _format_multiword(span: Multiword) -> str:
    return f"{span.first}-{span.last}\t{span.form}\t_\t_\t_\t{span.feats}\t_\t_\t_\t{span.misc}"


def _format_misc(tree: Tree) -> list[str]:
    cells = [_CHUNK + chunk for chunk in tree.chunks] or [UNSET] * len(tree)
    if tree.ezafe:
        cells = [
            _join(cell, _EZAFE) if ezafe else cell
            for cell, ezafe in zip(cells, tree.ezafe, strict=True)
        ]
    return list(map(_join, cells, tree.misc)) if tree.misc else cells


def _join(first: str, second: str) -> str:
    return second if first == UNSET else first if second == UNSET else f"{first}|{second}"
