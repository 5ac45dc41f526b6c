"""From a corpus and a recipe to a language model."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypedDict

from asr import lm
from asr.errors import InputError
from asr.io.files import PathLike, format_suffix
from asr.runtime.digests import file_digest
from persenrich import enrich
from persenrich.enrich import PaperRecipe, SpeechRecipe
from persenrich.experiment import model_files
from persenrich.experiment.cache import fingerprint
from persenrich.experiment.corpus import Corpus, Text
from persenrich.experiment.lm_settings import Baseline as Baseline
from persenrich.experiment.lm_settings import External as External
from persenrich.experiment.lm_settings import LmSettings as LmSettings
from persenrich.experiment.sentences import Enriched, Plain, TrainingSentences
from persenrich.experiment.trees import ShardParser
from persenrich.experiment.versions import code_version
from persenrich.experiment.workspace import Workspace

_log = logging.getLogger(__name__)
_MODEL_SUFFIXES = (".arpa", ".lm", ".npz", ".bin", ".binary", ".klm", ".trie")
_MODEL_FILE = "model.npz"


class Summary(TypedDict):
    order: int
    ngrams: list[int]  # of each order; empty for a KenLM binary, which does not list them
    rules: dict[str, int]


@dataclass(frozen=True)
class LanguageModel:
    """A model that is built only if something not in the cache needs it."""

    corpus: Corpus | None
    settings: LmSettings
    workspace: Workspace

    @classmethod
    def of(
        cls,
        corpus: Text | PathLike | None,
        settings: LmSettings | None = None,
        workspace: Workspace | None = None,
    ) -> "LanguageModel":
        """`corpus` is read at most once, so make a new model after its files change."""
        workspace = workspace or Workspace()
        text = corpus if corpus is None or isinstance(corpus, Text) else Text(corpus)
        settings = settings or LmSettings()
        is_parsed = not isinstance(settings.recipe, Baseline | External)
        return cls(Corpus(text, workspace.cache, is_parsed) if text else None, settings, workspace)

    @cached_property
    def key(self) -> str:
        recipe = self.settings.recipe
        if isinstance(recipe, External):
            source: object = file_digest(recipe.path)
        else:
            source = self._sentences.key, _shape(recipe), self.settings.order
        mixture = [other.key for other in self._others], self.settings.mix_weights, self._dev
        code = code_version("asr/lm", "persenrich/text", __file__, model_files.__file__)
        return fingerprint(source, self._limits, mixture, code)

    @cached_property
    def path(self) -> Path:
        """A file of the model, for a decoder or for `asr.lm.read_model`."""
        return self._given_file or self._entry / _MODEL_FILE

    @cached_property
    def summary(self) -> Summary:
        key = fingerprint("summary", self.key)
        return self.workspace.cache.value("scores", key, self._summarise)

    def check(self) -> None:
        """Read the inputs now, so that a fault in them is found before any long work."""
        _ = self.key

    def build(self) -> lm.NgramModel:
        """The model itself, which is not stored, though the steps before it are."""
        if not self._others:
            return self._estimate()
        unlimited = replace(self.settings, max_ngrams=None, max_words=None)
        main = replace(self, settings=unlimited)._estimate()
        models = [main, *(other._estimate() for other in self._others)]
        is_as_given = any(text.normalized for text in self.settings.mix)
        if not (is_as_given and all(model_files.is_arabic(each.words) for each in models)):
            models = list(map(model_files.in_persian_letters, models))
        return self._pruned(lm.mix(models, self._weights(models), memory=self.workspace.memory))

    def perplexity(self, sentences: list[str]) -> lm.Perplexity:
        return self.perplexities([sentences])[0]

    def perplexities(self, texts: Sequence[list[str]]) -> list[lm.Perplexity]:
        """Of several texts, for which the model is read at most once."""

        score = cache(lambda: model_files.text_scorer(self.path, texts, self.workspace.memory))

        def stored(text: list[str]) -> dict[str, Any]:
            key = fingerprint("perplexity", self.key, text)
            return self.workspace.cache.value("scores", key, lambda: vars(score()(text)))

        return [lm.Perplexity(**stored(text)) for text in texts]

    def overlap(self, sentences: list[str]) -> float | None:
        """The percentage of `sentences` that the model has met word for word.

        That is in its corpus, in text that is mixed in, or in the dev text.
        """
        parts = [self, *self._others]
        corpora = [each._plain for each in parts if not isinstance(each.settings.recipe, External)]
        if not (corpora or self._dev):
            return None

        def measure() -> float:
            unseen = set(sentences).difference(self._dev)
            for corpus in {each.key: each for each in corpora}.values():
                for shard in corpus.load():
                    unseen.difference_update(text for text, _ in shard.variants())
            return 100 * sum(sentence not in unseen for sentence in sentences) / len(sentences)

        key = fingerprint("overlap", [each.key for each in corpora], self._dev, sentences)
        return self.workspace.cache.value("scores", key, measure)

    def baseline(self) -> "LanguageModel":
        """The model to compare this one with: the same in all but the recipe."""
        return replace(self, settings=replace(self.settings, recipe=Baseline()))

    @property
    def _limits(self) -> dict[str, Any]:
        return {
            key: getattr(self.settings, key) for key in ("min_counts", "max_ngrams", "max_words")
        }

    @property
    def _given_file(self) -> Path | None:
        recipe = self.settings.recipe
        if isinstance(recipe, External) and not self._others and not any(self._limits.values()):
            return Path(recipe.path).absolute()
        return None

    @property
    def _source(self) -> Corpus:
        if self.corpus is None:
            raise InputError("give corpus=FILE to build the LM from, or use lm=none or lm=external")
        return self.corpus

    @cached_property
    def _plain(self) -> TrainingSentences:
        encoder = Plain(self._source.text.normalized)
        return TrainingSentences(self._source.shards, encoder, self.workspace.executor)

    @cached_property
    def _sentences(self) -> TrainingSentences:
        recipe = self.settings.recipe
        if isinstance(recipe, Baseline | External):
            return self._plain
        parser = ShardParser(self.settings.parser)
        shards = self._source.tree_shards if parser.reads_trees else self._source.shards
        words = sum(shard.words for shard in shards)
        encoder = Enriched(recipe.for_corpus(words), parser, self.settings.seed)
        return TrainingSentences(shards, encoder, parser.suited(self.workspace.executor))

    @cached_property
    def _others(self) -> list["LanguageModel"]:
        """The models that this one is mixed with."""
        alone = LmSettings(Baseline(), self.settings.order, min_counts=self.settings.min_counts)
        others = []
        if self.settings.dev and isinstance(self.settings.recipe, SpeechRecipe):
            others.append(replace(self, settings=alone))
        for text in self.settings.mix:
            first, *rest = text.files()
            if not rest and format_suffix(first) in _MODEL_SUFFIXES:
                others.append(replace(self, settings=LmSettings(External(str(first)))))
            else:
                others.append(
                    replace(self, corpus=Corpus(text, self.workspace.cache), settings=alone)
                )
        return others

    @cached_property
    def _dev(self) -> list[str]:
        return self.settings.dev.sentences() if self.settings.dev and self._others else []

    @cached_property
    def _entry(self) -> Path:
        def store(folder: Path) -> None:
            lm.write_model(self.build(), folder / _MODEL_FILE)

        return self.workspace.cache.folder("models", self.key, store)

    def _summarise(self) -> Summary:
        if lm.is_kenlm_binary(self.path):
            return Summary(order=lm.load_kenlm(self.path).order, ngrams=[], rules={})
        counts = lm.read_counts(self.path)
        is_enriched = not isinstance(self.settings.recipe, Baseline | External)
        rules = self._sentences.rule_counts() if is_enriched else {}
        return Summary(order=len(counts), ngrams=counts, rules=rules)

    def _estimate(self) -> lm.NgramModel:
        recipe, order, space = self.settings.recipe, self.settings.order, self.workspace
        if isinstance(recipe, External):
            if self.settings.min_counts:
                raise InputError("lm=external has no counts; prune it with max_ngrams= instead")
            return self._pruned(lm.read_model(recipe.path, memory=space.memory))
        options: dict[str, Any] = {
            **self._limits,
            "memory": space.memory,
            "executor": space.executor,
        }
        if isinstance(recipe, Baseline):
            shards = _with_some_words(self._plain_shards(), self._source.text)
            return lm.estimate(shards, order, **options)
        return enrich.estimate_recipe(
            lambda: _with_some_words(self._sentences.load(), self._source.text),
            order,
            recipe,
            **options,
        )

    def _plain_shards(self) -> Iterator[lm.TextShard]:
        """Normalised text is read straight from its files, unless a key stands for a copy."""
        text = self._source.text
        is_direct = text.normalized and not self._source.is_stored
        if is_direct and text.is_bare_lines():
            return (shard for file in text.files() for shard in lm.read_shards(file, text.encoding))
        return self._plain.load()

    def _pruned(self, model: lm.NgramModel) -> lm.NgramModel:
        max_ngrams, max_words = self.settings.max_ngrams, self.settings.max_words
        if max_ngrams is None and max_words is None:
            return model
        return lm.prune(model, max_ngrams, max_words=max_words, memory=self.workspace.memory)

    def _weights(self, models: list[lm.NgramModel]) -> list[float]:
        if given := self.settings.mix_weights:
            return [1 - sum(given), *given]
        if not self._dev:
            _log.info("mixing with equal weights; dev=FILE would fit them")
            return [1 / len(models)] * len(models)
        weights = lm.fit_weights(models, self._dev)
        names = [each.files()[0].name for each in self.settings.mix]
        names = ["the main model", "its baseline"][: len(models) - len(names)] + names
        shares = (f"{weight:.3f} for {name}" for weight, name in zip(weights, names, strict=True))
        _log.info("mixture weights fitted on dev: %s", ", ".join(shares))
        return weights


def _shape(recipe: Baseline | PaperRecipe | SpeechRecipe) -> object:
    """The recipe without its file's name, since the sentences' key has that file's content."""
    return replace(recipe, valency=None) if isinstance(recipe, PaperRecipe) else recipe


def _with_some_words(shards: Iterator[lm.TextShard], text: Text) -> Iterator[lm.TextShard]:
    words = 0
    for shard in shards:
        words += shard.word_count
        yield shard
    if not words:
        raise text.no_words()
