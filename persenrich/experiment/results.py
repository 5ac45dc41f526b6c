"""What is measured of each system, and how it is stored."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from asr.data.utterance import Utterance
from asr.errors import InputError
from asr.io.alternations import ALTERNATION
from asr.io.files import PathLike, read_json
from asr.lm import Perplexity
from asr.score import Score
from persenrich.experiment.varied import named_apart, sets_apart
from persenrich.score import SortedErrors

FORMAT_VERSION = 1
RESULTS_FILE = "results.json"

GREEDY = "none"
BASELINE = "baseline"
OTHER = "other"  # a recogniser of which we have only the transcripts


class Clip(NamedTuple):
    """Where an utterance can be heard. The path is stored relative to the run's folder."""

    path: str
    offset: float
    duration: float | None

    @classmethod
    def of(cls, utterance: Utterance) -> "Clip":
        folder = utterance.audio.parent.resolve()  # A link to a clip may be all that has a suffix.
        return cls(str(folder / utterance.audio.name), utterance.offset, utterance.duration)


# How the settings begin that shape a language model or its search.
_OF_MODELS = (
    "corpus",
    "max_",
    "min_counts",
    "mix",
    "domain",
    "dev",
    "adapt",
    "decoder",
    "hotwords",
)
_UNSUMMED: dict[str, Any] = {"summed_sentences": None}  # What a result that does not say has.
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Measurement:
    """One system on one test set. Text has only a perplexity, and greedy decoding only a score."""

    test_set: str
    perplexity: Perplexity | None = None
    overlap: float | None = None  # percent of its sentences that are also in the corpus
    score: Score | None = None
    oracle_wer: float | None = None  # of the best hypothesis in each n-best list
    references: list[str] = field(default_factory=list)
    hypotheses: list[str] = field(default_factory=list)
    kinds: SortedErrors | None = None  # the score's errors, each with its kind

    @property
    def has_first_wording_perplexity(self) -> bool:
        """As in the results of a release that did not sum over wordings."""
        is_unsummed = self.perplexity and self.perplexity.summed_sentences is None
        return bool(is_unsummed) and any(map(ALTERNATION.search, self.references))

    def to_json(self) -> dict[str, Any]:
        perplexity = self.perplexity and vars(self.perplexity)
        score = self.score and self.score.to_json()
        kinds = self.kinds and self.kinds.to_json()
        return {**vars(self), "perplexity": perplexity, "score": score, "kinds": kinds}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Measurement":
        perplexity = stored["perplexity"] and Perplexity(**_UNSUMMED | stored["perplexity"])
        score = stored["score"] and Score.from_json(stored["score"])
        kinds = stored.get("kinds") and SortedErrors.from_json(stored["kinds"])
        return cls(**{**stored, "perplexity": perplexity, "score": score, "kinds": kinds})


