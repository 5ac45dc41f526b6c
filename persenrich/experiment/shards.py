"""The first stage: a copy of the training text, so that a key stands for what was really read."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from asr.parallel import in_shards
from asr.runtime.progress import track
from persenrich.experiment.corpus import SHARD_CHARS, Shard, Text
from persenrich.experiment.stages import Entry, stores_files
from persenrich.experiment.workspace import Workspace

_FILE = "shard.txt"


@dataclass(frozen=True)
class StoredShard:
    entry: Entry
    words: int

    @classmethod
    def store(cls, space: Workspace, shard: Shard) -> "StoredShard":
        return cls(_copy(space, shard.text), shard.words)

    @property
    def path(self) -> Path:
        return self.entry / _FILE

    def read(self) -> str:
        return self.path.read_bytes().decode()


@dataclass(frozen=True)
class Corpus:
    text: Text
    shards: list[StoredShard]
    trees: list[StoredShard]  # its own, if they are to be used in place of a parser's

    @classmethod
    def store(
        cls, space: Workspace, text: Text, persian: bool = False, with_trees: bool = False
    ) -> "Corpus":
        trees = _store_all(space, text.tree_shards()) if with_trees else []
        is_spent = with_trees and text.is_stream()
        return cls(text, [] if is_spent else _store_all(space, text.shards(persian)), trees)


def store_sentences(space: Workspace, sentences: list[str], name: str) -> Corpus:
    """Text that is in no file. `name` is for messages."""
    groups = in_shards(sentences, len, SHARD_CHARS)
    shards = (Shard("\n".join(each), [], sum(len(s.split()) for s in each)) for each in groups)
    return Corpus(Text(name), _store_all(space, shards), [])


def _store_all(space: Workspace, shards: Iterable[Shard]) -> list[StoredShard]:
    return [StoredShard.store(space, shard) for shard in track(shards, "reading shards")]


@stores_files("text")
def _copy(folder: Path, space: Workspace, text: str) -> None:
    (folder / _FILE).write_bytes(text.encode(errors="replace"))
