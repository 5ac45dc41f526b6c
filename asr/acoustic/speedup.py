"""Swapping a Hugging Face model's costly layers for 8-bit ones."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from asr.acoustic.int8 import Int8Linear

# In these the layers are only called. WavLM, for one, reads its attention weights directly.
_FEED_FORWARD = ("intermediate_dense", "output_dense", "linear1", "linear2")
_ATTENTION: tuple[str, ...] = ("q_proj", "k_proj", "v_proj", "out_proj")
_ATTENTION += ("linear_q", "linear_k", "linear_v", "linear_out")
_CHUNK_FRAMES = 50


def convert_to_int8(model: Any) -> None:
    """Convert the encoder. The input projection and the CTC head are cheap, and stay exact."""
    names = _FEED_FORWARD + (() if model.config.model_type == "wavlm" else _ATTENTION)
    for module in list(model.modules()):
        for name in names:
            if isinstance(layer := getattr(module, name, None), nn.Linear):
                setattr(module, name, Int8Linear(layer.weight, layer.bias))
        # Otherwise the position convolution's 5M weights are normalised again for every clip.
        if parametrize.is_parametrized(module, "weight"):
            parametrize.remove_parametrizations(module, "weight")
    base = model.base_model
    if hasattr(getattr(base, "feature_extractor", None), "conv_layers"):
        base.feature_extractor = WaveformFrontEnd(base.feature_extractor.conv_layers)


class WaveformFrontEnd(nn.Module):
    """wav2vec 2.0's convolutions as matrix products, a second at a time to stay in the cache."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        self.shapes = [(layer.conv.kernel_size[0], layer.conv.stride[0]) for layer in layers]
        self.activation = layers[0].activation
        self.first = layers[0].conv
        self.products = [
            Int8Linear(layer.conv.weight.transpose(1, 2).flatten(1), layer.conv.bias)
            for layer in layers[1:]
        ]
        norms = [getattr(layer, "layer_norm", nn.Identity()) for layer in layers]
        self.group_norm = norms[0] if isinstance(norms[0], nn.GroupNorm) else None
        self.norms = [nn.Identity() if norm is self.group_norm else norm for norm in norms]
        self.hop, self.reach = 1, 1
        for kernel, stride in self.shapes:
            self.reach += (kernel - 1) * self.hop
            self.hop *= stride

    def forward(self, waves: Tensor) -> Tensor:
        return torch.stack([self._encode(wave) for wave in waves]).transpose(1, 2)

    def _encode(self, wave: Tensor) -> Tensor:
        weight, bias = self._first_weights(wave)
        step, chunks = _CHUNK_FRAMES * self.hop, []
        for start in range(0, len(wave) - self.reach + 1, step):
            piece = wave[start : start + step - self.hop + self.reach]
            hidden = functional.linear(piece.unfold(0, *self.shapes[0]), weight, bias)
            hidden = self.activation(self.norms[0](hidden))
            for shape, product, norm in zip(
                self.shapes[1:], self.products, self.norms[1:], strict=True
            ):
                patches = hidden.unfold(0, *shape).transpose(1, 2).flatten(1)
                hidden = self.activation(norm(product(patches)))
            chunks.append(hidden)
        return torch.cat(chunks)

    def _first_weights(self, wave: Tensor) -> tuple[Tensor, Tensor | None]:
        """The first convolution, with any norm over the whole clip folded into it.

        A linear map's mean and variance follow from those of its input, which is far smaller.
        """
        weight, norm = self.first.weight[:, 0], self.group_norm
        if norm is None:
            return weight, self.first.bias
        patches = wave.unfold(0, *self.shapes[0]).double()
        variance = (weight.double() @ patches.T.cov(correction=0) * weight).sum(1).float()
        weight = weight * (norm.weight / (variance + norm.eps).sqrt())[:, None]
        return weight, norm.bias - weight @ patches.mean(0).float()
