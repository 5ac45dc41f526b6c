"""The settings of every command that makes a language model. See conf/keys/lm.yaml."""

from dataclasses import dataclass, replace
from typing import Any

from asr.errors import InputError
from persenrich.cli.groups import NoLm
from persenrich.cli.keys import CacheKeys, Option, Paths, ReadingKeys
from persenrich.cli.paths import as_sources
from persenrich.enrich import SpeechRecipe
from persenrich.experiment.corpus import Text
from persenrich.experiment.models import LanguageModel, LmSettings
from persenrich.experiment.workspace import Workspace

TEXT_KEYS = {key: f"text_{key}" for key in ("encoding", "column", "format")}


@dataclass
class LmKeys(ReadingKeys, CacheKeys):
    corpus: Paths
    normalized: bool
    order: int
    seed: int
    ablate: str | None
    dev: Paths
    mix: Paths
    mix_weights: tuple[float, ...]
    min_counts: tuple[float, ...]
    max_ngrams: int | None
    max_words: int | None
    memory: str
    text_encoding: str
    text_column: str | None
    text_format: str | None
    lm: Option
    parser: Option
    parallel: Option

    def workspace(self) -> Workspace:
        return Workspace(self.open_cache(), self.parallel, self.memory)

    def read_other(self, paths: Paths) -> Text:
        """Text besides the corpus, which seldom comes from the same place or in the same form."""
        reading = self.text_encoding, self.text_column, self.normalized, self.text_format
        return Text(as_sources(paths), *reading, keys=TEXT_KEYS)

    def language_model(self) -> LanguageModel | None:
        if isinstance(self.lm, NoLm):
            return None
        settings = LmSettings(
            _ablated(self.lm, self.ablate) if self.ablate else self.lm,
            self.order,
            self.parser,
            self.seed,
            self.min_counts,
            self.max_ngrams,
            self.max_words,
            tuple(map(self.read_other, as_sources(self.mix))),
            self.mix_weights,
            self.read_other(self.dev) if self.dev else None,
        )
        text = self.read(self.corpus, self.normalized)
        return LanguageModel.of(text if text.sources else None, settings, self.workspace())


def _ablated(recipe: Option, ablation: str) -> Option:
    """The recipe less one step, or with only that step. Other kinds of model have no steps."""
    steps = [name for name, value in vars(SpeechRecipe()).items() if isinstance(value, bool)]
    how, _, step = ablation.partition("_")
    if how not in ("no", "only") or step not in steps:
        raise InputError(f"ablate={ablation}: write no_ or only_ before one of {', '.join(steps)}")
    off: dict[str, Any] = {name: False for name in steps if (name == step) == (how == "no")}
    return replace(recipe, **off) if isinstance(recipe, SpeechRecipe) else recipe
