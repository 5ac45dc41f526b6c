"""Where large arrays live and how loops over them run: in RAM up to a budget, then in files."""

import mmap
import os
import re
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.parallel import Executor, LocalExecutor, ThreadExecutor, available_cores

R = TypeVar("R")
S = TypeVar("S", bound=np.generic)

DEFAULT_MEMORY = "4G"
_MIN_SPILL_BYTES = 1 << 16
# Shares of the budget. The rest is for words, blocks in hand and Python itself.
_RAM_SHARE, _SCATTERED_SHARE, _MAPPED_SHARE = 0.35, 0.15, 0.125
_MAPPED_ALLOWANCE = 1 << 27  # For shared libraries, which count as mapped files too.
_SHARED_FILE_BYTES = 1 << 28  # Each mapped file holds a descriptor, so small arrays share one.
_BUDGET_PER_THREAD = 1 << 29  # Each has blocks in hand, which must fit in what is left.
_HUGE_PAGE = 1 << 21
_BLOCK_NODES = 1 << 17
_MEMORY_STATUS = Path("/proc/self/statm")

# Every live mapped file, with the bytes of such files that may stay resident.
_mapped: "weakref.WeakKeyDictionary[mmap.mmap, float]" = weakref.WeakKeyDictionary()


class Budget:
    """The RAM and threads that one job may use. It gives out arrays and runs loops within them."""

    def __init__(self, memory: int | str = DEFAULT_MEMORY, executor: Executor | None = None):
        self._memory = parse_size(memory)
        self._spilled = 0
        executor = executor or LocalExecutor()
        workers = executor.workers if isinstance(executor, LocalExecutor) else 0
        affordable = max(2, self._memory // _BUDGET_PER_THREAD)
        self.threads = ThreadExecutor(min(workers or available_cores(), affordable))
        self.executor = self.threads if isinstance(executor, LocalExecutor) else executor
        self._in_ram: weakref.WeakValueDictionary[int, NDArray[Any]] = weakref.WeakValueDictionary()
        self._spare = np.empty(0, np.uint8)

    def zeros(self, size: int, dtype: type[S], *, scattered: bool = False) -> NDArray[S]:
        """Short-lived arrays that are written at `scattered` places have some RAM kept for them."""
        needed = size * np.dtype(dtype).itemsize
        if self._fits(needed, _SCATTERED_SHARE if scattered else 0):
            return self._hold(ram_zeros(size, dtype))
        if needed >= _SHARED_FILE_BYTES // 4:
            return self._map_file(needed).view(dtype)
        if needed > len(self._spare):
            self._spare = self._map_file(max(needed, min(2 * self._spilled, _SHARED_FILE_BYTES)))
        taken, self._spare = self._spare[:needed], self._spare[needed + -needed % 64 :]
        return taken.view(dtype)

    def keep(self, array: NDArray[S]) -> NDArray[S]:
        """`array`, counted against the budget, and so perhaps moved to disk."""
        if self._fits(array.nbytes):
            return self._hold(array)
        kept = self.zeros(array.size, array.dtype.type).reshape(array.shape)
        kept[...] = array
        release_pages()
        return kept

    def blocks(self, function: Callable[..., R], span: slice, *arguments: Any) -> Iterator[R]:
        """`function(start, stop, *arguments)` for each block of `span`, in threads."""

        def run(start: int) -> R:
            return function(start, min(start + _BLOCK_NODES, span.stop), *arguments)

        for result in self.threads.map(run, range(span.start, span.stop, _BLOCK_NODES)):
            release_pages()
            yield result

    def run(self, function: Callable[..., R], span: slice, *arguments: Any) -> list[R]:
        return list(self.blocks(function, span, *arguments))

    def scan(self, function: Callable[..., None], span: slice, *arguments: Any) -> None:
        """`run` in one thread, for kernels whose blocks write to the same places."""
        for start in range(span.start, span.stop, _BLOCK_NODES):
            function(start, min(start + _BLOCK_NODES, span.stop), *arguments)
            release_pages()

    def _fits(self, size: int, extra_share: float = 0) -> bool:
        held = sum(array.nbytes for array in self._in_ram.values())
        return size < _MIN_SPILL_BYTES or held + size <= (_RAM_SHARE + extra_share) * self._memory

    def _hold(self, array: NDArray[S]) -> NDArray[S]:
        # Views keep their base alive, and not each other, so the base tells when memory is free.
        owner = array.base if isinstance(array.base, np.ndarray) else array
        self._in_ram[id(owner)] = owner
        return array

    def _map_file(self, size: int) -> NDArray[np.uint8]:
        try:
            # The file has no name, so even a killed process leaves nothing behind.
            with tempfile.TemporaryFile() as file:
                # Claim the space now: a full disk under a mapped page would kill the process.
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.writelines(bytes(1 << 20) for _ in range(0, size, 1 << 20))
                    file.flush()
                pages = mmap.mmap(file.fileno(), size)
        except OSError as error:
            raise InputError(
                f"{tempfile.gettempdir()}: cannot spill counts ({error.strerror}); "
                "free space, set TMPDIR to another disk, or raise memory="
            ) from None
        self._spilled += size
        _mapped[pages] = _MAPPED_SHARE * self._memory + _MAPPED_ALLOWANCE
        return np.frombuffer(pages, np.uint8)


def block_count(span: slice) -> int:
    return len(range(span.start, span.stop, _BLOCK_NODES))


def ram_zeros(size: int, dtype: type[S]) -> NDArray[S]:
    """Zeros in huge pages, which unlike the C allocator's go back to the system when freed."""
    needed = size * np.dtype(dtype).itemsize
    if needed < _HUGE_PAGE or sys.platform != "linux":
        return np.zeros(size, dtype)
    pages = mmap.mmap(-1, needed + -needed % _HUGE_PAGE, mmap.MAP_PRIVATE)
    with suppress(OSError):  # Some kernels have no huge pages.
        pages.madvise(mmap.MADV_HUGEPAGE, 0, needed)
    return np.frombuffer(pages, dtype, size)


def release_pages() -> None:
    """Hand the pages of spilled arrays back to the system, if they have outgrown their share."""
    if not _mapped or not _MEMORY_STATUS.exists():
        return
    resident = int(_MEMORY_STATUS.read_text().split()[2]) * mmap.PAGESIZE
    if resident > min(_mapped.values(), default=resident):
        for pages in list(_mapped):
            pages.madvise(mmap.MADV_DONTNEED)


def parse_size(memory: int | str) -> int:
    """Bytes, from a size such as `500M` or `2G`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    size = int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")) if match else 0
    if size < 1 << 20:
        raise InputError(f"memory={memory} is not a size of 1M or more; try 500M or 2G")
    return size
