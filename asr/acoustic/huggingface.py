"""Any Hugging Face CTC model. Its labels and frame rate come from its JSON files, without torch."""

import math
from pathlib import Path
from typing import Any

from asr.acoustic.columns import find_blank
from asr.acoustic.hub import (
    PROCESSOR_FILES,
    fast_vocabulary,
    find_model,
    model_revision,
    read_settings,
)
from asr.acoustic.model import Network, NeuralModel
from asr.acoustic.settings import AcousticSettings
from asr.data.audio import SAMPLE_RATE
from asr.errors import InputError, require_extra

_ADAPTER_FILE = "adapter.{}.safetensors"
_REMEDY = "check the name and the connection, give a local folder, or use acoustic=compact"


class HuggingFaceModel(NeuralModel):
    def __init__(self, name: str, settings: AcousticSettings) -> None:
        require_extra("speech", "torch", "transformers")
        adapter = [_ADAPTER_FILE.format(settings.adapter)] if settings.adapter else []
        self.folder = find_model(name, settings.revision, [*PROCESSOR_FILES, *adapter], _REMEDY)
        config = read_settings(self.folder, "config.json")
        if config.get("model_type") == "whisper":
            raise InputError(f"{name}: is a Whisper; use acoustic=whisper acoustic.name={name}")
        if not any(kind.endswith("ForCTC") for kind in config.get("architectures") or ["ForCTC"]):
            raise InputError(
                f"{name}: a {config['architectures'][0]} has no CTC head; choose a fine-tuned CTC "
                "model, or acoustic=compact"
            )
        audio = read_settings(self.folder, "preprocessor_config.json")
        audio = audio or read_settings(self.folder, "processor_config.json").get(
            "feature_extractor", {}
        )
        super().__init__(
            self._labels(name, config, settings.adapter),
            audio.get("sampling_rate", SAMPLE_RATE),
            _hop(config, audio),
            (model_revision(self.folder), *adapter),
            settings,
        )

    def load_network(self) -> Network:
        from asr.acoustic.huggingface_network import HuggingFaceNetwork

        return HuggingFaceNetwork(
            self.folder, self.labels, self.hop, self.settings, self.arithmetic
        )

    def _labels(self, name: str, config: dict[str, Any], adapter: str | None) -> list[str]:
        tokenizer = read_settings(self.folder, "special_tokens_map.json") | read_settings(
            self.folder, "tokenizer_config.json"
        )
        vocabulary: Any = read_settings(self.folder, "vocab.json") or fast_vocabulary(self.folder)
        if not vocabulary:
            raise InputError(f"{name}: has no vocab.json; save the processor beside the model")
        columns = config.get("vocab_size") or len(vocabulary)
        blank = config.get("pad_token_id", -1)
        if isinstance(next(iter(vocabulary.values())), dict):  # MMS: a vocabulary a language.
            language = adapter or (next(iter(vocabulary)) if len(vocabulary) == 1 else None)
            if language not in vocabulary:
                some = ", ".join(list(vocabulary)[:3])
                raise InputError(
                    f"{name}: choose one of its languages ({some}...) with acoustic.adapter="
                )
            vocabulary = vocabulary[language]
        if adapter:
            columns = _adapter_columns(name, self.folder, adapter)
        tokens = {
            index: token for token, index in read_settings(self.folder, "added_tokens.json").items()
        }
        tokens |= {index: token for token, index in vocabulary.items()}
        labels = [tokens.get(index, "<unk>") for index in range(columns)]
        # Decoding follows the tokenizer, and some converted models' configs disagree with it.
        named = find_blank(labels, _token(tokenizer, "pad_token"))
        blank = blank if named is None else named
        if blank not in range(columns):
            raise InputError(f"{name}: its blank is unknown; set pad_token_id in config.json")
        labels[blank] = ""
        space = _token(tokenizer, "word_delimiter_token")
        return [" " if label == space != "|" else label for label in labels]


def _token(tokenizer: dict[str, Any], role: str) -> str | None:
    token = tokenizer.get(role)
    return token.get("content") if isinstance(token, dict) else token


def _adapter_columns(name: str, folder: Path, adapter: str) -> int:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(folder / _ADAPTER_FILE.format(adapter), "numpy") as file:
            return int(file.get_slice("lm_head.weight").get_shape()[0])
    except (OSError, SafetensorError):
        raise InputError(
            f"{name}: has no {_ADAPTER_FILE.format(adapter)}; check acoustic.adapter="
        ) from None


def _hop(config: dict[str, Any], audio: dict[str, Any]) -> int:
    """Samples in a frame."""
    hop: int
    if "conv_stride" in config:
        hop = math.prod(config["conv_stride"])
    else:
        encoder = config.get("encoder_config", {})
        hop = audio.get("hop_length", 160) * encoder.get(
            "subsampling_factor", audio.get("stride", 2)
        )
    if config.get("add_adapter"):
        hop *= config["adapter_stride"] ** config["num_adapter_layers"]
    return hop
