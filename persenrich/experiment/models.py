"""From a corpus and a recipe to a language model, through the text stages in order."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypedDict

from asr import lm
from asr.errors import InputError
from asr.io.files import PathLike, format_suffix
from persenrich.enrich import Recipe, SpeechRecipe
from persenrich.experiment.corpus import Text
from persenrich.experiment.estimation import (
    MODEL_FILE,
    Blueprint,
    Part,
    estimate_model,
    store_model,
)
from persenrich.experiment.lm_settings import READY_SENTENCES, Prebuilt, Ready
from persenrich.experiment.lm_settings import Baseline as Baseline
from persenrich.experiment.lm_settings import External as External
from persenrich.experiment.lm_settings import LmSettings as LmSettings
from persenrich.experiment.perplexity import measure_overlap, measure_perplexities
from persenrich.experiment.sample import sampled
from persenrich.experiment.sentences import (
    Enrichment,
    Sentences,
    enriched_sentences,
    plain_sentences,
)
from persenrich.experiment.shards import Corpus, store_sentences
from persenrich.experiment.spelling import is_persian
from persenrich.experiment.stages import fingerprint
from persenrich.experiment.trees import ShardParser
from persenrich.experiment.workspace import Workspace
from persenrich.syntax import ParserSettings

_MODEL_SUFFIXES = (".arpa", ".lm", ".npz", ".bin", ".binary", ".klm", ".trie")

_log = logging.getLogger(__name__)


class TrainingText(NamedTuple):
    """What a model is made from, read and checked, so that a fault is found before long work."""

    corpus: Corpus | None
    mix: list[Corpus | Path]
    dev: list[str]
    domain: Corpus | None
    heard: Corpus | None = None  # what a first pass made of the user's recordings

    @classmethod
    def read(cls, space: Workspace, corpus: Text | None, settings: LmSettings) -> "TrainingText":
        if isinstance(settings.recipe, Prebuilt):
            lm.is_kenlm_binary(settings.recipe.path)  # To refuse one that cannot be opened.
            if corpus and isinstance(settings.recipe, Ready):
                _log.warning("lm=ready does not learn from corpus=; add text to it with domain=")
        elif corpus is None:
            raise InputError(
                "give corpus=FILE to build the LM from, or use lm=ready, none or external"
            )
        is_parsed = not isinstance(settings.recipe, Baseline | Prebuilt)
        domain = settings.domain
        with_trees = is_parsed and settings.parser.name == "given"
        stored = Corpus.store(space, corpus, is_parsed, with_trees) if corpus else None
        if settings.corpus_words:
            if stored is None:
                raise InputError(
                    "corpus_words= samples a corpus; give corpus=FILE, or leave it out"
                )
            stored = sampled(space, stored, settings.corpus_words, settings.seed)
        return cls(
            stored,
            [_model_file(text) or Corpus.store(space, text) for text in settings.mix],
            settings.dev.sentences(wordings=True) if settings.dev else [],
            Corpus.store(space, domain, bool(_domain_recipe(settings))) if domain else None,
        )


class Summary(TypedDict):
    order: int
    ngrams: list[int]  # of each order; empty for a KenLM binary, which does not list them
    rules: dict[str, int]


@dataclass(frozen=True)
class LanguageModel:
    """A built model. It can stand wherever the path of a model file can."""

    path: Path
    key: str  # the same wherever the inputs, settings and code are the same
    summary: Summary
    settings: LmSettings = field(repr=False)
    training: TrainingText = field(repr=False)
    workspace: Workspace = field(repr=False)

    @classmethod
    def of(
        cls,
        corpus: TrainingText | Text | PathLike | None,
        settings: LmSettings | None = None,
        workspace: Workspace | None = None,
    ) -> "LanguageModel":
        """Read the corpus, and build what the cache does not hold."""
        settings, space = settings or LmSettings(), workspace or Workspace()
        if not isinstance(corpus, TrainingText):
            text = corpus if corpus is None or isinstance(corpus, Text) else Text(corpus)
            corpus = TrainingText.read(space, text, settings)
        blueprint = _blueprint(space, corpus, settings)
        if path := blueprint.given_file:
            key = fingerprint(path)
        else:
            entry = store_model(space, blueprint)
            path, key = entry / MODEL_FILE, entry.key
        return cls(path, key, _summary(path, blueprint.parts[0]), settings, corpus, space)

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def has_baseline(self) -> bool:
        return bool(self.training.corpus) and not isinstance(self.settings.recipe, Baseline)

    def baseline(self) -> "LanguageModel":
        """Build the model to compare this one with: the same in all but the recipe."""
        return self.of(self.training, replace(self.settings, recipe=Baseline()), self.workspace)

    def adapted(self, heard: list[str]) -> "LanguageModel":
        """Build this model again, with a recogniser's transcripts as more text of the domain."""
        if not heard:
            raise InputError("no words were recognised in adapt=; give recordings of speech")
        training = self.training._replace(heard=store_sentences(self.workspace, heard, "adapt="))
        return self.of(training, self.settings, self.workspace)

    def build(self) -> lm.NgramModel:
        """The model's n-grams, in memory."""
        return lm.read_model(self.path, memory=self.workspace.memory)

    def perplexity(self, sentences: list[str]) -> lm.Perplexity:
        return self.perplexities([sentences])[0]

    def perplexities(self, texts: Sequence[list[str]]) -> list[lm.Perplexity]:
        """Of several texts, for which the model is read once."""
        return [lm.Perplexity(**each) for each in measure_perplexities(self.workspace, self, texts)]

    def overlap(self, texts: Sequence[list[str]]) -> Sequence[float | None]:
        """The percentage of each text's sentences that are in the text it was given."""
        space, (corpus, mix, dev, domain, heard) = self.workspace, self.training
        own = None if isinstance(self.settings.recipe, Prebuilt) else corpus
        seen = [plain_sentences(space, c) for c in (own, *mix, domain) if isinstance(c, Corpus)]
        if not (mix or domain or heard or isinstance(self.settings.recipe, SpeechRecipe)):
            dev = []  # It has nothing to weigh.
        marks = READY_SENTENCES if isinstance(self.settings.recipe, Ready) else None
        if not (seen or dev or marks):
            return [None] * len(texts)
        return measure_overlap(space, seen, dev, texts, marks)


