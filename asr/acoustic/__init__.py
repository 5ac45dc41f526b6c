"""Audio to CTC log-probabilities or to Whisper's encoding, and training a compact model."""

from asr.acoustic.hub import fetch_encoder
from asr.acoustic.load import load_acoustic
from asr.acoustic.model import AcousticModel
from asr.acoustic.onnx_model import OnnxSettings
from asr.acoustic.saved import SavedEmissions, save_emissions
from asr.acoustic.settings import AcousticSettings, TrainingSettings
from asr.acoustic.train import train_acoustic
from asr.acoustic.whisper.model import WhisperModel, WhisperSettings
from asr.acoustic.windows import Emissions

__all__ = [
    "AcousticModel",
    "AcousticSettings",
    "Emissions",
    "OnnxSettings",
    "SavedEmissions",
    "TrainingSettings",
    "WhisperModel",
    "WhisperSettings",
    "fetch_encoder",
    "load_acoustic",
    "save_emissions",
    "train_acoustic",
]
