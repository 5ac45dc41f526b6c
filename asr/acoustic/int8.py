"""Matrix products in 8-bit integers, which x86 processors run at twice the speed of floats."""

import platform

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_PEAK = 63
_INPUT_STEPS = 255
_TINY = 1e-12


def int8_supported(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and platform.machine().lower() in ("x86_64", "amd64")
        and torch.backends.mkldnn.is_available()
    )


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
        offset = torch.zeros(len(weight)) if bias is None else bias.detach()
        self.sums_and_bias = torch.stack([levels.sum(1) * self.scales, offset])

    def forward(self, inputs: Tensor) -> Tensor:
        # With x = low + step * q, the product x W is step * (q W) + low * (column sums of W).
        low = inputs.amin(-1, keepdim=True)
        step = (inputs.amax(-1, keepdim=True) - low).clamp_min(_TINY) / _INPUT_STEPS
        levels = (inputs - (low - step / 2)).mul_(1 / step).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels.reshape(-1, inputs.shape[-1]).contiguous(),
            *(1.0, 0),  # The input's scale and zero point.
            *(self.packed, self.scales, self.zero_points, None),
            *(1.0, 0, torch.float32),  # The output's.
            *("none", [], ""),  # No fused activation.
        )
        low = low.reshape(-1, 1)
        outputs.mul_(step.reshape(-1, 1))
        outputs.addmm_(torch.cat([low, torch.ones_like(low)], 1), self.sums_and_bias)
        return outputs.view(*inputs.shape[:-1], -1)