def build_unstored(space: Workspace, corpus: Text | None, settings: LmSettings) -> lm.NgramModel:
    """The model of `LanguageModel.of`, for a user who keeps it elsewhere."""
    is_changed = settings.mix or settings.domain or settings.corpus_words
    is_plain = isinstance(settings.recipe, Baseline) and not is_changed
    if corpus and is_plain and corpus.normalized and corpus.is_bare_lines():
        parts = [Part("", Sentences(corpus, None))]  # With no stage to run, it needs no copy.
        return estimate_model(space, _shaped(parts, settings, []))
    training = TrainingText.read(space, corpus, settings)
    return estimate_model(space, _blueprint(space, training, settings))


def _blueprint(space: Workspace, training: TrainingText, settings: LmSettings) -> Blueprint:
    """Run the stages from text to sentences, for the corpus and for all that is mixed with it."""
    recipe, corpus = settings.recipe, training.corpus
    if isinstance(recipe, Prebuilt):
        parts = [Part("the main model", Path(recipe.path).absolute())]
    elif corpus is None:
        raise InputError("give corpus=FILE to build the LM from")
    elif isinstance(recipe, Baseline):
        parts = [Part("the main model", plain_sentences(space, corpus))]
    else:
        enrichment = Enrichment(recipe, ShardParser.of(settings.parser), settings.seed)
        parts = [Part("the main model", enriched_sentences(space, corpus, enrichment), recipe)]
        if training.dev and isinstance(recipe, SpeechRecipe):
            parts.append(Part("its baseline", plain_sentences(space, corpus)))
    for other in training.mix:
        if isinstance(other, Path):
            parts.append(Part(other.name, other))
        else:
            plain = plain_sentences(space, other)
            parts.append(Part(other.text.files()[0].name, plain, None, plain))
    for name, text in (("domain", training.domain), ("adapt", training.heard)):
        if text:
            parts.append(_domain_part(space, name, text, settings))
    return _shaped(parts, settings, training.dev if parts[1:] else [])


def _domain_part(space: Workspace, name: str, text: Corpus, settings: LmSettings) -> Part:
    source = plain = plain_sentences(space, text)
    if recipe := _domain_recipe(settings):
        parser = ParserSettings() if settings.parser.name == "given" else settings.parser
        enrichment = Enrichment(recipe, ShardParser.of(parser), settings.seed)
        source = enriched_sentences(space, text, enrichment)
    return Part(name, source, recipe, plain, is_domain=True)


def _domain_recipe(settings: LmSettings) -> Recipe | None:
    """The main model's; beside an external one, the default if that model is Persian."""
    if isinstance(recipe := settings.recipe, External):
        words = lm.read_words(recipe.path)
        return SpeechRecipe() if 2 * sum(map(is_persian, words)) > len(words) else None
    if isinstance(recipe, Ready):
        return SpeechRecipe(tables=recipe.tables)
    return None if isinstance(recipe, Baseline) else recipe


def _shaped(parts: list[Part], settings: LmSettings, dev: list[str]) -> Blueprint:
    limits = settings.min_counts, settings.max_ngrams, settings.max_words
    is_as_given = any(text.normalized for text in settings.mix)
    return Blueprint(parts, settings.order, *limits, settings.mix_weights, dev, is_as_given)


def _model_file(text: Text) -> Path | None:
    first, *rest = text.files()
    return first.absolute() if not rest and format_suffix(first) in _MODEL_SUFFIXES else None


def _summary(path: Path, main: Part) -> Summary:
    if lm.is_kenlm_binary(path):
        return Summary(order=lm.load_kenlm(path).order, ngrams=[], rules={})
    counts = lm.read_counts(path)
    rules = main.source.rule_counts() if isinstance(main.source, Sentences) else {}
    return Summary(order=len(counts), ngrams=counts, rules=rules)
