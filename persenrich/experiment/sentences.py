"""The sentences stage: a shard of the corpus as it is, or enriched by a recipe, as integers."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from asr.io.files import read_json
from asr.io.outputs import write_json, write_text
from asr.lm import TextShard, encode_sentences, read_shards
from asr.parallel import Executor
from asr.runtime.progress import track
from persenrich import enrich
from persenrich.enrich import PaperRecipe, Recipe, SpeechRecipe, Variant
from persenrich.experiment.corpus import Text, sentences_of
from persenrich.experiment.shards import Corpus, StoredShard
from persenrich.experiment.stages import Entry, stores_files
from persenrich.experiment.trees import ShardParser, load_trees, parse_shard
from persenrich.experiment.workspace import Workspace

_SHARD_FILE = "sentences.npz"
_RULES_FILE = "rules.json"
_LATIN_FILE = "latin.json"
_UNSPELLABLE_FILE = "unspellable.txt"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sentences:
    """The encoded shards of a corpus."""

    text: Text = field(compare=False)
    entries: (
        list[Entry] | None
    )  # None: the text's lines are the sentences, and are read as they are

    def load(self) -> Iterator[TextShard]:
        if self.entries is None:
            files = self.text.files()
            shards = (shard for file in files for shard in read_shards(file, self.text.encoding))
        else:
            shards = (TextShard.load(entry / _SHARD_FILE) for entry in self.entries)
        words = 0
        for shard in shards:
            words += shard.word_count
            yield shard
        if not words:
            raise self.text.no_words()

    def lines(self) -> Iterator[str]:
        return (line for shard in self.load() for line, _ in shard.variants())

    def rule_counts(self) -> dict[str, int]:
        """The variants that each rule had a part in."""
        counts: Counter[str] = Counter()
        for entry in self.entries or ():
            counts.update(read_json(entry / _RULES_FILE))
        return dict(counts.most_common())


@dataclass(frozen=True)
class Enrichment:
    recipe: Recipe
    parser: ShardParser
    seed: int

    def __post_init__(self) -> None:
        if isinstance(self.recipe, SpeechRecipe) and self.recipe.tables:
            enrich.read_tables(self.recipe.tables)  # To refuse a wrong line before long work.

    def parse(self, space: Workspace, shard: StoredShard) -> Entry | StoredShard:
        return shard if self.parser.reads_trees else parse_shard(space, shard, self.parser)

    def variants(self, parsed: Entry | StoredShard) -> Iterator[tuple[int, list[Variant]]]:
        """Each sentence's variants, after the place of its paragraph in the shard."""
        paragraphs = load_trees(parsed)
        places = [place for place, trees in enumerate(paragraphs) for _ in trees]
        trees = [tree for each in paragraphs for tree in each]
        for variants in enrich.enrich(trees, self.recipe, self.seed):
            yield places[variants[0].source], variants


def plain_sentences(space: Workspace, corpus: Corpus) -> Sentences:
    work = partial(_normalize_shard, space, normalized=corpus.text.normalized)
    return Sentences(corpus.text, _each(work, corpus.shards, space.executor, "normalising"))


def enriched_sentences(space: Workspace, corpus: Corpus, enrichment: Enrichment) -> Sentences:
    shards = corpus.trees or corpus.shards
    recipe = enrichment.recipe.for_corpus(sum(shard.words for shard in shards)).for_variants()
    work = partial(_parse_and_enrich, space, replace(enrichment, recipe=recipe))
    executor = enrichment.parser.suited(space.executor)
    entries = _each(work, shards, executor, "parsing and enriching")
    if any(read_json(entry / _LATIN_FILE) for entry in entries):
        _log.info(
            "Latin words with no pronunciation in lm.tables= are listed in %s",
            _list_unspellable(space, entries) / _UNSPELLABLE_FILE,
        )
    return Sentences(corpus.text, entries)


@stores_files("sentences")
def _list_unspellable(folder: Path, space: Workspace, entries: list[Entry]) -> None:
    """The commonest first, laid out as pronunciations.txt is."""
    counts: Counter[str] = Counter()
    for entry in entries:
        counts.update(read_json(entry / _LATIN_FILE))
    with write_text(folder / _UNSPELLABLE_FILE) as stream:
        stream.writelines(f"{word}:  # {count}\n" for word, count in counts.most_common())


def _each(
    work: Callable[[StoredShard], Entry], shards: list[StoredShard], executor: Executor, doing: str
) -> list[Entry]:
    return list(track(executor.map(work, shards), f"{doing} shards", len(shards)))


def _parse_and_enrich(space: Workspace, enrichment: Enrichment, shard: StoredShard) -> Entry:
    recipe = enrichment.recipe
    named = recipe.valency if isinstance(recipe, PaperRecipe) else recipe.tables
    tables = Path(named) if named else None
    return _enrich_shard(space, enrichment.parse(space, shard), enrichment, tables)


@stores_files("sentences")
def _normalize_shard(folder: Path, space: Workspace, shard: StoredShard, normalized: bool) -> None:
    encode_sentences(sentences_of(shard.read(), normalized)).save(folder / _SHARD_FILE)
    write_json(folder / _RULES_FILE, {})


@stores_files("sentences")
def _enrich_shard(
    folder: Path,
    space: Workspace,
    parsed: Entry | StoredShard,
    enrichment: Enrichment,
    tables: Path | None,  # The recipe reads it. Through this key, it is in the model's too.
) -> None:
    sentences = [variants for _, variants in enrichment.variants(parsed)]
    enrich.encode_variants(sentences).save(folder / _SHARD_FILE)
    rules = Counter(rule for variants in sentences for each in variants for rule in each.rules)
    write_json(folder / _RULES_FILE, rules)
    latin = []
    if isinstance(recipe := enrichment.recipe, SpeechRecipe) and recipe.latin:
        latin = enrich.unspellable((variants[0].text for variants in sentences), recipe.tables)
    write_json(folder / _LATIN_FILE, Counter(latin))
