"""Running a compact model."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import torch

from asr.acoustic.description import HeadDescription
from asr.acoustic.encoder import Encoder, filter_banks
from asr.acoustic.head import load_head
from asr.acoustic.pauses import is_silent, sounding, split_frames
from asr.acoustic.runtime import choose_device, choose_int8, map_on_device
from asr.acoustic.settings import AcousticSettings
from asr.acoustic.windows import Emissions, blank_frames
from asr.data.audio import Samples

_SHORTEST_WORD_FRAMES = 4


class CompactNetwork:
    batch_size = 1

    def __init__(
        self, path: Path, description: HeadDescription, encoder: Path, settings: AcousticSettings
    ) -> None:
        self.labels, self.device = description.labels, choose_device(settings.device)
        int8 = choose_int8(settings.precision, self.device)
        self.head = load_head(path, description).to(self.device)
        self.encoder = Encoder(encoder, description.layers, self.device, int8)

    def run(self, batches: Iterable[list[Samples]]) -> Iterator[list[Emissions]]:
        return map_on_device(lambda batch: list(map(self._emit, batch)), batches, self.device)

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
