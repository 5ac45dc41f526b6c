"""The small trained part of a compact model, and the file that holds it."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from asr.acoustic.description import METADATA_KEY, HeadDescription
from asr.errors import InputError
from asr.io.files import PathLike
from asr.io.outputs import write_binary

_STRIDE = 2  # The blocks run at half the frame rate, and each step writes two frames.
_KERNEL = 9


class Head(nn.Module):
    """Maps encoder features (clips, frames, size) to logits (clips, frames, labels)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, description: HeadDescription, dropout: float = 0.0) -> None:
        super().__init__()
        size, width = description.feature_size, description.width
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.project = nn.Linear(size, width)
        self.merge = nn.Linear(_STRIDE * width, width)
        self.blocks = nn.ModuleList(_Block(width, dropout) for _ in range(description.blocks))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, _STRIDE * len(description.labels))

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        clips, frames, _ = features.shape
        real = torch.arange(frames, device=features.device) < lengths[:, None]
        hidden = self.project((features - self.mean) / self.deviation) * real[..., None]
        hidden = functional.pad(functional.gelu(hidden), (0, 0, 0, -frames % _STRIDE))
        hidden = self.merge(self.dropout(hidden).reshape(clips, -1, _STRIDE * hidden.shape[-1]))
        for block in self.blocks:
            hidden = block(hidden, real[:, ::_STRIDE])
        logits: Tensor = self.output(self.dropout(self.norm(hidden)))
        return logits.reshape(clips, _STRIDE * hidden.shape[1], -1)[:, :frames]


class _Block(nn.Module):
    """A gated convolution over about a third of a second, then a feed-forward layer."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GLU())
        self.convolve = nn.Conv2d(width, width, (1, _KERNEL), padding="same", groups=width)
        self.mix = nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.SiLU(),
            nn.Linear(2 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, hidden: Tensor, real: Tensor) -> Tensor:
        image = (self.gate(hidden) * real[..., None])[:, None].permute(0, 3, 1, 2)
        hidden = hidden + self.mix(self.convolve(image)[:, :, 0].transpose(1, 2))
        return torch.add(hidden, self.feed_forward(hidden))


def save_head(head: Head, description: HeadDescription, path: PathLike) -> None:
    tensors = {name: value.half().cpu().contiguous() for name, value in head.state_dict().items()}
    with write_binary(path) as out:
        out.write(save(tensors, {METADATA_KEY: description.to_json()}))


def load_head(path: Path, description: HeadDescription) -> Head:
    head = Head(description)
    try:
        head.load_state_dict(load_file(path))
    except RuntimeError:
        raise InputError(
            f"{path}: its weights do not fit its description; train it again"
        ) from None
    return head.eval()
