"""From clips to hypotheses. Each clip meets the acoustic model once, whatever the LM."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypedDict

from asr.acoustic import AcousticModel
from asr.acoustic.windows import Emissions
from asr.data import Utterance
from asr.decode import Decoder, DecoderSettings, Hypothesis, Weights, build_decoder, tune_weights
from asr.decode.vocabulary import Respell
from asr.errors import InputError
from asr.lm import read_words
from asr.runtime.progress import track
from asr.score import Scorer, Transcript
from persenrich.experiment.cache import fingerprint
from persenrich.experiment.model_files import is_arabic
from persenrich.experiment.models import LanguageModel
from persenrich.experiment.spelling import (
    HALF_SPACES,
    folded_and_joined,
    half_space_habit,
    is_persian,
    joined,
    standard_labels,
)
from persenrich.experiment.versions import code_version, library_version, text_version
from persenrich.experiment.workspace import Workspace
from persenrich.text import ZWNJ, normalize
from persenrich.text.letters import fold_letters

COMPACT_MODEL = Path(__file__).parents[1] / "data" / "compact.safetensors"

_CLIPS_TO_JUDGE_SPELLING = 500


@dataclass(frozen=True)
class SpeechSettings:
    decoder: DecoderSettings = field(default_factory=DecoderSettings)
    half_space: str = "auto"  # what the model writes for one: keep, space or join
    hotwords: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.half_space not in ("auto", *HALF_SPACES):
            choices = ", ".join(("auto", *HALF_SPACES))
            raise InputError(f"half_space={self.half_space} is unknown; choose among {choices}")


class Tuned(TypedDict):
    weights: dict[str, float]
    trials: list[dict[str, float]]  # empty if there was no dev set


@dataclass(frozen=True)
class SpeechSet:
    utterances: Sequence[Utterance]
    emissions: Sequence[Emissions]
    clip_keys: Sequence[str]  # each stands for a clip's sound and the acoustic model

    def __getitem__(self, part: slice) -> "SpeechSet":
        return SpeechSet(self.utterances[part], self.emissions[part], self.clip_keys[part])

    @cached_property
    def references(self) -> list[Transcript]:
        return [Transcript(each.id, each.text or "", each.speaker) for each in self.utterances]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.references, normalize, ZWNJ)

    @cached_property
    def key(self) -> str:
        return fingerprint(self.clip_keys, self.references)


class Recognizer:
    """An acoustic model's output for some sets of clips, ready for any language model."""

    def __init__(
        self,
        acoustic: AcousticModel,
        sets: Mapping[str, Sequence[Utterance]],
        dev: Sequence[Utterance] = (),
        settings: SpeechSettings | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        self.settings, self.workspace = settings or SpeechSettings(), workspace or Workspace()
        self.labels = standard_labels(acoustic.labels)
        self.frame_seconds = acoustic.frame_seconds
        groups = [*sets.values(), dev]
        clips = [clip for group in groups for clip in group]
        keys = [key for group in groups for key in acoustic.keys(group)]
        ends = [0, *accumulate(map(len, groups))]
        _refuse_tuning_on_tests(clips, keys, first_dev=ends[-2])
        # One call, so that every clip is checked before long work.
        emissions = acoustic.emissions_for(clips, self.workspace.cache.root / "emissions")
        self._all = SpeechSet(clips, emissions, keys)
        parts = [self._all[start:stop] for start, stop in pairwise(ends)]
        self.sets = dict(zip(sets, parts, strict=False))
        self.dev = parts[-1] if dev else None

    @cached_property
    def half_space(self) -> str:
        sample = self._all[:_CLIPS_TO_JUDGE_SPELLING]

        def judge() -> str:
            greedy = self.greedy_decoder()
            return half_space_habit(self.labels, (greedy.decode(e).text for e in sample.emissions))

        if self.settings.half_space != "auto":
            return self.settings.half_space
        key = fingerprint("half-space", sample.clip_keys, self.labels, _version())
        return self.workspace.cache.value("scores", key, judge)

    def key(self, model: LanguageModel | None) -> str:
        """Stands for everything that decides a clip's text, but for the clip."""
        if model is None:
            return fingerprint(self.labels, _version())
        settings = self.settings.decoder, self.settings.hotwords, self.half_space
        return fingerprint(model.key, settings, self.dev and self.dev.key, _version())

    def tuned(self, model: LanguageModel) -> Tuned:
        """The decoder's weights for `model`: those given, and the rest tuned or else default."""
        settings, dev = self.settings.decoder, self.dev
        if dev is None:
            return Tuned(weights=settings.weights._asdict(), trials=[])

        def tune() -> Tuned:
            tuning = tune_weights(
                **self.sources(model),
                emissions=list(dev.emissions),
                wer=dev.scorer.wer,
                settings=settings,
                hotwords=self.settings.hotwords,
                executor=self.workspace.executor,
            )
            trials = [
                {**each._asdict(), "on_grid": each in tuning.surface} for each in tuning.trials
            ]
            return Tuned(weights=tuning.settings.weights._asdict(), trials=trials)

        return self.workspace.cache.value("weights", self.key(model), tune)

    def sources(self, model: LanguageModel | None) -> dict[str, Any]:
        """The labels and the model, spelled alike, as keywords for `asr.decode`'s functions."""
        respell: Respell | None = None if self.half_space == "keep" else joined
        if model and is_persian(self.labels) and is_arabic(read_words(model.path)):
            respell = folded_and_joined if respell else fold_letters
        return {"labels": self.labels, "lm": model and model.path, "respell": respell}

    def decoder_settings(self, model: LanguageModel) -> DecoderSettings:
        return self.settings.decoder.with_weights(Weights(**self.tuned(model)["weights"]))

    def decoder(self, model: LanguageModel | None) -> Decoder:
        """With no model, it still searches if there are hotwords to find."""
        hotwords = self.settings.hotwords
        if model is None and not hotwords:
            return self.greedy_decoder()
        settings = self.decoder_settings(model) if model else self.settings.decoder
        return build_decoder(**self.sources(model), settings=settings, hotwords=hotwords)

    def greedy_decoder(self) -> Decoder:
        return build_decoder(self.labels, engine="greedy")

    def decode(self, decoder: Decoder, name: str, count: int = 1) -> Iterator[list[Hypothesis]]:
        """The best `count` hypotheses for each clip of one set."""
        emissions = self.sets[name].emissions
        lists = decoder.stream(emissions, count, self.workspace.executor)
        return track(lists, f"decoding {name}", len(emissions))


def _refuse_tuning_on_tests(clips: list[Utterance], keys: list[str], first_dev: int) -> None:
    """A clip is known by its place, and also by its content, so that a renamed copy is found."""
    marks = [
        {key, (clip.audio.resolve(), clip.offset)} for clip, key in zip(clips, keys, strict=True)
    ]
    dev_marks = set().union(*marks[first_dev:])
    for clip, own in zip(clips[:first_dev], marks, strict=False):
        if own & dev_marks:
            raise InputError(f"{clip.id} is in speech_dev= too; tune on clips that are not tested")


def _version() -> str:
    ours = ("asr/acoustic/columns.py", "asr/decode", "asr/score", __file__)
    code = code_version(*ours, "persenrich/experiment/spelling.py")
    return fingerprint(code, text_version(), library_version("pyctcdecode"))
