"""Where torch runs, and how work is spread over the cores."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from asr.errors import InputError
from asr.parallel import ThreadExecutor

_log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 16  # Each holds the activations of one window.


def best_device() -> str:
    """CUDA if torch can compute there: it also lists cards that it has no kernels for."""
    if not torch.cuda.is_available():
        return "cpu"
    if fault := _fault_of("cuda"):
        _log.warning("torch cannot use this GPU (%s), so the CPU is used", fault)
    return "cpu" if fault else "cuda"


def choose_device(name: str, setting: str = "acoustic.device") -> torch.device:
    if name == "auto":
        name = best_device()
    elif fault := _fault_of(name):
        raise InputError(f"{setting}={name} is not available here ({fault}); use {setting}=cpu")
    return torch.device(name)


def _fault_of(device: str) -> str | None:
    try:
        ones = torch.ones(1, 2, 2, device=device)
        torch.conv1d(ones @ ones, ones).cpu()  # Each needs a library of its own.
    except (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError) as error:
        return first_line(error)
    return None


def first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0][:200] or type(error).__name__


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA's allocator has a class for it; those of the CPU, MPS and cuBLAS have words."""
    words = ("out of memory", "can't allocate memory", "ALLOC_FAILED")
    return isinstance(error, MemoryError | torch.cuda.OutOfMemoryError) or (
        isinstance(error, RuntimeError) and any(word in str(error) for word in words)
    )


@contextmanager
def memory_of(device: torch.device, setting: str = "acoustic.device") -> Iterator[None]:
    """Turns running out of it into one line."""
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        remedy = "OMP_NUM_THREADS=1" if device.type == "cpu" else f"{setting}=cpu"
        raise InputError(
            f"{setting}={device} ran out of memory; free some of it, or use {remedy}"
        ) from None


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
