"""Reading CoNLL-U and CoNLL-X, and writing CoNLL-U."""

from collections.abc import Iterator

from asr.errors import InputError
from asr.io import conll
from asr.io.conll import UNSET
from asr.io.files import PathLike, read_lines
from persenrich.syntax.tree import Multiword, Tree, reaches_root

_EZAFE = "Ezafe=Yes"
_CHUNK = "Chunk="


def read_trees(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """Each sentence with the file's own labels; `to_universal` converts PerDT's original ones."""
    for sentence in conll.sentences(path, enumerate(read_lines(path, encoding), 1)):
        yield _build_tree(sentence, f"{path}, sentence at line {sentence.line}")


def _build_tree(sentence: conll.Sentence, place: str) -> Tree:
    _, forms, lemmas, upos, xpos, feats, heads, relations, deps, misc = map(
        list, zip(*sentence.words, strict=True)
    )
    tree = Tree(forms, _known(lemmas), _known(upos), feats, _heads(heads, place), _known(relations))
    tree.xpos, tree.deps = _known(xpos), _known(deps)
    tree.multiwords = [Multiword(a, b, row[1], row[5], row[9]) for a, b, row in sentence.ranges]
    tree.empty_nodes, tree.comments = sentence.empty_nodes, sentence.comments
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
