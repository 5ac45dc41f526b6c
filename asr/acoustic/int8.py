"""Matrix products in 8-bit integers, which x86 processors run at twice the speed of floats."""

import logging
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from asr.acoustic.arithmetic import is_x86
from asr.runtime.jit import kernel

_log = logging.getLogger(__name__)

Floats = NDArray[np.float32]

# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_PEAK = 63
_INPUT_STEPS = 255
_TINY = 1e-12
_MAX_ERROR = 0.03  # Of a frame's output; rounding gives a third of it.


def int8_supported(device: torch.device) -> bool:
    return device.type == "cpu" and is_x86() and _passes_check()


@cache
def _passes_check() -> bool:
    """Whether this torch and this processor agree with floats, also on the largest products."""
    random = torch.Generator().manual_seed(0)
    weight, frames = (torch.randn(rows, 256, generator=random) for rows in (64, 48))
    weight[0], weight[1], frames[0, 1:] = 1, -1, 9
    expected = frames @ weight.T + weight[:, 0]
    try:
        error = Int8Linear(weight, weight[:, 0])(frames) - expected
        passed = bool((error.norm(dim=1) <= _MAX_ERROR * expected.norm(dim=1)).all())
    except (AttributeError, RuntimeError, TypeError, ValueError):  # The operators come and go.
        passed = False
    if not passed:
        _log.warning("int8 arithmetic fails its check on this machine, so float32 is used")
    return passed


class Int8Linear(nn.Module):
    """A linear layer whose input is quantised frame by frame.

    torch's dynamic quantisation has one scale for all frames, so a loud frame coarsens the rest.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        weight = weight.detach()
        self.scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp_min(_TINY) / _WEIGHT_PEAK
        levels = (weight / self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.int64)
        self.sums = (levels.sum(1) * self.scales).numpy()
        self.offsets = (torch.zeros(len(weight)) if bias is None else bias.detach().clone()).numpy()

    def forward(self, inputs: Tensor) -> Tensor:
        # With x = low + step * q, the product x W is step * (q W) + low * (column sums of W).
        rows = inputs.reshape(-1, inputs.shape[-1]).contiguous()
        levels, lows, steps = _quantise(rows.numpy())
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(levels),
            *(1.0, 0),  # The input's scale and zero point.
            *(self.packed, self.scales, self.zero_points, None),
            *(1.0, 0, torch.float32),  # The output's.
            *("none", [], ""),  # No fused activation.
        )
        _rescale(outputs.numpy(), lows, steps, self.sums, self.offsets)
        return outputs.view(*inputs.shape[:-1], -1)


@kernel
def _quantise(rows: Floats) -> tuple[NDArray[np.uint8], Floats, Floats]:
    levels = np.empty(rows.shape, np.uint8)
    lows, steps = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
    for index in range(len(rows)):
        row, out = rows[index], levels[index]
        low, high = _extremes(row)
        step = np.float32(max(float(high - low), _TINY) / _INPUT_STEPS)
        scale = np.float32(1) / step
        for column in range(len(row)):
            out[column] = np.int32((row[column] - low) * scale + np.float32(0.5))
        lows[index], steps[index] = low, step
    return levels, lows, steps


@kernel
def _extremes(row: Floats) -> tuple[np.float32, np.float32]:
    """The minimum and maximum, found on the bits: LLVM vectorises this only for integers."""
    bits = row.view(np.int32)
    low = high = _ordered(bits[0])
    for column in range(len(bits)):
        key = _ordered(bits[column])
        low, high = min(low, key), max(high, key)
    return np.int32(_ordered(low)).view(np.float32), np.int32(_ordered(high)).view(np.float32)


@kernel
def _ordered(bits: np.int32) -> np.int32:
    """A float's bits as an integer that sorts as the float does, and back again."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _rescale(outputs: Floats, lows: Floats, steps: Floats, sums: Floats, offsets: Floats) -> None:
    for index in range(len(outputs)):
        row, low, step = outputs[index], lows[index], steps[index]
        for column in range(len(row)):
            row[column] = row[column] * step + (low * sums[column] + offsets[column])
