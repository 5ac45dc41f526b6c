"""Whisper's layers as plain functions, in the arithmetic that suits the device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from asr.acoustic.int8 import Int8Linear

Layer = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Maker:
    """Turns transformers' modules into layers. Sums and norms stay in float32."""

    device: torch.device
    dtype: torch.dtype  # Of the matrix products, unless they are in int8.
    int8: bool

    def exact(self, values: Tensor) -> Tensor:
        return values.detach().to(self.device, torch.float32, copy=True)

    def linear(self, weight: Tensor, bias: Tensor | None = None) -> Layer:
        if self.int8:
            return Int8Linear(weight.float(), None if bias is None else bias.float())
        dtype, matrix = self.dtype, weight.detach().to(self.device, self.dtype)
        offsets = None if bias is None else bias.detach().to(self.device, dtype)
        return lambda inputs: functional.linear(inputs.to(dtype), matrix, offsets)

    def joint(self, *modules: Any) -> Layer:
        """Linear modules that read the same input, as one product."""
        biases = [0 * each.weight[:, 0] if each.bias is None else each.bias for each in modules]
        return self.linear(torch.cat([each.weight for each in modules]), torch.cat(biases))

    def norm(self, module: Any) -> Layer:
        gain, shift, eps = self.exact(module.weight), self.exact(module.bias), module.eps
        return lambda inputs: functional.layer_norm(inputs, gain.shape, gain, shift, eps)


class Block:
    """What a layer of the encoder and one of the decoder have in common."""

    def __init__(self, module: Any, make: Maker) -> None:
        attention = module.self_attn
        self.heads: int = attention.num_heads
        self._before_attention = make.norm(module.self_attn_layer_norm)
        self._project = make.joint(attention.q_proj, attention.k_proj, attention.v_proj)
        self._merge = make.joint(attention.out_proj)
        self._before_feed = make.norm(module.final_layer_norm)
        self._widen, self._narrow = make.joint(module.fc1), make.joint(module.fc2)

    def project(self, hidden: Tensor) -> Tensor:
        """Queries, keys and values: (3, heads, rows, size of a head)."""
        return split_heads(self._project(self._before_attention(hidden)), 3, self.heads)

    def merge(self, attended: Tensor) -> Tensor:
        return self._merge(join_heads(attended))

    def feed(self, hidden: Tensor) -> Tensor:
        return self._narrow(functional.gelu(self._widen(self._before_feed(hidden))))


def split_heads(rows: Tensor, parts: int, heads: int) -> Tensor:
    return rows.view(len(rows), parts, heads, -1).permute(1, 2, 0, 3)


def join_heads(attended: Tensor) -> Tensor:
    return attended.transpose(0, 1).flatten(1)


def attention_shares(queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    """For one head, or for several."""
    scaled = queries * queries.shape[-1] ** -0.5
    return torch.softmax((scaled @ keys.transpose(-1, -2)).add_(bias), -1)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """`bias` is added to the scores, with a row for each query or one for all."""
    bias = bias.to(queries.dtype)
    if queries.dtype == torch.bfloat16:  # On a CPU, torch's fused kernel is no faster in it.
        heads = zip(queries.contiguous(), keys.contiguous(), values.contiguous(), strict=True)
        return torch.stack([attention_shares(q, k, bias) @ v for q, k, v in heads])
    inputs = queries[None], keys[None], values[None]
    return functional.scaled_dot_product_attention(*inputs, attn_mask=bias[None, None])[0]