@dataclass(frozen=True)
class SystemResult:
    """A language model with its decoder, or greedy decoding, on every test set."""

    key: str  # the same wherever the inputs, settings and code are the same
    lm: str
    order: int | None = None
    baseline: str | None = None  # the key of the system to compare it with
    varied: dict[str, str] = field(default_factory=dict)  # other swept settings that it depends on
    ngrams: list[int] = field(default_factory=list)  # of each order
    rules: dict[str, int] = field(default_factory=dict)  # variants that each rule had a part in
    weights: dict[str, float] = field(default_factory=dict)  # the decoder's
    tuning: list[dict[str, float]] = field(default_factory=list)  # weights tried, and dev WER
    measurements: list[Measurement] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    label: str | None = None  # the name of another recogniser
    clips: dict[str, list[Clip]] = field(default_factory=dict)  # by test set; greedy holds them

    @property
    def series(self) -> str:
        """Its name, less the order."""
        settings = (f"{key}={value}" for key, value in self.varied.items())
        return " ".join([self.label or ("greedy" if self.lm == GREEDY else self.lm), *settings])

    @property
    def name(self) -> str:
        lm, _, settings = self.series.partition(" ")
        return " ".join(filter(None, [lm, f"{self.order}-gram" if self.order else "", settings]))

    @property
    def unseeded(self) -> "SystemResult":
        """Under the name that it shares with its repeats."""
        return replace(self, varied={k: v for k, v in self.varied.items() if k != "seed"})

    def swept(self, varied: dict[str, str]) -> "SystemResult":
        """Named by those of its job's swept settings that concern it."""
        keys = sorted(filter(self.depends_on, varied), key=lambda key: key == "seed")
        return replace(self, varied={key: varied[key] for key in keys})

    def depends_on(self, key: str) -> bool:
        """Whether a setting can belong in its name. A recipe's settings are not the baseline's."""
        if key in ("lm", "order") or key.startswith("systems") or self.lm == OTHER:
            return False
        if self.lm not in (BASELINE, GREEDY):
            return True
        if key == "seed":
            return self.lm == BASELINE  # It draws the sample of corpus_words=.
        if self.lm == GREEDY and key.startswith(_OF_MODELS):
            return False
        return not key.startswith(("lm.", "ablate", "parser"))

    @property
    def config(self) -> dict[str, Any]:
        """The settings of the first job that measured it, if they were recorded."""
        return dict(self.provenance.get("config", {}))

    def on(self, test_set: str) -> Measurement | None:
        return next((each for each in self.measurements if each.test_set == test_set), None)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "measurements": [each.to_json() for each in self.measurements]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SystemResult":
        measurements = [Measurement.from_json(each) for each in stored["measurements"]]
        clips = {name: [Clip(*c) for c in each] for name, each in stored.get("clips", {}).items()}
        return cls(**{**stored, "measurements": measurements, "clips": clips})

    def with_clips_at(self, locate: Callable[[str], str]) -> "SystemResult":
        clips = {
            name: [clip._replace(path=locate(clip.path)) for clip in each]
            for name, each in self.clips.items()
        }
        return replace(self, clips=clips)


def merge(results: Iterable[SystemResult]) -> list[SystemResult]:
    """Each system once. One that several jobs share keeps the swept settings that they agree on."""
    merged: dict[str, SystemResult] = {}
    for result in results:
        first = merged.setdefault(result.key, result)
        agreed = {key: v for key, v in first.varied.items() if result.varied.get(key) == v}
        merged[result.key] = replace(first, varied=agreed)
    ordered = sorted(
        merged.values(),
        key=lambda r: (r.lm == OTHER, r.lm != GREEDY, r.order or 0, r.lm != BASELINE),
    )
    return named_apart(sets_apart(_with_one_perplexity(ordered)))


def _with_one_perplexity(results: list[SystemResult]) -> list[SystemResult]:
    """Beside perplexities that are summed over wordings, those of first wordings are left out."""
    found = [(m.test_set, m.perplexity) for each in results for m in each.measurements]
    summed = {name for name, own in found if own and own.summed_sentences}
    clashes = summed & {name for name, own in found if own and own.summed_sentences is None}
    for name in sorted(clashes):
        _log.warning("%s: perplexities of first wordings are left out; run those again", name)

    def kept(each: Measurement) -> Measurement:
        is_unsummed = each.perplexity and each.perplexity.summed_sentences is None
        return replace(each, perplexity=None) if is_unsummed and each.test_set in clashes else each

    return [replace(each, measurements=list(map(kept, each.measurements))) for each in results]


def load_results(path: PathLike) -> list[SystemResult]:
    """The systems of an earlier run, from its folder or its results.json."""
    file = Path(path) / RESULTS_FILE if Path(path).is_dir() else Path(path)
    if not file.exists():
        raise InputError(f"{file}: no such file; name the out= folder of a run")
    stored = read_json(file)
    try:
        if stored["format"] != FORMAT_VERSION:
            raise InputError(
                f"{file}: has format {stored['format']}, and this version reads {FORMAT_VERSION}; "
                "use the version of persenrich that wrote it"
            )
        folder = file.resolve().parent
        systems = map(SystemResult.from_json, stored["systems"])
        return [s.with_clips_at(lambda path: os.path.normpath(folder / path)) for s in systems]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{file}: not the results of a run, or damaged; run it again") from None
