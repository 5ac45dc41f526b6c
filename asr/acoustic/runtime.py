"""Where torch runs, and how work is spread over the cores."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch

from asr.acoustic.int8 import int8_supported
from asr.errors import InputError
from asr.parallel import ThreadExecutor

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 16  # Each holds the activations of one window.


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device={name} is not available here; use device=cpu") from None


def choose_int8(precision: str, device: torch.device) -> bool:
    if precision == "int8" and not int8_supported(device):
        raise InputError("precision=int8 needs an x86 CPU; use precision=auto")
    return precision != "float32" and int8_supported(device)


def map_on_device(
    function: Callable[[T], R], items: Iterable[T], device: torch.device
) -> Iterator[R]:
    """`function` over `items`, in order; on a CPU, each core works on an item of its own.

    That is faster than sharing out every product, and no result depends on the number of cores.
    """
    if device.type != "cpu":
        yield from map(function, items)
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield from ThreadExecutor(min(threads, _MAX_THREADS)).map(function, items)
    finally:
        torch.set_num_threads(threads)
