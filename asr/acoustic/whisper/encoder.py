"""Whisper's encoder, at a cost that follows the length of the speech.

Whisper pads every window to 30 s, and does badly without the padding. Most padded frames are
alike, so a few are computed, and each counts in attention for those that it stands for. But the
model uses some of them, always the same ones, as registers for facts about the whole window. Those
draw much of the attention, and are all kept.
"""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from asr.acoustic.pauses import HOP, sounding, split_frames
from asr.acoustic.whisper.layers import Block, Maker, attend, attention_shares
from asr.acoustic.whisper.records import Frames, frame_type
from asr.data.audio import SAMPLE_RATE, Samples

_MARGIN_FRAMES = 10  # Of padding, kept whole after the sound.
_REGISTERS = 64
_STANDS_FOR = 16
_SOUND_MARGIN = 2
_PROBE_SAMPLES = SAMPLE_RATE // 2


class Encoder:
    def __init__(self, module: Any, extractor: Any, make: Maker) -> None:
        self._extractor, self._device = extractor, make.device
        self._first = make.exact(module.conv1.weight), make.exact(module.conv1.bias)
        self._second = make.exact(module.conv2.weight.flatten(1)), make.exact(module.conv2.bias)
        self._positions = make.exact(module.embed_positions.weight)
        self._blocks = [Block(layer, make) for layer in module.layers]
        self._norm = make.norm(module.layer_norm)

    @torch.inference_mode()
    def rank_positions(self) -> NDArray[np.int64]:
        """All positions, by the attention that they draw in a window that is mostly padding."""
        noise = np.random.default_rng(0).normal(0, 0.1, _PROBE_SAMPLES).astype(np.float32)
        drawn = torch.zeros(len(self._positions), device=self._device)
        self._run(noise, np.arange(len(drawn)), np.zeros(len(drawn), np.float32), drawn)
        return np.argsort(-drawn.cpu().numpy(), kind="stable")

    @torch.inference_mode()
    def __call__(self, samples: Samples, ranked: NDArray[np.int64] | None) -> Frames:
        """Without `rank_positions`' result, all the padding is computed."""
        heard = sounding(split_frames(samples), _SOUND_MARGIN)
        positions, log_counts = _choose(len(samples) // HOP, len(self._positions), ranked)
        frames = np.zeros(len(positions), frame_type(self._positions.shape[1]))
        frames["state"] = self._run(samples, positions, log_counts).cpu().numpy()
        frames["log_count"], frames["sounds"][: len(heard)] = log_counts, heard
        return frames

    def _run(
        self,
        samples: Samples,
        positions: NDArray[np.int64],
        log_counts: NDArray[np.float32],
        drawn: Tensor | None = None,
    ) -> Tensor:
        features = self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        mel, chosen = features.input_features[0].to(self._device), torch.from_numpy(positions)
        hidden = functional.gelu(functional.conv1d(mel, *self._first, padding=1))
        patches = functional.pad(hidden, (1, 1)).unfold(1, 3, 2).transpose(0, 1)[chosen]
        hidden = functional.gelu(functional.linear(patches.flatten(1), *self._second))
        hidden += self._positions[chosen]
        bias = torch.from_numpy(log_counts).to(self._device)[None]
        for block in self._blocks:
            queries, keys, values = block.project(hidden)
            if drawn is not None:
                some = queries[:, ::_STANDS_FOR].float()
                drawn += attention_shares(some, keys.float(), bias).sum((0, 1))
            hidden += block.merge(attend(queries, keys, values, bias))
            hidden += block.feed(hidden)
        return self._norm(hidden)


def _choose(
    frames: int, size: int, ranked: NDArray[np.int64] | None
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The positions to compute, the sound's first, and the log of how many each stands for."""
    whole = frames + _MARGIN_FRAMES
    if ranked is None or size - whole < _REGISTERS + _STANDS_FOR:
        return np.arange(size), np.zeros(size, np.float32)
    registers, rest = np.split(ranked[ranked >= whole], [_REGISTERS])
    stand_ins = np.sort(rest)[_STANDS_FOR // 2 :: _STANDS_FOR]
    positions = np.concatenate([np.arange(whole), registers, stand_ins])
    log_counts = np.zeros(len(positions), np.float32)
    log_counts[-len(stand_ins) :] = math.log(len(rest) / len(stand_ins))
    return positions, log_counts
