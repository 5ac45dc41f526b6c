"""Running a Hugging Face CTC model."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch

from asr.acoustic.arithmetic import Arithmetic
from asr.acoustic.int8 import int8_supported
from asr.acoustic.pauses import is_silent
from asr.acoustic.pretrained import load_pretrained
from asr.acoustic.runtime import (
    choose_device,
    is_out_of_memory,
    map_on_device,
    memory_of,
)
from asr.acoustic.settings import AcousticSettings
from asr.acoustic.speedup import convert_to_int8
from asr.acoustic.windows import Emissions, blank_frames
from asr.data.audio import Samples
from asr.errors import InputError

_log = logging.getLogger(__name__)

_GPU_BATCH = 8
_SHORTEST_FRAMES = 4  # Less is too short for a word, and for some models' convolutions.
# Other models let padding reach the real frames, through a group norm or a convolution.
_PADDING_PROOF = ("wav2vec2", "hubert", "wavlm", "unispeech", "unispeech-sat")


class HuggingFaceNetwork:
    def __init__(
        self,
        folder: Path,
        labels: list[str],
        hop: int,
        settings: AcousticSettings,
        arithmetic: Arithmetic,
    ) -> None:
        self.folder, self.labels, self.hop = folder, labels, hop
        self.device = choose_device(arithmetic.device)
        int8 = arithmetic.int8 and int8_supported(self.device)
        self.extractor, self.model = load_pretrained(
            folder, "AutoModelForCTC", torch.float32, settings.adapter
        )
        with memory_of(self.device):
            self.model.to(self.device)
        if int8:
            convert_to_int8(self.model)
        config = self.model.config
        paddable = (
            config.model_type in _PADDING_PROOF
            and config.feat_extract_norm == "layer"
            and not getattr(config, "add_adapter", False)
            and not int8  # Its rounding would magnify the last-bit changes that padding makes.
        )
        wanted = settings.batch_size or (1 if self.device.type == "cpu" else _GPU_BATCH)
        self.batch_size = wanted if paddable else 1

    def run(self, batches: Iterable[list[Samples]]) -> Iterator[list[Emissions]]:
        with memory_of(self.device):
            yield from map_on_device(self._emit, batches, self.device)

    def _emit(self, batch: list[Samples]) -> list[Emissions]:
        emissions = [blank_frames(len(samples) // self.hop, self.labels) for samples in batch]
        heard = [
            index
            for index, samples in enumerate(batch)
            if len(emissions[index]) >= _SHORTEST_FRAMES and not is_silent(samples)
        ]
        if heard:
            for index, output in zip(heard, self._in_parts([batch[i] for i in heard]), strict=True):
                emissions[index] = output
        return emissions

    def _in_parts(self, batch: list[Samples]) -> list[Emissions]:
        """Running out of memory halves this batch, and those that follow."""
        if len(batch) <= self.batch_size:
            try:
                return self._forward(batch)
            except Exception as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
            # Out here the error no longer holds the failed attempt's tensors.
            self.batch_size = min(self.batch_size, len(batch) // 2)
            _log.warning("out of memory; going on with acoustic.batch_size=%d", self.batch_size)
        half = len(batch) // 2
        return self._in_parts(batch[:half]) + self._in_parts(batch[half:])

    @torch.inference_mode()
    def _forward(self, batch: list[Samples]) -> list[Emissions]:
        padding = {"padding": True, "return_attention_mask": True} if len(batch) > 1 else {}
        inputs = self.extractor(
            batch, sampling_rate=self.extractor.sampling_rate, return_tensors="pt", **padding
        )
        log_probs = self.model(**inputs.to(self.device)).logits.log_softmax(-1).cpu().numpy()
        _, frames, columns = log_probs.shape
        # Long clips are joined up by frame counts, so a wrong frame rate must not pass.
        if columns != len(self.labels) or abs(frames - max(map(len, batch)) / self.hop) > 5:
            raise InputError(
                f"{self.folder}: its output does not fit its configuration; "
                "save its logits yourself and use acoustic=emissions"
            )
        if len(batch) == 1:
            return [log_probs[0]]
        return [
            np.array(row[: self._frames_in(len(samples))])
            for row, samples in zip(log_probs, batch, strict=True)
        ]

    def _frames_in(self, length: int) -> int:
        """What the unpadded convolutions leave of so many samples."""
        config = self.model.config
        for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
            length = (length - kernel) // stride + 1
        return length
