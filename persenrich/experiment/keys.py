"""The keys that commands and the short API share. conf/keys has each one's description."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from asr.data import Utterance, read_manifest
from asr.errors import InputError
from asr.io.files import read_lines
from asr.io.rows import settings_named
from persenrich.enrich import SpeechRecipe
from persenrich.experiment.cache import Cache
from persenrich.experiment.corpus import Paths, Text, as_sources
from persenrich.experiment.lm_settings import LmSettings
from persenrich.experiment.options import NoLm, chosen
from persenrich.experiment.speech import SpeechSettings
from persenrich.experiment.workspace import Workspace
from persenrich.text import normalize
from persenrich.text.language import check_words

Option = Any  # An option's name, or its settings: a union that OmegaConf cannot declare.

_TEXT_KEYS = {key: f"text_{key}" for key in ("encoding", "column", "format")}


@dataclass
class Keys:
    corpus: Paths = None
    encoding: str = "utf-8"
    column: str | None = None
    format: str | None = None
    normalized: bool = False
    lm: Option = "enriched"
    order: int = 3
    parser: Option = "builtin"
    seed: int = 0
    ablate: str | None = None
    corpus_words: int | None = None
    domain: Paths = None
    dev: Paths = None
    mix: Paths = None
    mix_weights: tuple[float, ...] = ()
    min_counts: tuple[float, ...] = ()
    max_ngrams: int | None = None
    max_words: int | None = None
    text_encoding: str = "utf-8"
    text_column: str | None = None
    text_format: str | None = None
    acoustic: Option = "xlsr53_fa"
    decoder: Option = "pyctcdecode"
    speech_dev: Paths = None
    hotwords: str | None = None
    half_space: str = "auto"
    nbest: int = 1
    adapt: Paths = None
    detect_speech: bool = True
    cache: str | None = None
    parallel: Option = "local"
    memory: str = "2G"

    def __post_init__(self) -> None:
        for key in ("corpus", "domain", "dev", "mix", "speech_dev", "adapt"):
            if isinstance(paths := getattr(self, key), Iterator):  # They are read more than once.
                setattr(self, key, list(paths))
        for key in ("mix_weights", "min_counts"):
            if not isinstance(getattr(self, key), list | tuple):
                raise InputError(f"{key}= takes a list, such as {key}=[{getattr(self, key)}]")
        if isinstance(self.hotwords, list | tuple):
            raise InputError("hotwords= names a file; write the words in one, a line each")

    def workspace(self) -> Workspace:
        return Workspace(Cache.at(self.cache), chosen("parallel", self.parallel), self.memory)

    def corpus_text(self) -> Text | None:
        sources = as_sources(self.corpus)
        text = Text(sources, self.encoding, self.column, self.normalized, self.format)
        return text if sources else None

    def other_text(self, paths: Paths) -> Text:
        """Text besides the corpus, which seldom comes from the same place or in the same form."""
        reading = self.text_encoding, self.text_column, self.normalized, self.text_format
        return Text(as_sources(paths), *reading, keys=_TEXT_KEYS)

    def lm_settings(self) -> LmSettings | None:
        if isinstance(recipe := chosen("lm", self.lm), NoLm):
            return None
        return LmSettings(
            _ablated(recipe, self.ablate) if self.ablate else recipe,
            self.order,
            chosen("parser", self.parser),
            self.seed,
            tuple(self.min_counts),
            self.max_ngrams,
            self.max_words,
            tuple(map(self.other_text, as_sources(self.mix))),
            tuple(self.mix_weights),
            self.other_text(self.dev) if self.dev else None,
            self.other_text(self.domain) if self.domain else None,
            self.corpus_words,
        )

    def clips(self, paths: Paths, need_text: bool = True) -> list[Utterance]:
        clips = []
        with settings_named(**_TEXT_KEYS):
            for path in as_sources(paths):
                found = read_manifest(
                    path, self.text_encoding, need_text=need_text, column=self.text_column
                )
                check_words(path, (clip.text or "" for clip in found if need_text))
                clips += found
        return clips

    def speech_settings(self) -> SpeechSettings:
        with settings_named(**_TEXT_KEYS):
            lines = read_lines(self.hotwords, self.text_encoding) if self.hotwords else ()
            phrases = tuple(filter(None, map(normalize, lines)))
        if self.hotwords and not phrases:
            raise InputError(f"{self.hotwords}: holds no words; list one hotword on each line")
        tables = getattr(chosen("lm", self.lm), "tables", None)
        return SpeechSettings(
            chosen("decoder", self.decoder), self.half_space, phrases, tables, self.detect_speech
        )


def _ablated(recipe: Option, ablation: str) -> Option:
    """The recipe less one step, or with only that step. Other kinds of model have no steps."""
    steps = [name for name, value in vars(SpeechRecipe()).items() if isinstance(value, bool)]
    how, _, step = ablation.partition("_")
    if how not in ("no", "only") or step not in steps:
        raise InputError(f"ablate={ablation}: write no_ or only_ before one of {', '.join(steps)}")
    off: dict[str, Any] = {name: False for name in steps if (name == step) == (how == "no")}
    return replace(recipe, **off) if isinstance(recipe, SpeechRecipe) else recipe
