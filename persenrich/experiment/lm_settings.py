"""What a user can choose about a language model."""

from dataclasses import dataclass, field
from pathlib import Path

from asr.errors import InputError
from asr.lm.estimation import check_order
from persenrich.enrich import PaperRecipe, SpeechRecipe
from persenrich.experiment.corpus import Text
from persenrich.syntax import ParserSettings

READY_MODEL = Path(__file__).parents[1] / "data" / "ready.npz"
READY_SENTENCES = READY_MODEL.with_name("ready_sentences.npy")  # A mark for each that it has seen.


@dataclass(frozen=True)
class Baseline:
    """Modified Kneser-Ney on the normalised sentences."""


@dataclass(frozen=True)
class External:
    """A model that was built elsewhere."""

    path: str  # ARPA, gzipped or not, or a KenLM binary


@dataclass(frozen=True)
class Ready:
    """The shipped model, which scripts/makers/ready_model.py builds."""

    tables: str | None = None  # a folder of the user's words and rates, for domain= and hotwords

    @property
    def path(self) -> str:
        return str(READY_MODEL)


Prebuilt = External | Ready


@dataclass(frozen=True)
class LmSettings:
    recipe: Baseline | PaperRecipe | SpeechRecipe | External | Ready = field(
        default_factory=SpeechRecipe
    )
    order: int = 3
    parser: ParserSettings = field(default_factory=ParserSettings)
    seed: int = 0
    min_counts: tuple[float, ...] = ()  # for each order, the count that an n-gram needs
    max_ngrams: int | None = None
    max_words: int | None = None
    mix: tuple[Text, ...] = ()  # more text, or ARPA files, to interpolate with
    mix_weights: tuple[float, ...] = ()  # of each in `mix`; the main model gets the rest
    dev: Text | None = None  # fits the weights, and adds the baseline to an enriched model

    domain: Text | None = (
        None  # of the user's field: it is enriched, and its words are never pruned
    )
    corpus_words: int | None = None  # use a sample of this size, which `seed` draws

    def __post_init__(self) -> None:
        check_order(self.order)
        if self.corpus_words is not None and self.corpus_words < 1:
            raise InputError(
                f"corpus_words={self.corpus_words} is too few; give 1 or more, or null"
            )
        if weights := self.mix_weights:
            if len(weights) != len(self.mix) or not (min(weights) >= 0 and sum(weights) <= 1):
                raise InputError("give mix_weights= one share for each of mix=, with a sum up to 1")
            if self.dev:
                raise InputError("dev= fits the weights; give it or mix_weights=, not both")
