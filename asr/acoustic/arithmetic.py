"""What `auto` means for a model on this machine, settled without torch where that can be done."""

import ctypes
import os
import platform
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from asr.acoustic.settings import AcousticSettings
from asr.errors import InputError

# The weights on which int8 costs under half a point of WER, by their commits and digests.
_MEASURED_IN_INT8 = {
    ("22aad52d435eb6dbaf354bdad9b0da84ce7d6156",),  # facebook/wav2vec2-base-960h
    (  # The encoder and the head of the shipped compact model.
        "da985ba0987f70aaeb84a80f2851cfac8c697a7b",
        "8f3f229cf1120743ab086354f94a906ba235e9699247184ff399cb1a7ee3e2c3",
    ),
}


@dataclass(frozen=True)
class Arithmetic:
    device: str
    int8: bool  # If its kernel passes its check.
    half: bool = False  # Products in 16-bit floats: bfloat16 on a CPU, and float16 on a GPU.

    @property
    def key(self) -> list[str]:
        """Differs wherever the same weights would give other numbers."""
        if not self.int8:
            return [self.device.partition(":")[0], "half" if self.half else "float32"]
        # These two decide which kernel runs, and so whether it passes its check.
        return ["cpu", "int8", version("torch"), _cpu_features().flatten()]


def choose_arithmetic(
    settings: AcousticSettings, weights: tuple[str, ...], halves: bool = False
) -> Arithmetic:
    """A device that is named is not tried yet, so its cached emissions can be read anywhere.

    `halves` says that the model was trained in 16-bit floats, and so loses nothing in them.
    """
    device = settings.device
    if device == "auto":
        device = _best_device()
    on_cpu = device.partition(":")[0] == "cpu"
    possible = on_cpu and is_x86()
    if settings.precision == "auto":
        if halves and (not on_cpu or _cpu_features().get("avx512bf16")):
            return Arithmetic(device, int8=False, half=True)
        return Arithmetic(device, possible and weights in _MEASURED_IN_INT8)
    if settings.precision == "int8" and not possible:
        raise InputError(
            "acoustic.precision=int8 needs acoustic.device=cpu on an x86 machine; "
            "use acoustic.precision=auto"
        )
    return Arithmetic(device, settings.precision == "int8")


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def _cpu_features() -> Any:
    from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]

    return get_host_cpu_features()


def _best_device() -> str:
    if "torch" not in sys.modules and not _has_gpu_driver():
        return "cpu"
    from asr.acoustic.runtime import best_device

    return best_device()


def _has_gpu_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return any(Path(name).exists() for name in ("/dev/kfd", "/dev/dxg"))  # AMD's, and WSL's.
    return True
