"""A shard of the corpus as trees, parsed once for every recipe and order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from asr.io.files import read_json
from asr.io.outputs import write_json, write_text
from asr.parallel import SERIAL, Executor, LocalExecutor
from persenrich.experiment.cache import fingerprint
from persenrich.experiment.corpus import Shard, StoredShard, Text
from persenrich.experiment.versions import (
    code_version,
    content_digest,
    library_version,
    text_version,
)
from persenrich.syntax import (
    ParserSettings,
    Tree,
    format_conllu,
    parse_paragraphs,
    read_trees,
)

_TREES_FILE = "trees.conllu.gz"
_SOURCES_FILE = "sources.json"


class Parsed(NamedTuple):
    trees: list[Tree]
    sources: list[int]  # for each tree, its paragraph's place in the shard


@dataclass(frozen=True)
class ShardParser:
    settings: ParserSettings

    def __post_init__(self) -> None:
        if self.settings.path:  # Workers may have another working directory.
            path = str(Path(self.settings.path).absolute())
            object.__setattr__(self, "settings", replace(self.settings, path=path))

    def shards(self, text: Text) -> Iterator[Shard]:
        return text.tree_shards() if self.reads_trees else text.shards(persian=True)

    @property
    def reads_trees(self) -> bool:
        return self.settings.name == "given"

    @cached_property
    def version(self) -> str:
        """Stands for the code and the model, wherever the model's file lies."""
        name, path = self.settings.name, self.settings.path
        library = library_version("stanza") if name == "stanza" else None
        code = text_version(), code_version("persenrich/syntax", __file__)
        return fingerprint(name, path and content_digest(path), library, code)

    def suited(self, executor: Executor) -> Executor:
        """Stanza fills the cores or the GPU by itself, and torch does not survive a fork."""
        is_local = isinstance(executor, LocalExecutor)
        return SERIAL if is_local and self.settings.name == "stanza" else executor

    def parse(self, text: str) -> Parsed:
        groups = parse_paragraphs(text.split("\n"), self.settings)
        trees = [tree for group in groups for tree in group]
        return Parsed(trees, [at for at, group in enumerate(groups) for _ in group])

    def cached(self, shard: StoredShard) -> Parsed:
        if self.reads_trees:
            trees = list(read_trees(shard.path))
            return Parsed(trees, list(range(len(trees))))
        fresh: list[Parsed] = []

        def build(folder: Path) -> None:
            fresh.append(self.parse(shard.read()))
            with write_text(folder / _TREES_FILE) as out:
                out.write("".join(map(format_conllu, fresh[0].trees)))
            write_json(folder / _SOURCES_FILE, fresh[0].sources)

        folder = shard.cache.folder("trees", fingerprint(self.version, shard.key), build)
        if fresh:
            return fresh[0]
        return Parsed(list(read_trees(folder / _TREES_FILE)), read_json(folder / _SOURCES_FILE))
