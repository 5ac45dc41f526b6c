"""The lower layers of w2v-BERT 2.0, frozen: speech in, features for a CTC head out.

The layers are those of transformers' Wav2Vec2BertModel, which the tests compare them with. Reading
them here, one tensor at a time, keeps the unused upper layers and the float weights out of memory.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional
from torchaudio.compliance import kaldi

from asr.acoustic.int8 import Int8Linear
from asr.acoustic.pauses import HOP
from asr.data.audio import SAMPLE_RATE, Samples
from asr.errors import InputError
from asr.io.files import read_json

Layer = Callable[[Tensor], Tensor]

_MEL_BINS = 80
_FFT_WINDOW = 400


def filter_banks(samples: Samples, tempo: float = 1.0) -> Tensor:
    """The encoder's input: pairs of log-mel frames, one pair for every `HOP * tempo` samples."""
    wave = functional.pad(torch.from_numpy(samples) * 2**15, (0, _FFT_WINDOW - HOP // 2))
    banks: Tensor = kaldi.fbank(
        wave[None], num_mel_bins=_MEL_BINS, frame_shift=10 * tempo, sample_frequency=SAMPLE_RATE
    )
    banks = (banks - banks.mean(0)) / (banks.var(0) + 1e-7).sqrt()
    return banks[: len(banks) // 2 * 2].reshape(-1, 2 * _MEL_BINS)


class Encoder:
    """Maps filter banks to the outputs of the layers `taps` (from 1), side by side."""

    def __init__(self, folder: Path, taps: Sequence[int], device: torch.device, int8: bool) -> None:
        config = read_json(folder / "config.json")
        if config.get("position_embeddings_type") != "relative_key":
            raise InputError(f"{folder}: not a w2v-BERT model; use facebook/w2v-bert-2.0")
        depth = config["num_hidden_layers"]
        if not taps or not 1 <= min(taps) <= max(taps) <= depth:
            raise InputError(f"training.layers={list(taps)}: choose layers from 1 to {depth}")
        self.taps, self.device = taps, device
        try:
            weights = _Weights(folder / "model.safetensors", "", device, int8)
            self.norm = weights.norm("feature_projection.layer_norm")
            self.project = weights.float_linear("feature_projection.projection")
            self.layers = [
                _Conformer(weights.under(f"encoder.layers.{index}."), config)
                for index in range(max(taps))
            ]
        except (SafetensorError, OSError) as error:
            raise InputError(f"{folder}: damaged weights ({error}); download them again") from None

    @torch.no_grad()
    def __call__(self, banks: Tensor) -> Tensor:
        hidden = self.project(self.norm(banks.to(self.device)))
        tapped = []
        for number, layer in enumerate(self.layers, 1):
            hidden = layer(hidden)
            if number in self.taps:
                tapped.append(hidden)
        return torch.cat(tapped, dim=1)


class _Weights:
    """Layers made from the tensors whose names start with `prefix`."""

    def __init__(self, path: Path, prefix: str, device: torch.device, int8: bool) -> None:
        self.path, self.prefix, self.device, self.int8 = path, prefix, device, int8
        self.file: Any = safe_open(path, "pt")

    def under(self, prefix: str) -> "_Weights":
        # A file of its own for each layer: the pages it maps are let go when the layer is built.
        return _Weights(self.path, prefix, self.device, self.int8)

    def tensor(self, name: str) -> Tensor:
        tensor: Tensor = self.file.get_tensor(self.prefix + name)
        return tensor.to(self.device, torch.float32)

    def norm(self, name: str) -> Layer:
        weight, bias = (self.tensor(f"{name}.{part}").clone() for part in ("weight", "bias"))
        return partial(functional.layer_norm, normalized_shape=bias.shape, weight=weight, bias=bias)

    def float_linear(self, name: str) -> Layer:
        weight, bias = (self.tensor(f"{name}.{part}").clone() for part in ("weight", "bias"))
        return partial(functional.linear, weight=weight, bias=bias)

    def linear(self, name: str, has_bias: bool = True) -> Layer:
        weight = self.tensor(f"{name}.weight").flatten(1)
        bias = self.tensor(f"{name}.bias") if has_bias else None
        if self.int8:
            return Int8Linear(weight, bias)
        return partial(functional.linear, weight=weight, bias=bias)

    def feed_forward(self, name: str) -> Layer:
        norm = self.norm(f"{name}_layer_norm")
        up, down = self.linear(f"{name}.intermediate_dense"), self.linear(f"{name}.output_dense")
        return lambda hidden: down(functional.silu(up(norm(hidden)), inplace=True))


class _Conformer:
    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self.first, self.last = weights.feed_forward("ffn1"), weights.feed_forward("ffn2")
        self.attend, self.convolve = _Attention(weights, config), _Convolution(weights)
        self.norm = weights.norm("final_layer_norm")

    def __call__(self, hidden: Tensor) -> Tensor:
        hidden = hidden.add(self.first(hidden), alpha=0.5)
        hidden += self.attend(hidden)
        hidden += self.convolve(hidden)
        return self.norm(hidden.add_(self.last(hidden), alpha=0.5))


class _Attention:
    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self.heads = config["num_attention_heads"]
        self.left = config["left_max_position_embeddings"]
        self.norm = weights.norm("self_attn_layer_norm")
        self.inputs = [weights.linear(f"self_attn.linear_{part}") for part in "qkv"]
        self.output = weights.linear("self_attn.linear_out")
        distances = weights.tensor("self_attn.distance_embedding.weight")
        self.distances = distances.T * distances.shape[1] ** -0.5

    def __call__(self, hidden: Tensor) -> Tensor:
        frames, hidden = len(hidden), self.norm(hidden)
        query, key, value = (
            project(hidden).view(1, frames, self.heads, -1).transpose(1, 2)
            for project in self.inputs
        )
        # Each query meets the few distinct distances once, not once for every key.
        position = torch.arange(frames, device=hidden.device)
        distance = (position + self.left - position[:, None]).clamp_(0, self.distances.shape[1] - 1)
        bias = (query @ self.distances).gather(3, distance.expand(1, self.heads, -1, -1))
        mixed = functional.scaled_dot_product_attention(query, key, value, bias)
        return self.output(mixed.transpose(1, 2).reshape(frames, -1))


class _Convolution:
    def __init__(self, weights: _Weights) -> None:
        self.norm = weights.norm("conv_module.layer_norm")
        self.up = weights.linear("conv_module.pointwise_conv1", has_bias=False)
        self.kernel = weights.tensor("conv_module.depthwise_conv.weight")[:, :, None].clone()
        self.inner_norm = weights.norm("conv_module.depthwise_layer_norm")
        self.down = weights.linear("conv_module.pointwise_conv2", has_bias=False)

    def __call__(self, hidden: Tensor) -> Tensor:
        hidden = functional.glu(self.up(self.norm(hidden)))
        past = functional.pad(hidden, (0, 0, self.kernel.shape[-1] - 1, 0))
        # As a channels-last image, which needs no copy on the way in or out.
        image = past[None, None].permute(0, 3, 1, 2)
        hidden = functional.conv2d(image, self.kernel, groups=len(self.kernel))[0, :, 0].T
        return self.down(functional.silu(self.inner_norm(hidden), inplace=True))
