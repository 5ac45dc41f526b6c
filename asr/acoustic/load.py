"""The one way in to every kind of acoustic model."""

from pathlib import Path

from asr.acoustic.compact import CompactModel
from asr.acoustic.hub import HUB_NAME, has_weights
from asr.acoustic.huggingface import HuggingFaceModel
from asr.acoustic.model import AcousticModel
from asr.acoustic.onnx_model import OnnxModel, OnnxSettings
from asr.acoustic.saved import LABEL_FILES, SavedEmissions
from asr.acoustic.settings import AcousticSettings
from asr.io.files import PathLike

_NEMO_SUFFIXES = (".onnx", ".nemo")


def load_acoustic(name: PathLike, settings: AcousticSettings | None = None) -> AcousticModel:
    """A Hugging Face model or ONNX export, a compact model's file, or saved emissions.

    A name on the hub is an ONNX export if it has "onnx" in it, or comes with `OnnxSettings`.
    """
    settings = settings or AcousticSettings()
    path = Path(name).expanduser()
    if isinstance(settings, OnnxSettings) or _is_nemo_model(str(name), path):
        return OnnxModel(str(name), settings)
    if path.is_file() or path.suffix == ".safetensors":
        return CompactModel(path, settings)
    if not (path / "config.json").exists() and any((path / file).exists() for file in LABEL_FILES):
        return SavedEmissions(path)
    return HuggingFaceModel(str(name), settings)


def _is_nemo_model(name: str, path: Path) -> bool:
    """Exported or not. Weights or emissions that lie beside an export come first."""
    if path.is_dir():
        found = any(file.suffix in _NEMO_SUFFIXES for file in path.glob("*"))
        return found and not has_weights(path) and not any(path.rglob("*.npy"))
    if path.suffix in _NEMO_SUFFIXES:
        return True
    on_hub = not path.exists() and path.suffix != ".safetensors" and HUB_NAME.fullmatch(name)
    return bool(on_hub and "onnx" in on_hub[1].lower())
