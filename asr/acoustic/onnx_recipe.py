"""The features and the frame rate that an export states. Each exporter has its own place."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from asr.acoustic.log_mel import LOG_GUARD, NORMALIZATIONS, LogMel
from asr.acoustic.onnx_files import NEMO_CONFIG, ONNX_ASR_CONFIG
from asr.acoustic.onnx_graph import Graph
from asr.errors import InputError
from asr.io.files import open_file, read_json

_ELSE = "save its logits yourself and use acoustic=emissions"
_USUAL_BANDS = (80, 128)  # Models with 64 have shorter windows, or another mel scale.
# The settings of NeMo's preprocessor that `LogMel` has only one value for.
_FIXED = {
    "window": "hann",
    "lowfreq": 0,
    "log": True,
    "log_zero_guard_type": "add",
    "log_zero_guard_value": LOG_GUARD,
    "frame_splicing": 1,
    "exact_pad": False,
    "mag_power": 2,
    "mel_norm": "slaney",
    "mel_scale": "slaney",
    "n_window_size": None,
    "n_window_stride": None,
}


class Recipe(NamedTuple):
    features: LogMel
    states_normalization: bool
    subsampling: int | None  # Frames of features in a frame of output.


def read_recipe(graph: Graph) -> Recipe:
    """From NeMo's configuration, or else sherpa-onnx's metadata, or else onnx-asr's file."""
    folder = graph.path.parent
    config = read_json(folder / ONNX_ASR_CONFIG) if (folder / ONNX_ASR_CONFIG).exists() else {}
    if not isinstance(config, dict) or not str(config.get("model_type")).startswith("nemo-"):
        config = {}  # Other programs use that name too.
    stated = config | ({"normalize_type": "per_feature"} if config else {}) | graph.metadata
    try:
        subsampling = int(stated.get("subsampling_factor", 0))
        if (folder / NEMO_CONFIG).exists():
            return Recipe(_configured(folder / NEMO_CONFIG, graph), True, subsampling or None)
        bands = graph.bands or int(stated.get("features_size", stated.get("feat_dim", 80)))
        rate = int(stated.get("sample_rate", LogMel.rate))
    except (TypeError, ValueError):
        raise InputError(f"{graph.path}: a size in its metadata is no number; mend it") from None
    if stated.get("is_giga_am", "0") != "0":
        raise InputError(f"{graph.path}: GigaAM's features are not NeMo's; {_ELSE}")
    if bands not in _USUAL_BANDS or rate != LogMel.rate:
        raise InputError(
            f"{graph.path}: does not say how its {bands} features at {rate} Hz are made; "
            f"put the {NEMO_CONFIG} from its .nemo file (a tar archive) beside it"
        )
    normalize = _normalization(graph.path, stated.get("normalize_type", LogMel.normalize))
    return Recipe(LogMel(bands, normalize), "normalize_type" in stated, subsampling or None)


def _configured(path: Path, graph: Graph) -> LogMel:
    """A setting that is left out has the default of `AudioToMelSpectrogramPreprocessor`."""
    try:
        with open_file(path) as stream:
            given = yaml.safe_load(stream)["preprocessor"]
        rate = int(given.get("sample_rate", 16_000))
        window = int(given.get("window_size", 0.02) * rate)
        features = LogMel(
            int(given.get("features", 64)),
            _normalization(path, given.get("normalize", "per_feature")),
            rate,
            window,
            int(given.get("window_stride", 0.01) * rate),
            int(given.get("n_fft") or 2 ** math.ceil(math.log2(window))),
            float(given.get("preemph", 0.97) or 0),
        )
        if rate < 2000 or not 0 < features.step <= window <= features.fft_size <= rate:
            raise ValueError
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path}: has no usable preprocessor section; take the file from the .nemo archive"
        ) from None
    odd = [name for name, value in _FIXED.items() if given.get(name, value) != value]
    odd += ["highfreq"] * (given.get("highfreq") not in (None, rate / 2))
    odd += ["_target_"] * ("MelSpectrogram" not in str(given.get("_target_", "MelSpectrogram")))
    if odd:
        raise InputError(f"{path}: preprocessor.{odd[0]}={given[odd[0]]} is not supported; {_ELSE}")
    if graph.bands not in (None, features.bands):
        raise InputError(
            f"{path}: has {features.bands} features, but {graph.path.name} takes {graph.bands}; "
            "take both from one model"
        )
    return features


def _normalization(path: Path, stated: Any) -> str:
    if not stated or stated in ("NA", "None"):
        return "none"
    if stated not in NORMALIZATIONS:
        raise InputError(f"{path}: its normalisation, {str(stated)[:40]}, is unknown; {_ELSE}")
    return str(stated)
