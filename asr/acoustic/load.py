"""The one way in to every kind of acoustic model."""

from pathlib import Path

from asr.acoustic.compact import CompactModel
from asr.acoustic.huggingface import HuggingFaceModel
from asr.acoustic.model import AcousticModel
from asr.acoustic.saved import LABEL_FILES, SavedEmissions
from asr.acoustic.settings import AcousticSettings
from asr.io.files import PathLike


def load_acoustic(name: PathLike, settings: AcousticSettings | None = None) -> AcousticModel:
    """A Hugging Face name or folder, a compact model's file, or a folder of saved emissions."""
    settings = settings or AcousticSettings()
    path = Path(name).expanduser()
    if path.is_file() or path.suffix == ".safetensors":
        return CompactModel(path, settings)
    if not (path / "config.json").exists() and any((path / file).exists() for file in LABEL_FILES):
        return SavedEmissions(path)
    return HuggingFaceModel(str(name), settings)
