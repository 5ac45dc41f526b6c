"""Running a compact model."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import torch

from asr.acoustic.arithmetic import Arithmetic
from asr.acoustic.description import HeadDescription
from asr.acoustic.encoder import Encoder, filter_banks
from asr.acoustic.head import load_head
from asr.acoustic.int8 import int8_supported
from asr.acoustic.pauses import is_silent, sounding, split_frames
from asr.acoustic.runtime import choose_device, map_on_device, memory_of
from asr.acoustic.windows import Emissions, blank_frames
from asr.data.audio import Samples

_SHORTEST_WORD_FRAMES = 4


class CompactNetwork:
    batch_size = 1

    def __init__(
        self, path: Path, description: HeadDescription, encoder: Path, arithmetic: Arithmetic
    ) -> None:
        self.labels, self.device = description.labels, choose_device(arithmetic.device)
        int8 = arithmetic.int8 and int8_supported(self.device)
        with memory_of(self.device):
            self.head = load_head(path, description).to(self.device)
            self.encoder = Encoder(encoder, description.layers, self.device, int8)

    def run(self, batches: Iterable[list[Samples]]) -> Iterator[list[Emissions]]:
        with memory_of(self.device):
            yield from map_on_device(lambda batch: [*map(self._emit, batch)], batches, self.device)

    @torch.inference_mode()
    def _emit(self, samples: Samples) -> Emissions:
        """Pauses skip the network and come out as blanks, so frames keep their times."""
        frames = split_frames(samples)
        kept = sounding(frames)
        emissions = blank_frames(len(frames), self.labels)
        if kept.sum() >= _SHORTEST_WORD_FRAMES and not is_silent(samples):
            features = self.encoder(filter_banks(frames[kept].ravel()))
            logits = self.head(features[None], torch.tensor([len(features)], device=self.device))
            emissions[kept] = logits[0].log_softmax(-1).cpu().numpy()
        return emissions
