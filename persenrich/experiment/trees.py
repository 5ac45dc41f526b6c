"""The parsing stage: a shard as trees, parsed once for every recipe and order."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from asr.io.files import open_binary
from asr.io.outputs import write_json
from asr.parallel import SERIAL, Executor, LocalExecutor
from persenrich.experiment.shards import StoredShard
from persenrich.experiment.stages import Entry, fingerprint, stores_files
from persenrich.experiment.workspace import Workspace
from persenrich.syntax import ParserSettings, Tree, parse_paragraphs, read_trees

_FILE = "trees.json.zst"
_COLUMNS = (
    "forms",
    "lemmas",
    "upos",
    "feats",
    "heads",
    "relations",
    "ezafe",
    "chunks",
    "confidence",
)


@dataclass(frozen=True)
class ShardParser:
    settings: ParserSettings
    key: str  # stands for the parser's model, wherever its file lies

    @classmethod
    def of(cls, settings: ParserSettings) -> "ShardParser":
        if not settings.path:
            return cls(settings, settings.name)
        path = Path(settings.path).absolute()  # Workers may have another working directory.
        return cls(replace(settings, path=str(path)), fingerprint(settings.name, path))

    @property
    def reads_trees(self) -> bool:
        return self.settings.name == "given"

    def suited(self, executor: Executor) -> Executor:
        """Stanza fills the cores or the GPU by itself, and torch does not survive a fork."""
        is_local = isinstance(executor, LocalExecutor)
        return SERIAL if is_local and self.settings.name == "stanza" else executor


@stores_files("trees")
def parse_shard(folder: Path, space: Workspace, shard: StoredShard, parser: ShardParser) -> None:
    paragraphs = parse_paragraphs(shard.read().split("\n"), parser.settings)
    columns = [[[getattr(tree, name) for name in _COLUMNS] for tree in each] for each in paragraphs]
    write_json(folder / _FILE, columns)


def load_trees(parsed: Entry | StoredShard) -> list[list[Tree]]:
    """The trees of each paragraph: those of `parse_shard`, or a shard of a treebank."""
    if isinstance(parsed, StoredShard):
        return [[tree] for tree in read_trees(parsed.path)]
    with open_binary(parsed / _FILE) as stream:
        return [
            [Tree(**dict(zip(_COLUMNS, columns, strict=True))) for columns in paragraph]
            for paragraph in json.load(stream)
        ]
