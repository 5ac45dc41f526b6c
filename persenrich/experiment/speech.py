"""The acoustic stage. Each clip meets the acoustic model once, whatever the LM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path

from asr.acoustic import AcousticModel, WhisperModel
from asr.data import Utterance
from asr.decode import DecoderSettings, Weights
from asr.decode.vocabulary import check_half_space
from asr.errors import InputError
from persenrich import enrich
from persenrich.experiment.decoding import (
    AnySearch,
    Search,
    SpeechSet,
    Tuned,
    WhisperSearch,
    first_pass,
    judge_half_space,
    tune,
)
from persenrich.experiment.lm_settings import Ready
from persenrich.experiment.model_files import ModelFile
from persenrich.experiment.models import LanguageModel
from persenrich.experiment.ready_weights import with_ready_weights
from persenrich.experiment.spelling import WEAK_LETTERS, is_persian, standard_labels
from persenrich.experiment.stages import fingerprint
from persenrich.experiment.workspace import Workspace

COMPACT_MODEL = Path(__file__).parents[1] / "data" / "compact.safetensors"

_CLIPS_TO_JUDGE_SPELLING = 500
_PAUSE_SECONDS = 1.5  # A longer one ends a sentence.


@dataclass(frozen=True)
class SpeechSettings:
    decoder: DecoderSettings = field(default_factory=DecoderSettings)
    half_space: str = "auto"  # what the model writes for one: keep, space or join
    hotwords: tuple[str, ...] = ()
    tables: str | None = None  # with the pronunciations of Latin hotwords
    detect_speech: bool = True

    def __post_init__(self) -> None:
        check_half_space(self.half_space, "auto")


class Recognizer:
    """An acoustic model's output for some sets of clips, ready for any language model."""

    def __init__(
        self,
        acoustic: AcousticModel | WhisperModel,
        sets: Mapping[str, Sequence[Utterance]],
        dev: Sequence[Utterance] = (),
        settings: SpeechSettings | None = None,
        workspace: Workspace | None = None,
        adapt: Sequence[Utterance] = (),
    ) -> None:
        self.settings, self.workspace = settings or SpeechSettings(), workspace or Workspace()
        self.acoustic, self.frame_seconds = acoustic, acoustic.frame_seconds
        groups = [*sets.values(), dev, [replace(clip, text=None) for clip in adapt]]
        clips = [clip for group in groups for clip in group]
        keys = [key for group in groups for key in acoustic.keys(group)]
        ends = [0, *accumulate(map(len, groups))]
        _refuse_tuning_on_tests(clips[: ends[-2]], keys[: ends[-2]], first_dev=ends[-3])
        every = self._hear(clips, keys)  # In one call, so that all are checked before long work.
        self.sets = {
            name: every.part(name, *span) for name, span in zip(sets, pairwise(ends), strict=False)
        }
        self.dev = every.part("dev", *ends[-3:-1]) if dev else None
        self.adapt = every.part("adapt", *ends[-2:]) if adapt else None
        self.half_space = self.settings.half_space
        self.greedy: AnySearch
        if isinstance(acoustic, WhisperModel):  # Its search puts the half-spaces back itself.
            self.greedy, self.half_space = WhisperSearch(acoustic), "keep"
            self._is_persian = acoustic.settings.language == "fa"
            return
        self.greedy = Search(labels := standard_labels(acoustic.labels))
        self._is_persian = is_persian(labels)
        if self.half_space == "auto":
            sample = every.part("", 0, _CLIPS_TO_JUDGE_SPELLING)
            self.half_space = judge_half_space(self.workspace, labels, sample)

    @property
    def untuned(self) -> DecoderSettings:
        """The decoder's settings, with the defaults that suit the acoustic model."""
        given = self.settings.decoder
        return given.for_whisper() if isinstance(self.acoustic, WhisperModel) else given

    def _hear(self, clips: list[Utterance], keys: list[str]) -> SpeechSet:
        folder, acoustic = self.workspace.cache.root / "emissions", self.acoustic
        if not isinstance(acoustic, WhisperModel):
            return SpeechSet("", clips, acoustic.emissions_for(clips, folder), keys)
        encoded = acoustic.encode(clips, folder, self.settings.detect_speech)
        keys = [fingerprint(key, each.spans) for key, each in zip(keys, encoded, strict=True)]
        return SpeechSet("", clips, encoded, keys)

    def fitted(self, model: LanguageModel) -> tuple[LanguageModel, AnySearch, Tuned]:
        """`model` adapted to the `adapt` clips, if there are any, and how to decode with it.

        The weights are tuned first, since the dev clips may be among those that it adapts to.
        """
        search, tuned = self.tuned(model)
        if self.adapt:
            pause = round(_PAUSE_SECONDS / self.frame_seconds)
            model = model.adapted(first_pass(self.workspace, search, self.adapt, pause))
        return model, replace(search, model=model), tuned

    def tuned(self, model: ModelFile | None) -> tuple[AnySearch, Tuned]:
        """How to decode with `model`: with the weights given, and the rest tuned or else default.

        With no model it is greedy, unless there are hotwords to search for.
        """
        settings, hotwords = self.settings.decoder, self.settings.hotwords
        if self._is_persian:
            tables = self.settings.tables
            hotwords = tuple(way for each in hotwords for way in enrich.readings(each, tables))
        if settings.weak_letters is None:
            settings = replace(settings, weak_letters=WEAK_LETTERS)
        search = replace(self.greedy, model=model, settings=settings, hotwords=hotwords)
        if isinstance(search, Search):
            search = replace(search, half_space=self.half_space)
        tuned = Tuned(weights=self.untuned.fixed_weights, trials=[])
        if model is None:
            return search if hotwords else self.greedy, tuned
        if self.dev:
            tuned = tune(self.workspace, search, self.dev)
            search = replace(search, settings=settings.with_weights(Weights(**tuned["weights"])))
        elif isinstance(search, Search) and _is_ready(model):
            search = replace(search, settings=with_ready_weights(settings))
            tuned = Tuned(weights=search.settings.fixed_weights, trials=[])
        return search, tuned


def _is_ready(model: ModelFile) -> bool:
    return isinstance(model, LanguageModel) and isinstance(model.settings.recipe, Ready)


def _refuse_tuning_on_tests(clips: list[Utterance], keys: list[str], first_dev: int) -> None:
    """A clip is known by its place, and also by its content, so that a renamed copy is found."""
    marks = [
        {key, (clip.audio.resolve(), clip.offset)} for clip, key in zip(clips, keys, strict=True)
    ]
    dev_marks = set().union(*marks[first_dev:])
    for clip, own in zip(clips[:first_dev], marks, strict=False):
        if own & dev_marks:
            raise InputError(f"{clip.id} is in speech_dev= too; tune on clips that are not tested")
