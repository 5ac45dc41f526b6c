"""A shard of the corpus as training sentences: as they are, or enriched by a recipe."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from asr.io.files import read_json
from asr.io.outputs import write_json
from asr.lm import TextShard, encode_sentences
from asr.parallel import Executor
from asr.runtime.digests import file_digest
from asr.runtime.progress import track
from persenrich import enrich
from persenrich.enrich import Recipe, Variant
from persenrich.experiment.cache import fingerprint
from persenrich.experiment.corpus import StoredShard, sentences_of
from persenrich.experiment.trees import ShardParser
from persenrich.experiment.versions import code_version, text_version

_SHARD_FILE = "sentences.npz"
_RULES_FILE = "rules.json"
# These shape the model and not the sentences, so a sweep over them enriches once.
_ESTIMATION_FIELDS = ("word_forms", "word_form_share", "size_limit")


@dataclass(frozen=True)
class Plain:
    normalized: bool

    @property
    def version(self) -> str:
        return fingerprint(self, text_version(), code_version("asr/lm", __file__))

    def variants(self, shard: StoredShard) -> Iterator[list[Variant]]:
        for source, paragraph in enumerate(shard.read().split("\n")):
            for sentence in sentences_of(paragraph, self.normalized):
                yield [Variant(sentence, 1.0, (), source)]

    def write(self, shard: StoredShard, folder: Path) -> None:
        encode_sentences(sentences_of(shard.read(), self.normalized)).save(folder / _SHARD_FILE)
        write_json(folder / _RULES_FILE, {})


@dataclass(frozen=True)
class Enriched:
    recipe: Recipe
    parser: ShardParser
    seed: int

    @property
    def version(self) -> str:
        settings = {k: v for k, v in vars(self.recipe).items() if k not in _ESTIMATION_FIELDS}
        if settings.get("valency"):
            settings["valency"] = file_digest(settings["valency"])
        code = code_version("asr/lm", "persenrich/enrich", __file__)
        return fingerprint(settings, self.seed, self.parser.version, code)

    def variants(self, shard: StoredShard) -> Iterator[list[Variant]]:
        """Each sentence's variants, whose `source` is the place of its paragraph in the shard."""
        trees, sources = self.parser.cached(shard)
        for variants in enrich.enrich(trees, self.recipe, self.seed):
            yield [each._replace(source=sources[each.source]) for each in variants]

    def write(self, shard: StoredShard, folder: Path) -> None:
        sentences = list(enrich.enrich(self.parser.cached(shard).trees, self.recipe, self.seed))
        enrich.encode_variants(sentences).save(folder / _SHARD_FILE)
        rules = Counter(rule for variants in sentences for each in variants for rule in each.rules)
        write_json(folder / _RULES_FILE, rules)


class TrainingSentences:
    """The encoded shards of a corpus. They are made by the workers when first needed."""

    def __init__(
        self, shards: Sequence[StoredShard], encoder: Plain | Enriched, executor: Executor
    ) -> None:
        version = encoder.version
        self._tasks = [_Task(shard, encoder, fingerprint(version, shard.key)) for shard in shards]
        self._executor = executor
        self._doing = "normalising" if isinstance(encoder, Plain) else "parsing and enriching"
        self.key = fingerprint([task.key for task in self._tasks])

    def load(self) -> Iterator[TextShard]:
        return (TextShard.load(folder / _SHARD_FILE) for folder in self._folders)

    def rule_counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for folder in self._folders:
            counts.update(read_json(folder / _RULES_FILE))
        return dict(counts.most_common())

    @cached_property
    def _folders(self) -> list[Path]:
        folders = self._executor.map(_Task.run, self._tasks)
        return list(track(folders, f"{self._doing} shards", len(self._tasks)))


@dataclass(frozen=True)
class _Task:
    shard: StoredShard
    encoder: Plain | Enriched
    key: str

    def run(self) -> Path:
        cache = self.shard.cache
        return cache.folder("sentences", self.key, lambda new: self.encoder.write(self.shard, new))
