"""Loading a Whisper's weights into our encoder and predictor."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import torch

from asr.acoustic.arithmetic import Arithmetic
from asr.acoustic.int8 import int8_supported
from asr.acoustic.pretrained import load_pretrained
from asr.acoustic.runtime import choose_device, map_on_device, memory_of
from asr.acoustic.whisper.encoder import Encoder
from asr.acoustic.whisper.layers import Maker
from asr.acoustic.whisper.predictor import Predictor
from asr.acoustic.whisper.tokens import Tokens

T = TypeVar("T")
R = TypeVar("R")


class WhisperNetwork:
    """Each half is converted when it is first used, so a cached clip costs no encoder."""

    def __init__(self, folder: Path, arithmetic: Arithmetic) -> None:
        self.device = device = choose_device(arithmetic.device)
        half = torch.bfloat16 if device.type == "cpu" else torch.float16
        int8 = arithmetic.int8 and int8_supported(device)
        self._folder = folder
        self._make = Maker(device, half if arithmetic.half else torch.float32, int8)

    def load_encoder(self) -> Encoder:
        extractor, model = load_pretrained(self._folder, "WhisperForConditionalGeneration", "auto")
        with memory_of(self.device):
            return Encoder(model.model.encoder, extractor, self._make)

    def load_predictor(self, tokens: Tokens) -> Predictor:
        _, model = load_pretrained(self._folder, "WhisperForConditionalGeneration", "auto")
        with memory_of(self.device):
            return Predictor(model, tokens, self._make)

    def map(self, function: Callable[[T], R], windows: Iterable[T]) -> Iterator[R]:
        with memory_of(self.device):
            yield from map_on_device(function, windows, self.device)
