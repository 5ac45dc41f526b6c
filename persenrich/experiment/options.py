"""The options of each group, by the names that the command line has for them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asr.acoustic import (
    AcousticModel,
    AcousticSettings,
    OnnxSettings,
    SavedEmissions,
    WhisperModel,
    WhisperSettings,
    load_acoustic,
)
from asr.decode import DecoderSettings
from asr.errors import InputError
from asr.parallel import LocalExecutor
from persenrich.enrich import PaperRecipe, SpeechRecipe
from persenrich.experiment.lm_settings import Baseline, External, Ready
from persenrich.experiment.speech import COMPACT_MODEL
from persenrich.syntax import ParserSettings


@dataclass(frozen=True)
class NoLm:
    """Greedy decoding alone."""


@dataclass(frozen=True)
class Compact(AcousticSettings):
    path: str | None = None  # a model from `train acoustic`, in place of the shipped one

    def load(self) -> AcousticModel:
        return load_acoustic(self.path or COMPACT_MODEL, self)


@dataclass(frozen=True, kw_only=True)
class HuggingFace(AcousticSettings):
    name: str  # on the hub (owner/model or owner/model@revision), or a folder

    def load(self) -> AcousticModel:
        return load_acoustic(self.name, self)


@dataclass(frozen=True, kw_only=True)
class Onnx(OnnxSettings):
    name: str  # on the hub (owner/model or owner/model@revision), a folder, or a .onnx file

    def load(self) -> AcousticModel:
        return load_acoustic(self.name, self)


@dataclass(frozen=True)
class Whisper(WhisperSettings):
    name: str = "openai/whisper-large-v3-turbo"  # on the hub, or a folder
    language: str | None = "fa"

    def load(self) -> WhisperModel:
        return WhisperModel(self.name, self)


@dataclass(frozen=True)
class Saved:
    path: str  # a folder with the labels, and a .npy file for each clip
    blank: int | None = None  # its column, if the labels do not show it
    frame_seconds: float | None = None

    def load(self) -> AcousticModel:
        return SavedEmissions(self.path, self.blank, self.frame_seconds)


# Those that need no setting. A test keeps them equal to the files in conf/.
NAMED: dict[str, dict[str, object]] = {
    "lm": {
        "enriched": SpeechRecipe(),
        "baseline": Baseline(),
        "paper": PaperRecipe(),
        "clauses": PaperRecipe(permute=False),
        "ready": Ready(),
        "none": NoLm(),
    },
    "parser": {name: ParserSettings(name) for name in ("builtin", "stanza", "given")},
    "acoustic": {
        "xlsr53_fa": HuggingFace(
            name="jonatasgrosman/wav2vec2-large-xlsr-53-persian"
            "@234714078a1398a9db88194c5a40fefe6f376dc1"
        ),
        "mms_fa": HuggingFace(name="facebook/mms-1b-all", adapter="fas"),
        "shenava": Onnx(
            name="Reza2kn/Shenava-Rizeh-v1.0-sherpa-onnx@c542ce322851424975d6b818f740cfb3b15bd991"
        ),
        "compact": Compact(),
        "whisper": Whisper(),
    },
    "decoder": {name: DecoderSettings(name) for name in ("pyctcdecode", "fast")},
    "parallel": {"local": LocalExecutor()},
}


def chosen(group: str, option: object) -> Any:
    """The settings of an option that is given by name, as a model's file, or as its settings."""
    if not isinstance(option, str | os.PathLike | None):
        return option
    if (name := os.fspath(option or "none")) in NAMED[group]:
        return NAMED[group][name]
    if group == "lm" and Path(name).exists():
        return External(name)
    choices = ", ".join([*NAMED[group], *["or a model's file"] * (group == "lm")])
    raise InputError(f"{group}={name} is unknown; choose among {choices}")


def acoustic_model(option: Any) -> AcousticModel | WhisperModel:
    """As `chosen`, but it may also be a loaded model, or anything that `load_acoustic` takes."""
    if isinstance(option, str | os.PathLike) and option not in NAMED["acoustic"]:
        return load_acoustic(option)
    is_loaded = isinstance(option, AcousticModel | WhisperModel)
    model: AcousticModel | WhisperModel = option if is_loaded else chosen("acoustic", option).load()
    return model


def is_whisper(option: object) -> bool:
    return option == "whisper" or isinstance(option, WhisperSettings | WhisperModel)


def lm_name(option: object) -> str:
    """What the tables call a language model."""
    settings, named = chosen("lm", option), NAMED["lm"].items()
    alike = (name for name, each in named if type(each) is type(settings))
    return next((name for name, each in named if each == settings), next(alike, "external"))
