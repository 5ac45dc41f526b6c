"""The options of the acoustic group."""

from dataclasses import dataclass

from asr.acoustic import AcousticModel, AcousticSettings, SavedEmissions, load_acoustic
from persenrich.experiment.speech import COMPACT_MODEL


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


@dataclass(frozen=True)
class Saved:
    path: str  # a folder with the labels, and a .npy file for each clip
    blank: int | None = None  # its column, if the labels do not show it
    frame_seconds: float | None = None

    def load(self) -> AcousticModel:
        return SavedEmissions(self.path, self.blank, self.frame_seconds)
